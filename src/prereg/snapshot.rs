//! A plan with the hashes of its items, as seals and runs store it, and what of it counts.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Plan;
use super::source::INHERITED;
use crate::diagnostic::Diagnostic;
use crate::endpoint::Endpoint;
use crate::words::shorten;
use crate::yaml::Node;

/// Mappings whose order counts: the first arm is the control, and the first rule that ships sets the flags.
const ORDERED: [&str; 2] = ["arms", "ship"];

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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Drawn {
    pub n: usize,
    /// The hash of the frozen items.
    pub items: String,
    /// The hash of the suite's definition.
    pub suite: String,
    /// The hashes of the question file and the pool, by path.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    /// The labels of a `choice` scorer that lists none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    /// For held-out items, a hash of their source and seed, under which their uses are counted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held_out_set: Option<String>,
}

impl Snapshot {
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

fn names(section: &Value) -> Vec<String> {
    section
        .as_object()
        .into_iter()
        .flat_map(|entries| entries.keys().cloned())
        .collect()
}

/// An endpoint's values without those that are not sealed.
pub fn sealed_endpoint(endpoint: &Value) -> Value {
    let mut keys = endpoint.as_object().cloned().unwrap_or_default();
    keys.retain(|key, _| !Endpoint::UNSEALED.contains(&key.as_str()));
    keys.into()
}

fn sealed(plan: &Value) -> Value {
    let mut plan = plan.as_object().cloned().unwrap_or_default();
    for endpoint in plan
        .get_mut("endpoints")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(|all| all.values_mut())
    {
        *endpoint = sealed_endpoint(endpoint);
    }
    // A track's items come from the other prereg's seal at sealing, so a later edit there does not reach it.
    for track in plan
        .get_mut("tracks")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(|all| all.values_mut())
    {
        if let Some(track) = track.as_object_mut().filter(|track| track.contains_key("items_from")) {
            track.retain(|key, _| !INHERITED.contains(&key.as_str()));
        }
    }
    plan.into()
}

/// The sealed values that differ between two plans, in words. Empty if the two have the same seal.
pub fn changes(old: &Value, new: &Value) -> Vec<String> {
    let (old, new) = (sealed(old), sealed(new));
    let shared = |one: &Value, other: &Value| -> Vec<String> {
        names(one)
            .into_iter()
            .filter(|name| other.get(name).is_some())
            .collect()
    };
    let is_reordered = |section: &&str| shared(&old[section], &new[section]) != shared(&new[section], &old[section]);
    let mut found: Vec<_> = ORDERED
        .into_iter()
        .filter(is_reordered)
        .map(|key| format!("the order of `{key}`"))
        .collect();
    compare("", Some(&old), Some(&new), &mut found);
    found
}

fn compare(path: &str, old: Option<&Value>, new: Option<&Value>, found: &mut Vec<String>) {
    let show = |value: Option<&Value>| value.map_or("nothing".to_owned(), |value| shorten(&value.to_string(), 80));
    match (old, new) {
        _ if old == new => {}
        (Some(Value::Object(old)), Some(Value::Object(new))) => {
            for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
                compare(
                    format!("{path}.{key}").trim_start_matches('.'),
                    old.get(key),
                    new.get(key),
                    found,
                );
            }
        }
        _ => found.push(format!("`{path}` from {} to {}", show(old), show(new))),
    }
}
