//! Scores become intervals, and intervals become decisions. Nothing here reads or writes a file.
//!
//! A [`Sheet`] says how a track's items are grouped, and a [`Column`] holds one metric's values for those items.
//! [`Measurements`] hands out both. From them come a [`TrackSummary`] for each track and a [`RuleSummary`] for each
//! rule, or at an early look a ruling. An [`Outlook`] says beforehand how likely a condition is to be met.
//! Only `of_run`, `judged`, `between_runs` and `failed` know how a journal keeps its scores.

mod advice;
mod at_look;
mod audited;
mod between_runs;
mod calibration;
mod cells;
mod column;
mod comparisons;
mod condition;
mod confidence;
mod evaluation;
mod failed;
mod judged;
mod of_run;
mod outlook;
mod reading;
mod rules;
mod sheet;
mod standing;
#[cfg(test)]
mod tests;
mod track;
mod units;
mod voids;

pub use at_look::take_look;
pub use audited::AuditedPair;
pub use between_runs::{AFTER, ArmInRun, BEFORE, between_runs};
pub use calibration::{CalibrationSummary, show_statistic};
pub use cells::{Cell, Cells};
pub use column::{Column, Measurements};
pub use condition::ConditionSummary;
pub use evaluation::{Evaluation, few_clusters};
pub use failed::{arms_under_test, best_value, failed_items, first_metric, is_lower_better, items_with_result};
pub use judged::judged_scores;
pub use outlook::{DISCORDANCE, Grounds, NoFigure, Outlook};
pub use rules::{Decision, RuleSummary};
pub use sheet::Sheet;
pub use track::{ArmMean, Metric, Numbers, Pair, TrackSummary};
pub use units::Unit;
pub use voids::Estimate;
