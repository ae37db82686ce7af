//! The statistics of judges: comparing two replies, agreeing with people's labels, and being corrected by them.

mod agreement;
mod audit;
mod figure;
mod graded;
mod orders;
mod planning;
mod statistic;
#[cfg(test)]
mod tests;
mod two_rates;
mod winner;

pub use agreement::{Agreement, ByKind};
pub use audit::{AuditRate, Corrected, Evidence, Scores, Target};
pub use figure::{Figure, Share};
pub use graded::GradedRow;
pub use orders::{BothOrders, Compared, OrderEffects};
pub use planning::{GOOD_JUDGE, USELESS_JUDGE};
pub use statistic::Statistic;
pub use winner::Winner;
