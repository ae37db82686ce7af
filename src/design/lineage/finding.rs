//! The result of a lineage test, and how far it reaches.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::search::Search;
use super::{Fidelity, Label};
use crate::words::listed;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Finding {
    pub conclusion: Conclusion,
    pub reason: Reason,
    /// The candidates that agree with every valid observation.
    pub survivors: Vec<String>,
    pub steps: Vec<Step>,
    /// The safe actions: the only ones that the conclusion speaks of.
    pub actions: Vec<String>,
    /// These were never sent.
    pub unsafe_actions: Vec<String>,
    /// A reserved action with a valid receipt put a conclusion to the test.
    pub challenged: bool,
    /// The conclusion in words, with its bounds.
    pub scope: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    DependencyDetected,
    IndependentInScope,
    Unresolved,
}

/// Why the test stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// The survivors share a label.
    Decided,
    /// No candidate survives.
    Refuted,
    /// The survivors predict the same for every safe action that is left.
    Equivalence,
    /// The actions that separate the survivors gave no observation with a valid receipt.
    Fidelity,
    /// The slots outside the reserve are spent.
    Budget,
    /// The guardrail rules out every action that separates the survivors.
    Guardrail,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Step {
    pub action: String,
    pub purpose: Purpose,
    pub cost: Option<f64>,
    pub observation: Option<String>,
    pub fidelity: Fidelity,
    /// As the seat sent it.
    pub receipt: Option<Value>,
    pub eliminated: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Search,
    Challenge,
}

impl Step {
    /// The observation, if it may eliminate candidates.
    pub(super) fn evidence(&self) -> Option<&str> {
        self.observation.as_deref().filter(|_| self.fidelity == Fidelity::Valid)
    }
}

impl Finding {
    pub(super) fn of(search: Search<'_>) -> Self {
        let label = search.label();
        let mut finding = Self {
            conclusion: match label {
                Some(Label::Dependent) => Conclusion::DependencyDetected,
                Some(Label::Independent) => Conclusion::IndependentInScope,
                None => Conclusion::Unresolved,
            },
            // A test that could go on was stopped from outside.
            reason: search.choose().err().unwrap_or(if label.is_some() {
                Reason::Decided
            } else {
                Reason::Budget
            }),
            survivors: search.survivors.iter().map(|&(name, _)| name.clone()).collect(),
            actions: search.plan.named(true).map(str::to_owned).collect(),
            unsafe_actions: search.plan.named(false).map(str::to_owned).collect(),
            challenged: search
                .steps
                .iter()
                .any(|step| step.purpose == Purpose::Challenge && step.evidence().is_some()),
            steps: search.steps,
            scope: String::new(),
        };
        finding.scope = finding.in_words(search.plan.candidates.len());
        finding
    }

    fn in_words(&self, candidates: usize) -> String {
        let verdict = match self.conclusion {
            Conclusion::DependencyDetected => "The sources are dependent",
            Conclusion::IndependentInScope => "The sources are independent within this scope",
            Conclusion::Unresolved => "Whether the sources are independent is unresolved",
        };
        let why = match self.reason {
            Reason::Decided if self.challenged => "every surviving candidate says so, also after a reserved challenge",
            Reason::Decided => "every surviving candidate says so, but no valid challenge tested that",
            Reason::Refuted => "the observations fit no candidate, so the true structure is not among them",
            Reason::Equivalence => "no remaining safe action can tell the survivors apart",
            Reason::Fidelity => "the actions that tell the survivors apart gave no observation with a valid receipt",
            Reason::Budget => "the budget ran out while the survivors still disagreed",
            Reason::Guardrail => "the guardrail rules out every action that tells the survivors apart",
        };
        let evidence = self
            .steps
            .iter()
            .filter(|step| step.evidence().is_some())
            .map(|step| &step.action);
        format!(
            "{verdict}: {why}. Surviving, of {candidates} candidates: {}. Evidence with a valid receipt: {}. \
             Safe actions: {}. Never sent, as unsafe: {}. This speaks of those candidates and safe actions alone, \
             trusts the seat's receipts, and holds for the system as it was tested, not for its past.",
            listed(&self.survivors),
            listed(evidence),
            listed(&self.actions),
            listed(&self.unsafe_actions),
        )
    }
}
