//! The parts of a plan that are compared or hashed as they were written, each behind a name.

use std::path::{Component, Path, PathBuf};

use serde_json::{Value, json};

use super::included::places_of_prompts;
use super::plan::Plan;
use super::sealed_values::sealed_endpoint;
use super::snapshot::{Snapshot, digest};
use super::track::TrackArm;
use crate::trial::Fields;
use crate::yaml::Node;

/// One track as its plan writes it. A track that the plan does not write has an empty definition.
#[derive(Clone, Copy)]
pub struct TrackDefinition<'a>(&'a Value);

impl Plan {
    pub fn definition_of(&self, track: &str) -> TrackDefinition<'_> {
        TrackDefinition(&self.values["tracks"][track])
    }

    /// The keys of an endpoint that are sealed, as they were written.
    pub fn sealed_keys_of(&self, endpoint: &str) -> Value {
        sealed_endpoint(&self.values["endpoints"][endpoint])
    }

    /// A hash of what an arm sends, and where. Its name plays no part, and nor does the file that holds a prompt.
    pub fn arm_hash(&self, arm: &TrackArm) -> String {
        let written = &self.values["arms"][&arm.name];
        let sent = ["model", "params", "system", "prompt", "tools"]
            .map(|key| written[key].get("text").unwrap_or(&written[key]));
        digest(&json!([
            self.sealed_keys_of(&arm.endpoint),
            sent,
            self.arms[&arm.name].switches
        ]))
    }

    /// The prompts that are written in the plan itself, each with its place, such as `arms.new.system`.
    pub fn inline_prompts(&self) -> Vec<(String, String)> {
        let tree = Node::from(&self.values);
        let found = places_of_prompts().flat_map(|place| tree.matching(place));
        found
            .filter_map(|(keys, prompt)| Some((keys.join("."), prompt.text()?.to_owned())))
            .collect()
    }
}

impl Snapshot {
    /// The id of the prereg.
    pub fn id(&self) -> &str {
        self.plan["id"].as_str().unwrap_or_default()
    }

    pub fn definition_of(&self, track: &str) -> TrackDefinition<'_> {
        TrackDefinition(&self.plan["tracks"][track])
    }

    /// Whether `plan` asks the same source for the same held-out cohort on this track, and deals it in the same way.
    pub fn deals_like(&self, plan: &Plan, track: &str) -> bool {
        self.plan["design"] == plan.values["design"] && self.definition_of(track).draws_like(plan.definition_of(track))
    }
}

impl TrackDefinition<'_> {
    pub fn suite_hash(self) -> String {
        digest(&self.0["suite"])
    }

    /// A hash of the keys that say where the items are and how they are read.
    pub fn source_hash(self) -> String {
        digest(&self.source().into())
    }

    fn draws_like(self, other: Self) -> bool {
        const DECIDING: [&str; 4] = ["/n", "/seeds/held_out", "/fresh", "/items_from"];
        let is_same = |key: &&str| self.0.pointer(key) == other.0.pointer(key);
        self.source() == other.source() && DECIDING.iter().all(is_same)
    }

    /// A hash of the suite's source and a seed. Other spellings of a path, or of how a file is read, give the same one.
    pub fn set_hash(self, seed: u64) -> String {
        let mut source = self.source();
        source.retain(|key, _| !matches!(key.as_str(), "columns" | "encoding"));
        for value in source.values_mut() {
            let Some(path) = value.as_str() else { continue };
            let parts = Path::new(path).components().filter(|part| *part != Component::CurDir);
            *value = parts.collect::<PathBuf>().to_string_lossy().into();
        }
        digest(&json!([source, seed]))
    }

    /// The suite without its scorers and its `dev_file`, which do not change what a seal draws.
    fn source(self) -> Fields {
        let mut suite = self.0["suite"].as_object().cloned().unwrap_or_default();
        suite.retain(|key, _| key != "score" && key != "dev_file");
        suite
    }
}
