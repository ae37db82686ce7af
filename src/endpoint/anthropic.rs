//! Anthropic's Messages API.

use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderValue};
use serde::Serialize;
use serde_json::Value;

use super::chat::read_content;
use super::web::Web;
use super::{Chat, Failure};
use crate::diagnostic::Diagnostic;
use crate::trial::{Cause, Fields, Message, Reply, Request, ToolCall, Usage};

#[derive(Serialize)]
pub struct Body<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<&'a str>,
    messages: Vec<&'a Message>,
    #[serde(flatten)]
    params: Fields,
}

pub fn connect(chat: &Chat, connect_timeout: Duration) -> Result<Web, Diagnostic> {
    let mut own = HeaderMap::new();
    own.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
    chat.connect("/v1/messages", ("x-api-key", ""), own, connect_timeout)
}

pub fn body<'a>(chat: &'a Chat, request: &'a Request) -> Body<'a> {
    let mut params = chat.params(request);
    params.entry("max_tokens").or_insert(4096.into());
    // This API has no system role, so a history's system turns join the top-level field.
    let (turns, messages): (Vec<_>, Vec<_>) = request.messages.iter().partition(|message| message.role == "system");
    let system: Vec<String> = request
        .system
        .iter()
        .cloned()
        .chain(turns.iter().map(|turn| read_content(&turn.content).text))
        .collect();
    if !system.is_empty() {
        params.insert("system".into(), system.join("\n\n").into());
    }
    Body {
        model: chat.model(request),
        messages,
        params,
    }
}

pub fn read(body: &Value) -> Result<Reply, Failure> {
    if let Some(failure) = Failure::inside(body) {
        return Err(failure);
    }
    let Some(blocks) = body["content"].as_array() else {
        return Err(Failure::transient(
            Cause::Malformed,
            format!("the body holds no message: {body}"),
        ));
    };
    let calls = blocks
        .iter()
        .filter(|block| matches!(block["type"].as_str(), Some("tool_use" | "server_tool_use")));
    let call = |block: &Value| {
        Some(ToolCall {
            name: block["name"].as_str()?.to_owned(),
            arguments: block["input"].clone(),
        })
    };
    Ok(Reply {
        tool_calls: Some(calls.filter_map(call).collect()),
        usage: usage(&body["usage"]),
        model: body["model"].as_str().map(str::to_owned),
        cut_off: matches!(
            body["stop_reason"].as_str(),
            Some("max_tokens" | "model_context_window_exceeded")
        ),
        ..read_content(&body["content"])
    })
}

/// `input_tokens` leaves cached tokens out, so they are added.
pub fn usage(usage: &Value) -> Option<Usage> {
    let cached = ["cache_creation_input_tokens", "cache_read_input_tokens"]
        .iter()
        .filter_map(|field| usage[field].as_u64());
    Some(Usage {
        input_tokens: cached.fold(usage["input_tokens"].as_u64()?, u64::saturating_add),
        output_tokens: usage["output_tokens"].as_u64()?,
    })
}
