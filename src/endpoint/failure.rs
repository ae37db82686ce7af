//! Why an attempt failed, and whether another might pass.

use std::time::Duration;

use serde_json::Value;

use crate::trial::{Cause, Reply, Void};

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub void: Void,
    pub retry: Retry,
    /// What was received all the same. It was paid for, so it is stored and metered.
    pub reply: Option<Box<Reply>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Retry {
    Never,
    WithBackoff,
    After(Duration),
}

/// Codes that mean the money has run out. Messages are never matched: a passing rate limit can be worded the same.
const MONEY: [&str; 6] = [
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_usage_limit_exceeded",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "enforced_spend_limit_reached",
];

impl Failure {
    pub fn permanent(cause: Cause, detail: impl AsRef<str>) -> Self {
        Self {
            void: Void::new(cause, detail),
            retry: Retry::Never,
            reply: None,
        }
    }

    pub fn transient(cause: Cause, detail: impl AsRef<str>) -> Self {
        Self {
            retry: Retry::WithBackoff,
            ..Self::permanent(cause, detail)
        }
    }

    pub fn too_large() -> Self {
        Self::permanent(Cause::TooLarge, "the reply is past the limit of 16 MiB")
    }

    #[must_use]
    pub fn keeping(self, reply: Reply) -> Self {
        Self {
            reply: Some(Box::new(reply)),
            ..self
        }
    }

    /// The reply, unless there is a failure, which then keeps it.
    pub fn or_reply(failure: Option<Self>, reply: Reply) -> Result<Reply, Self> {
        match failure {
            Some(failure) => Err(failure.keeping(reply)),
            None => Ok(reply),
        }
    }

    /// A response whose status is not a success.
    pub fn from_status(status: u16, body: &str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        // Gemini wraps the error in a list, and vLLM may leave it flat.
        let json = json.get(0).unwrap_or(&json);
        let error = json.get("error").unwrap_or(json);
        Self::classify(
            status,
            error,
            format!("HTTP {status}: {}", message(error).unwrap_or(body)),
        )
    }

    /// The `error` of a response whose status is a success, if `holder` has one.
    pub fn inside(holder: &Value) -> Option<Self> {
        let error = error_in(holder)?;
        let code = error["code"].as_u64().or_else(|| error["code"].as_str()?.parse().ok());
        let status = code.and_then(|code| u16::try_from(code).ok()).unwrap_or(500);
        Some(Self::classify(
            status,
            error,
            format!("an error inside HTTP 200: {}", quote(error)),
        ))
    }

    fn classify(status: u16, error: &Value, detail: String) -> Self {
        let codes = [&error["type"], &error["code"], &error["details"]["error_code"]];
        if status == 402
            || codes
                .iter()
                .filter_map(|code| code.as_str())
                .any(|code| MONEY.contains(&code))
        {
            Self::permanent(Cause::Money, detail)
        } else if matches!(status, 408 | 409 | 429 | 500..) {
            Self::transient(Cause::Service, detail)
        } else {
            Self::permanent(Cause::Service, detail)
        }
    }
}

/// A body's `error`, unless that field is there only to say that there is none.
pub fn error_in(holder: &Value) -> Option<&Value> {
    holder
        .get("error")
        .filter(|&error| !error.is_null() && error != false && error != "")
}

fn message(error: &Value) -> Option<&str> {
    error.as_str().or_else(|| error["message"].as_str())
}

/// An error's own words, or else its JSON.
pub fn quote(error: &Value) -> String {
    message(error).map_or_else(|| error.to_string(), str::to_owned)
}
