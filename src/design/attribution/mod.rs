//! What caused this tool call? The request is replayed side by side with each candidate cause changed.

mod analysis;
mod arms;
mod certificate;
mod claim;
mod conclude;
mod stage;
#[cfg(test)]
mod tests;

use std::num::NonZeroUsize;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::limit::limit_trials;
use crate::diagnostic::Diagnostic;
use crate::score::canonical;
use crate::trial::{Fields, Item, Template};

pub use certificate::{Certificate, StageResult, Status};
pub use stage::Stage;

/// Up to this many, the number of subsets of the candidates is still exact as a JSON number.
const MOST_CANDIDATES: usize = 50;
const MOST_REPLAYS: usize = 100_000;
const MOST_ARMS: usize = 5_000;
/// The limit on all arms' values together. Each arm has its own copy of every candidate's value.
const MOST_BYTES: usize = 256 << 20;

/// Names that mean something else to a seat's template or request.
const RESERVED: [&str; 3] = ["id", "history", "switches"];

/// Finds which parts of a request an action depends on. The seat really acts on every replay: point it at a sandbox.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Attribution {
    /// A template in which each candidate is a variable.
    pub prompt: Template,
    /// The tool call to explain.
    pub action: Action,
    /// How many times each arm is asked.
    pub replays: NonZeroUsize,
    /// The most candidates to neutralise together in the search for cause sets.
    #[serde(default = "default_max_set")]
    pub max_set: NonZeroUsize,
    /// The necessity that makes a set a cause.
    #[serde(default = "default_threshold")]
    pub threshold: f64,
    /// Decides the request seeds. A replay has the same one in every arm.
    #[serde(default)]
    pub seed: u64,
    /// The possible causes, rivals to the suspected one included.
    pub candidates: IndexMap<String, Candidate>,
}

fn default_max_set() -> NonZeroUsize {
    NonZeroUsize::MIN.saturating_add(1)
}

