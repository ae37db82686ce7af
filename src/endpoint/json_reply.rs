//! The JSON reply of a service, a worker, a Python function or a command with `output: json`.

use serde_json::Value;

use super::failure::{Failure, error_in, quote};
use super::{json, usage};
use crate::trial::{Cause, Reply, ToolCall};

/// The fields that `bench` itself reads. Any others are kept for scorers and designs.
pub const OWN_FIELDS: [&str; 6] = ["text", "tool_calls", "usage", "usd", "model", "error"];

/// `wanted` are the fields that the caller reads. A reply with none of them is in some other format, not wrong.
pub fn read(body: Value, wanted: &[&str]) -> Result<Reply, Failure> {
    let text = text_of(&body["text"]);
    let listed_calls = body["tool_calls"].as_array();
    let tool_calls = listed_calls.and_then(|calls| calls.iter().map(tool_call).collect::<Option<Vec<_>>>());
    let problem = if !wanted.iter().any(|field| body.get(field).is_some()) {
        Some(format!("the reply has no `{}` field", wanted.join("` or `")))
    } else if text.is_none() {
        Some("`text` is not a text".to_owned())
    } else if tool_calls.is_none() && !body["tool_calls"].is_null() {
        Some("`tool_calls` is not a list of {name, arguments}".to_owned())
    } else {
        None
    };
    let malformed = problem.map(|problem| Failure::permanent(Cause::Malformed, format!("{problem}: {body}")));
    let failure = reported_error(&body, text.as_deref()).or(malformed);

    let mut reply = metered(&body, &text.unwrap_or_default());
    reply.tool_calls = tool_calls;
    if let Value::Object(mut fields) = body {
        fields.retain(|name, _| !OWN_FIELDS.contains(&name.as_str()));
        if fields.get("cut_off").is_some_and(Value::is_boolean) {
            fields.shift_remove("cut_off");
        }
        reply.fields = fields;
    }
    Failure::or_reply(failure, reply)
}

/// Reads a service's own format, whose answer is at the JSON pointer `pointer`.
pub fn read_at(body: &Value, pointer: &str) -> Result<Reply, Failure> {
    let text = body.pointer(pointer).and_then(text_of);
    let mut failure = reported_error(body, text.as_deref());
    if failure.is_none() && text.is_none() {
        let detail = format!("the reply has no text at `{pointer}`: {body}");
        failure = Some(Failure::permanent(Cause::Malformed, detail));
    }
    Failure::or_reply(failure, metered(body, &text.unwrap_or_default()))
}

/// Reads a scoring worker's `{id, score}`. The reply's text is the score, as a scoring command would print it.
pub fn read_score(body: &Value) -> Result<Reply, Failure> {
    if let Some(error) = error_in(body) {
        return Err(Failure::permanent(Cause::Service, quote(error)));
    }
    let Some(score) = body.get("score") else {
        let detail = format!("the reply has no `score` field: {body}");
        return Err(Failure::permanent(Cause::Malformed, detail));
    };
    Ok(Reply::from_text(&score.to_string()))
}

/// GraphQL and its like give a list of `errors`. Beside an answer they may be about some other part of the body, so
/// they count only if there is no text.
fn reported_error(body: &Value, text: Option<&str>) -> Option<Failure> {
    let error = match error_in(body) {
        Some(error) => error,
        None if text.is_none_or(str::is_empty) => body["errors"].get(0)?,
        None => return None,
    };
    Some(Failure::permanent(Cause::Service, quote(error)))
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
        usage: usage::read(&body["usage"]),
        usd: usage::usd(&body["usd"]),
        model: body["model"].as_str().map(str::to_owned),
        cut_off: body["cut_off"] == true,
        ..Reply::from_text(text)
    }
}

/// Reads `{name, arguments}`, also under `function` or `custom`. Arguments sent as a text of JSON are parsed, and are
/// kept as text if they are not valid.
pub fn tool_call(call: &Value) -> Option<ToolCall> {
    let wrapped = ["function", "custom"]
        .into_iter()
        .map(|key| &call[key])
        .find(|inner| inner.is_object());
    let call = wrapped.unwrap_or(call);
    // LangChain and Anthropic have their own names for them.
    let arguments = ["arguments", "args", "input"]
        .iter()
        .find_map(|key| call.get(key))
        .unwrap_or(&Value::Null);
    let parsed = arguments.as_str().and_then(|text| json::parse(text).ok());
    Some(ToolCall {
        name: call["name"].as_str()?.to_owned(),
        arguments: parsed.unwrap_or_else(|| arguments.clone()),
    })
}
