//! A track's comparisons, and how their verdicts reach the marks of its trials.

use super::{Misfit, TrackState};
use crate::journal::comparisons::{Comparison, Side};
use crate::journal::mark::ScoreState;
use crate::stats::judging::Compared;
use crate::trial::{Round, Trial};

impl TrackState {
    /// The comparisons that show `trial` first, and for which both arms have an answer, with the judge's verdict.
    pub fn comparisons_of(&self, trial: Trial, metric: usize) -> impl Iterator<Item = (Comparison, ScoreState)> {
        let all = self.comparisons.of(trial, metric);
        all.filter(|comparison| self.sides(*comparison) == [Side::Answered; 2])
            .map(|comparison| (comparison, self.comparisons.verdict(comparison)))
    }

    /// The outcome of a comparison and its other order together.
    pub fn compared(&self, comparison: Comparison) -> Compared {
        self.comparisons.outcome(comparison, self.sides(comparison))
    }

    /// +1, 0 or -1 if `trial` won, tied or lost against the first arm. `None` for that arm itself, and for a void.
    pub fn against_first_arm(&self, trial: Trial, metric: usize) -> Option<f64> {
        let mut comparisons = self.comparisons.of(trial, metric);
        let scores = self.compared(comparisons.find(|one| one.second == 0)?).scores()?;
        Some(scores.arm - scores.control)
    }

    /// A void never replaces a verdict.
    pub(in crate::journal) fn set_verdict(&mut self, comparison: Comparison, new: ScoreState) -> Result<(), Misfit> {
        if !self.comparisons.metrics.contains(&comparison.metric) || self.sides(comparison) != [Side::Answered; 2] {
            return Err(Misfit::Impossible("compares two trials that cannot be compared"));
        }
        match (self.comparisons.verdict(comparison).is_final(), new.is_final()) {
            (true, true) => return Err(Misfit::Conflict(comparison.first)),
            (true, false) => return Ok(()),
            (false, true) => {}
            (false, false) => {
                let index = self.index(comparison.first).max(self.index(comparison.other_trial()));
                self.troubles.entry(index).or_default().voids += 1;
            }
        }
        self.comparisons.set(comparison, new);
        self.update_pairwise_marks(comparison.first.round());
        Ok(())
    }

    pub(in crate::journal) fn update_pairwise_marks(&mut self, round: Round) {
        if self.comparisons.metrics.is_empty() {
            return;
        }
        for trial in (0..self.arms.len()).map(|arm| round.trial(arm)) {
            if self.answer(trial).is_none() || self.is_scored(trial) {
                continue;
            }
            let first_mark = self.index(trial) * self.metrics;
            for &metric in &self.comparisons.metrics {
                let mark = self.comparisons.mark(trial, metric, |trial| self.side(trial));
                self.marks[first_mark + metric] = mark;
            }
            self.scored += usize::from(self.is_scored(trial));
        }
    }

    fn sides(&self, comparison: Comparison) -> [Side; 2] {
        [comparison.first, comparison.other_trial()].map(|trial| self.side(trial))
    }

    fn side(&self, trial: Trial) -> Side {
        match self.answer(trial) {
            None => Side::Missing,
            Some(answer) if answer.no_answer.is_some() => Side::NoAnswer,
            Some(_) => Side::Answered,
        }
    }
}
