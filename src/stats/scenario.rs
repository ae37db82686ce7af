//! The chance that a bound will pass its threshold, for each method of computing the bound.

use super::Level;
use super::beta::{t_beyond, t_critical};
use super::margin::YesNoPair;
use super::power::{MOST_ITEMS, needed_for_rate, normal_below, normal_quantile, power_for_rate};
use super::solve::first_near;
use super::unlimited::unseen_share;

/// What is supposed to be true of something whose lower bound must be above a threshold.
///
/// `gap` is how far the truth is above the threshold, and `spread` is the standard deviation of one item.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scenario {
    /// An `exact` difference.
    YesNoPair { pair: YesNoPair, effect: f64 },
    /// One arm's `exact` rate.
    Rate { rate: f64, threshold: f64 },
    /// A `bounded` interval. `room` is how far the least possible value is below the threshold.
    Bounded { gap: f64, spread: f64, room: f64 },
    /// A `t` interval, taken to be without skew. `size` is how much it allows an unseen item to differ from the rest.
    Student { gap: f64, spread: f64, size: f64 },
}

impl Scenario {
    pub fn power(self, items: u64, level: Level) -> f64 {
        let n = items as f64;
        match self {
            _ if items == 0 => 0.0,
            Self::YesNoPair { pair, effect } => pair.power(items, effect, level),
            Self::Rate { rate, threshold } => power_for_rate(items, rate, threshold, level),
            Self::Bounded { gap, spread, room } => {
                // The bound lies below the sum by the made-up item's room, and by a reach that joins the sample's
                // own variation with that of the made-up item's weight.
                let of_sample = n.sqrt() * spread * normal_quantile(level.tail());
                let of_made_up = room * (1.0 + level.tail().ln());
                let lead = n * gap - room - of_sample.hypot(of_made_up);
                normal_below(standardised(lead, spread * n.sqrt()))
            }
            Self::Student { .. } if items == 1 => 0.0,
            Self::Student { gap, spread, size } => {
                let standard_error = spread / n.sqrt();
                let plain_reach = t_critical(level.tail(), n - 1.0) * standard_error;
                let reach = plain_reach.max(unseen_share(n, level) * size);
                t_below(standardised(gap - reach, standard_error), n - 1.0)
            }
        }
    }

    /// How many items reach `power`. None if no number up to [`MOST_ITEMS`] does.
    pub fn needed(self, power: f64, level: Level) -> Option<u64> {
        match self {
            Self::YesNoPair { pair, effect } => pair.needed(effect, power, level),
            Self::Rate { rate, threshold } if rate > threshold => needed_for_rate(rate, threshold, power, level),
            Self::Rate { .. } => None,
            Self::Bounded { .. } | Self::Student { .. } => first_reaching(|items| self.power(items, level) >= power),
        }
    }

    /// Whether the truth itself passes the threshold. If not, more items only make that plainer.
    pub fn is_true(self) -> bool {
        match self {
            Self::YesNoPair { pair, effect } => effect > pair.threshold,
            Self::Rate { rate, threshold } => rate > threshold,
            Self::Bounded { gap, .. } | Self::Student { gap, .. } => gap > 0.0,
        }
    }
}

/// The first number of items at which `reaches` turns true. None past [`MOST_ITEMS`].
pub fn first_reaching(reaches: impl Fn(u64) -> bool) -> Option<u64> {
    let items = first_near(0, 1, MOST_ITEMS + 1, reaches);
    (items <= MOST_ITEMS).then_some(items)
}

/// The fewest units on which arms that always tie pass a margin, which is given as a share of the metric's range.
pub fn units_to_pass_on_ties(margin: f64, level: Level) -> Option<u64> {
    first_reaching(|units| units > 0 && unseen_share(units as f64, level) < margin)
}

/// A lead in standard errors. With no variation at all, it is certain one way or the other.
fn standardised(lead: f64, standard_error: f64) -> f64 {
    const CERTAIN: f64 = 1e12;
    if standard_error > 0.0 {
        (lead / standard_error).clamp(-CERTAIN, CERTAIN)
    } else if lead > 0.0 {
        CERTAIN
    } else {
        -CERTAIN
    }
}

fn t_below(t: f64, degrees_of_freedom: f64) -> f64 {
    let tail = t_beyond(t, degrees_of_freedom) / 2.0;
    if t > 0.0 { 1.0 - tail } else { tail }
}
