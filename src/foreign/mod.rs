//! Other tools' logs and users' score tables, as scores to compare and voids to report.

mod compare;
mod detect;
mod inspect;
mod lm_eval;
mod log;
mod own_run;
mod promptfoo;
mod promptfoo_grading;
mod reducer;
mod score_row;
mod score_table;
mod scores;
mod survey;
mod sweep;
#[cfg(test)]
mod tests;

pub use compare::Comparison;
pub use scores::read_scores;
pub use survey::{Found, Survey};
pub use sweep::TABLE;
