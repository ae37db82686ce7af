//! The `score` key of a suite: one scorer's name, or any number of named metrics.

use std::borrow::Cow;
use std::fmt;

use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::Scorer;
use crate::stats::judging::AuditRate;
use crate::yaml::Node;

pub const CORRECT: &str = "correct";

/// The scorers that cannot be written as a bare name, since each has a key that must be given.
const NEED_KEYS: [&str; 8] = ["regex", "tool", "tools", "command", "python", "loss", "auroc", "risk"];

#[derive(Clone, Debug, Default)]
pub struct Scores {
    pub metrics: IndexMap<String, Scorer>,
    /// The metrics that have an `audit`, by name.
    pub audits: IndexMap<String, AuditRate>,
}

/// A scorer, with the keys that any kind may have.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Metric {
    #[schemars(flatten)]
    kind: Scorer,
    /// The share of the items that people label, such as `20%`, to correct a yes/no or `pairwise` scorer.
    audit: Option<AuditRate>,
}

impl<const N: usize> From<[(&str, Scorer); N]> for Scores {
    fn from(metrics: [(&str, Scorer); N]) -> Self {
        let metrics = metrics.into_iter().map(|(name, scorer)| (name.to_owned(), scorer));
        Self {
            metrics: metrics.collect(),
            audits: IndexMap::new(),
        }
    }
}

impl<'de> Deserialize<'de> for Scores {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ShortOrLong)
    }
}

struct ShortOrLong;

impl<'de> Visitor<'de> for ShortOrLong {
    type Value = Scores;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a scorer's name, such as `exact`, or a mapping of metrics")
    }

    fn visit_str<E: Error>(self, kind: &str) -> Result<Scores, E> {
        match Node::from(&serde_json::json!({"kind": kind})).read() {
            Ok(scorer) => Ok([(CORRECT, scorer)].into()),
            Err(mistake) if NEED_KEYS.contains(&kind) => Err(E::custom(format!(
                "{}; use the long form: score: {{correct: {{kind: {kind}, ...}}}}",
                mistake.problem()
            ))),
            Err(mistake) => Err(E::custom(format!("{}; {}", mistake.problem(), mistake.fix()))),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Scores, A::Error> {
        let mut metrics = IndexMap::new();
        while let Some(name) = map.next_key::<String>()? {
            if name == "kind" {
                return Err(A::Error::custom(
                    "this scorer has no metric's name; write it as score: {correct: {kind: ...}}",
                ));
            }
            metrics.insert(name, map.next_value()?);
        }
        if metrics.is_empty() {
            return Err(A::Error::custom(
                "`score` names no metric; write, for example, score: exact",
            ));
        }
        with_companions(&metrics).map_err(A::Error::custom)
    }
}

/// The written metrics, each followed by any that it adds.
fn with_companions(written: &IndexMap<String, Metric>) -> Result<Scores, String> {
    let mut metrics = IndexMap::new();
    let mut audits = IndexMap::new();
    for (name, Metric { kind: scorer, audit }) in written {
        audits.extend(audit.map(|rate| (name.clone(), rate)));
        metrics.insert(name.clone(), scorer.clone());
        let Some((added_name, added)) = scorer.companion(name) else {
            continue;
        };
        if written.contains_key(&added_name) {
            return Err(format!(
                "`{name}` adds a metric called `{added_name}`, and that name is taken; rename one of the two"
            ));
        }
        metrics.insert(added_name, added);
    }
    Ok(Scores { metrics, audits })
}

impl JsonSchema for Scores {
    fn schema_name() -> Cow<'static, str> {
        "Scores".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let name = json_schema!({"enum": ["exact", "contains", "number", "choice", "json", "judge", "pairwise"]});
        json_schema!({
            "description": "A scorer's name, which gives the metric `correct`, or a mapping from metrics' names to scorers.",
            "anyOf": [name, {"type": "object", "additionalProperties": {"anyOf": [generator.subschema_for::<Metric>(), name]}}]
        })
    }
}
