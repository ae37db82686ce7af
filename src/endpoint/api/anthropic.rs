//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::content::{self, Encode};
use crate::endpoint::failure::{Failure, filtered};
use crate::endpoint::usage;
use crate::trial::{Cause, Fields, Part, Reply, Request, Tool, ToolCall};

/// This API requires a limit.
const DEFAULT_MAX_TOKENS: u32 = 4096;

pub fn write(body: &mut Fields, request: &Request, encode: Encode<'_>) -> Result<(), Failure> {
    if let Some(system) = &request.system {
        content::add_instructions(body, "system", system);
    }
    let mut messages: Vec<Value> = Vec::new();
    for (message, parts) in request.turns() {
        if message.is_instruction() {
            // This API has no system role, so a history's system turns join the top-level field.
            content::add_instructions(body, "system", message.text().trim());
        } else if let [Part::Text(text)] = parts.as_slice() {
            messages.push(json!({"role": message.role, "content": text}));
        } else if message.role == "tool" {
            add_tool_results(&mut messages, blocks(&parts, encode)?);
        } else {
            messages.push(json!({"role": message.role, "content": blocks(&parts, encode)?}));
        }
    }
    body.insert("messages".to_owned(), messages.into());
    body.entry("max_tokens").or_insert(DEFAULT_MAX_TOKENS.into());
    content::add_tools(body, request.tools().iter().map(declaration).collect());
    Ok(())
}

fn declaration(tool: &Tool) -> Value {
    let mut declared = json!(Tool {
        parameters: None,
        ..tool.clone()
    });
    declared["input_schema"] = tool.parameters_or_empty();
    declared
}

/// The results of all the calls of one turn must come together, in the user's next turn.
fn add_tool_results(messages: &mut Vec<Value>, mut results: Vec<Value>) {
    match messages.last_mut().and_then(|last| last["content"].as_array_mut()) {
        Some(earlier) if earlier.last().is_some_and(|block| block["type"] == "tool_result") => {
            earlier.append(&mut results);
        }
        _ => messages.push(json!({"role": "user", "content": results})),
    }
}

fn blocks(parts: &[Part<'_>], encode: Encode<'_>) -> Result<Vec<Value>, Failure> {
    let mut blocks = Vec::new();
    for part in parts {
        blocks.push(match *part {
            // This API refuses an empty text block.
            Part::Text("") => continue,
            Part::Text(text) => json!({"type": "text", "text": text}),
            Part::Block(block) => translate_block(block),
            Part::Attachment(attachment) => {
                let kind = if attachment.media_type.is_image() {
                    "image"
                } else {
                    "document"
                };
                json!({"type": kind, "source": base64_source(attachment.media_type.name(), &encode(attachment)?)})
            }
            Part::ToolCall { id, name, arguments } => {
                json!({"type": "tool_use", "id": id, "name": name, "input": as_object(arguments)})
            }
            Part::ToolResult { call_id, content } => {
                let content = match content {
                    Value::Array(blocks) => blocks.iter().map(translate_block).collect(),
                    other => Value::String(content::as_text(other)),
                };
                json!({"type": "tool_result", "tool_use_id": call_id, "content": content})
            }
        });
    }
    Ok(blocks)
}

/// Translates an image or a file of chat completions. Any other block is taken to be in this API's form already.
fn translate_block(block: &Value) -> Value {
    let image = &block["image_url"];
    if let Some(url) = image["url"].as_str().or(image.as_str()) {
        json!({"type": "image", "source": source_of(url)})
    } else if let Some(url) = block["file"]["file_data"].as_str() {
        json!({"type": "document", "source": source_of(url)})
    } else {
        block.clone()
    }
}

fn source_of(url: &str) -> Value {
    match url.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
        Some((media_type, data)) => base64_source(media_type, data),
        None => json!({"type": "url", "url": url}),
    }
}

fn base64_source(media_type: &str, data: &str) -> Value {
    json!({"type": "base64", "media_type": media_type, "data": data})
}

/// A call's input must be an object here. Arguments that are not one are wrapped, so that the model still sees them.
fn as_object(arguments: &Value) -> Value {
    let text = content::as_text(arguments);
    match serde_json::from_str(&text) {
        Ok(Value::Object(fields)) => Value::Object(fields),
        _ if text.trim().is_empty() => json!({}),
        _ => json!({"input": arguments}),
    }
}

pub fn read(body: &Value) -> Result<Reply, Failure> {
    if let Some(failure) = Failure::inside(body) {
        return Err(failure);
    }
    let blocks = body["content"].as_array();
    let stop_reason = body["stop_reason"].as_str().unwrap_or_default();
    let reply = Reply {
        tool_calls: Some(blocks.into_iter().flatten().filter_map(tool_call).collect()),
        usage: usage::read(&body["usage"]),
        usd: usage::usd(&body["usage"]["cost"]),
        model: body["model"].as_str().map(str::to_owned),
        cut_off: matches!(stop_reason, "max_tokens" | "model_context_window_exceeded"),
        ..content::read(&body["content"])
    };
    match stop_reason {
        "refusal" | "schema_enforcement_failed" => Ok(filtered(reply)),
        "pause_turn" => {
            let detail = "the model stopped with `pause_turn`, part of the way through its server-side tools";
            Err(Failure::permanent(Cause::Service, detail).keeping(reply))
        }
        _ if blocks.is_none() => {
            let detail = format!("the body holds no message: {body}");
            Err(Failure::transient(Cause::Malformed, detail))
        }
        _ => Ok(reply),
    }
}

fn tool_call(block: &Value) -> Option<ToolCall> {
    if !matches!(block["type"].as_str()?, "tool_use" | "server_tool_use" | "mcp_tool_use") {
        return None;
    }
    Some(ToolCall {
        name: block["name"].as_str()?.to_owned(),
        arguments: block["input"].clone(),
    })
}
