//! A statistic with its interval, as the JSON output gives it.

use schemars::JsonSchema;
use serde::Serialize;

use super::winner::Winner;
use crate::stats::{Interval, Level, exact};

/// A statistic with its confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Figure {
    pub value: f64,
    pub lower: f64,
    pub upper: f64,
}

/// A proportion with its Clopper-Pearson interval, and the counts behind it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Share {
    pub count: u64,
    pub of: u64,
    #[serde(flatten)]
    pub figure: Figure,
}

/// How many of some cases had a property.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub count: u64,
    pub of: u64,
}

impl Figure {
    pub(super) fn new(value: f64, Interval { lower, upper }: Interval) -> Self {
        Self { value, lower, upper }
    }

    /// The share of the cases that A won, minus the share that B won, with the melded interval.
    pub(super) fn net_share(winners: impl Iterator<Item = Winner>, level: Level) -> Option<Self> {
        let winners: Vec<Winner> = winners.collect();
        if winners.is_empty() {
            return None;
        }
        let count = |side: Winner| winners.iter().filter(|winner| **winner == side).count() as u64;
        let wins = count(Winner::A);
        let losses = count(Winner::B);
        let n = winners.len() as u64;
        let value = (wins as f64 - losses as f64) / n as f64;
        Some(Self::new(value, exact::difference(wins, losses, n, level)))
    }
}

impl Tally {
    pub fn rate(self) -> f64 {
        self.count as f64 / self.of as f64
    }

    /// `None` if there are no cases.
    pub fn share(self, level: Level) -> Option<Share> {
        let Self { count, of } = self;
        (of > 0).then(|| Share {
            count,
            of,
            figure: Figure::new(self.rate(), exact::rate(count, of, level)),
        })
    }
}

impl FromIterator<bool> for Tally {
    fn from_iter<I: IntoIterator<Item = bool>>(cases: I) -> Self {
        let mut tally = Self::default();
        for has_property in cases {
            tally.count += u64::from(has_property);
            tally.of += 1;
        }
        tally
    }
}
