//! The result of a lineage test, and how far it reaches.

use schemars::JsonSchema;
use serde::Serialize;

use super::search::Search;
use super::{Label, Purpose, Reason, Step};
use crate::words::{Prose, listed};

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
    pub scope: Prose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    DependencyDetected,
    IndependentInScope,
    Unresolved,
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
            scope: Prose::default(),
        };
        finding.scope = format!("{} {}", finding.conclusion_in_words(), finding.limits_in_words()).into();
        finding
    }

    /// The conclusion, and which candidates it rests on.
    pub fn conclusion_in_words(&self) -> String {
        let verdict = match self.conclusion {
            Conclusion::DependencyDetected => "The sources are not independent",
            Conclusion::IndependentInScope => "The sources are independent, as far as this test can tell",
            Conclusion::Unresolved => "The test could not tell whether the sources are independent",
        };
        let eliminated: usize = self.steps.iter().map(|step| step.eliminated.len()).sum();
        let candidates = self.survivors.len() + eliminated;
        let fitting = match self.survivors.as_slice() {
            [] => "none fits".to_owned(),
            [only] => format!("only `{only}` fits"),
            several => format!("{} fit", listed(several)),
        };
        format!("{verdict}: of the plan's {candidates} candidates for how they are wired, {fitting} what was observed.")
    }

    /// Why the test stopped, and how far its conclusion reaches.
    pub fn limits_in_words(&self) -> String {
        let ending = match self.reason {
            Reason::Decided if self.challenged => "An action that was kept back to challenge this agreed with it.",
            Reason::Decided => "There was no valid challenge: no further action put this conclusion to the test.",
            Reason::Refuted => "So the true wiring is not among the candidates.",
            Reason::Equivalence => "No safe action that is left can tell those candidates apart.",
            Reason::Fidelity => {
                "The actions that tell those candidates apart gave no observation with a valid receipt."
            }
            Reason::Budget => "The plan's `slots` ran out while those candidates still disagreed.",
            Reason::Guardrail => "The plan's `guardrail` rules out every action that tells those candidates apart.",
        };
        let mut limits = format!(
            "{ending} The result covers only the listed candidates and the safe actions ({}). It trusts the seat's \
             receipts, and is about the system as it was tested, not its past.",
            listed(&self.actions)
        );
        if !self.unsafe_actions.is_empty() {
            limits += &format!(" Unsafe, and never sent: {}.", listed(&self.unsafe_actions));
        }
        limits
    }
}
