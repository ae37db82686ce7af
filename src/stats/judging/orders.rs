//! Two replies that a judge has compared in both orders.

use schemars::JsonSchema;
use serde::Serialize;

use super::audit::Scores;
use super::figure::{Figure, Share, Tally};
use super::winner::Winner;
use crate::stats::Level;

/// A judge's two verdicts on one pair. In each, `A` is the reply that was shown first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BothOrders {
    pub as_given: Winner,
    pub swapped: Winner,
}

/// How far a judge's verdicts depend on the order in which it is shown the replies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct OrderEffects {
    /// The share of pairs on which the judge gave the same outcome in both orders.
    pub consistency: Share,
    /// The share of pairs on which it leaned to the first place, minus the share on which it leaned to the second.
    pub position_bias: Figure,
}

impl BothOrders {
    /// From each verdict's [`Winner::score`].
    pub fn of_scores(as_given: f64, swapped: f64) -> Self {
        Self {
            as_given: Winner::of_score(as_given),
            swapped: Winner::of_score(swapped),
        }
    }

    /// The better reply, by its place in the order as given. Opposite verdicts tie.
    pub fn outcome(self) -> Winner {
        Winner::of_score(self.as_given.score() - self.swapped.score())
    }

    /// The place that the judge leaned to, whichever reply stood there.
    fn favoured_place(self) -> Winner {
        Winner::of_score(self.as_given.score() + self.swapped.score())
    }
}

impl OrderEffects {
    /// `None` if the judge was asked about no pair.
    pub fn of(pairs: &[BothOrders], level: Level) -> Option<Self> {
        let places = || pairs.iter().map(|pair| pair.favoured_place());
        let consistent: Tally = places().map(|place| place == Winner::Tie).collect();
        Some(Self {
            consistency: consistent.share(level)?,
            position_bias: Figure::net_share(places(), level)?,
        })
    }
}

/// What became of one comparison. Reply A is that of the pair's first arm.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Compared {
    /// A reply or a verdict is missing.
    Void,
    /// The replies were identical, or one was no answer.
    WithoutCall(Winner),
    Judged(BothOrders),
}

impl Compared {
    /// 1 for the arm that won, and otherwise 0.
    pub fn scores(self) -> Option<Scores> {
        match self {
            Self::Void => None,
            Self::WithoutCall(winner) => Some(Scores::of_winner(winner)),
            Self::Judged(verdicts) => Some(Scores::of_winner(verdicts.outcome())),
        }
    }
}
