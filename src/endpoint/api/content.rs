//! The pieces of requests and replies that the model APIs have in common.

use std::path::Path;

use serde_json::Value;

use crate::endpoint::failure::Failure;
use crate::trial::{Attachment, Fields, Reply};

/// Gives an attachment's bytes in base64.
pub type Encode<'a> = &'a dyn Fn(&Attachment) -> Result<String, Failure>;

pub fn data_url(attachment: &Attachment, encode: Encode<'_>) -> Result<String, Failure> {
    Ok(format!(
        "data:{};base64,{}",
        attachment.media_type.name(),
        encode(attachment)?
    ))
}

/// Its name without the folder, which may be named after the answer.
pub fn file_name(attachment: &Attachment) -> String {
    let name = Path::new(&attachment.path).file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

/// Adds the plan's tools after any that `params` declares, such as a provider's own web search.
pub fn add_tools(body: &mut Fields, mut tools: Vec<Value>) {
    if tools.is_empty() {
        return;
    }
    match body.entry("tools").or_insert(Value::Null) {
        Value::Array(declared) => declared.append(&mut tools),
        absent => *absent = tools.into(),
    }
}

/// Adds `text` to the system prompt at `key`, after whatever `params` put there: a text or a list of blocks.
pub fn add_instructions(body: &mut Fields, key: &str, text: &str) {
    match body.entry(key).or_insert(Value::Null) {
        Value::Array(blocks) => blocks.push(serde_json::json!({"type": "text", "text": text})),
        Value::Null => body[key] = text.into(),
        given => *given = format!("{}\n\n{text}", as_text(given)).into(),
    }
}

/// A text as it is, and any other value as JSON.
pub fn as_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// Reads content that is a text or a list of parts, and sets reasoning aside.
pub fn read(content: &Value) -> Reply {
    let Some(parts) = content.as_array() else {
        return Reply::from_text(content.as_str().unwrap_or_default());
    };
    let text: String = parts
        .iter()
        .filter(|part| part["type"] == "text")
        .filter_map(|part| part["text"].as_str())
        .collect();
    let mut reply = Reply::from_text(&text);
    for thinking in parts.iter().filter_map(|part| part.get("thinking")) {
        reply.reasoning += &read(thinking).text;
    }
    reply
}
