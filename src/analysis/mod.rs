//! Scores become intervals, and intervals become decisions. Nothing here reads or writes a file.

mod advice;
mod rules;
mod sheet;
mod track;
mod units;

pub use rules::{ConditionSummary, Decision, RuleSummary};
pub use sheet::{Cell, Column, Estimate, Sheet};
pub use track::{Metric, Numbers, Pair, TrackSummary};
pub use units::Unit;
