//! How an attempt ended: why it failed, and whether another attempt might succeed.

use std::time::{Duration, Instant};

use serde_json::Value;

use super::json;
use crate::trial::{Cause, Reply, Usage, Void};

/// The most bytes that one reply may have.
pub const LARGEST_REPLY: usize = 16 << 20;

/// How many characters are kept from the end of what a program printed.
const ENDING_CHARS: usize = 600;

/// Codes that mean the money has run out. Messages are never matched: a temporary rate limit can be worded the same.
const MONEY: [&str; 7] = [
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_usage_limit_exceeded",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "enforced_spend_limit_reached",
    "budget_exceeded",
];

pub struct Attempt<T = Reply> {
    pub result: Result<T, Failure>,
    /// How long the endpoint took. Reading attachments, and starting or waiting for a worker, are not counted.
    pub seconds: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub void: Void,
    pub retry: Retry,
    /// It is a 429 that is not about money, so the whole endpoint should slow down.
    pub is_rate_limit: bool,
    /// What was received all the same. It was paid for, so it is stored and metered.
    pub reply: Option<Box<Reply>>,
    /// It is a 402 with no code for spent money, which a `Retry-After` header makes temporary.
    is_bare_402: bool,
    /// Text to follow the detail. If it is long, its end is kept, since a traceback's last lines say the most.
    ending: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Retry {
    Never,
    WithBackoff,
    /// The server said how long to wait.
    After(Duration),
}

impl<T> Attempt<T> {
    pub(super) fn since(began: Instant, result: Result<T, Failure>) -> Self {
        let seconds = began.elapsed().as_secs_f64();
        Self { result, seconds }
    }

    /// An attempt that failed before the endpoint was asked anything.
    pub(super) fn not_made(failure: Failure) -> Self {
        Self {
            result: Err(failure),
            seconds: 0.0,
        }
    }
}

impl Failure {
    /// The detail is kept whole until [`Self::tidy`]: cutting it first could leave half of a secret unrecognised.
    pub fn permanent(cause: Cause, detail: impl Into<String>) -> Self {
        let detail = detail.into();
        Self {
            void: Void { cause, detail },
            retry: Retry::Never,
            is_rate_limit: false,
            reply: None,
            is_bare_402: false,
            ending: String::new(),
        }
    }

    pub fn transient(cause: Cause, detail: impl Into<String>) -> Self {
        Self {
            retry: Retry::WithBackoff,
            ..Self::permanent(cause, detail)
        }
    }

    pub fn is_transient(&self) -> bool {
        self.retry != Retry::Never
    }

    pub(super) fn too_large() -> Self {
        Self::permanent(Cause::TooLarge, "the reply is past the limit of 16 MiB")
    }

    #[must_use]
    pub(super) fn keeping(mut self, reply: Reply) -> Self {
        self.reply = Some(Box::new(reply));
        self
    }

    /// Adds a program's output, or a note, after the detail.
    #[must_use]
    pub(super) fn followed_by(mut self, text: &str) -> Self {
        if !self.ending.is_empty() {
            self.ending.push(' ');
        }
        self.ending.push_str(text.trim());
        self
    }

    /// Strikes secrets from its message with `redact`, and then cuts it to a length that can be stored and read.
    pub(super) fn tidy(&mut self, redact: impl Fn(&mut String)) {
        let mut ending = std::mem::take(&mut self.ending);
        redact(&mut self.void.detail);
        redact(&mut ending);
        self.void = Void::new(self.void.cause, &self.void.detail);
        match ending.char_indices().nth_back(ENDING_CHARS) {
            Some((start, _)) => self.void.detail += &format!(" …{}", &ending[start..]),
            None if ending.is_empty() => {}
            None => self.void.detail += &format!(" {ending}"),
        }
    }

    /// The reply, unless there is a failure, which then keeps it.
    pub(super) fn or_reply(failure: Option<Self>, reply: Reply) -> Result<Reply, Self> {
        match failure {
            Some(failure) => Err(failure.keeping(reply)),
            None => Ok(reply),
        }
    }

