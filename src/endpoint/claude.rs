//! The output of `claude -p --output-format json`.

use serde_json::Value;

use super::{Failure, anthropic};
use crate::trial::{Cause, Reply};

/// A spend limit arrives as `subtype: success` with `is_error: true`, and sometimes with exit code 0.
pub fn read(exited_well: bool, stdout: &str) -> Result<Reply, Failure> {
    let json: Value = serde_json::from_str(stdout).unwrap_or_default();
    let is_result = |message: &&Value| message["type"] == "result";
    let result = match &json {
        Value::Array(messages) => messages.iter().rfind(is_result),
        other => Some(other).filter(is_result),
    };
    let Some(result) = result else {
        let detail = format!(
            "no result object (it needs `--output-format json`) in: {}",
            stdout.trim()
        );
        return Err(Failure::permanent(Cause::Command, detail));
    };
    let reply = Reply {
        usage: anthropic::usage(&result["usage"]),
        usd: result["total_cost_usd"].as_f64().filter(|usd| *usd >= 0.0),
        cut_off: result["stop_reason"] == "max_tokens",
        ..Reply::from_text(result["result"].as_str().unwrap_or_default())
    };
    if exited_well && result["subtype"] == "success" && result["is_error"] == false {
        return Ok(reply);
    }
    let said = if reply.text.is_empty() {
        result.to_string()
    } else {
        reply.text.clone()
    };
    let failure = match result["api_error_status"].as_u64() {
        Some(500..) => Failure::transient(Cause::Service, said),
        _ => Failure::permanent(Cause::Service, said),
    };
    Err(failure.keeping(reply))
}
