//! A prereg's keys, as they are written. Their comments are the descriptions in the JSON Schema.

use std::num::{NonZeroU32, NonZeroUsize};

use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use super::Condition;
use super::looks::LookCount;
use crate::design::{Arm, Design};
use crate::endpoint::Endpoint;
use crate::score::Scores;
use crate::setting::{Amount, TimeSpan};
use crate::stats::Level;
use crate::suite::Suite;
use crate::trial::Switches;

/// An experiment, written down before it runs.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Preregistration")]
pub struct Written {
    /// The version of this file's format: 1.
    #[serde(rename = "format")]
    #[schemars(extend("const" = 1))]
    pub _format: u32,
    /// Names the experiment in commands, `sealed/` and `results/`.
    pub id: String,
    /// What you expect, in words.
    pub hypothesis: Option<String>,
    /// What can be called, by name. Arms ask `seat`, and judges `judge`, unless they name another.
    pub endpoints: IndexMap<String, Endpoint>,
    /// The feature flags, each as production has it when you seal.
    #[serde(default)]
    pub switches: Switches,
    /// The configurations to compare. The others are compared against the first.
    #[serde(default)]
    pub arms: IndexMap<String, Arm>,
    /// The cohorts of items that the arms are asked.
    #[serde(default)]
    pub tracks: IndexMap<String, WrittenTrack>,
    /// The kind of experiment; a paired comparison unless given.
    pub design: Option<Design>,
    #[serde(default)]
    pub budget: Budget,
    #[serde(default)]
    pub analysis: Analysis,
    /// The ship rules, by name. The first that ships sets the flags.
    #[serde(default)]
    pub ship: IndexMap<String, WrittenRule>,
    /// Globs for the files under test. A result is stale once they change.
    #[serde(default)]
    pub fingerprint: Vec<String>,
    /// Keeps the text of items, replies, verdicts and errors out of git, in a `private` folder of each run.
    #[serde(default)]
    pub private: bool,
}

/// A cohort of items drawn from one suite.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Track")]
pub struct WrittenTrack {
    /// A suite's file, or the same mapping inline.
    #[serde(default)]
    #[schemars(schema_with = "suite_or_file")]
    pub suite: Option<Suite>,
    /// How many items to draw. Without it, a question file is used whole.
    pub n: Option<NonZeroUsize>,
    #[serde(default)]
    pub seeds: Seeds,
    /// Another prereg's id. Takes the frozen items and scorers of its track of this name, in place of `suite`, `n` and `seeds`.
    pub items_from: Option<String>,
    /// With `items_from`, the scorers to use in place of the other prereg's.
    pub score: Option<Scores>,
    /// Draws the held-out questions only from those that no run or seal in the root has asked or held out.
    #[serde(default)]
    pub fresh: bool,
    /// How many complete confirmatory runs, across the root, each held-out item may be used by; 1 unless given.
    pub max_uses: Option<NonZeroU32>,
    /// How many times each arm is asked each item; 1 unless given.
    pub repeats: Option<NonZeroU32>,
    /// The arms that are asked; all unless given.
    pub arms: Option<Vec<String>>,
    /// The endpoint that this track asks, for arms that name none.
    pub endpoint: Option<String>,
}

/// The seeds that draw a track's cohorts.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Seeds {
    /// Draws the cohort of `--dev`, which shares no item with the held-out one.
    pub dev: Option<u64>,
    /// Makes the track held out, and draws the cohort of the sealed run.
    pub held_out: Option<u64>,
}

/// Limits for a run, summed over its resumes, with retries, canary and judge calls.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    /// Never exceeded.
    pub calls: Option<u64>,
    /// Calls under way may overshoot it. A reply that reports no tokens stops the run.
    pub tokens: Option<u64>,
    /// Calls under way may overshoot it. A reply whose cost is unknown stops the run.
    pub usd: Option<Amount>,
    /// Wall-clock time, after which nothing new starts.
    pub time: Option<TimeSpan>,
    #[serde(default)]
    pub per_item: PerItem,
}

/// Limits for each trial. One that overruns them has no answer, and gets the lowest score.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PerItem {
    /// Replaces the seat's `timeout`.
    pub time: Option<TimeSpan>,
    /// Input and output together.
    pub tokens: Option<u64>,
    /// Tool calls in the reply.
    pub tool_calls: Option<u64>,
}

/// How the results are read.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Analysis {
    /// The two-sided confidence level.
    pub level: Level,
    /// How many trials may be void. A condition must then be met however they would have scored.
    pub tolerate_voids: usize,
    /// Use plain t intervals for grades, repeats, clusters and costs. They need fewer items, and ship falsely more often.
    pub approximate: bool,
    /// How many times a run reads its rules, so that it can stop once they are decided; 1 unless given. 5 is a good choice.
    pub looks: LookCount,
}

/// When an arm may ship.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Rule")]
pub struct WrittenRule {
    /// The arm that would ship.
    pub arm: String,
    /// The arm that it is compared against; the first other arm unless given.
    pub against: Option<String>,
    /// Conditions that must all be met, such as `qa.correct.diff_lower > 0`.
    #[schemars(with = "Vec<String>")]
    pub when: Vec<Condition>,
}

fn suite_or_file(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({"anyOf": [{"type": "string"}, generator.subschema_for::<Suite>()]})
}
