//! A case in JSON becomes its exact answer in JSON.

use serde_json::Value;

use super::OracleError;
use super::case::part;
use super::graph::Graph;
use super::world::World;

/// The answer to `world` and `query`, or to `graph` and `ask`. Other keys of the case are ignored.
pub fn answer(case: &Value) -> Result<Value, OracleError> {
    match ["world", "query", "graph", "ask"].map(|key| case.get(key).filter(|part| !part.is_null())) {
        [Some(world), Some(query), None, None] => {
            let example = r#"{"target": "y", "given": {"x": false}, "do": {"x": true}}"#;
            let query = part("query", query, example)?;
            let probability = World::read(world)?.probability(&query)?;
            Ok(probability.map_or(Value::Null, |fraction| fraction.to_string().into()))
        }
        [None, None, Some(graph), Some(ask)] => Graph::read(graph)?.answer(ask),
        _ => Err(OracleError::NotACase),
    }
}

/// An answer as a person gives it: a fraction, a count, yes, no or can't tell.
pub fn in_words(answer: &Value) -> String {
    match answer {
        Value::Bool(true) => "yes".to_owned(),
        Value::Bool(false) => "no".to_owned(),
        Value::String(text) if text != "cant_tell" => text.clone(),
        Value::Number(count) => count.to_string(),
        _ => "can't tell".to_owned(),
    }
}
