//! A condition's statistic on a whole track or on one stratum.

use super::column::Column;
use super::sheet::Group;
use super::voids::{Estimate, Voids, WithVoids};
use crate::prereg::{Bound, Condition, Op, Rule, Stat};
use crate::stats::{ConfidenceStatistic, Level, Method, Paired};

/// A condition of a rule, with the values that it is read on.
#[derive(Clone, Copy)]
pub(super) struct Question<'a> {
    pub rule: &'a Rule,
    pub condition: &'a Condition,
    pub column: &'a Column,
    pub group: Group<'a>,
}

pub(super) struct Reading {
    /// The value that the condition compares, with any voids at their least favourable.
    pub value: Result<f64, Absent>,
    /// The measured value, with an interval that allows for any voids.
    pub estimate: Estimate,
    /// The statistic with the voids filled so as to lower it, and so as to raise it.
    pub ends: Option<[Estimate; 2]>,
    pub has_voids: bool,
    /// None if nothing was measured.
    pub method: Option<Method>,
    /// The measured comparison, unless the condition is on one arm.
    pub paired: Option<Paired>,
}

/// Why a condition has no value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Absent {
    NotAsked,
    NotReported,
    UnboundedVoid,
    Overrun,
    TooFewItems(ConfidenceStatistic),
    NoRatio,
    NoInterval,
}

impl Question<'_> {
    pub fn arm(self) -> Option<usize> {
        self.group.sheet.arm(&self.rule.arm)
    }

    pub fn against(self) -> Option<usize> {
        self.group.sheet.arm(self.rule.against.as_ref()?)
    }

    pub fn read(self, level: Level) -> Reading {
        match self.condition.stat {
            Stat::Mean(_) => self.read_mean(level),
            Stat::Diff(_) => self.read_pair(level, Estimate::of_diff),
            Stat::Ratio(_) => self.read_pair(level, Estimate::of_ratio),
            Stat::Wins => self.read_pair(level, |paired| Estimate::of_count(paired.wins)),
            Stat::Losses => self.read_pair(level, |paired| Estimate::of_count(paired.losses)),
        }
    }

    fn read_mean(self, level: Level) -> Reading {
        let Some(found) = self.arm().and_then(|arm| self.column.mean(self.group, arm, level)) else {
            return Reading::NOT_REPORTED;
        };
        Reading {
            method: found.any().map(|found| found.method),
            ..self.reading(&found, Estimate::of_mean)
        }
    }

    fn read_pair(self, level: Level, of: impl Fn(&Paired) -> Estimate) -> Reading {
        let arms = self.arm().zip(self.against());
        let Some(found) = arms.and_then(|(arm, against)| self.column.paired(self.group, arm, against, level)) else {
            return Reading::NOT_REPORTED;
        };
        Reading {
            method: found.any().map(|found| found.method),
            paired: found.measured,
            ..self.reading(&found, of)
        }
    }

    fn reading<T>(self, found: &WithVoids<T>, of: impl Fn(&T) -> Estimate) -> Reading {
        let ends = found.ends().map(|ends| ends.map(&of));
        let value = match (ends, &found.voids) {
            (Some(ends), _) => self.least_favourable(ends),
            (None, Voids::Unbounded) => Err(Absent::UnboundedVoid),
            (None, Voids::Overruns { lowest, highest }) => {
                self.despite_overruns(lowest.as_ref().map(&of), highest.as_ref().map(&of))
            }
            (None, _) if self.group.items.is_empty() => Err(Absent::NotAsked),
            (None, _) => Err(match self.column.confidences() {
                Some(confidences) => Absent::TooFewItems(confidences.statistic),
                None => Absent::NotReported,
            }),
        };
        Reading {
            value,
            estimate: found.estimate(&of),
            ends,
            has_voids: !matches!(found.voids, Voids::None),
            method: None,
            paired: None,
        }
    }

    /// A condition can be read if the one end that is known is the one that works against it.
    fn despite_overruns(self, lowest: Option<Estimate>, highest: Option<Estimate>) -> Result<f64, Absent> {
        // The count of losses is highest when the arm is at its lowest.
        let rises_with_the_arm = self.condition.stat != Stat::Losses;
        let worst = match (self.condition.op, rises_with_the_arm) {
            (Op::Above | Op::AtLeast, true) | (Op::Below | Op::AtMost, false) => lowest,
            (Op::Above | Op::AtLeast, false) | (Op::Below | Op::AtMost, true) => highest,
            (Op::Equal, _) => None,
        };
        self.least_favourable([worst.ok_or(Absent::Overrun)?; 2])
    }

    fn least_favourable(self, ends: [Estimate; 2]) -> Result<f64, Absent> {
        let condition = self.condition;
        match ends.map(|end| end.part(condition.stat.bound())) {
            [Some(one), Some(other)] if condition.margin(one) <= condition.margin(other) => Ok(one),
            [Some(_), Some(other)] => Ok(other),
            _ if matches!(condition.stat, Stat::Ratio(_)) => Err(Absent::NoRatio),
            _ => Err(Absent::NoInterval),
        }
    }
}

impl Reading {
    const NOT_REPORTED: Self = Self {
        value: Err(Absent::NotReported),
        estimate: Estimate {
            value: None,
            lower: None,
            upper: None,
        },
        ends: None,
        has_voids: false,
        method: None,
        paired: None,
    };
}

impl Estimate {
    pub(super) fn part(self, bound: Bound) -> Option<f64> {
        match bound {
            Bound::Estimate => self.value,
            Bound::Lower => self.lower,
            Bound::Upper => self.upper,
        }
    }
}

impl Absent {
    pub fn words(self) -> &'static str {
        match self {
            Self::NotAsked => "none of its items had been asked yet",
            Self::NotReported => "some trial did not report this metric",
            Self::UnboundedVoid => "a void on this metric could have been anything",
            Self::Overrun => "a call that overran `per_item.time` never said what it used, which could be any amount",
            Self::TooFewItems(ConfidenceStatistic::Auroc) => {
                "an AUROC needs at least two positives and two negatives in each arm"
            }
            Self::TooFewItems(ConfidenceStatistic::Risk { .. }) => {
                "too few replies reached the `threshold` to give a risk"
            }
            Self::NoRatio => "a ratio has no interval on so few items, or where the other arm's mean could be 0",
            Self::NoInterval => "one item or cluster, or values that do not vary, give no interval",
        }
    }
}
