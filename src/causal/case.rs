//! Reads one part of a case: its world, query, graph or question.

use serde::Deserialize;
use serde_json::Value;

use super::OracleError;

/// Reads the mapping under `key` of a case.
pub(super) fn part<'a, T: Deserialize<'a>>(
    key: &'static str,
    value: &'a Value,
    example: &'static str,
) -> Result<T, OracleError> {
    let read = match value {
        Value::Object(_) => T::deserialize(value).map_err(|error| error.to_string()),
        _ => Err("it is not a mapping".to_owned()),
    };
    read.map_err(|problem| OracleError::Shape { key, problem, example })
}
