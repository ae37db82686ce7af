//! Intervals for a metric with known limits, from Gaffke's bound on each side.

use super::exact::is_significant;
use super::student::Student;
use super::{Gaffke, Inference, Interval, Level, Limits};

/// A lower bound, and the one-sided p-value for a true value of at most 0.
#[derive(Clone, Copy)]
struct Side {
    bound: f64,
    chance: f64,
}

pub(super) fn mean(values: &[f64], clusters: Option<&[u32]>, limits: Limits, level: Level) -> Option<Interval> {
    let lower = Gaffke::for_mean(values, clusters, limits.low).lower_bound(level);
    let negated_upper = Gaffke::for_mean(&negated(values), clusters, -limits.high).lower_bound(level);
    Interval::finite(lower, 0.0 - negated_upper)
}

/// `limits` are those of a difference. `by_cluster` is the t interval's parts, if the items come in several clusters.
pub(super) fn difference(
    differences: &[f64],
    mean: f64,
    clusters: Option<&[u32]>,
    by_cluster: Option<&Student>,
    limits: Limits,
    level: Level,
) -> Option<Inference> {
    let side = |values: &[f64], mean: f64, floor: f64| {
        let gaffke = Side::by_gaffke(&Gaffke::for_mean(values, clusters, floor), level);
        match by_cluster.and_then(|student| Side::by_t(student, values, mean)) {
            Some(t) => gaffke.or_clear_gain(t),
            None => gaffke,
        }
    };
    let below = side(differences, mean, limits.low);
    let above = side(&negated(differences), -mean, -limits.high);
    Some(Inference {
        interval: Interval::finite(below.bound, 0.0 - above.bound)?,
        p: (2.0 * below.chance.min(above.chance)).min(1.0),
    })
}

/// None if scores can be negative, as a ratio of such means has no floor.
pub(super) fn ratio(
    control: &[f64],
    arm: &[f64],
    clusters: Option<&[u32]>,
    limits: Limits,
    level: Level,
) -> Option<Interval> {
    if limits.low < 0.0 {
        return None;
    }
    let lower = Gaffke::for_ratio(arm, control, clusters, limits).lower_bound(level);
    let inverse_of_upper = Gaffke::for_ratio(control, arm, clusters, limits).lower_bound(level);
    Interval::finite(lower, 1.0 / inverse_of_upper)
}

impl Side {
    fn by_gaffke(gaffke: &Gaffke, level: Level) -> Self {
        let chance = gaffke.chance_at_most(0.0);
        let mut bound = gaffke.lower_bound(level);
        // The search for the bound has a tolerance, which must not decide whether it is above 0.
        if !is_significant(chance, level) {
            bound = bound.min(0.0);
        }
        Self { bound, chance }
    }

    /// The stretched t bound, which counts only if more clusters gained than a fair coin would give in a row.
    fn by_t(student: &Student, values: &[f64], mean: f64) -> Option<Self> {
        if mean <= 0.0 {
            return None;
        }
        let spread = student.spread(values, mean)?;
        let totals = student.units.totals(values, 0.0);
        let gained = totals.iter().filter(|&&total| total > student.noise).count();
        let all_by_luck = 0.5_f64.powf(gained as f64);
        let mut bound = mean - student.stretched(student.reach(spread), spread).below;
        if !is_significant(all_by_luck, student.level) {
            bound = bound.min(0.0);
        }
        Some(Self {
            bound,
            chance: (student.stretched_p(mean, spread) / 2.0).max(all_by_luck),
        })
    }

    /// One made-up cluster at the floor outweighs small gains in a few dozen real ones. So the t bound stands in where
    /// it shows a gain. It never stands in at a margin, where it was far too ready to pass.
    fn or_clear_gain(self, t: Self) -> Self {
        Self {
            bound: if t.bound > 0.0 {
                t.bound.max(self.bound)
            } else {
                self.bound
            },
            chance: self.chance.min(t.chance),
        }
    }
}

fn negated(values: &[f64]) -> Vec<f64> {
    values.iter().map(|value| 0.0 - value).collect()
}
