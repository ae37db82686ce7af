//! Writes down a run's events, only ever appending, and replays them. Every result is derived from that replay.

mod chain;
mod log;
mod reading;
mod record;
mod run;
mod spent;
mod trials;
mod writer;

pub use chain::{Extent, Offset};
pub use log::RunState;
pub use record::{Answered, End, Failed, Fingerprint, Kind, Mode, Place, Record, SealContext, Shard, Start, Stop};
pub use run::{Run, Status, StoredPlan};
pub use spent::Spent;
pub use trials::{Answer, AnswerState, CONFLICT, ScoreState, TrackState, Trial};
pub use writer::Writer;
