//! OpenAI's chat completions, as OpenAI and compatible servers speak it.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use super::chat::read_content;
use super::json_reply::tool_call;
use super::web::Web;
use super::{Chat, Failure};
use crate::diagnostic::Diagnostic;
use crate::trial::{Cause, Fields, Message, Reply, Request, Usage};

#[derive(Serialize)]
pub struct Body<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<&'a str>,
    messages: Vec<Turn<'a>>,
    #[serde(flatten)]
    params: Fields,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Turn<'a> {
    System { role: &'static str, content: &'a str },
    Other(&'a Message),
}

pub fn connect(chat: &Chat, connect_timeout: Duration) -> Result<Web, Diagnostic> {
    chat.connect(
        "/chat/completions",
        ("authorization", "Bearer "),
        reqwest::header::HeaderMap::new(),
        connect_timeout,
    )
}

/// Servers disagree on the names of `max_tokens` and `seed`, so only what `params` says is sent.
pub fn body<'a>(chat: &'a Chat, request: &'a Request) -> Body<'a> {
    let system = request.system.as_deref().map(|content| Turn::System {
        role: "system",
        content,
    });
    let messages = system
        .into_iter()
        .chain(request.messages.iter().map(Turn::Other))
        .collect();
    Body {
        model: chat.model(request),
        messages,
        params: chat.params(request),
    }
}

pub fn read(body: &Value) -> Result<Reply, Failure> {
    let choice = &body["choices"][0];
    let finish = choice["finish_reason"].as_str().unwrap_or_default();
    let message = &choice["message"];
    let content = message["refusal"]
        .as_str()
        .filter(|refusal| !refusal.is_empty())
        .map_or(&message["content"], |_| &message["refusal"]);
    // A filter may leave the message out altogether.
    let completed = message.is_object() || finish == "content_filter";
    let completed = completed && matches!(content, Value::Null | Value::String(_) | Value::Array(_));
    let mut reply = read_content(content);
    reply.reasoning.extend(
        ["reasoning", "reasoning_content"]
            .iter()
            .find_map(|field| message[field].as_str()),
    );
    let calls = message["tool_calls"]
        .as_array()
        .into_iter()
        .flatten()
        .chain(message.get("function_call"));
    reply.tool_calls = Some(calls.filter_map(tool_call).collect());
    reply.usage = usage(&body["usage"]);
    reply.model = body["model"].as_str().map(str::to_owned);
    reply.cut_off = matches!(finish, "length" | "model_length");
    let failure = Failure::inside(body)
        .or_else(|| Failure::inside(choice))
        .or_else(|| match finish {
            "error" | "insufficient_system_resource" | "aborted" | "abort" => Some(Failure::transient(
                Cause::Service,
                format!("the completion ended with `{finish}`"),
            )),
            _ => (!completed)
                .then(|| Failure::transient(Cause::Malformed, format!("the body holds no completion: {body}"))),
        });
    Failure::or_reply(failure, reply)
}

fn usage(usage: &Value) -> Option<Usage> {
    Some(Usage {
        input_tokens: usage["prompt_tokens"].as_u64()?,
        output_tokens: usage["completion_tokens"].as_u64()?,
    })
}