    /// The `error` of a response whose status is a success, if `holder` has one.
    pub(super) fn inside(holder: &Value) -> Option<Self> {
        let error = error_in(holder)?;
        Some(Self::inside_with_status(error, numeric_code(error).unwrap_or(500)))
    }

    /// An error inside a successful response, read as if it had come with `status`.
    pub(super) fn inside_with_status(error: &Value, status: u16) -> Self {
        Self::classify(status, error, format!("an error inside HTTP 200: {}", quote(error)))
    }

    fn classify(status: u16, error: &Value, detail: String) -> Self {
        let codes = [&error["type"], &error["code"], &error["details"]["error_code"]];
        if codes.iter().any(|code| MONEY.iter().any(|money| **code == *money)) {
            return Self::permanent(Cause::Money, detail);
        }
        match status {
            402 => Self {
                is_bare_402: true,
                ..Self::permanent(Cause::Money, detail)
            },
            408 | 409 | 429 | 500.. => {
                let mut failure = Self::transient(Cause::Service, detail);
                failure.is_rate_limit = status == 429;
                if let Some(seconds) = retry_delay(error) {
                    failure.wait_as_told(seconds);
                }
                failure
            }
            _ => Self::permanent(Cause::Service, detail),
        }
    }

    /// Applies a server's `Retry-After`. A wait of zero or less leaves the usual backoff.
    pub(super) fn wait_as_told(&mut self, seconds: f64) {
        // OpenRouter answers so while too much credit is reserved by calls in flight.
        if self.is_bare_402 {
            self.void.cause = Cause::Service;
            self.retry = Retry::WithBackoff;
        }
        if self.is_transient() && seconds > 0.0 {
            self.retry = Retry::After(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        }
    }
}

/// Reads a response whose status is not a success. Only a filtered prompt is a reply, and it has no answer.
pub fn read_failing_status(status: u16, body: &str) -> Result<Reply, Failure> {
    let parsed = json::parse(body).unwrap_or_default();
    // Gemini wraps the error in a list, and vLLM may leave it flat.
    let holder = parsed.get(0).unwrap_or(&parsed);
    let error = holder.get("error").unwrap_or(holder);
    if status == 400 && error["code"] == "content_filter" {
        return Ok(filtered(Reply {
            usage: super::usage::read(&holder["usage"]),
            ..Reply::default()
        }));
    }
    let detail = format!("HTTP {status}: {}", message(error).unwrap_or(body));
    Err(Failure::classify(status, error, detail))
}

/// What is left of a reply that the provider filtered: its cost, which is zero unless the provider says otherwise.
pub fn filtered(reply: Reply) -> Reply {
    let no_tokens = Usage {
        input_tokens: 0,
        output_tokens: 0,
    };
    let usd = match reply.usage {
        Some(_) => reply.usd,
        None => reply.usd.or(Some(0.0)),
    };
    Reply {
        filtered: true,
        tool_calls: Some(Vec::new()),
        usage: reply.usage.or(Some(no_tokens)),
        usd,
        model: reply.model,
        ..Reply::default()
    }
}

/// A body's `error`, unless that field is there only to say that there is none.
pub fn error_in(holder: &Value) -> Option<&Value> {
    let error = holder.get("error")?;
    let says_none = error.is_null() || error == false || error == "";
    (!says_none).then_some(error)
}

/// The HTTP status that an error gives as its `code`, as a number or as a text.
pub fn numeric_code(error: &Value) -> Option<u16> {
    match &error["code"] {
        Value::String(code) => code.parse().ok(),
        code => code.as_u64()?.try_into().ok(),
    }
}

/// The seconds in Gemini's `retryDelay`, which it sends in place of `Retry-After`.
fn retry_delay(error: &Value) -> Option<f64> {
    let details = error["details"].as_array()?;
    let delay = details.iter().find_map(|detail| detail["retryDelay"].as_str())?;
    delay.strip_suffix('s')?.parse().ok()
}

fn message(error: &Value) -> Option<&str> {
    error.as_str().or_else(|| error["message"].as_str())
}

/// An error's own words, or else its JSON.
pub fn quote(error: &Value) -> String {
    message(error).map_or_else(|| error.to_string(), str::to_owned)
}
