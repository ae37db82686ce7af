//! Whether a stored `summary.json` follows from its journal.

use serde_json::{Value, json};

use super::Summary;

/// What every release has written, at whatever depth. Other fields may be newer than the stored summary.
const REQUIRED: [&str; 33] = [
    "format",
    "id",
    "run",
    "kind",
    "status",
    "voids",
    "split_pairs",
    "arms",
    "tracks",
    "rules",
    "switches",
    "deviations",
    "warnings",
    "n",
    "pairs",
    "strata",
    "mean",
    "diff",
    "lower",
    "upper",
    "wins",
    "losses",
    "ties",
    "p",
    "outcome",
    "level",
    "conditions",
    "text",
    "value",
    "holds",
    "exposure",
    "attribution",
    "lineage",
];

/// Mappings from the plan's own names, of which none may be missing.
const BY_NAME: [&str; 5] = ["arms", "tracks", "rules", "switches", "strata"];

/// Sentences, which a later release may word differently, or have more of.
const PROSE: [&str; 11] = [
    "notices",
    "reason",
    "advice",
    "warnings",
    "stopped",
    "next",
    "claim",
    "scope",
    "asks",
    "judges",
    "prohibitedInferences",
];

impl Summary {
    /// The path of the first field in which `stored` differs from this summary.
    pub fn first_difference(&self, stored: &Value) -> Option<String> {
        difference("", &json!(self), stored)
    }
}

/// `name` is the key that the two values stand under.
fn difference(name: &str, fresh: &Value, stored: &Value) -> Option<String> {
    let within = |key: &dyn std::fmt::Display, inner: String| format!("{key}.{inner}").trim_end_matches('.').to_owned();
    let differs = match (fresh, stored) {
        (Value::Object(fresh), Value::Object(stored)) => {
            let is_needed = |key: &&String| BY_NAME.contains(&name) || REQUIRED.contains(&key.as_str());
            let missing = fresh.keys().filter(is_needed).find(|key| !stored.contains_key(*key));
            return missing.cloned().or_else(|| {
                stored.iter().find_map(|(key, stored)| {
                    Some(within(
                        key,
                        fresh
                            .get(key)
                            .map_or(Some(String::new()), |fresh| difference(key, fresh, stored))?,
                    ))
                })
            });
        }
        (Value::String(_), Value::String(_)) | (Value::Array(_), Value::Array(_)) if PROSE.contains(&name) => false,
        (Value::Array(fresh), Value::Array(stored)) if name == "deviations" => fresh.len() != stored.len(),
        (Value::Array(fresh), Value::Array(stored)) if fresh.len() == stored.len() => {
            let mut pairs = fresh.iter().zip(stored).enumerate();
            return pairs.find_map(|(index, (fresh, stored))| Some(within(&index, difference("", fresh, stored)?)));
        }
        // Platforms differ in the last digits of logarithms.
        (Value::Number(fresh), Value::Number(stored)) => fresh
            .as_f64()
            .zip(stored.as_f64())
            .is_none_or(|(a, b)| (a - b).abs() > 1e-9 * a.abs().max(1e-3)),
        _ => fresh != stored,
    };
    differs.then(String::new)
}
