//! The built-in systems under test. They follow rules, and none of them is a model.

mod asked;
pub mod calculator;
pub mod channels;
pub mod e29a;
pub mod judge;
#[cfg(test)]
mod known_truth;
pub mod lookup;
pub mod payments;
mod question;
pub mod recall;
pub mod seat;
mod starts;
pub mod worlds;
