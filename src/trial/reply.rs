//! What an endpoint answered, in one shape for every kind of endpoint.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Fields;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    /// The answer, trimmed and without reasoning.
    pub text: String,
    /// Kept for the record. No scorer or judge sees it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
    /// `None` where the endpoint does not report tool calls, which is not the same as making none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_calls: Option<Vec<ToolCall>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usd: Option<f64>,
    /// The model as the endpoint reports it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The reply ended at a token limit.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cut_off: bool,
    /// The provider filtered the prompt or the reply. Any partial text has been dropped, so there is no answer.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub filtered: bool,
    /// A secret was struck from it after it was scored.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub redacted: bool,
    /// The other fields of a JSON reply, for scorers and designs.
    #[serde(skip_serializing_if = "Fields::is_empty")]
    pub fields: Fields,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub name: String,
    #[serde(default)]
    pub arguments: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// Cached tokens included, so that an arm's cost does not depend on which arm went first.
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Usage {
    pub fn total(self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }
}

impl Reply {
    /// A reply of text alone, with any `<think>` part set aside.
    pub fn from_text(raw: &str) -> Self {
        let (reasoning, text) = split_reasoning(raw);
        Self {
            text: text.to_owned(),
            reasoning: reasoning.to_owned(),
            ..Self::default()
        }
    }

    pub fn check_depth(&self) -> Result<(), &'static str> {
        super::check_depth(
            self.fields
                .values()
                .chain(self.tool_calls().iter().map(|call| &call.arguments)),
        )
    }

    pub fn tool_calls(&self) -> &[ToolCall] {
        self.tool_calls.as_deref().unwrap_or_default()
    }
}

/// Splits a model's text into its reasoning and the rest, both trimmed.
///
/// A server may have opened the reasoning itself, so the text need not hold `<think>`.
fn split_reasoning(raw: &str) -> (&str, &str) {
    match raw.split_once("</think>") {
        Some((reasoning, rest)) => (reasoning.trim(), rest.trim()),
        None if raw.trim_start().starts_with("<think>") => (raw.trim(), ""),
        None => ("", raw.trim()),
    }
}