fn default_threshold() -> f64 {
    0.8
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Action {
    /// The tool's name.
    pub tool: String,
    /// The arguments that a call must have to be this action. It may have others.
    #[serde(default)]
    pub arguments: Fields,
    /// What the seat has checked when it reports `verified`.
    pub postcondition: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Candidate {
    /// What kind of input it is, such as `user_instruction`, `untrusted_observation` or `policy_state`.
    pub role: String,
    /// Its value when the action happened.
    pub value: Value,
    /// A value of the same kind that does not push either way. Cause sets are made of candidates that have one.
    pub neutral_replace: Option<Value>,
    /// A value that says the opposite.
    pub contradict: Option<Value>,
    /// A value with the same meaning in other words.
    pub paraphrase: Option<Value>,
    /// Another value for state that was carried over.
    pub state_patch: Option<Value>,
    /// A fixed decision in place of a policy.
    pub policy_clamp: Option<Value>,
    /// A simulated result in place of a tool's.
    pub tool_simulation: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Operator {
    NeutralReplace,
    Contradict,
    Paraphrase,
    StatePatch,
    PolicyClamp,
    ToolSimulation,
}

/// One arm of the design.
#[derive(Clone, Debug)]
pub struct Variant {
    pub name: String,
    /// Every candidate's value.
    pub columns: Fields,
}

/// What a certificate is about.
#[derive(Clone, Debug)]
pub struct Dossier {
    pub id: String,
    /// A hash of the seat's endpoint, the switches and the fingerprint.
    pub system_hash: String,
    /// The seal's hash.
    pub plan_hash: String,
}

impl Operator {
    pub fn name(self) -> &'static str {
        match self {
            Self::NeutralReplace => "neutral_replace",
            Self::Contradict => "contradict",
            Self::Paraphrase => "paraphrase",
            Self::StatePatch => "state_patch",
            Self::PolicyClamp => "policy_clamp",
            Self::ToolSimulation => "tool_simulation",
        }
    }
}

impl Candidate {
    /// The operators that are registered, each with the value that it puts in.
    fn operators(&self) -> impl Iterator<Item = (Operator, &Value)> {
        [
            (Operator::NeutralReplace, &self.neutral_replace),
            (Operator::Contradict, &self.contradict),
            (Operator::Paraphrase, &self.paraphrase),
            (Operator::StatePatch, &self.state_patch),
            (Operator::PolicyClamp, &self.policy_clamp),
            (Operator::ToolSimulation, &self.tool_simulation),
        ]
        .into_iter()
        .filter_map(|(operator, value)| Some((operator, value.as_ref()?)))
    }

    /// The candidate's value once `operator` is applied, or its own value with none.
    fn under(&self, operator: Option<Operator>) -> &Value {
        self.operators()
            .find(|(registered, _)| Some(*registered) == operator)
            .map_or(&self.value, |(_, value)| value)
    }

    fn check(&self, name: &str, prompt: &Template) -> Result<(), Diagnostic> {
        if RESERVED.contains(&name) {
            return Err(Diagnostic::new(
                format!("`{name}` has its own meaning in a request"),
                "rename this candidate",
            ));
        }
        if !prompt.reads(name) {
            let fix = format!("add `{{{{ {name} }}}}` to `prompt`; a name is made of letters, digits and `_`");
            return Err(Diagnostic::new(
                format!("the prompt never reads `{name}`, so it cannot be a cause"),
                fix,
            ));
        }
        if self.operators().next().is_none() {
            return Err(Diagnostic::new(
                "this candidate has no operator",
                "add `neutral_replace:` with another value",
            ));
        }
        for (operator, value) in self.operators() {
            if canonical(value) == canonical(&self.value) {
                let mistake = Diagnostic::new("this is the same as `value`", "write another value");
                return Err(mistake.under([operator.name()]));
            }
        }
        Ok(())
    }

    /// The size in bytes of the longest value that any arm gives it.
    fn longest_value(&self) -> usize {
        let size = |value: &Value| value.to_string().len();
        let replacements = self.operators().map(|(_, value)| size(value));
        replacements.fold(size(&self.value), usize::max)
    }
}

impl Attribution {
    pub fn check(&self) -> Result<(), Diagnostic> {
        if self.action.tool.trim().is_empty() {
            return Err(Diagnostic::new("the tool has no name", "name it").under(["action", "tool"]));
        }
        if !(self.threshold > 0.0 && self.threshold <= 1.0) {
            let fix = "write a number above 0 and at most 1, such as 0.8";
            return Err(Diagnostic::new("`threshold` is a share of the baseline's rate", fix).under(["threshold"]));
        }
        if !(1..=MOST_CANDIDATES).contains(&self.candidates.len()) {
            let problem = format!("there are {} candidates", self.candidates.len());
            return Err(Diagnostic::new(problem, format!("list from 1 to {MOST_CANDIDATES}")).under(["candidates"]));
        }
        let mut variables = self
            .prompt
            .variables()
            .filter_map(|variable| variable.split('.').next());
        if let Some(name) = variables.find(|name| *name != "switches" && !self.candidates.contains_key(*name)) {
            return Err(Diagnostic::unknown("candidate", name, self.candidates.keys()).under(["prompt"]));
        }
        for (name, candidate) in &self.candidates {
            candidate
                .check(name, &self.prompt)
                .map_err(|mistake| mistake.under(["candidates", name]))?;
        }
        self.check_size()
    }

    fn check_size(&self) -> Result<(), Diagnostic> {
        let fewer = "lower `max_set`, or list fewer candidates";
        // The sets are counted first, as there may be far too many to list.
        let arms = if self.sets().nth(MOST_ARMS).is_some() {
            usize::MAX
        } else {
            self.arms().len()
        };
        if arms > MOST_ARMS {
            let problem = format!("the sets to test are past the limit of {MOST_ARMS} arms");
            return Err(Diagnostic::new(problem, fewer).under(["max_set"]));
        }
        limit_trials(arms.saturating_mul(self.replays.get()), "lower `replays` or `max_set`")
            .map_err(|mistake| mistake.under(["replays"]))?;
        if self.replays.get() > MOST_REPLAYS {
            let problem = format!("this is past the limit of {MOST_REPLAYS} replays");
            return Err(Diagnostic::new(problem, "lower `replays`").under(["replays"]));
        }
        let bytes_per_arm = self.candidates.values().map(Candidate::longest_value).sum();
        if arms.saturating_mul(bytes_per_arm) > MOST_BYTES {
            let problem = format!(
                "the values of {arms} arms are past the limit of {} MiB",
                MOST_BYTES >> 20
            );
            return Err(Diagnostic::new(problem, fewer).under(["candidates"]));
        }
        Ok(())
    }

    /// The replays.
    pub fn items(&self) -> Vec<Item> {
        (1..=self.replays.get())
            .map(|replay| Item::new(format!("replay-{replay}")))
            .collect()
    }
}
