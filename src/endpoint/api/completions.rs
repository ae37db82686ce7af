//! OpenAI's chat completions, as OpenAI and compatible servers speak it.

use serde_json::{Value, json};

use super::content::{self, Encode};
use crate::endpoint::failure::{Failure, filtered};
use crate::endpoint::{json_reply, usage};
use crate::trial::{Attachment, Cause, Fields, Message, Part, Reply, Request};

/// Servers disagree on the names of `max_tokens` and `seed`, so those are sent only as `params` gives them.
pub fn write(body: &mut Fields, request: &Request, encode: Encode<'_>) -> Result<(), Failure> {
    let mut messages = Vec::new();
    if let Some(system) = &request.system {
        messages.push(json!(Message::new("system", system)));
    }
    for (message, parts) in request.turns() {
        // Messages are kept in this API's form, so only attachments need translating.
        let mut written = json!(message);
        if parts.iter().any(|part| matches!(part, Part::Attachment(_))) {
            written["content"] = blocks(&parts, encode)?.into();
        }
        messages.push(written);
    }
    body.insert("messages".to_owned(), messages.into());
    let tools = request
        .tools()
        .iter()
        .map(|tool| json!({"type": "function", "function": tool}));
    content::add_tools(body, tools.collect());
    Ok(())
}

fn blocks(parts: &[Part<'_>], encode: Encode<'_>) -> Result<Vec<Value>, Failure> {
    let mut blocks = Vec::new();
    for part in parts {
        match *part {
            Part::Text(text) => blocks.push(json!({"type": "text", "text": text})),
            Part::Block(block) => blocks.push(block.clone()),
            Part::Attachment(attachment) => blocks.push(attachment_block(attachment, encode)?),
            // In this API, these are fields of the message.
            Part::ToolCall { .. } | Part::ToolResult { .. } => {}
        }
    }
    Ok(blocks)
}

fn attachment_block(attachment: &Attachment, encode: Encode<'_>) -> Result<Value, Failure> {
    let url = content::data_url(attachment, encode)?;
    if attachment.media_type.is_image() {
        Ok(json!({"type": "image_url", "image_url": {"url": url}}))
    } else {
        Ok(json!({"type": "file", "file": {"filename": content::file_name(attachment), "file_data": url}}))
    }
}

pub fn read(body: &Value) -> Result<Reply, Failure> {
    let choice = &body["choices"][0];
    let message = &choice["message"];
    let finish_reason = choice["finish_reason"].as_str().unwrap_or_default();
    let reply = Reply {
        usage: usage::read(&body["usage"]),
        usd: usage::usd(&body["usage"]["cost"]),
        model: body["model"].as_str().map(str::to_owned),
        cut_off: matches!(finish_reason, "length" | "model_length"),
        ..read_message(message)
    };

    let error = Failure::inside(body).or_else(|| Failure::inside(choice));
    let is_about_money = error.as_ref().is_some_and(|error| error.void.cause == Cause::Money);
    if finish_reason.starts_with("content_filter") && !is_about_money {
        return Ok(filtered(reply));
    }
    let has_content = matches!(said(message), Value::Null | Value::String(_) | Value::Array(_));
    let failure = if error.is_some() {
        error
    } else if matches!(
        finish_reason,
        "error" | "insufficient_system_resource" | "aborted" | "abort"
    ) {
        let detail = format!("the completion ended with `{finish_reason}`");
        Some(Failure::transient(Cause::Service, detail))
    } else if !message.is_object() || !has_content {
        let detail = format!("the body holds no completion: {body}");
        Some(Failure::transient(Cause::Malformed, detail))
    } else {
        None
    };
    Failure::or_reply(failure, reply)
}

/// A model's own refusal is its answer, unlike a provider's filter.
fn said(message: &Value) -> &Value {
    match &message["refusal"] {
        Value::String(refusal) if !refusal.is_empty() => &message["refusal"],
        _ => &message["content"],
    }
}

fn read_message(message: &Value) -> Reply {
    let mut reply = content::read(said(message));
    if let Some(reasoning) = message["reasoning"].as_str().or(message["reasoning_content"].as_str()) {
        reply.reasoning += reasoning;
    }
    let calls = message["tool_calls"].as_array().into_iter().flatten();
    let calls = calls.chain(message.get("function_call"));
    reply.tool_calls = Some(calls.filter_map(json_reply::tool_call).collect());
    reply
}
