//! What each entry added, and whether to forget it.

use std::collections::BTreeMap;
use std::f64::consts::{SQRT_2, TAU};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::{EXPOSED, Exposure, PLACES};
use crate::design::Observation;
use crate::stats::{Level, Moments, Welch};
use crate::trial::Item;

/// One entry's net effect under this design: showing it also displaces another.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Utility {
    pub id: String,
    /// Measured trials that showed the entry.
    pub exposed: usize,
    /// Measured trials that did not.
    pub unexposed: usize,
    /// The mean score with the entry minus the mean without. Null with fewer than two trials on a side.
    pub utility: Option<f64>,
    pub se: Option<f64>,
    /// Welch's interval, widened by any voids. Null, like `z` and `g`, when there is no standard error above 0.
    pub lower: Option<f64>,
    pub upper: Option<f64>,
    pub z: Option<f64>,
    /// The expected worth of keeping the entry, in standard errors.
    pub g: Option<f64>,
    /// With tolerated voids, a bound on `g` however they would have scored. It then takes the decision.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub g_at_most: Option<f64>,
    pub decision: Decision,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Forget,
    Noop,
}

/// The trials on one side of a comparison.
#[derive(Clone, Copy, Default)]
struct Side {
    scores: Moments,
    voids: usize,
}

impl Exposure {
    /// A row for each entry, in the pool's order. `range` is the lowest and the highest score that a trial can get.
    pub fn conclude(&self, level: Level, range: (f64, f64), seen: impl Iterator<Item = Observation>) -> Vec<Utility> {
        let mut all = Side::default();
        let mut entries: BTreeMap<u64, (String, Side)> = BTreeMap::new();
        for Observation { item, measured, .. } in seen {
            let score = measured.and_then(|measured| measured.scores.first().copied());
            all.add(score);
            for (place, id) in shown(&item) {
                entries
                    .entry(place)
                    .or_insert_with(|| (id.to_owned(), Side::default()))
                    .1
                    .add(score);
            }
        }
        entries
            .into_values()
            .map(|(id, on)| self.weigh(id, on, all.without(on), level, range))
            .collect()
    }

    fn weigh(&self, id: String, on: Side, off: Side, level: Level, (low, high): (f64, f64)) -> Utility {
        let measured = Welch::of(on.scores, off.scores);
        let usable = measured.filter(|welch| welch.se > 1e-12 * low.abs().max(high.abs()));
        let filled = |with_on, with_off| usable.and(Welch::of(on.filled(with_on), off.filled(with_off)));
        let z = usable.map(|welch| welch.diff / welch.se);
        let g = z.map(|z| worth(z, self.lambda));
        let g_at_most = filled(high, low).filter(|_| on.voids + off.voids > 0).and_then(|best| {
            // The filling with the highest difference need not have the highest z, so the error is bounded apart.
            let spread = if best.diff < 0.0 {
                Welch::of(on.widest(low, high), off.widest(low, high))
            } else {
                filled(on.scores.mean(), off.scores.mean())
            };
            Some(worth(best.diff / spread?.se, self.lambda))
        });
        Utility {
            id,
            exposed: on.scores.count(),
            unexposed: off.scores.count(),
            utility: measured.map(|welch| welch.diff),
            se: measured.map(|welch| welch.se),
            lower: filled(low, high).map(|welch| welch.interval(level).lower),
            upper: filled(high, low).map(|welch| welch.interval(level).upper),
            z,
            g,
            g_at_most,
            decision: if g_at_most.or(g).is_some_and(|g| g < 0.0) {
                Decision::Forget
            } else {
                Decision::Noop
            },
        }
    }
}

/// The place and id of each entry that the item shows.
fn shown(item: &Item) -> impl Iterator<Item = (u64, &str)> {
    let list = |column| item.columns.get(column).and_then(Value::as_array).into_iter().flatten();
    list(PLACES)
        .zip(list(EXPOSED))
        .filter_map(|(place, row)| Some((place.as_u64()?, row.get("id")?.as_str()?)))
}

/// The expected value of a utility that is normal around `z`, when its gains count `lambda` times. It rises with `z`.
pub(super) fn worth(z: f64, lambda: f64) -> f64 {
    // `statrs` gives the normal distribution to only about ten digits, and `lambda` multiplies the error.
    let below = |z: f64| libm::erfc(-z / SQRT_2) / 2.0;
    let density = libm::exp(-z * z / 2.0) / TAU.sqrt();
    lambda * z * below(z) + z * below(-z) + (lambda - 1.0) * density
}

impl Side {
    fn add(&mut self, score: Option<f64>) {
        match score {
            Some(score) => self.scores = self.scores.with(score, 1),
            None => self.voids += 1,
        }
    }

    fn without(self, part: Self) -> Self {
        Self {
            scores: self.scores.without(part.scores),
            voids: self.voids - part.voids,
        }
    }

    fn filled(self, score: f64) -> Moments {
        self.scores.with(score, self.voids)
    }

    /// The filling with the largest variance. Variance is convex, so each void is then at one end of the range.
    fn widest(self, low: f64, high: f64) -> Moments {
        (0..self.voids)
            .map(|lows| self.scores.with(low, lows).with(high, self.voids - lows))
            .fold(self.filled(low), |widest, next| {
                if next.variance() > widest.variance() {
                    next
                } else {
                    widest
                }
            })
    }
}
