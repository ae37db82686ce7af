//! The JSON reply of an `http` endpoint or of a command with `output: json`.

use serde_json::Value;

use super::failure::{error_in, quote};
use super::{Failure, anthropic};
use crate::trial::{Cause, Reply, ToolCall};

const OWN_FIELDS: [&str; 6] = ["text", "tool_calls", "usage", "usd", "model", "error"];

/// `wanted` are the fields that the caller reads. A reply with none of them is in some other format, not wrong.
pub fn read(body: Value, wanted: &[&str]) -> Result<Reply, Failure> {
    let malformed = |problem: &str| Failure::permanent(Cause::Malformed, format!("{problem}: {body}"));
    let (text, calls) = (text_of(&body["text"]), &body["tool_calls"]);
    let tool_calls = calls.as_array().and_then(|calls| calls.iter().map(tool_call).collect());
    let failure = reported_error(&body, text.as_deref()).or_else(|| {
        if !wanted.iter().any(|field| body.get(field).is_some()) {
            Some(malformed(&format!(
                "the reply has no `{}` field",
                wanted.join("` or `")
            )))
        } else if text.is_none() {
            Some(malformed("`text` is not a text"))
        } else {
            (tool_calls.is_none() && !calls.is_null())
                .then(|| malformed("`tool_calls` is not a list of {name, arguments}"))
        }
    });
    let mut reply = Reply {
        tool_calls,
        ..metered(&body, &text.unwrap_or_default())
    };
    if let Value::Object(fields) = body {
        reply.fields = fields
            .into_iter()
            .filter(|(name, _)| !OWN_FIELDS.contains(&name.as_str()))
            .collect();
    }
    Failure::or_reply(failure, reply)
}

/// Reads a service's own format, whose answer is at the JSON pointer `pointer`.
pub fn read_at(body: &Value, pointer: &str) -> Result<Reply, Failure> {
    let text = body.pointer(pointer).and_then(text_of);
    let missing = || {
        Failure::permanent(
            Cause::Malformed,
            format!("the reply has no text at `{pointer}`: {body}"),
        )
    };
    let failure = reported_error(body, text.as_deref()).or_else(|| text.is_none().then(missing));
    Failure::or_reply(failure, metered(body, &text.unwrap_or_default()))
}

/// GraphQL and its like give a list of `errors`, which beside an answer may be about some other part of the body.
fn reported_error(body: &Value, text: Option<&str>) -> Option<Failure> {
    let listed = || body["errors"].get(0).filter(|_| text.is_none_or(str::is_empty));
    error_in(body)
        .or_else(listed)
        .map(|error| Failure::permanent(Cause::Service, quote(error)))
}

fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::Null => Some(String::new()),
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Array(_) | Value::Object(_) => None,
    }
}

fn metered(body: &Value, text: &str) -> Reply {
    Reply {
        usage: anthropic::usage(&body["usage"]),
        usd: body["usd"].as_f64().filter(|usd| *usd >= 0.0),
        model: body["model"].as_str().map(str::to_owned),
        ..Reply::from_text(text)
    }
}

/// Reads `{name, arguments}`, also under `function`. Arguments sent as a text of JSON are parsed, and kept if invalid.
pub fn tool_call(call: &Value) -> Option<ToolCall> {
    let call = call.get("function").unwrap_or(call);
    // LangChain and Anthropic have their own names for them.
    let arguments = ["arguments", "args", "input"]
        .iter()
        .find_map(|key| call.get(key))
        .unwrap_or(&Value::Null);
    let parsed = arguments.as_str().and_then(|text| serde_json::from_str(text).ok());
    Some(ToolCall {
        name: call["name"].as_str()?.to_owned(),
        arguments: parsed.unwrap_or_else(|| arguments.clone()),
    })
}
