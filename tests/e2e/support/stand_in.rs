//! A seat and a judge whose every answer is known beforehand.
//!
//! The questions are "Double 1", "Double 2" and so on. With `NEW` on the seat is always right, and with it off only on
//! multiples of four: of twelve items, that is 9 wins, no loss and 3 ties. Each arm marks its reply in its own way,
//! which `exact` ignores, so that no two trials send the judge the same prompt.

use serde_json::{Value, json};

use super::{Call, Response};

impl Call {
    pub fn is_seat(&self) -> bool {
        self.target.contains("/seat")
    }

    /// A call to the judge about a trial, and not a canary.
    pub fn is_verdict(&self) -> bool {
        !self.is_seat() && (self.tagged("reply").starts_with('`') || self.tagged("reply").ends_with("\"."))
    }

    pub fn is_new(&self) -> bool {
        self.body["switches"]["NEW"] == true || self.tagged("reply").ends_with("\".")
    }

    pub fn prompt(&self) -> &str {
        self.body["messages"]
            .as_array()
            .and_then(|turns| turns.last()?["content"].as_str())
            .unwrap_or_default()
    }

    /// The number that its question asks to double.
    pub fn number(&self) -> usize {
        self.prompt()
            .split("Double ")
            .nth(1)
            .and_then(|rest| rest.split_whitespace().next()?.parse().ok())
            .unwrap_or(0)
    }

    /// The first line inside `<tag>` in a judge's prompt.
    fn tagged(&self, tag: &str) -> &str {
        self.prompt()
            .split_once(&format!("<{tag}>\n"))
            .and_then(|(_, rest)| rest.lines().next())
            .unwrap_or_default()
    }
}

/// Every call takes 10 tokens in and 5 out.
pub fn respond(call: &Call) -> Response {
    let number = call.number();
    if !call.is_seat() {
        let agrees = call.tagged("reply").trim_matches(['`', '"', '.']) == call.tagged("reference");
        return completion(if agrees {
            "VERDICT: CORRECT"
        } else {
            "VERDICT: INCORRECT"
        });
    }
    let text = if call.is_new() {
        format!("\"{}\".", 2 * number)
    } else if number.is_multiple_of(4) {
        format!("`{}`", 2 * number)
    } else {
        format!("`{}`", 2 * number + 1)
    };
    Response::ok(json!({"text": text, "usage": {"input_tokens": 10, "output_tokens": 5}}))
}

pub fn text(text: impl Into<Value>) -> Response {
    Response::ok(json!({"text": text.into()}))
}

pub fn completion(text: &str) -> Response {
    Response::ok(json!({
        "choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 10, "completion_tokens": 5},
    }))
}

/// A transient failure, with a wait too short to slow a test.
pub fn overloaded() -> Response {
    Response::new(503, "try later").header("retry-after-ms", "1")
}

pub fn out_of_credit() -> Response {
    Response::new(
        429,
        json!({"error": {"type": "insufficient_quota", "message": "The purse is empty."}}).to_string(),
    )
}
