//! The steps of a lineage test, and why they end.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::Fidelity;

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
        if self.fidelity != Fidelity::Valid {
            return None;
        }
        self.observation.as_deref()
    }
}
