//! OpenAI's Responses API.

use serde_json::{Value, json};

use super::content::{self, Encode};
use crate::endpoint::failure::{Failure, error_in, filtered, numeric_code};
use crate::endpoint::{json_reply, usage};
use crate::trial::{Attachment, Cause, Fields, Message, Part, Reply, Request, Tool, ToolCall};

pub fn write(body: &mut Fields, request: &Request, encode: Encode<'_>) -> Result<(), Failure> {
    let mut input = Vec::new();
    for (message, parts) in request.turns() {
        input.extend(input_items(message, &parts, encode)?);
    }
    body.insert("input".to_owned(), input.into());
    if let Some(system) = &request.system {
        content::add_instructions(body, "instructions", system);
    }
    content::add_tools(body, request.tools().iter().map(declaration).collect());
    // OpenAI would otherwise keep the held-out items for 30 days or more.
    body.entry("store").or_insert(false.into());
    Ok(())
}

/// This API is strict unless told otherwise, and would then refuse schemas that the other APIs accept.
fn declaration(tool: &Tool) -> Value {
    let mut declared = json!(tool);
    declared["type"] = "function".into();
    declared["parameters"] = tool.parameters_or_empty();
    declared["strict"] = tool.strict.unwrap_or(false).into();
    declared
}

/// A message, followed by its tool calls or results, which are items of their own in this API.
fn input_items(message: &Message, parts: &[Part<'_>], encode: Encode<'_>) -> Result<Vec<Value>, Failure> {
    let mut blocks = Vec::new();
    let mut items = Vec::new();
    for part in parts {
        match *part {
            Part::Text("") if parts.len() > 1 => {}
            Part::Text(text) => blocks.push(json!({"type": "input_text", "text": text})),
            Part::Block(block) => blocks.push(translate_block(block)),
            Part::Attachment(attachment) => blocks.push(attachment_block(attachment, encode)?),
            Part::ToolCall { id, name, arguments } => {
                let arguments = content::as_text(arguments);
                items.push(json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments}));
            }
            Part::ToolResult { call_id, content } => {
                let output = match content {
                    Value::Array(blocks) => blocks.iter().map(translate_block).collect(),
                    other => Value::String(content::as_text(other)),
                };
                items.push(json!({"type": "function_call_output", "call_id": call_id, "output": output}));
            }
        }
    }
    if !blocks.is_empty() {
        let item = match (message.role.as_str(), parts) {
            // The assistant's turn may not hold `input_` blocks, and llama.cpp refuses it without its `type`.
            ("assistant", _) => json!({"type": "message", "role": "assistant", "content": message.text()}),
            (role, [Part::Text(text)]) => json!({"role": role, "content": text}),
            (role, _) => json!({"role": role, "content": blocks}),
        };
        items.insert(0, item);
    }
    Ok(items)
}

/// Translates a block of chat completions. Any other block is taken to be in this API's form already.
fn translate_block(block: &Value) -> Value {
    match block["type"].as_str() {
        Some("text") => json!({"type": "input_text", "text": block["text"]}),
        Some("image_url") => {
            let image = &block["image_url"];
            let url = image.get("url").unwrap_or(image);
            json!({"type": "input_image", "image_url": url, "detail": image["detail"].as_str().unwrap_or("auto")})
        }
        Some("file") if block["file"].is_object() => {
            let mut file = block["file"].clone();
            file["type"] = "input_file".into();
            file
        }
        _ => block.clone(),
    }
}

fn attachment_block(attachment: &Attachment, encode: Encode<'_>) -> Result<Value, Failure> {
    let url = content::data_url(attachment, encode)?;
    if attachment.media_type.is_image() {
        Ok(json!({"type": "input_image", "image_url": url, "detail": "auto"}))
    } else {
        Ok(json!({"type": "input_file", "filename": content::file_name(attachment), "file_data": url}))
    }
}

pub fn read(body: &Value) -> Result<Reply, Failure> {
    let output = body["output"].as_array();
    let mut reply = Reply {
        usage: usage::read(&body["usage"]),
        usd: usage::usd(&body["usage"]["cost"]),
        model: body["model"].as_str().map(str::to_owned),
        ..read_output(output.map(Vec::as_slice).unwrap_or_default())
    };
    if let Some(error) = error_in(body) {
        if error["code"] == "content_filter" {
            return Ok(filtered(reply));
        }
        return Err(Failure::inside_with_status(error, status_of(error)).keeping(reply));
    }
    let status = body["status"].as_str().unwrap_or("completed");
    let reason = body["incomplete_details"]["reason"].as_str().unwrap_or_default();
    let failure = match (status, reason) {
        ("incomplete", "content_filter") => return Ok(filtered(reply)),
        ("incomplete", "max_output_tokens") => {
            reply.cut_off = true;
            None
        }
        ("completed", _) if output.is_some() => None,
        ("completed", _) => {
            let detail = format!("the body holds no response: {body}");
            Some(Failure::transient(Cause::Malformed, detail))
        }
        (_, "") => Some(Failure::transient(
            Cause::Service,
            format!("the response has the status `{status}`"),
        )),
        _ => Some(Failure::permanent(
            Cause::Service,
            format!("the response is `{status}` because of `{reason}`"),
        )),
    };
    Failure::or_reply(failure, reply)
}

/// The HTTP status that an error inside a response stands for. Most of this API's codes are about the input.
fn status_of(error: &Value) -> u16 {
    numeric_code(error).unwrap_or(match error["code"].as_str() {
        None | Some("server_error" | "vector_store_timeout") => 500,
        Some("rate_limit_exceeded") => 429,
        Some(_) => 400,
    })
}

fn read_output(items: &[Value]) -> Reply {
    let mut answer = String::new();
    let mut reasoning = Vec::new();
    let mut calls = Vec::new();
    for item in items {
        match item["type"].as_str().unwrap_or_default() {
            // Commentary is what the model says while it works, and is not its answer.
            "message" if item["phase"] == "commentary" => reasoning.extend(texts(&item["content"])),
            "message" => answer.extend(texts(&item["content"])),
            "reasoning" => reasoning.extend(texts(&item["summary"]).chain(texts(&item["content"]))),
            other => {
                if let Some(tool) = other.strip_suffix("_call") {
                    calls.push(json_reply::tool_call(item).unwrap_or_else(|| built_in_call(tool, item)));
                }
            }
        }
    }
    let mut reply = Reply::from_text(&answer);
    reply.reasoning += &reasoning.join("\n");
    reply.tool_calls = Some(calls);
    reply
}

/// A call of one of OpenAI's own tools, such as `web_search`, which has a type and no name.
fn built_in_call(tool: &str, item: &Value) -> ToolCall {
    ToolCall {
        name: tool.to_owned(),
        arguments: item["action"].clone(),
    }
}

fn texts(parts: &Value) -> impl Iterator<Item = &str> {
    let parts = parts.as_array().into_iter().flatten();
    parts.filter_map(|part| part["text"].as_str().or(part["refusal"].as_str()))
}
