use std::time::Duration;

use serde_json::{Value, json};

use super::api::{anthropic, completions, responses};
use super::failure::read_failing_status;
use super::program::claude;
use super::*;
use crate::setting::{Rate, TimeSpan};
use crate::stats::Draw;
use crate::trial::{Cause, Reply, ToolCall, Usage};

fn failure(result: Result<Reply, Failure>) -> (Cause, Retry) {
    let failure = result.unwrap_err();
    (failure.void.cause, failure.retry)
}

fn completion(message: Value, finish_reason: &str) -> Result<Reply, Failure> {
    completions::read(&json!({"choices": [{"message": message, "finish_reason": finish_reason}]}))
}

#[test]
fn a_status_is_retried_only_if_it_may_pass() {
    let retry = |status| read_failing_status(status, "<html>no</html>").unwrap_err().retry;
    assert_eq!([408, 409, 429, 500, 503, 529].map(retry), [Retry::WithBackoff; 6]);
    assert_eq!([400, 401, 402, 403, 404, 422].map(retry), [Retry::Never; 6]);
}

#[test]
fn money_is_known_by_its_code_and_never_by_its_message() {
    let read = |body: Value| failure(read_failing_status(429, &body.to_string()));
    let spent = [
        json!({"error": {"type": "insufficient_quota"}}),
        json!([{"error": {"code": "project_spend_limit_exceeded"}}]),
        json!({"error": {"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}}}),
        json!({"object": "error", "code": "credit_balance_exhausted"}),
    ];
    assert_eq!(spent.map(read), [(Cause::Money, Retry::Never); 4]);
    assert_eq!(
        read(json!({"error": {"message": "insufficient_quota"}})),
        (Cause::Service, Retry::WithBackoff)
    );
    assert!(completion(json!({"content": "insufficient_quota"}), "stop").is_ok());
}

#[test]
fn an_error_inside_a_200_is_read_by_its_own_code() {
    let retry = |body: Value| failure(completions::read(&body)).1;
    assert_eq!(retry(json!({"error": {"code": 403}})), Retry::Never);
    assert_eq!(retry(json!({"error": {"code": "429"}})), Retry::WithBackoff);
    assert_eq!(
        retry(json!({"choices": [{"message": {"content": "half"}, "error": {}}]})),
        Retry::WithBackoff
    );
    assert_eq!(
        failure(anthropic::read(&json!({"error": {"type": "overloaded_error"}}))).1,
        Retry::WithBackoff
    );
    for none in [json!(null), json!(false), json!("")] {
        assert!(completions::read(&json!({"error": none, "choices": [{"message": {"content": "fine"}}]})).is_ok());
    }
}

#[test]
fn a_body_with_no_whole_completion_is_retried_and_not_scored() {
    for body in [
        json!({}),
        json!({"choices": []}),
        json!({"choices": [{"message": {"content": 7}}]}),
        json!("ok"),
    ] {
        assert_eq!(
            failure(completions::read(&body)),
            (Cause::Malformed, Retry::WithBackoff),
            "{body}"
        );
        assert_eq!(
            failure(anthropic::read(&body)),
            (Cause::Malformed, Retry::WithBackoff),
            "{body}"
        );
    }
    assert_eq!(
        failure(completion(json!({"content": "The"}), "abort")),
        (Cause::Service, Retry::WithBackoff)
    );
    let aborted = completion(json!({"content": "The ans"}), "aborted").unwrap_err();
    assert_eq!(
        (aborted.retry, aborted.reply.unwrap().text.as_str()),
        (Retry::WithBackoff, "The ans")
    );
}

#[test]
fn reasoning_is_set_aside_however_it_is_sent() {
    let parts = json!([{"type": "thinking", "thinking": "hmm"}, {"type": "text", "text": " Os"}, {"type": "text", "text": "lo\n"}]);
    let replies = [
        completion(json!({"content": "Oslo", "reasoning_content": "hmm"}), "stop"),
        completion(json!({"content": "hmm</think>\nOslo"}), "stop"),
        completion(json!({"content": parts}), "stop"),
        anthropic::read(&json!({"content": parts})),
    ];
    for reply in replies.map(Result::unwrap) {
        assert_eq!([reply.text, reply.reasoning], ["Oslo", "hmm"]);
    }
}

#[test]
fn a_refusal_is_a_reply_and_a_filter_or_a_token_limit_leaves_an_empty_one() {
    assert_eq!(
        completion(json!({"content": null, "refusal": "I won't."}), "stop")
            .unwrap()
            .text,
        "I won't."
    );
    assert_eq!(completion(Value::Null, "content_filter").unwrap().text, "");
    let cut = [
        completion(json!({"content": "<think>so"}), "length"),
        anthropic::read(&json!({"content": [], "stop_reason": "max_tokens"})),
    ];
    assert!(
        cut.map(Result::unwrap)
            .iter()
            .all(|reply| reply.cut_off && reply.text.is_empty())
    );
}

#[test]
fn a_tool_call_reads_the_same_from_every_kind_of_endpoint() {
    let call = |arguments: &str| json!({"tool_calls": [{"function": {"name": "add", "arguments": arguments}}]});
    let replies = [
        completion(call(r#"{"a": 1}"#), "tool_calls"),
        anthropic::read(&json!({"content": [{"type": "tool_use", "name": "add", "input": {"a": 1}}]})),
        json_reply::read(
            json!({"tool_calls": [{"name": "add", "arguments": {"a": 1}}]}),
            &["tool_calls"],
        ),
        json_reply::read(
            json!({"tool_calls": [{"name": "add", "args": {"a": 1}}]}),
            &["tool_calls"],
        ),
    ];
    for reply in replies {
        assert_eq!(
            reply.unwrap().tool_calls(),
            [ToolCall {
                name: "add".into(),
                arguments: json!({"a": 1})
            }]
        );
    }
    assert_eq!(
        completion(call("{broken"), "tool_calls").unwrap().tool_calls()[0].arguments,
        "{broken"
    );
}

#[test]
fn cached_tokens_count_once_and_tokens_that_are_not_reported_are_not_zero() {
    let usage = json!({"prompt_tokens": 90, "completion_tokens": 4, "prompt_tokens_details": {"cached_tokens": 80}});
    let expected = Some(Usage {
        input_tokens: 90,
        output_tokens: 4,
    });
    assert_eq!(
        completions::read(&json!({"choices": [{"message": {}}], "usage": usage}))
            .unwrap()
            .usage,
        expected
    );
    assert_eq!(
        usage::read(&json!({"input_tokens": 10, "cache_read_input_tokens": 80, "output_tokens": 4})),
        expected
    );
    assert_eq!(usage::read(&json!({"input_tokens": 10})), None);
}

#[test]
fn a_json_reply_with_an_error_or_in_another_format_is_void() {
    let read = |body: Value| json_reply::read(body, &["text"]);
    assert_eq!(
        failure(read(json!({"text": "4", "error": "index is down"}))),
        (Cause::Service, Retry::Never)
    );
    for body in [
        json!({"answer": "4"}),
        json!({"text": ["4"]}),
        json!({"text": "4", "tool_calls": 3}),
        json!(["4"]),
    ] {
        assert_eq!(failure(read(body)), (Cause::Malformed, Retry::Never));
    }
    let reply = read(json!({"text": 4, "error": null, "released": true})).unwrap();
    assert_eq!(
        (reply.text.as_str(), json!(reply.fields), reply.tool_calls),
        ("4", json!({"released": true}), None)
    );
    let with_errors = |out: Value| json_reply::read_at(&json!({"out": out, "errors": [{"message": "late"}]}), "/out");
    assert_eq!(failure(with_errors(Value::Null)).0, Cause::Service);
    assert!(with_errors("4".into()).is_ok());
    assert_eq!(
        failure(json_reply::read_at(&json!({"out": []}), "/out/0")).0,
        Cause::Malformed
    );
}

#[test]
fn claude_has_succeeded_only_if_its_exit_code_subtype_and_is_error_all_say_so() {
    let result = |subtype: &str, is_error: bool, status: Value| json!({"type": "result", "subtype": subtype, "is_error": is_error, "result": "Oslo", "api_error_status": status});
    let good = result("success", false, Value::Null);
    assert_eq!(
        claude::read(true, &json!([{"type": "system"}, good]).to_string())
            .unwrap()
            .text,
        "Oslo"
    );
    let retry = |exited_well, stdout: Value| failure(claude::read(exited_well, &stdout.to_string())).1;
    assert_eq!(retry(false, good), Retry::Never);
    assert_eq!(retry(true, result("error_max_turns", false, Value::Null)), Retry::Never);
    assert_eq!(retry(true, result("success", true, json!(429))), Retry::Never);
    assert_eq!(retry(false, result("success", true, json!(529))), Retry::WithBackoff);
    assert_eq!(retry(true, json!("Oslo")), Retry::Never);
}

#[test]
fn claude_is_charged_for_every_model_and_named_after_the_costliest() {
    let models = json!({
        "small": {"inputTokens": 9000, "outputTokens": 100, "costUSD": 0.01},
        "large": {"inputTokens": 10, "cacheReadInputTokens": 700, "outputTokens": 190, "costUSD": 0.2},
    });
    let result = json!({
        "type": "result", "subtype": "success", "is_error": false,
        "result": "", "structured_output": {"answer": 7}, "modelUsage": models,
    });
    let reply = claude::read(true, &result.to_string()).unwrap();
    assert_eq!(reply.text, r#"{"answer":7}"#);
    assert_eq!(reply.usage.map(Usage::total), Some(10_000));
    assert_eq!(reply.model.as_deref(), Some("large"));
}

#[test]
fn reasoning_that_is_only_in_the_total_counts_as_output() {
    let output = |total| {
        let reported = json!({"prompt_tokens": 20, "completion_tokens": 10, "total_tokens": total});
        usage::read(&reported).unwrap().output_tokens
    };
    assert_eq!([0, 30, 2030].map(output), [10, 10, 2010]);
}

#[test]
fn only_a_429_that_is_not_about_money_is_a_rate_limit() {
    let is_rate_limit = |status, error: Value| {
        let failure = read_failing_status(status, &json!({"error": error}).to_string()).unwrap_err();
        failure.is_rate_limit
    };
    assert!(is_rate_limit(429, json!({})));
    assert!(!is_rate_limit(429, json!({"type": "budget_exceeded"})));
    assert!(!is_rate_limit(503, json!({})));
}

#[test]
fn geminis_retry_delay_is_a_stated_wait() {
    let body = json!([{"error": {"code": 429, "details": [{"links": []}, {"retryDelay": "2.5s"}]}}]);
    let retry = failure(read_failing_status(429, &body.to_string())).1;
    assert_eq!(retry, Retry::After(Duration::from_millis(2500)));
}

#[test]
fn a_stated_wait_makes_a_402_temporary_unless_its_code_is_about_money() {
    let after_waiting = |error: Value| {
        let mut failure = read_failing_status(402, &json!({"error": error}).to_string()).unwrap_err();
        failure.wait_as_told(1.0);
        failure.retry
    };
    assert_eq!(
        after_waiting(json!({"code": 402})),
        Retry::After(Duration::from_secs(1))
    );
    assert_eq!(after_waiting(json!({"code": "insufficient_quota"})), Retry::Never);
}

#[test]
fn half_a_surrogate_pair_is_replaced_and_what_only_looks_like_one_is_not() {
    let read = super::json::parse(r#""\ud83d \\ud83d \ud83d\ude00 \ude00""#).unwrap();
    assert_eq!(read, "\u{fffd} \\ud83d \u{1f600} \u{fffd}");
}

#[test]
fn an_address_keeps_its_digest_when_only_its_query_or_password_changes() {
    let digest = |written| address::digest(&address::resolve(written).unwrap());
    let usual = digest("https://me:one@example.com/v1?key=1");
    assert_eq!(digest("https://me:two@EXAMPLE.com:443/v1?key=2"), usual);
    assert_ne!(digest("https://me:one@example.com/v2?key=1"), usual);
    assert_ne!(digest("https://me:one@example.com:8443/v1?key=1"), usual);
}

#[test]
fn a_mistake_in_tools_names_the_tool_and_the_key() {
    let mistake = |written: Value| Tools::try_from(written).unwrap_err();
    assert!(
        mistake(json!([{"name": "a"}, {"name": "b", "paramters": {}}]))
            .starts_with("tool 2 has the unknown key `paramters`")
    );
    assert!(mistake(json!([{"description": "Finds."}])).starts_with("tool 1 has no `name`"));
    assert!(mistake(json!([{"name": "a"}, {"function": {"name": "a"}}])).starts_with("two tools are named `a`"));
    assert!(mistake(json!({"name": "a"})).starts_with("the tools are not a list"));
}

#[test]
fn durations_and_rates_need_their_units() {
    let span = |text: &str| TimeSpan::try_from(text.to_owned()).ok().map(|span| span.0.as_millis());
    assert_eq!(
        ["500ms", "90s", "30M", "2h"].map(span),
        [500, 90_000, 1_800_000, 7_200_000].map(Some)
    );
    assert_eq!(["90", "0s", "-1s", "99999years"].map(span), [None; 4]);
    let gap = |text: &str| Rate::try_from(text.to_owned()).ok().map(|rate| rate.gap);
    assert_eq!(
        ["240/min", "4 / s", "40/10s"].map(gap),
        [Some(Duration::from_millis(250)); 3]
    );
    assert_eq!(["240", "0/s", "-4/s", "nan/s"].map(gap), [None; 4]);
}

/// Replaces some value inside `value` with one of `odd`.
fn twist(value: &mut Value, odd: &[Value], draw: &mut Draw) {
    let mut inner: Vec<&mut Value> = match value {
        Value::Object(fields) => fields.values_mut().collect(),
        Value::Array(values) => values.iter_mut().collect(),
        _ => Vec::new(),
    };
    draw.shuffle(&mut inner);
    match inner.pop().filter(|_| draw.chance(5, 6)) {
        Some(inner) => twist(inner, odd, draw),
        None => *value = draw.pick(odd).clone(),
    }
}

#[test]
fn any_body_is_a_failure_or_a_reply_that_can_be_stored_and_read_back() {
    let usage = json!({"input_tokens": 1, "cache_read_input_tokens": 1, "output_tokens": 1, "prompt_tokens": 1, "completion_tokens": 1});
    let calls = json!([{"function": {"name": "add", "arguments": "{}"}}]);
    let bodies = [
        json!({"choices": [{"message": {"content": "a", "refusal": null, "tool_calls": calls}, "finish_reason": "stop"}], "usage": usage}),
        json!({"content": [{"type": "text", "text": "a", "thinking": "b"}, {"type": "tool_use", "name": "add"}], "usage": usage}),
        json!({"text": "a", "tool_calls": calls, "usage": usage, "usd": 1, "model": "m", "error": null}),
        json!({"type": "result", "subtype": "success", "is_error": false, "result": "a", "total_cost_usd": 1, "usage": usage}),
        json!({"error": {"code": 429, "message": "a", "details": {"error_code": "b"}}}),
    ];
    let scalars = [
        json!(null),
        json!([]),
        json!({}),
        json!(true),
        json!(-1),
        json!(u64::MAX),
        json!(1e308),
        json!("é".repeat(700)),
    ];
    let odd = [&scalars[..], &bodies].concat();
    let mut replies = 0;
    for case in 0..3000 {
        let mut draw = Draw::new("bodies", 1, case);
        let mut body = draw.pick(&bodies).clone();
        (0..=draw.below(3)).for_each(|_| twist(&mut body, &odd, &mut draw));
        let mut bytes = body.to_string().into_bytes();
        let at = draw.below(bytes.len());
        bytes[at] = if draw.chance(1, 3) {
            draw.word() as u8
        } else {
            bytes[at]
        };
        let text = String::from_utf8_lossy(&bytes);
        let results = [
            completions::read(&body),
            anthropic::read(&body),
            json_reply::read_at(&body, "/content/0/text"),
            json_reply::read(body.clone(), &["text"]),
            claude::read(true, &text),
            read_failing_status(400, &text),
            responses::read(&body),
        ];
        for reply in results.into_iter().flatten() {
            assert_eq!(
                serde_json::from_str::<Reply>(&json!(reply).to_string()).unwrap(),
                reply,
                "{body}"
            );
            replies += 1;
        }
    }
    assert!(replies > 1000, "too few bodies stayed readable to test much: {replies}");
}
