//! Writes down a run's calls, only ever appending, and replays them. Every result is derived from that replay.
//!
//! A [`Record`] holds the numbers of an event, and its [`Text`] holds what people and models wrote. A replay reads only
//! the records, and notes where each one is, so that its text can be read when someone asks for it.

#![deny(clippy::wildcard_enum_match_arm)]

mod apply;
mod audit;
mod calibration;
mod chain;
mod comparisons;
mod file_name;
mod files;
mod format1;
mod invocation;
mod line;
mod mark;
mod names;
mod narrowing;
mod private;
mod reading;
mod record;
mod run;
mod shard;
mod spent;
mod start;
mod state;
mod stored_plan;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod totals;
mod trials;
mod writer;

pub use audit::{AuditDraw, AuditEvent, AuditState, AuditTask};
pub use calibration::JudgeCheck;
pub use chain::Extent;
pub use comparisons::Comparison;
pub use file_name::JournalName;
pub use files::{Address, Offset, read_reply};
pub use mark::ScoreState;
pub use names::{CallName, TrialName};
pub use narrowing::{Narrowing, Wanted};
pub use private::{copy_private_text, text_file_of};
pub use record::{Calibrated, Failed, Meter, NoAnswer, Record, Replied, Settled, StoredItem, Text, Then};
pub use run::{ReplayError, Run, Status};
pub use shard::Shard;
pub use spent::Spent;
pub use start::{End, Fingerprint, Kind, Mode, SealContext, Start, Stop, Total};
pub use state::RunState;
pub use stored_plan::StoredPlan;
pub use totals::Totals;
pub use trials::{AnswerState, TrackState};
pub use writer::Writer;

pub use crate::trial::Trial;
