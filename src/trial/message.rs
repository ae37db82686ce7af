//! One turn of a chat. It is kept in OpenAI's form, as users write it, and other APIs translate its parts.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Attachment, Fields, Reply};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub role: String,
    /// A text, a list of blocks, or null.
    #[serde(default)]
    pub content: Value,
    /// Whatever else a `history` turn has, such as `name`, `tool_calls` and `tool_call_id`.
    #[serde(flatten)]
    pub other_fields: Fields,
}

/// A piece of a message. Each API has its own way to write each of these.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part<'a> {
    Text(&'a str),
    /// One entry of a `content` list, as the user wrote it.
    Block(&'a Value),
    Attachment(&'a Attachment),
    ToolCall {
        id: &'a str,
        name: &'a str,
        /// JSON as text, by OpenAI's convention. People also write the object itself.
        arguments: &'a Value,
    },
    ToolResult {
        call_id: &'a str,
        content: &'a Value,
    },
}

impl Message {
    pub fn new(role: &str, text: &str) -> Self {
        Self {
            role: role.to_owned(),
            content: text.into(),
            other_fields: Fields::new(),
        }
    }

    pub fn user(text: &str) -> Self {
        Self::new("user", text)
    }

    pub fn assistant(text: &str) -> Self {
        Self::new("assistant", text)
    }

    /// The seat's own reply, as a turn of the conversation that it is sent next.
    ///
    /// Model APIs refuse a tool call that has no result, and `bench` runs no tools. So the calls are included only if
    /// the reply has nothing else, in which case a conversation with a model API has already ended.
    pub fn from_reply(reply: &Reply, turn: usize) -> Self {
        let mut message = Self::assistant(&reply.text);
        if reply.text.is_empty() && !reply.tool_calls().is_empty() {
            let calls = reply.tool_calls().iter().enumerate().map(|(index, call)| {
                let function = json!({"name": call.name, "arguments": call.arguments.to_string()});
                json!({"id": format!("call_{turn}_{index}"), "type": "function", "function": function})
            });
            message.other_fields.insert("tool_calls".to_owned(), calls.collect());
        }
        message
    }

    /// Whether it instructs the model, as a system prompt does.
    pub fn is_instruction(&self) -> bool {
        matches!(self.role.as_str(), "system" | "developer")
    }

    /// Its text, without any images, tool calls or other blocks.
    pub fn text(&self) -> String {
        match &self.content {
            Value::Array(blocks) => blocks.iter().filter_map(|block| block["text"].as_str()).collect(),
            other => other.as_str().unwrap_or_default().to_owned(),
        }
    }

    pub fn parts(&self) -> Vec<Part<'_>> {
        if self.role == "tool" {
            let call_id = self.other_fields.get("tool_call_id").and_then(Value::as_str);
            return vec![Part::ToolResult {
                call_id: call_id.unwrap_or_default(),
                content: &self.content,
            }];
        }
        let mut parts = match &self.content {
            Value::Null => Vec::new(),
            Value::String(text) => vec![Part::Text(text)],
            Value::Array(blocks) => blocks.iter().map(Part::Block).collect(),
            other => vec![Part::Block(other)],
        };
        let calls = self.other_fields.get("tool_calls").and_then(Value::as_array);
        parts.extend(calls.into_iter().flatten().map(tool_call));
        parts
    }
}

fn tool_call(call: &Value) -> Part<'_> {
    let function = call.get("function").or(call.get("custom")).unwrap_or(call);
    Part::ToolCall {
        id: call["id"].as_str().unwrap_or_default(),
        name: function["name"].as_str().unwrap_or_default(),
        arguments: function.get("arguments").unwrap_or(&function["input"]),
    }
}
