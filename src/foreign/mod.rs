//! Other tools' logs and users' score tables, as scores to compare and voids to report.

mod compare;
mod detect;
mod inspect;
mod lm_eval;
mod log;
mod promptfoo;
mod score_table;
mod scores;
mod survey;
mod sweep;
#[cfg(test)]
mod tests;

pub use compare::Comparison;
pub use scores::{ScoreRow, read_scores};
pub use survey::{Found, Survey};
pub use sweep::{Swept, SweptVoid, TABLE, sweep_file};
