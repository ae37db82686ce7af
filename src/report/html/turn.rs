//! One message of a request or of a conversation, as the page shows it.

use serde::Serialize;
use serde_json::Value;

use super::texts::{TextId, Texts};
use crate::report::printable;
use crate::trial::{Part, Reply};

#[derive(Serialize)]
pub struct Turn {
    role: String,
    text: Option<TextId>,
    tool_calls: Vec<ToolCall>,
}

#[derive(Serialize)]
struct ToolCall {
    name: String,
    arguments: TextId,
}

impl Turn {
    pub fn new(role: &str, text: TextId) -> Self {
        Self {
            role: role.to_owned(),
            text: Some(text),
            tool_calls: Vec::new(),
        }
    }

    pub fn of_reply(reply: &Reply, texts: &mut Texts) -> Self {
        let calls = reply.tool_calls().iter();
        Self {
            role: "assistant".to_owned(),
            text: (!reply.text.is_empty()).then(|| texts.prose(&reply.text)),
            tool_calls: calls
                .map(|call| ToolCall::new(&call.name, &call.arguments, texts))
                .collect(),
        }
    }

    pub fn of_parts(role: &str, parts: Vec<Part<'_>>, texts: &mut Texts) -> Self {
        let mut pieces = Vec::new();
        let mut tool_calls = Vec::new();
        for part in parts {
            match part {
                Part::Text(text) => pieces.push(text.to_owned()),
                Part::Block(block) => pieces.push(block_in_words(block)),
                Part::Attachment(attachment) => pieces.push(format!("[{}]", attachment.path)),
                Part::ToolCall { name, arguments, .. } => tool_calls.push(ToolCall::new(name, arguments, texts)),
                Part::ToolResult { content, .. } => pieces.push(match content {
                    Value::String(text) => text.clone(),
                    other => other.to_string(),
                }),
            }
        }
        let text = pieces.join("\n");
        let text = if text.is_empty() {
            None
        } else if role == "assistant" {
            Some(texts.prose(&text))
        } else {
            Some(texts.plain(&text))
        };
        Self {
            role: printable(role),
            text,
            tool_calls,
        }
    }
}

/// A block's text, or else its type: an image in a chat is megabytes of base64.
fn block_in_words(block: &Value) -> String {
    match (block["text"].as_str(), block["type"].as_str()) {
        (Some(text), _) => text.to_owned(),
        (None, Some(kind)) => format!("[{kind}]"),
        (None, None) => block.to_string(),
    }
}

impl ToolCall {
    fn new(name: &str, arguments: &Value, texts: &mut Texts) -> Self {
        Self {
            name: printable(name),
            arguments: texts.value(arguments),
        }
    }
}
