//! Are two sources really independent? Safe actions are taken one at a time, to rule out candidate structures.

mod finding;
mod receipt;
mod search;
mod split;
mod step;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Observation;
use crate::diagnostic::Diagnostic;
use crate::trial::Item;
use search::Search;

pub use finding::{Conclusion, Finding};
pub use receipt::Fidelity;
pub use split::Split;
pub use step::{Purpose, Reason, Step};

/// The column that holds a step's action, and so its prompt.
const ACTION: &str = "question";

/// Tests whether sources share a root, among the structures that are listed.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Lineage {
    /// The most actions to take.
    pub slots: NonZeroUsize,
    /// Slots held back, so that a conclusion can be put to a safe action that played no part in it.
    #[serde(default)]
    pub reserve: usize,
    /// An action is not chosen if one of its outcomes would leave more candidates than this, and still both labels.
    pub guardrail: Option<usize>,
    /// What the seat can be asked to do. The prompt is the action's name.
    pub actions: IndexMap<String, Probe>,
    /// The structures that might be true.
    pub candidates: IndexMap<String, Structure>,
}

/// An action that the seat can take.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Probe {
    /// What it costs, in any unit that the actions share.
    pub cost: f64,
    /// An action that is not safe is never sent.
    #[serde(default = "default_safe")]
    pub safe: bool,
}

fn default_safe() -> bool {
    true
}

/// One way in which the sources might be wired.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Structure {
    /// What follows if this candidate is the true one.
    pub label: Label,
    /// For each safe action, every observation that this candidate allows.
    pub predicts: IndexMap<String, BTreeSet<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Label {
    Independent,
    Dependent,
}

impl Lineage {
    pub fn check(&self) -> Result<(), Diagnostic> {
        if self.reserve >= self.slots.get() {
            let fix = "make `reserve` smaller than `slots`";
            return Err(Diagnostic::new("the reserve leaves no slot to reach a conclusion", fix).under(["reserve"]));
        }
        if self.actions.is_empty() {
            return Err(
                Diagnostic::new("there is no action", "add one, such as `probe: {cost: 1}`").under(["actions"]),
            );
        }
        for (name, action) in &self.actions {
            if name.trim().is_empty() {
                return Err(Diagnostic::new("this action has no name to send", "name it").under(["actions", name]));
            }
            if !(1e-12..=1e12).contains(&action.cost) {
                let mistake = Diagnostic::new("a cost must be above 0", "write a number from 1e-12 to 1e12");
                return Err(mistake.under(["actions", name, "cost"]));
            }
        }
        for (label, word) in [(Label::Independent, "independent"), (Label::Dependent, "dependent")] {
            if self.candidates.values().all(|candidate| candidate.label != label) {
                let problem = format!("no candidate is `{word}`, so the conclusion is fixed before any action");
                return Err(Diagnostic::new(problem, format!("add one with `label: {word}`")).under(["candidates"]));
            }
        }
        for (name, candidate) in &self.candidates {
            self.check_predictions(candidate)
                .map_err(|mistake| mistake.under(["candidates", name, "predicts"]))?;
        }
        Ok(())
    }

    fn check_predictions(&self, candidate: &Structure) -> Result<(), Diagnostic> {
        for (action, allowed) in &candidate.predicts {
            if !self.actions.contains_key(action) {
                return Err(Diagnostic::unknown("action", action, self.actions.keys()).under([action]));
            }
            if allowed.is_empty() || allowed.iter().any(|text| text.is_empty() || text != text.trim()) {
                let fix = "list one or more observations, none empty and none with spaces around it";
                return Err(Diagnostic::new("no reply could match this prediction", fix).under([action]));
            }
        }
        for action in self.named(true) {
            if !candidate.predicts.contains_key(action) {
                return Err(Diagnostic::new(
                    format!("this candidate predicts nothing for `{action}`"),
                    format!("add `{action}:` with a list of every observation that it allows"),
                ));
            }
        }
        Ok(())
    }

    /// The actions that are safe, or those that are not.
    fn named(&self, safe: bool) -> impl Iterator<Item = &str> {
        self.actions
            .iter()
            .filter(move |(_, action)| action.safe == safe)
            .map(|(name, _)| name.as_str())
    }

    fn predictions(&self, action: &str) -> impl Iterator<Item = &String> {
        self.candidates
            .values()
            .filter_map(move |candidate| candidate.predicts.get(action))
            .flatten()
    }

    /// No action is sent twice, so there cannot be more steps than safe actions.
    pub fn most_steps(&self) -> usize {
        self.slots.get().min(self.named(true).count())
    }

    /// The step after those `seen`, or `None` when the test is over, which it may be before the first.
    pub fn next(&self, seen: &[Observation]) -> Option<Item> {
        let action = Search::after(self, seen).choose().ok()?;
        Some(Item::new(format!("step-{}", seen.len() + 1)).with(ACTION, action))
    }

    pub fn conclude(&self, seen: &[Observation]) -> Finding {
        Finding::of(Search::after(self, seen))
    }
}
