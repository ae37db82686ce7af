//! One question and what is known about it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Fields, Message};

/// An id, unique in its track, and the columns that templates and scorers read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Item {
    pub columns: Fields,
}

impl Item {
    pub fn new(id: impl Into<String>) -> Self {
        Self {
            columns: Fields::from_iter([("id".to_owned(), Value::String(id.into()))]),
        }
    }

    #[must_use]
    pub fn with(mut self, column: &str, value: impl Into<Value>) -> Self {
        self.columns.insert(column.to_owned(), value.into());
        self
    }

    pub fn id(&self) -> &str {
        self.text("id").unwrap_or_default()
    }

    /// A column that holds text which is not blank.
    pub fn text(&self, column: &str) -> Option<&str> {
        self.columns
            .get(column)?
            .as_str()
            .filter(|text| !text.trim().is_empty())
    }

    /// The accepted answers: the `answer` column, or each entry of it if it is a list.
    pub fn answers(&self) -> Vec<&str> {
        match self.columns.get("answer") {
            Some(Value::Array(answers)) => answers.iter().filter_map(Value::as_str).collect(),
            _ => self.text("answer").into_iter().collect(),
        }
    }

    pub fn check_depth(&self) -> Result<(), &'static str> {
        super::check_depth(self.columns.values())
    }

    /// The turns that are sent before the prompt.
    pub fn history(&self) -> Result<Vec<Message>, serde_json::Error> {
        self.columns.get("history").map_or(Ok(Vec::new()), Vec::deserialize)
    }
}
