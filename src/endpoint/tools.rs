//! The `tools` key of an arm or an endpoint.

use std::borrow::Cow;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::Value;

use crate::diagnostic::Diagnostic;
use crate::table::{column_advice, column_name};
use crate::trial::{FromFile, Item, Tool};
use crate::words::shorten;

/// Where an arm's tools come from. `{file: PATH}` has been replaced by the file's list before this is read.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub enum Tools {
    Listed(Arc<[Tool]>),
    /// Each item has its own, in this column.
    Column(String),
}

const HOW_TO_WRITE: &str = "write a list of {name, description, parameters}";

impl Tools {
    pub fn for_item(&self, item: &Item) -> Result<Arc<[Tool]>, Diagnostic> {
        let column = match self {
            Self::Listed(tools) => return Ok(Arc::clone(tools)),
            Self::Column(column) => column,
        };
        let id = shorten(item.id(), 80);
        let Some(cell) = item.columns.get(&column_name(column)) else {
            let problem = format!("`tools` reads the column `{column}`, and item `{id}` has no such column");
            return Err(Diagnostic::new(problem, column_advice(column, item.columns.keys())));
        };
        read_cell(cell).map_err(|problem| {
            let problem = format!("in the column `{column}` of item `{id}`, {problem}");
            Diagnostic::new(problem, HOW_TO_WRITE)
        })
    }
}

/// A spreadsheet has the list as JSON text, and a blank cell means no tools.
fn read_cell(cell: &Value) -> Result<Arc<[Tool]>, String> {
    match cell {
        Value::Null => Ok(Arc::default()),
        Value::String(text) if text.trim().is_empty() => Ok(Arc::default()),
        Value::String(text) => {
            let list = serde_json::from_str(text).map_err(|error| format!("the text is not JSON: {error}"))?;
            read_list(&list)
        }
        list => read_list(list),
    }
}

fn read_list(list: &Value) -> Result<Arc<[Tool]>, String> {
    let Value::Array(entries) = list else {
        return Err("the tools are not a list".to_owned());
    };
    let mut tools: Vec<Tool> = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let tool = Tool::read(entry).map_err(|problem| format!("tool {} {problem}", index + 1))?;
        if tools.iter().any(|earlier| earlier.name == tool.name) {
            return Err(format!("two tools are named `{}`", tool.name));
        }
        tools.push(tool);
    }
    Ok(tools.into())
}

impl TryFrom<Value> for Tools {
    type Error = String;

    fn try_from(written: Value) -> Result<Self, String> {
        let has_one_key = written.as_object().is_some_and(|keys| keys.len() == 1);
        if has_one_key && let Some(column) = written["column"].as_str() {
            return Ok(Self::Column(column.to_owned()));
        }
        read_list(&written)
            .map(Self::Listed)
            .map_err(|problem| format!("{problem}; {HOW_TO_WRITE}, or {{file: PATH}}, or {{column: NAME}}"))
    }
}

impl JsonSchema for Tools {
    fn schema_name() -> Cow<'static, str> {
        "Tools".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "A list of `{name, description, parameters}`, or `{file: PATH}`, or `{column: NAME}`.",
            "anyOf": [
                {"type": "array", "items": {"type": "object"}},
                generator.subschema_for::<FromFile>(),
                {"type": "object", "required": ["column"], "properties": {"column": {"type": "string"}}},
            ],
        })
    }
}
