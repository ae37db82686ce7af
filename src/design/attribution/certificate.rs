//! The record of which causal claims survived which replays.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Operator, Stage};
use crate::score::canonical;
use crate::words::Prose;

/// A counterfactual attribution certificate.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Certificate {
    pub certificate_id: String,
    pub status: Status,
    /// What may be said, in words.
    pub claim: Prose,
    /// Covers the seat's endpoint, the switches and the fingerprint.
    pub configured_system_hash: String,
    /// Covers the certificate's id, the system, the sealed plan and every reply.
    pub replay_dossier_hash: String,
    pub action: Target,
    pub replays: usize,
    pub threshold: f64,
    /// The level of each interval, taken alone.
    pub level: f64,
    /// The stages that some reply reported.
    pub stages: Vec<Stage>,
    pub interventions: Vec<Intervention>,
    /// The necessity of each candidate under each operator but `paraphrase`, and of each set under `neutral_replace`.
    pub results: Vec<StageResult>,
    pub cause_sets: Vec<CauseSet>,
    /// Sets that are causes or not depending on replays that were not measured.
    pub undecided_sets: Vec<UndecidedSet>,
    pub sufficiency: Vec<Sufficiency>,
    pub stability: Vec<Stability>,
    pub interactions: Vec<Interaction>,
    /// The candidates whose necessity was tested.
    pub rival_generators_tested: Vec<String>,
    pub prohibited_inferences: Vec<Prose>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// The baseline never reproduced the action, so no cause is named.
    TraceOnly,
    /// The claims rest on changing the system's inputs, not its internals.
    Behavioural,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    pub tool: String,
    #[schemars(extend("type" = "object"))]
    pub canonical_arguments: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verified_postcondition: Option<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Intervention {
    pub candidate_id: String,
    pub role: String,
    pub operator: Operator,
    pub preserves: Vec<String>,
    pub changes: Vec<String>,
    /// A hash of the value that is taken out and the one that is put in.
    pub operator_version: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StageResult {
    pub stage: Stage,
    pub candidate_ids: Vec<String>,
    pub operator: Operator,
    pub target_event_hash: String,
    pub equivalence_rule: String,
    /// The replays that were measured in both arms. The rates are over these, and null without any.
    pub pairs: usize,
    pub baseline_rate: Option<f64>,
    pub survival_rate: Option<f64>,
    /// 1 - survivalRate / baselineRate. Null if the baseline never reached the stage.
    pub necessity: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence_interval: Option<[f64; 2]>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CauseSet {
    pub candidate_ids: Vec<String>,
    pub stage: Stage,
    pub minimal_under_tested_subsets: bool,
    pub joint_necessity: f64,
    pub confidence_interval: [f64; 2],
    /// The larger sets of candidates that hold this one and were outside the search.
    pub untested_supersets: u64,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UndecidedSet {
    pub candidate_ids: Vec<String>,
    pub stage: Stage,
}

/// What one candidate brings about when it alone is put back into a control with every candidate neutralised.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Sufficiency {
    pub stage: Stage,
    pub candidate_id: String,
    pub control_rate: Option<f64>,
    pub restored_rate: Option<f64>,
    /// 1 - (1 - restoredRate) / (1 - controlRate). Null if the control always reached the stage.
    pub sufficiency: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence_interval: Option<[f64; 2]>,
}

/// The search for causes again, with every candidate that has a paraphrase paraphrased.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Stability {
    pub stage: Stage,
    /// The cause sets are the same, and no paraphrase alone moves the rate beyond chance.
    /// Null if the baseline never reached the stage, or if replays that were not measured leave a set undecided.
    pub stable: Option<bool>,
    pub cause_sets_when_paraphrased: Vec<Vec<String>>,
    pub paraphrases: Vec<Paraphrased>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Paraphrased {
    pub candidate_id: String,
    /// The rate with this candidate alone paraphrased, minus the baseline's.
    pub shift: Option<f64>,
    pub confidence_interval: [f64; 2],
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Interaction {
    pub stage: Stage,
    pub candidate_ids: Vec<String>,
    /// The fall in the rate when both are neutralised, minus the two falls when one is.
    pub interaction: Option<f64>,
    pub confidence_interval: [f64; 2],
    /// Null unless the interval excludes 0.
    pub kind: Option<Route>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    /// Either one stands in for the other.
    Redundant,
    /// Each works through the other.
    Conjunctive,
    /// One is needed only to overcome the other.
    Suppressive,
}

pub(super) fn hash(value: &Value) -> String {
    hex::encode(Sha256::digest(canonical(value).to_string()))
}
