//! What an endpoint answered, in one shape for every kind of endpoint.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Fields;
use super::reasoning::{after_opening_blocks, split_first_think, without_reasoning};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    /// The text, trimmed and without its first `<think>` block. See also [`Reply::answer`].
    pub text: String,
    /// The indent that was trimmed from the text's first line.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub indent: String,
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
    /// A reply of text alone, with its first `<think>` block set aside.
    pub fn from_text(raw: &str) -> Self {
        let (reasoning, rest) = split_first_think(raw);
        let text = rest.trim();
        let indent = if text.is_empty() {
            ""
        } else {
            indent_of(rest, rest.len() == raw.len())
        };
        Self {
            text: text.to_owned(),
            indent: indent.to_owned(),
            reasoning: reasoning.trim().to_owned(),
            ..Self::default()
        }
    }

    /// The text that scorers and judges read: trimmed, and without any reasoning.
    pub fn answer(&self) -> &str {
        without_reasoning(&self.text).trim()
    }

    /// The same with the indent of its first line, which a program may need in order to run it.
    pub fn indented_answer(&self) -> String {
        let answer = self.answer();
        let indent = if answer.is_empty() {
            ""
        } else if self.text.starts_with(answer) {
            &self.indent
        } else {
            indent_of(without_reasoning(&self.text), false)
        };
        format!("{indent}{answer}")
    }

    /// The text after the reasoning that opens it. A judge may well mention a `<think>` tag further on.
    pub fn after_opening_reasoning(&self) -> &str {
        after_opening_blocks(&self.text)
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

/// The indent of the first line that is not blank in `part` of a text. What follows a tag on its line has none.
fn indent_of(part: &str, starts_text: bool) -> &str {
    let blank = &part[..part.len() - part.trim_start().len()];
    match blank.rsplit_once(['\n', '\r']) {
        Some((_, indent)) => indent,
        None if starts_text => blank,
        None => "",
    }
}
