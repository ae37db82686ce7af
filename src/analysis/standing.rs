//! Where a condition stands at a look: already met, lost, or still open.

use super::reading::{Question, Reading};
use super::voids::Estimate;
use crate::prereg::{Bound, Op, Stat};
use crate::stats::{Level, Look, Method};

/// A `t` bound is not trusted at an early look on fewer units. Without this rule, rare cost spikes on 400 items made
/// 11% of runs ship falsely, in place of 2%.
pub(super) const FEWEST_UNITS_FOR_EARLY_T: usize = 200;

/// From the most to the least favourable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Met,
    /// It passes on the items so far, but more must be asked before that counts.
    TooEarly,
    NotMet,
    /// A bound that has only about a 2% chance of passing at the last look.
    Futile,
    /// A count or a plain estimate that fails whatever the unasked items give.
    Impossible,
}

/// The least and the most that a statistic could be at the end of the run.
#[derive(Clone, Copy)]
struct Range {
    least: f64,
    most: f64,
}

impl Standing {
    /// `reading` is at this look's level, and `rule_level` is the level that the rule would have with a single look.
    pub fn of(question: Question<'_>, reading: &Reading, look: Look, rule_level: Level) -> Self {
        let passes = reading.value.is_ok_and(|value| question.condition.is_met_by(value));
        if look.is_last() {
            return if passes { Self::Met } else { Self::NotMet };
        }
        let settled = match question.condition.stat.bound() {
            Bound::Estimate => of_estimate(question, reading, rule_level),
            Bound::Lower | Bound::Upper if passes && is_trusted_early(question, reading) => Some(Self::Met),
            Bound::Lower | Bound::Upper => is_futile(question, look.last().level(rule_level)).then_some(Self::Futile),
        };
        settled.unwrap_or(if passes { Self::TooEarly } else { Self::NotMet })
    }

    /// Whether its rule can be held without asking more items.
    pub fn is_lost(self) -> bool {
        self >= Self::Futile
    }
}

fn is_trusted_early(question: Question<'_>, reading: &Reading) -> bool {
    reading.method != Some(Method::T) || question.group.units() >= FEWEST_UNITS_FOR_EARLY_T
}

/// Predictive futility, after Spiegelhalter, Freedman and Blackburn (1986). Voids are taken at their most favourable.
fn is_futile(question: Question<'_>, last_level: Level) -> bool {
    let condition = question.condition;
    let reading = question.read(last_level);
    let asked = question.group.items.len() as f64 / question.group.planned as f64;
    let mut hope = (1.0 - asked).sqrt() - asked.sqrt();
    // On few clusters the far end of a `t` interval is Gaffke's, which says little of how the near end will move.
    if reading.method == Some(Method::T) {
        hope = hope.max(0.0);
    }
    let fails_even_with_luck = |end: Estimate| {
        let Estimate {
            value: Some(value),
            lower: Some(lower),
            upper: Some(upper),
        } = end
        else {
            return false;
        };
        let (bound, far_end) = if condition.stat.bound() == Bound::Lower {
            (lower, upper)
        } else {
            (upper, lower)
        };
        !condition.is_met_by(bound) && !condition.is_met_by(value + hope * (far_end - value))
    };
    reading
        .ends
        .is_some_and(|ends| ends.into_iter().all(fails_even_with_luck))
}

/// A count or a plain estimate is about all its planned items, so it is settled only if the rest cannot change that.
fn of_estimate(question: Question<'_>, reading: &Reading, level: Level) -> Option<Standing> {
    let condition = question.condition;
    let Range { least, most } = final_range(question, reading, level)?;
    let passes_between = condition.op == Op::Equal && least < condition.threshold && condition.threshold < most;
    match (condition.is_met_by(least), condition.is_met_by(most)) {
        (true, true) => Some(Standing::Met),
        (false, false) if !passes_between => Some(Standing::Impossible),
        _ => None,
    }
}

/// None if the unasked items could make it anything.
fn final_range(question: Question<'_>, reading: &Reading, level: Level) -> Option<Range> {
    let group = question.group;
    let unasked = group.planned - group.items.len();
    if unasked == 0 {
        return Range::of(reading.ends?);
    }
    let limits = question.column.scale().limits();
    match question.condition.stat {
        Stat::Wins | Stat::Losses => {
            let so_far = range_so_far(question, reading.ends)?;
            Some(Range {
                least: so_far.least,
                most: so_far.most + unasked as f64,
            })
        }
        Stat::Mean(_) => {
            let (low, high) = limits?;
            final_mean(question, reading.ends, low, high)
        }
        Stat::Diff(_) => {
            let (low, high) = limits?;
            final_mean(question, reading.ends, low - high, high - low)
        }
        Stat::Ratio(_) => {
            let (low, high) = limits.filter(|(low, _)| *low >= 0.0)?;
            let of_arm = |arm| {
                let found = question.column.mean(group, arm, level)?;
                let ends = found.ends().map(|ends| ends.map(Estimate::of_mean));
                final_mean(question, ends, low, high)
            };
            let arm = of_arm(question.arm()?)?;
            let control = of_arm(question.against()?).filter(|control| control.least > 0.0)?;
            Some(Range {
                least: arm.least / control.most,
                most: arm.most / control.least,
            })
        }
    }
}

/// The mean over all planned items, if each unasked one may give anything from `low` to `high`.
fn final_mean(question: Question<'_>, ends: Option<[Estimate; 2]>, low: f64, high: f64) -> Option<Range> {
    let so_far = range_so_far(question, ends)?;
    let asked = question.group.items.len() as f64;
    let planned = question.group.planned as f64;
    Some(Range {
        least: (so_far.least * asked + low * (planned - asked)) / planned,
        most: (so_far.most * asked + high * (planned - asked)) / planned,
    })
}

fn range_so_far(question: Question<'_>, ends: Option<[Estimate; 2]>) -> Option<Range> {
    if question.group.items.is_empty() {
        return Some(Range { least: 0.0, most: 0.0 });
    }
    Range::of(ends?)
}

impl Range {
    /// Filling voids so as to raise the arm lowers its count of losses, so the ends may come in either order.
    fn of([one, other]: [Estimate; 2]) -> Option<Self> {
        let (one, other) = one.value.zip(other.value)?;
        Some(Self {
            least: one.min(other),
            most: one.max(other),
        })
    }
}
