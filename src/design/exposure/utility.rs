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
                let (_, with_entry) = entries.entry(place).or_insert_with(|| (id.to_owned(), Side::default()));
                with_entry.add(score);
            }
        }
        entries
            .into_values()
            .map(|(id, with_entry)| self.weigh(id, with_entry, all.without(with_entry), level, range))
            .collect()
    }

    fn weigh(&self, id: String, exposed: Side, unexposed: Side, level: Level, (low, high): (f64, f64)) -> Utility {
        let measured = Welch::of(exposed.scores, unexposed.scores);
        let mut row = Utility {
            id,
            exposed: exposed.scores.count(),
            unexposed: unexposed.scores.count(),
            utility: measured.map(|welch| welch.diff),
            se: measured.map(|welch| welch.se),
            lower: None,
            upper: None,
            z: None,
            g: None,
            g_at_most: None,
            decision: Decision::Noop,
        };
        let rounding_error = 1e-12 * low.abs().max(high.abs());
        let Some(measured) = measured.filter(|welch| welch.se > rounding_error) else {
            return row;
        };

        let worst_case = Welch::of(exposed.filled(low), unexposed.filled(high));
        let best_case = Welch::of(exposed.filled(high), unexposed.filled(low));
        row.lower = worst_case.map(|welch| welch.interval(level).lower);
        row.upper = best_case.map(|welch| welch.interval(level).upper);

        let z = measured.diff / measured.se;
        let g = worth(z, self.lambda);
        row.z = Some(z);
        row.g = Some(g);
        if exposed.voids + unexposed.voids > 0 {
            let highest_z = best_case.and_then(|best| highest_z(best.diff, exposed, unexposed, (low, high)));
            row.g_at_most = highest_z.map(|z| worth(z, self.lambda));
        }
        if row.g_at_most.unwrap_or(g) < 0.0 {
            row.decision = Decision::Forget;
        }
        row
    }
}

/// A bound on z, however the voids would have scored.
///
/// The scores that give the highest difference need not give the highest z. So the standard error is bounded by
/// itself: the largest possible one under a negative difference, and the smallest under a positive one.
fn highest_z(highest_diff: f64, exposed: Side, unexposed: Side, (low, high): (f64, f64)) -> Option<f64> {
    let spread = if highest_diff < 0.0 {
        Welch::of(exposed.widest(low, high), unexposed.widest(low, high))
    } else {
        Welch::of(exposed.narrowest(), unexposed.narrowest())
    };
    Some(highest_diff / spread?.se)
}

/// The item with only what [`Exposure::conclude`] reads of it, which is no text.
pub fn outline(item: &Item) -> Item {
    let (places, ids): (Vec<u64>, Vec<&str>) = shown(item).unzip();
    let entries: Value = ids.into_iter().map(|id| serde_json::json!({"id": id})).collect();
    Item::new(item.id()).with(PLACES, places).with(EXPOSED, entries)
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

    /// The scores, as if every void had scored `score`.
    fn filled(self, score: f64) -> Moments {
        self.scores.with(score, self.voids)
    }

    /// The voids filled in so as to give the smallest variance.
    fn narrowest(self) -> Moments {
        self.filled(self.scores.mean())
    }

    /// The voids filled in so as to give the largest variance. Variance is convex, so each is at one end of the range.
    fn widest(self, low: f64, high: f64) -> Moments {
        let mut widest = self.filled(low);
        for lows in 0..self.voids {
            let filling = self.scores.with(low, lows).with(high, self.voids - lows);
            if filling.variance() > widest.variance() {
                widest = filling;
            }
        }
        widest
    }
}
