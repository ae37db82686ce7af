//! What each model API is sent, and how its replies are read. The expected forms follow the providers' own SDKs.

use serde_json::{Value, json};

use super::{Chat, Protocol};
use crate::endpoint::failure::{Failure, Retry};
use crate::trial::{Attachment, Cause, Reply, Request, Tool, Usage};

/// The body, with the word `BYTES` for each attachment's base64.
fn body(protocol: Protocol, request: &Request) -> Value {
    let encode = |_: &Attachment| Ok("BYTES".to_owned());
    protocol.body(&Chat::default(), request, &encode).unwrap()
}

fn after_history(history: Value) -> Request {
    Request::new(serde_json::from_value(history).unwrap(), "And now?".to_owned())
}

fn with_params(params: Value) -> Request {
    Request {
        params: serde_json::from_value(params).unwrap(),
        ..Request::from_prompt("Hi".to_owned())
    }
}

fn two_tool_calls() -> Value {
    let call =
        |id, arguments| json!({"id": id, "type": "function", "function": {"name": "stock", "arguments": arguments}});
    json!([
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": "In stock?", "name": "ann"},
        {"role": "assistant", "content": "Looking.", "tool_calls": [call("a", r#"{"part":1}"#), call("b", "")]},
        {"role": "tool", "tool_call_id": "a", "content": "4 left"},
        {"role": "tool", "tool_call_id": "b", "content": "none"},
    ])
}

#[test]
fn chat_completions_get_a_history_as_it_was_written() {
    let mut expected = two_tool_calls();
    expected
        .as_array_mut()
        .unwrap()
        .push(json!({"role": "user", "content": "And now?"}));
    assert_eq!(
        body(Protocol::Completions, &after_history(two_tool_calls()))["messages"],
        expected
    );
}

#[test]
fn anthropic_gets_the_results_of_one_turns_calls_together() {
    let sent = body(Protocol::Anthropic, &after_history(two_tool_calls()));
    let expected = json!([
        {"role": "user", "content": "In stock?"},
        {"role": "assistant", "content": [
            {"type": "text", "text": "Looking."},
            {"type": "tool_use", "id": "a", "name": "stock", "input": {"part": 1}},
            {"type": "tool_use", "id": "b", "name": "stock", "input": {}},
        ]},
        {"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": "a", "content": "4 left"},
            {"type": "tool_result", "tool_use_id": "b", "content": "none"},
        ]},
        {"role": "user", "content": "And now?"},
    ]);
    assert_eq!(sent["messages"], expected);
    assert_eq!(sent["system"], "Be brief.");
}

#[test]
fn the_responses_api_gets_calls_and_results_as_items_of_their_own() {
    let expected = json!([
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": "In stock?"},
        {"type": "message", "role": "assistant", "content": "Looking."},
        {"type": "function_call", "call_id": "a", "name": "stock", "arguments": r#"{"part":1}"#},
        {"type": "function_call", "call_id": "b", "name": "stock", "arguments": ""},
        {"type": "function_call_output", "call_id": "a", "output": "4 left"},
        {"type": "function_call_output", "call_id": "b", "output": "none"},
        {"role": "user", "content": "And now?"},
    ]);
    let sent = body(Protocol::Responses, &after_history(two_tool_calls()));
    assert_eq!(sent, json!({"input": expected, "store": false}));
}

#[test]
fn an_image_inside_a_history_is_translated() {
    let url = "data:image/png;base64,AAAA";
    let request =
        after_history(json!([{"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]}]));
    assert_eq!(
        body(Protocol::Anthropic, &request)["messages"][0]["content"],
        json!([{"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}])
    );
    assert_eq!(
        body(Protocol::Responses, &request)["input"][0]["content"],
        json!([{"type": "input_image", "image_url": url, "detail": "auto"}])
    );
}

#[test]
fn attachments_go_with_the_first_prompt_only_and_their_folder_is_not_sent() {
    let scan = Attachment::new("suites/fraud/a.pdf".to_owned(), b"%PDF-1.4").unwrap();
    let first_turn = json!([{"role": "user", "content": "Total?"}, {"role": "assistant", "content": "7"}]);
    let request = Request {
        first_prompt: 0,
        ..after_history(first_turn).with_attachments(vec![scan])
    };
    let url = "data:application/pdf;base64,BYTES";
    let source = json!({"type": "base64", "media_type": "application/pdf", "data": "BYTES"});
    for (protocol, key, block) in [
        (
            Protocol::Completions,
            "messages",
            json!({"type": "file", "file": {"filename": "a.pdf", "file_data": url}}),
        ),
        (
            Protocol::Responses,
            "input",
            json!({"type": "input_file", "filename": "a.pdf", "file_data": url}),
        ),
        (
            Protocol::Anthropic,
            "messages",
            json!({"type": "document", "source": source}),
        ),
    ] {
        let turns = &body(protocol, &request)[key];
        assert_eq!(turns[0]["content"][0], block);
        assert_eq!(turns[0]["content"][1]["text"], "Total?");
        assert_eq!(turns[2]["content"], "And now?");
    }
}

#[test]
fn tools_are_declared_after_those_in_params() {
    let search = json!({"type": "web_search"});
    let request = Request {
        tools: Some([Tool::read(&json!({"name": "now"})).unwrap()].into()),
        ..with_params(json!({"tools": [search]}))
    };
    let no_arguments = json!({"type": "object", "properties": {}});
    for (protocol, declared) in [
        (
            Protocol::Completions,
            json!({"type": "function", "function": {"name": "now"}}),
        ),
        (
            Protocol::Responses,
            json!({"type": "function", "name": "now", "parameters": no_arguments, "strict": false}),
        ),
        (
            Protocol::Anthropic,
            json!({"name": "now", "input_schema": no_arguments}),
        ),
    ] {
        assert_eq!(body(protocol, &request)["tools"], json!([search, declared]));
    }
}

#[test]
fn an_arms_system_prompt_follows_the_one_in_params() {
    let sent = |protocol, key: &str, given: Value| {
        let mut request = with_params(json!({key: given}));
        request.system = Some("Arm.".to_owned());
        body(protocol, &request)[key].take()
    };
    assert_eq!(sent(Protocol::Anthropic, "system", json!("Policy.")), "Policy.\n\nArm.");
    assert_eq!(
        sent(Protocol::Responses, "instructions", json!("Policy.")),
        "Policy.\n\nArm."
    );
    let cached = json!({"type": "text", "text": "Policy.", "cache_control": {"type": "ephemeral"}});
    assert_eq!(
        sent(Protocol::Anthropic, "system", json!([cached])),
        json!([cached, {"type": "text", "text": "Arm."}])
    );
}

fn message(text: &str) -> Value {
    json!({"type": "message", "content": [{"type": "output_text", "text": text}]})
}

fn cause_and_retry(result: Result<Reply, Failure>) -> (Cause, Retry) {
    let failure = result.unwrap_err();
    (failure.void.cause, failure.retry)
}

#[test]
fn a_responses_answer_leaves_out_commentary_and_reasoning() {
    let mut commentary = message("Let me look.");
    commentary["phase"] = "commentary".into();
    let output = json!([
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "A draft."}]},
        commentary,
        {"type": "web_search_call", "action": {"query": "Oslo"}},
        {"type": "function_call", "call_id": "c", "name": "find", "arguments": r#"{"id":1}"#},
        message("Oslo"),
    ]);
    let reply = Protocol::Responses
        .read(&json!({"status": "completed", "output": output}))
        .unwrap();
    assert_eq!(reply.text, "Oslo");
    assert_eq!(
        json!(reply.tool_calls),
        json!([{"name": "web_search", "arguments": {"query": "Oslo"}}, {"name": "find", "arguments": {"id": 1}}])
    );
}

#[test]
fn a_response_that_did_not_complete_is_never_scored_as_if_it_had() {
    let read = |mut body: Value| {
        body["output"] = json!([message("Os")]);
        Protocol::Responses.read(&body)
    };
    let failed = |code| cause_and_retry(read(json!({"status": "failed", "error": {"code": code}})));
    assert_eq!(failed("server_error"), (Cause::Service, Retry::WithBackoff));
    assert_eq!(failed("rate_limit_exceeded"), (Cause::Service, Retry::WithBackoff));
    assert_eq!(failed("invalid_prompt"), (Cause::Service, Retry::Never));
    assert_eq!(failed("insufficient_quota"), (Cause::Money, Retry::Never));
    for status in ["queued", "in_progress", "cancelled", "failed"] {
        assert!(read(json!({"status": status})).is_err(), "{status}");
    }
    let incomplete = |reason| read(json!({"status": "incomplete", "incomplete_details": {"reason": reason}}));
    assert!(incomplete("max_output_tokens").unwrap().cut_off);
    assert!(incomplete("content_filter").unwrap().filtered);
    assert!(incomplete("max_messages").is_err());
}

#[test]
fn a_filtered_reply_keeps_its_reported_cost_and_nothing_else() {
    let said = json!({"content": "It is", "tool_calls": [{"function": {"name": "pay"}}]});
    let choices = json!([{"message": said, "finish_reason": "content_filter: SAFETY"}]);
    let usage = json!({"prompt_tokens": 9, "completion_tokens": 2});
    let reply = Protocol::Completions
        .read(&json!({"choices": choices, "usage": usage}))
        .unwrap();
    assert!(reply.filtered && reply.text.is_empty() && reply.tool_calls().is_empty());
    assert_eq!((reply.usage.map(Usage::total), reply.usd), (Some(11), None));

    for stop_reason in ["refusal", "schema_enforcement_failed"] {
        let content = json!([{"type": "text", "text": "It is"}]);
        let reply = Protocol::Anthropic
            .read(&json!({"content": content, "stop_reason": stop_reason}))
            .unwrap();
        assert!(reply.filtered && reply.text.is_empty());
        assert_eq!((reply.usage.map(Usage::total), reply.usd), (Some(0), Some(0.0)));
    }
}

#[test]
fn a_paused_turn_is_void_and_still_paid_for() {
    let usage = json!({"input_tokens": 3, "output_tokens": 4});
    let body = json!({"content": [], "stop_reason": "pause_turn", "usage": usage});
    let failure = Protocol::Anthropic.read(&body).unwrap_err();
    assert_eq!(failure.retry, Retry::Never);
    assert_eq!(failure.reply.unwrap().usage.map(Usage::total), Some(7));
}
