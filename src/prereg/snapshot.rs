//! A plan with the hashes of its items, as seals and runs store it, and what of it counts.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::plan::Plan;
use super::sealed_values::{ORDERED, names, sealed};
use crate::diagnostic::Diagnostic;
use crate::yaml::Node;

/// What an amendment may change without ending the run.
const AMENDABLE: [(&str, &[&str]); 2] = [
    ("budget", &["calls", "tokens", "usd", "time"]),
    ("analysis", &["tolerate_voids"]),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub tracks: IndexMap<String, Drawn>,
    /// The plan's values as written, with every suite inline.
    pub plan: Value,
    #[serde(default, skip_serializing_if = "Edition::is_first")]
    pub edition: Edition,
}

/// The rules that a plan was sealed under. A seal keeps them for good, so that a new release cannot change its result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edition {
    /// Seals of format 1, which name no edition: `t` intervals, and a seal that covers a question file's bytes.
    #[default]
    First,
    Second,
}

impl Edition {
    /// The edition of every new seal and dev run.
    pub const LATEST: Self = Self::Second;

    pub fn is_first(&self) -> bool {
        *self == Self::First
    }
}

/// One track's items. Its JSON is hashed, so a new field must be left out when it is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Drawn {
    pub n: usize,
    /// The hash of the frozen items.
    pub items: String,
    /// The hash of the suite's definition.
    pub suite: String,
    /// The hashes of the pool, scoring programs and judges' labels, by path. In the first edition, also the question file.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    /// The labels of a `choice` scorer that lists none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    /// Their digests, which a private plan has in their place.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choice_digests: Vec<String>,
    /// The digest of the items' identities, which a seal keeps in its run list.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub identities: Option<String>,
    /// For held-out items, a hash of their source and seed. The first edition counts their uses under it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held_out_set: Option<String>,
}

impl Snapshot {
    /// For a run that only checks the plan's judges.
    pub fn without_items(plan: &Plan) -> Self {
        let tracks = plan.tracks.iter().map(|track| (track.name.clone(), Drawn::default()));
        Self {
            tracks: tracks.collect(),
            plan: plan.values.clone(),
            edition: Edition::LATEST,
        }
    }

    /// Whether the first release sealed this plan, or made this dev run.
    pub fn is_first_release(&self) -> bool {
        self.edition.is_first()
    }

    pub fn read_plan(&self) -> Result<Plan, Diagnostic> {
        Plan::read(&Node::from(&self.plan))
    }

    /// The hash of everything that is sealed.
    pub fn hash(&self) -> String {
        self.hash_of(sealed(&self.plan))
    }

    /// The same without the budget's totals and `tolerate_voids`. Runs under one such hash are runs of one plan.
    pub fn plan_hash(&self) -> String {
        let mut values = sealed(&self.plan);
        for (section, keys) in AMENDABLE {
            let mut rest = values[section].as_object().cloned().unwrap_or_default();
            rest.retain(|key, _| !keys.contains(&key.as_str()));
            values[section] = rest.into();
        }
        self.hash_of(values)
    }

    fn hash_of(&self, values: Value) -> String {
        let order = ORDERED.map(|section| names(&values[section]));
        let mut hashed = json!({"plan": values, "order": order, "tracks": self.tracks});
        if !self.is_first_release() {
            hashed["edition"] = json!(self.edition);
        }
        digest(&hashed)
    }
}

/// SHA-256 of a value's JSON with sorted keys.
pub fn digest(value: &Value) -> String {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    hex::encode(Sha256::digest(sorted.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn snapshot(plan: Value) -> Snapshot {
        Snapshot {
            tracks: IndexMap::new(),
            plan,
            edition: Edition::LATEST,
        }
    }

    #[test]
    fn a_digest_is_the_sha256_of_compact_json_with_sorted_keys() {
        // printf '{"a":1,"b":2}' | sha256sum
        let expected = "43258cff783fe7036d8a43033f830adfc60ec037382473548ac742b888292777";
        assert_eq!(digest(&json!({"b": 2, "a": 1})), expected);
    }

    #[test]
    fn a_larger_budget_is_a_new_seal_of_the_same_plan_and_a_limit_for_each_item_is_not() {
        let sealed = snapshot(json!({"budget": {"calls": 10}}));
        let larger = snapshot(json!({"budget": {"calls": 20}, "analysis": {"tolerate_voids": 1}}));
        let limited = snapshot(json!({"budget": {"calls": 10, "per_item": {"time": "1s"}}}));
        assert_ne!(larger.hash(), sealed.hash());
        assert_eq!(larger.plan_hash(), sealed.plan_hash());
        assert_ne!(limited.plan_hash(), sealed.plan_hash());
    }

    #[test]
    fn the_hash_covers_which_arm_is_the_control_and_the_edition() {
        let sealed = snapshot(json!({"arms": {"a": {}, "b": {}}}));
        let swapped = snapshot(json!({"arms": {"b": {}, "a": {}}}));
        let mut older = sealed.clone();
        older.edition = Edition::First;
        assert_ne!(swapped.hash(), sealed.hash());
        assert_ne!(older.hash(), sealed.hash());
    }
}
