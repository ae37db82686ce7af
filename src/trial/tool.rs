//! A tool that a seat is told it may call. `bench` declares it, and never runs it.

use serde::Serialize;
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tool {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// A JSON Schema for its arguments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parameters: Option<Value>,
    /// Whether the provider must keep the arguments to that schema.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strict: Option<bool>,
}

impl Tool {
    /// Reads `{name, description, parameters}`, or a declaration that was copied from an OpenAI or Anthropic request.
    ///
    /// An error goes on from the subject "this tool".
    pub fn read(written: &Value) -> Result<Self, String> {
        let Value::Object(fields) = written.get("function").unwrap_or(written) else {
            return Err("is not a mapping".to_owned());
        };
        let mut tool = Self {
            name: String::new(),
            description: None,
            parameters: None,
            strict: None,
        };
        for (key, value) in fields {
            match (key.as_str(), value) {
                (_, Value::Null) => {}
                ("name", Value::String(name)) => tool.name.clone_from(name),
                ("description", Value::String(text)) => tool.description = Some(text.clone()),
                ("parameters" | "input_schema", Value::Object(_)) => tool.parameters = Some(value.clone()),
                ("strict", Value::Bool(strict)) => tool.strict = Some(*strict),
                ("type", _) if value == "function" => {}
                ("type", _) => {
                    return Err(format!(
                        "has the type {value}, but a provider's own tools go in `params`"
                    ));
                }
                ("name" | "description", _) => return Err(format!("has a `{key}` that is not a text")),
                ("parameters" | "input_schema", _) => return Err(format!("has `{key}` that is not a JSON Schema")),
                ("strict", _) => return Err("has a `strict` that is neither true nor false".to_owned()),
                _ => return Err(format!("has the unknown key `{key}`")),
            }
        }
        if tool.name.trim().is_empty() {
            return Err("has no `name`".to_owned());
        }
        Ok(tool)
    }

    /// Its schema, for the APIs that require one even of a tool that takes no arguments.
    pub fn parameters_or_empty(&self) -> Value {
        let empty = || serde_json::json!({"type": "object", "properties": {}});
        self.parameters.clone().unwrap_or_else(empty)
    }
}
