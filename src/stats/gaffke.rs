//! Gaffke's (2005) lower bound for the mean of values that cannot fall below a known floor.
//!
//! It adds one made-up unit at the floor, which stands for a bad outcome that the sample happened to miss. It then
//! gives every unit a random weight, and asks how often the weighted mean is at most some trial value. That chance has
//! a formula, so nothing is drawn. Vlassis and Thomas (arXiv:2607.08415) prove that the bound keeps its level.
//!
//! For an upper bound, negate the values and the ceiling.

use std::f64::consts::PI;

use indexmap::IndexMap;

use super::solve::solve;
use super::units::Units;
use super::{Level, Limits};

/// The exact recursion takes time in the square of the units, so a larger sample uses an integral.
const MOST_UNITS_FOR_RECURSION: usize = 1000;

/// The integral takes time in the number of distinct totals, so more than this are gathered into bins.
const MOST_DISTINCT: usize = 64;
const BINS: usize = MOST_DISTINCT / 2;

/// A sample, ready to be asked for its lower bound.
pub struct Gaffke {
    groups: Vec<Group>,
    made_up: Group,
    floor: f64,
    uses_integral: bool,
}

/// Units that are alike. At the trial value t, each has the total `sum - t * weight`.
#[derive(Clone, Copy)]
struct Group {
    sum: f64,
    /// A unit's size for a mean, and the control's total for a ratio.
    weight: f64,
    units: f64,
}

/// A total, and how many units have it.
#[derive(Clone, Copy)]
struct Total {
    value: f64,
    units: f64,
}

impl Gaffke {
    /// For the mean of `values`, which has an entry for each item, as `clusters` has.
    pub fn for_mean(values: &[f64], clusters: Option<&[u32]>, floor: f64) -> Self {
        let units = Units::new(values.len(), clusters);
        let largest = largest_size(&units);
        let made_up = Group::single(floor * largest, largest);
        Self::new(&units.totals(values, 0.0), &units.sizes, made_up, floor)
    }

    /// For the mean of `arm` over the mean of `control`. The limits must not be negative.
    pub(super) fn for_ratio(arm: &[f64], control: &[f64], clusters: Option<&[u32]>, limits: Limits) -> Self {
        let units = Units::new(arm.len(), clusters);
        let largest = largest_size(&units);
        let made_up = Group::single(limits.low * largest, limits.high * largest);
        let floor = limits.low / limits.high;
        Self::new(&units.totals(arm, 0.0), &units.totals(control, 0.0), made_up, floor)
    }

    fn new(sums: &[f64], weights: &[f64], made_up: Group, floor: f64) -> Self {
        let each_unit = sums
            .iter()
            .zip(weights)
            .map(|(&sum, &weight)| Group::single(sum, weight));
        let mut groups: Vec<Group> = each_unit.collect();
        let uses_integral = groups.len() > MOST_UNITS_FOR_RECURSION;
        if uses_integral {
            groups = condensed(groups);
        }
        Self {
            groups,
            made_up,
            floor,
            uses_integral,
        }
    }

    /// The least trial value, from the floor up, that the sample does not rule out.
    pub fn lower_bound(&self, level: Level) -> f64 {
        let all = || self.groups.iter().chain([&self.made_up]);
        let sum: f64 = all().map(|group| group.sum * group.units).sum();
        let weight: f64 = all().map(|group| group.weight * group.units).sum();
        // Where the totals cancel, the chance is near one half. Only a very low level has its bound above that.
        let mut above = (sum / weight).max(self.floor);
        for _ in 0..64 {
            if self.chance_at_most(above) >= level.tail() {
                break;
            }
            above += above - self.floor;
        }
        solve(|trial| self.chance_at_most(trial), level.tail(), self.floor, above)
    }

    /// The one-sided p-value for a true value of at most `trial`.
    pub fn chance_at_most(&self, trial: f64) -> f64 {
        let made_up = self.made_up.total_at(trial);
        let totals = self.groups.iter().map(|group| group.total_at(trial));
        if !self.uses_integral {
            return by_recursion(totals.chain([made_up]));
        }
        let mut totals: Vec<Total> = if self.groups.len() > MOST_DISTINCT {
            binned(totals)
        } else {
            totals.collect()
        };
        totals.push(made_up);
        by_integral(&totals)
    }
}

impl Group {
    fn single(sum: f64, weight: f64) -> Self {
        Self {
            sum,
            weight,
            units: 1.0,
        }
    }

    fn total_at(self, trial: f64) -> Total {
        Total {
            value: self.sum - trial * self.weight,
            units: self.units,
        }
    }
}

fn largest_size(units: &Units) -> f64 {
    units.sizes.iter().copied().fold(1.0, f64::max)
}

