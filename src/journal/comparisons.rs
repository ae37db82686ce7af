//! Where the comparisons of a track's `pairwise` metrics stand.
//!
//! Such a metric gives a trial no score. The trial's mark only says whether its comparisons have ended.

use std::collections::HashMap;

use super::files::Offset;
use super::mark::ScoreState;
use crate::prereg::{Plan, Track};
use crate::stats::judging::{BothOrders, Compared, Winner};
use crate::trial::Trial;

/// One call to the judge: `first` is shown as reply A, and the same round's trial of the arm `second` as reply B.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Comparison {
    pub first: Trial,
    pub second: usize,
    pub metric: usize,
}

/// What the comparisons of a trial depend on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    /// The seat has not replied, or has failed.
    Missing,
    NoAnswer,
    Answered,
}

pub(super) struct Comparisons {
    /// The places of the `pairwise` metrics.
    pub metrics: Vec<usize>,
    pairs: Vec<[usize; 2]>,
    verdicts: HashMap<Comparison, ScoreState>,
}

impl Comparison {
    pub fn new(first: Trial, second: Trial, metric: usize) -> Self {
        Self {
            first,
            second: second.arm,
            metric,
        }
    }

    pub fn other_trial(self) -> Trial {
        self.first.round().trial(self.second)
    }

    #[must_use]
    pub fn swapped(self) -> Self {
        Self {
            first: self.other_trial(),
            second: self.first.arm,
            metric: self.metric,
        }
    }
}

impl Comparisons {
    pub fn new(plan: &Plan, track: &Track) -> Self {
        let is_pairwise = |metric: &usize| track.metrics[*metric].pairwise().is_some();
        Self {
            metrics: (0..track.metrics.len()).filter(is_pairwise).collect(),
            pairs: plan.compared_arms(track),
            verdicts: HashMap::new(),
        }
    }

    /// The comparisons that show `trial` first.
    pub fn of(&self, trial: Trial, metric: usize) -> impl Iterator<Item = Comparison> {
        let rivals = self.pairs.iter().filter_map(move |arms| {
            let side = arms.iter().position(|arm| *arm == trial.arm)?;
            Some(arms[1 - side])
        });
        rivals.map(move |second| Comparison {
            first: trial,
            second,
            metric,
        })
    }

    pub fn verdict(&self, comparison: Comparison) -> ScoreState {
        self.verdicts.get(&comparison).copied().unwrap_or_default()
    }

    pub fn set(&mut self, comparison: Comparison, verdict: ScoreState) {
        self.verdicts.insert(comparison, verdict);
    }

    /// The outcome of both orders. `sides` are those of the comparison's first and second trial.
    pub fn outcome(&self, comparison: Comparison, sides: [Side; 2]) -> Compared {
        match sides {
            [Side::Missing, _] | [_, Side::Missing] => return Compared::Void,
            [Side::NoAnswer, Side::NoAnswer] => return Compared::WithoutCall(Winner::Tie),
            [Side::NoAnswer, Side::Answered] => return Compared::WithoutCall(Winner::B),
            [Side::Answered, Side::NoAnswer] => return Compared::WithoutCall(Winner::A),
            [Side::Answered, Side::Answered] => {}
        }
        match (self.verdict(comparison), self.verdict(comparison.swapped())) {
            (ScoreState::Judged(as_given, _), ScoreState::Judged(swapped, _)) => {
                Compared::Judged(BothOrders::of_scores(as_given, swapped))
            }
            (ScoreState::Scored(_), ScoreState::Scored(_)) => Compared::WithoutCall(Winner::Tie),
            _ => Compared::Void,
        }
    }

    /// The mark of a trial that the seat has replied to. A failed comparison makes only its later arm void, so that it
    /// counts as one void.
    pub fn mark(&self, trial: Trial, metric: usize, side_of: impl Fn(Trial) -> Side) -> ScoreState {
        let mut mark = ScoreState::Compared;
        for comparison in self.of(trial, metric) {
            let sides = [trial, comparison.other_trial()].map(&side_of);
            if self.outcome(comparison, sides) != Compared::Void {
                continue;
            }
            match self.failure(comparison) {
                Some(at) if trial.arm > comparison.second => return ScoreState::Void(at),
                None if !sides.contains(&Side::Missing) => mark = ScoreState::Unjudged,
                Some(_) | None if mark == ScoreState::Compared => mark = ScoreState::Unmatched,
                Some(_) | None => {}
            }
        }
        mark
    }

    fn failure(&self, comparison: Comparison) -> Option<Offset> {
        let orders = [comparison, comparison.swapped()];
        orders.into_iter().find_map(|order| self.verdict(order).void())
    }
}
