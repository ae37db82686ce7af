//! An audit: people label a random share of the items, and their labels correct the judge's scores.
//!
//! Each item gets a guess from its verdicts. A drawn item adds the guess's error, divided by its chance of being drawn.
//! Whatever the judge does, the result has the mean that labelling every item would give. This is active inference
//! (Zrnic and Candès, 2024, arXiv:2403.03208), with Gaffke's bound in place of its normal interval.

use schemars::JsonSchema;
use serde::Deserialize;

use super::winner::Winner;
use crate::stats::estimate::average;
use crate::stats::{Draw, Gaffke, Interval, Level, Limits};

/// The share of a run's items that people label, such as `20%`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct AuditRate(#[schemars(with = "String")] f64);

/// One item's scores in the two arms, each from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scores {
    pub arm: f64,
    pub control: f64,
}

/// What is known of one item once the labels are in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence {
    /// It has no verdicts, so it took no part in the draw.
    Void,
    NotDrawn {
        judge: Scores,
    },
    /// It was drawn, and the audit was finished without its labels.
    Unlabelled {
        judge: Scores,
        is_identical: bool,
    },
    Labelled {
        judge: Scores,
        people: Scores,
    },
}

/// What the audit estimates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// The arm minus the control.
    Difference,
    /// The arm's mean. The control's is that of the swapped evidence.
    Arm,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corrected {
    /// Items that are not void.
    pub n: usize,
    pub value: f64,
    /// The value with every missing label and void at its worst.
    pub least: f64,
    /// The value with each at its best.
    pub most: f64,
    pub interval: Interval,
    /// Two-sided, against a true value of 0.
    pub p: f64,
}

impl Scores {
    /// 1 for the side that won, where the arm's reply is A.
    pub fn of_winner(winner: Winner) -> Self {
        Self {
            arm: f64::from(winner == Winner::A),
            control: f64::from(winner == Winner::B),
        }
    }

    fn swapped(self) -> Self {
        Self {
            arm: self.control,
            control: self.arm,
        }
    }
}

impl Evidence {
    /// The same, once the arm and the control have changed places.
    #[must_use]
    pub fn swapped(self) -> Self {
        match self {
            Self::Void => Self::Void,
            Self::NotDrawn { judge } => Self::NotDrawn { judge: judge.swapped() },
            Self::Unlabelled { judge, is_identical } => Self::Unlabelled {
                judge: judge.swapped(),
                is_identical,
            },
            Self::Labelled { judge, people } => Self::Labelled {
                judge: judge.swapped(),
                people: people.swapped(),
            },
        }
    }
}

impl TryFrom<String> for AuditRate {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let percent = text
            .strip_suffix('%')
            .and_then(|number| number.trim().parse::<f64>().ok());
        match percent {
            Some(percent) if (Self::LOWEST_PERCENT..=100.0).contains(&percent) => Ok(Self(percent / 100.0)),
            _ => Err(format!(
                "`{text}` is not a share of the items to audit; write a percentage from {}% to 100%, such as 20%",
                Self::LOWEST_PERCENT
            )),
        }
    }
}

impl AuditRate {
    const LOWEST_PERCENT: f64 = 0.001;

    /// An item's chance of being drawn. It is half as high again where the judge sees a difference between the arms.
    pub(super) fn chance(self, judge: Scores) -> f64 {
        let difference = (judge.arm - judge.control).abs();
        (self.0 * (1.0 + difference / 2.0)).min(1.0)
    }

    /// Whether an item is drawn, given a random stream of its own.
    pub fn draws(self, judge: Scores, stream: &mut Draw) -> bool {
        let uniform = (stream.word() >> 11) as f64 / (1_u64 << 53) as f64;
        uniform < self.chance(judge)
    }

    /// What one item adds to the estimate, given its verdicts and the value that its labels give.
    pub(super) fn weigh(self, target: Target, judge: Scores, label: f64) -> f64 {
        let guess = target.guess(judge);
        guess + (label - guess) / self.chance(judge)
    }

    /// The least and the most that an item can add.
    pub fn limits(self, target: Target) -> Limits {
        let (low, high) = match target {
            Target::Difference => (-1.0 / self.0, 1.0 / self.0),
            Target::Arm => (0.75 - 0.75 / self.0, 0.25 + 0.75 / self.0),
        };
        Limits { low, high }
    }

    /// The estimate, with the interval that covers it however the missing labels and the voids would have turned out.
    ///
    /// `None` if every item is void.
    pub fn correct(self, target: Target, items: &[Evidence], level: Level) -> Option<Corrected> {
        let values = |missing: Option<f64>| -> Vec<f64> {
            let values = items.iter().filter_map(|item| self.value(target, *item, missing));
            values.collect()
        };
        let Limits { low: worst, high: best } = target.range();
        let clip = |value: f64| value.clamp(worst, best);
        let measured = values(None);
        let at_worst = values(Some(worst));
        let at_best = values(Some(best));

        let limits = self.limits(target);
        let below = Gaffke::for_mean(&at_worst, None, limits.low);
        let negated: Vec<f64> = at_best.iter().map(|value| 0.0 - value).collect();
        let above = Gaffke::for_mean(&negated, None, -limits.high);
        Some(Corrected {
            n: measured.len(),
            value: clip(average(&measured)?),
            least: clip(average(&at_worst)?),
            most: clip(average(&at_best)?),
            interval: Interval {
                lower: clip(below.lower_bound(level)),
                upper: clip(0.0 - above.lower_bound(level)),
            },
            p: (2.0 * below.chance_at_most(0.0).min(above.chance_at_most(0.0))).min(1.0),
        })
    }

    /// `missing` stands in for a label that was not given. Without it, such an item counts as not drawn.
    fn value(self, target: Target, item: Evidence, missing: Option<f64>) -> Option<f64> {
        let (judge, label) = match item {
            Evidence::Void => return missing,
            Evidence::NotDrawn { judge } => (judge, None),
            Evidence::Unlabelled { judge, is_identical } if is_identical && target == Target::Difference => {
                (judge, Some(0.0))
            }
            Evidence::Unlabelled { judge, .. } => (judge, missing),
            Evidence::Labelled { judge, people } => (judge, Some(target.of(people))),
        };
        Some(label.map_or(target.guess(judge), |label| self.weigh(target, judge, label)))
    }
}

impl Target {
    pub(super) fn of(self, scores: Scores) -> f64 {
        match self {
            Self::Difference => scores.arm - scores.control,
            Self::Arm => scores.arm,
        }
    }

    /// Halfway between the judge's value and the middle of the range, so that a wrong verdict costs less.
    pub(super) fn guess(self, judge: Scores) -> f64 {
        let Limits { low, high } = self.range();
        self.of(judge).midpoint(low.midpoint(high))
    }

    fn range(self) -> Limits {
        match self {
            Self::Difference => Limits::RATE.of_difference(),
            Self::Arm => Limits::RATE,
        }
    }
}
