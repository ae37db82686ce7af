//! Intervals, tests, power and seeded draws. Pure: the same values always give the same numbers.

mod beta;
mod confidence;
mod draw;
mod estimate;
mod events;
mod exact;
mod gaffke;
pub mod judging;
mod level;
mod limited;
mod look;
mod margin;
mod power;
mod released;
mod scenario;
mod solve;
mod student;
#[cfg(test)]
mod tests;
mod units;
mod unlimited;
mod welch;

pub use confidence::{ConfidenceStatistic, Prediction, average_precision};
pub use draw::Draw;
pub use estimate::{Estimator, ItemResult, Mean, Method, Methods, Paired, Values};
pub use events::{Contrast, Event, Reduction};
pub use exact::mcnemar;
pub use gaffke::Gaffke;
pub use level::Level;
pub use look::Look;
pub use margin::YesNoPair;
pub use power::{MOST_ITEMS, USUAL_POWER, needed, needed_for_rate, scaled_up};
pub use scenario::{Scenario, first_reaching, units_to_pass_on_ties};
pub use welch::{Moments, Welch};

/// A two-sided confidence interval, with finite bounds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub lower: f64,
    pub upper: f64,
}

/// The least and the most that a value can be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub low: f64,
    pub high: f64,
}

/// An interval, and the two-sided p-value for a true value of 0.
#[derive(Clone, Copy)]
struct Inference {
    interval: Interval,
    p: f64,
}

impl Interval {
    fn finite(lower: f64, upper: f64) -> Option<Self> {
        (lower.is_finite() && upper.is_finite()).then_some(Self { lower, upper })
    }
}

impl Limits {
    pub const RATE: Self = Self { low: 0.0, high: 1.0 };

    /// The limits of the difference between two values that have these limits.
    #[must_use]
    pub fn of_difference(self) -> Self {
        Self {
            low: self.low - self.high,
            high: self.high - self.low,
        }
    }
}
