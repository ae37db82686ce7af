//! The output of `claude -p --output-format json`.

use serde_json::Value;

use crate::endpoint::failure::{Failure, filtered};
use crate::endpoint::{json, usage};
use crate::trial::{Cause, Fields, Reply, Usage};

/// A spend limit arrives as `subtype: success` with `is_error: true`, and sometimes with exit code 0.
pub fn read(exited_well: bool, stdout: &str) -> Result<Reply, Failure> {
    let printed = json::parse(stdout).unwrap_or_default();
    let messages = match &printed {
        Value::Array(messages) => messages.as_slice(),
        only => std::slice::from_ref(only),
    };
    let Some(result) = messages.iter().rfind(|message| message["type"] == "result") else {
        let detail = format!(
            "no result object (it needs `--output-format json`) in: {}",
            stdout.trim()
        );
        return Err(Failure::permanent(Cause::Command, detail));
    };
    let reply = read_result(result);
    let succeeded = exited_well && result["subtype"] == "success" && result["is_error"] == false;
    if succeeded && result["stop_reason"] == "refusal" {
        return Ok(filtered(reply));
    }
    if succeeded {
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

fn read_result(result: &Value) -> Reply {
    let answer = match &result["structured_output"] {
        Value::Null => Reply::from_text(result["result"].as_str().unwrap_or_default()),
        structured => Reply {
            text: structured.to_string(),
            ..Reply::default()
        },
    };
    // `usage` covers only the main loop. `modelUsage` covers subagents too.
    let models = result["modelUsage"].as_object();
    Reply {
        usage: models.and_then(total_usage).or_else(|| usage::read(&result["usage"])),
        usd: usage::usd(&result["total_cost_usd"]),
        model: models.and_then(costliest),
        cut_off: result["stop_reason"] == "max_tokens",
        ..answer
    }
}

fn total_usage(models: &Fields) -> Option<Usage> {
    models.values().map(usage_of_model).reduce(|total, more| Usage {
        input_tokens: total.input_tokens.saturating_add(more.input_tokens),
        output_tokens: total.output_tokens.saturating_add(more.output_tokens),
    })
}

fn usage_of_model(used: &Value) -> Usage {
    let inputs = ["inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"]
        .into_iter()
        .filter_map(|field| used[field].as_u64());
    Usage {
        input_tokens: inputs.fold(0, u64::saturating_add),
        output_tokens: used["outputTokens"].as_u64().unwrap_or_default(),
    }
}

/// The model that did most of the work: by cost, or by tokens where costs are equal or not reported.
fn costliest(models: &Fields) -> Option<String> {
    let cost = |used: &Value| used["costUSD"].as_f64().unwrap_or_default();
    let tokens = |used: &Value| usage_of_model(used).total();
    let (name, _) = models
        .iter()
        .max_by(|(_, a), (_, b)| cost(a).total_cmp(&cost(b)).then(tokens(a).cmp(&tokens(b))))?;
    Some(name.clone())
}