/// Does once whatever grouping would come out the same at every trial value.
fn condensed(each_unit: Vec<Group>) -> Vec<Group> {
    if let Some(groups) = few_distinct(&each_unit) {
        return groups;
    }
    let weight = each_unit[0].weight;
    if each_unit.iter().any(|unit| unit.weight != weight) {
        return each_unit;
    }
    // With equal weights a trial value only shifts the totals, so each stays in its bin.
    let bins = binned(each_unit.iter().map(|unit| unit.total_at(0.0)));
    bins.into_iter()
        .map(|Total { value, units }| Group {
            sum: value,
            weight,
            units,
        })
        .collect()
}

/// Joins equal units. None if more than [`MOST_DISTINCT`] groups would remain.
fn few_distinct(each_unit: &[Group]) -> Option<Vec<Group>> {
    let mut groups = IndexMap::new();
    for unit in each_unit {
        let key = (unit.sum.to_bits(), unit.weight.to_bits());
        groups.entry(key).or_insert(Group { units: 0.0, ..*unit }).units += 1.0;
        if groups.len() > MOST_DISTINCT {
            return None;
        }
    }
    Some(groups.into_values().collect())
}

/// Cuts the range of the totals into equal bins, and replaces each bin by two totals with its mean and its variance.
fn binned(totals: impl Iterator<Item = Total> + Clone) -> Vec<Total> {
    #[derive(Clone, Copy, Default)]
    struct Bin {
        units: f64,
        sum: f64,
        squares: f64,
    }

    let mut least = f64::INFINITY;
    let mut most = f64::NEG_INFINITY;
    for total in totals.clone() {
        least = least.min(total.value);
        most = most.max(total.value);
    }
    let bins_per_step = BINS as f64 / (most - least);
    let mut bins = [Bin::default(); BINS];
    for total in totals {
        // Sums are taken from the least total, so that a large common offset costs no digits.
        let offset = total.value - least;
        let bin = &mut bins[((offset * bins_per_step) as usize).min(BINS - 1)];
        bin.units += total.units;
        bin.sum += total.units * offset;
        bin.squares += total.units * offset * offset;
    }
    let halves = |bin: Bin| {
        let mean = bin.sum / bin.units;
        let deviation = (bin.squares / bin.units - mean * mean).max(0.0).sqrt();
        [mean - deviation, mean + deviation].map(|offset| Total {
            value: least + offset,
            units: bin.units / 2.0,
        })
    };
    bins.into_iter()
        .filter(|bin| bin.units > 0.0)
        .flat_map(halves)
        .collect()
}

/// The chance that the totals of single units, each times its own exponential weight, sum to at most 0.
fn by_recursion(totals: impl Iterator<Item = Total>) -> f64 {
    let mut gains = Vec::new();
    let mut losses = Vec::new();
    for Total { value, .. } in totals {
        if value > 0.0 {
            gains.push(value);
        } else if value < 0.0 {
            losses.push(-value);
        }
    }
    if gains.is_empty() {
        return 1.0;
    }
    // `outweigh[k]` is the chance that the losses up to k outweigh the gains taken in so far. An exponential has no
    // memory, so when one gain meets one loss, whichever is larger goes on as if it were new.
    let mut outweigh = vec![1.0; losses.len()];
    for gain in gains {
        let mut without_this_loss = 0.0;
        for (chance, loss) in outweigh.iter_mut().zip(&losses) {
            let both = gain + loss;
            *chance = gain / both * without_this_loss + loss / both * *chance;
            without_this_loss = *chance;
        }
    }
    outweigh.last().copied().unwrap_or(0.0)
}

/// The same chance by Imhof's (1961) inversion formula, summed over a grid that is even in the logarithm.
fn by_integral(totals: &[Total]) -> f64 {
    const STEPS_PER_E: f64 = 32.0;
    const STEPS: i32 = 960;
    /// A sum this many standard deviations from 0 is taken to be certain.
    const CERTAIN: f64 = 10.0;
    /// Terms shrink as the grid goes on, and from e^-40 down they no longer change the sum.
    const NEGLIGIBLE: f64 = 40.0;

    if totals.iter().all(|total| total.value <= 0.0) {
        return 1.0;
    }
    let squares: f64 = totals.iter().map(|total| total.units * total.value * total.value).sum();
    let norm = squares.sqrt();
    let drift = totals.iter().map(|total| total.units * total.value).sum::<f64>() / norm;
    if drift.abs() > CERTAIN {
        return if drift > 0.0 { 0.0 } else { 1.0 };
    }
    let mut integral = 0.0;
    for step in -STEPS..=STEPS {
        let x = (f64::from(step) / STEPS_PER_E).exp() / norm;
        let mut angle = 0.0;
        let mut log_modulus = 0.0;
        for total in totals {
            let scaled = total.value * x;
            angle += total.units * scaled.atan();
            log_modulus += total.units * (scaled * scaled).ln_1p() / 2.0;
        }
        if log_modulus > NEGLIGIBLE {
            break;
        }
        integral += angle.sin() * (-log_modulus).exp();
    }
    (0.5 - integral / (STEPS_PER_E * PI)).clamp(0.0, 1.0)
}
