//! A plan's looks, and the plans that cannot stop early.

use super::{Bound, Condition, Plan};
use crate::diagnostic::Diagnostic;
use crate::score::Scorer;
use crate::stats::Look;

impl Plan {
    /// The look at which every item has been asked. It is the only one unless the plan sets `analysis.looks`.
    pub fn last_look(&self) -> Look {
        let planned = self.analysis.looks.0.into();
        Look {
            number: planned,
            planned,
        }
    }

    pub fn may_stop_early(&self) -> bool {
        self.last_look() != Look::ONLY
    }

    pub(super) fn check_looks(&self) -> Result<(), Diagnostic> {
        if !self.may_stop_early() {
            return Ok(());
        }
        let refuse = |problem: String, fix| Err(Diagnostic::new(problem, fix).under(["analysis", "looks"]));
        if !self.design.is_paired() {
            let problem = format!(
                "the {} design has no ship rule for a look to decide",
                self.design.name()
            );
            return refuse(problem, "remove `looks`");
        }
        if self.rules.is_empty() {
            let problem = "looks stop a run once its ship rules are decided, and this plan has none";
            return refuse(problem.to_owned(), "add a rule under `ship`, or remove `looks`");
        }
        for rule in &self.rules {
            for (index, condition) in rule.when.iter().enumerate() {
                self.check_at_looks(condition)
                    .map_err(|e| e.under([index]).under(["ship", &rule.name, "when"]))?;
            }
        }
        Ok(())
    }

    fn check_at_looks(&self, condition: &Condition) -> Result<(), Diagnostic> {
        if condition.stat.bound() != Bound::Estimate && !condition.guards_against_luck() {
            return Err(Diagnostic::new(
                "a wide interval can meet this condition, so it could pass at an early look for lack of items",
                "compare a `_lower` bound with `>` and an `_upper` bound with `<`, or remove `analysis.looks`",
            ));
        }
        let track = self.tracks.iter().find(|track| track.name == condition.track);
        let scorer = track.and_then(|track| track.metrics.get(&condition.metric));
        if scorer.is_some_and(Scorer::stores_confidence) {
            return Err(Diagnostic::new(
                "an `auroc` or a `risk` can be read only once every item has been asked, and not at an early look",
                "remove `analysis.looks`, or this condition",
            ));
        }
        Ok(())
    }
}
