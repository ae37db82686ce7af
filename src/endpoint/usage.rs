//! Reads a reply's token counts, in OpenAI's or Anthropic's names.

use serde_json::Value;

use crate::trial::Usage;

/// `None` unless both the input and the output are reported: a missing count is not zero.
pub fn read(usage: &Value) -> Option<Usage> {
    let input_tokens = input_tokens(usage)?;
    let stated = usage["completion_tokens"].as_u64().or(usage["output_tokens"].as_u64());
    // Gemini and xAI charge for reasoning, and count it only in the total.
    let implied = usage["total_tokens"]
        .as_u64()
        .and_then(|total| total.checked_sub(input_tokens));
    Some(Usage {
        input_tokens,
        output_tokens: stated.max(implied)?,
    })
}

/// OpenAI's counts include cached tokens. Anthropic reports them apart, so they are added.
fn input_tokens(usage: &Value) -> Option<u64> {
    if let Some(tokens) = usage["prompt_tokens"].as_u64() {
        return Some(tokens);
    }
    let uncached = usage["input_tokens"].as_u64()?;
    let cached = ["cache_creation_input_tokens", "cache_read_input_tokens"]
        .into_iter()
        .filter_map(|field| usage[field].as_u64());
    Some(cached.fold(uncached, u64::saturating_add))
}

/// An amount of USD. A negative number is no cost.
pub fn usd(amount: &Value) -> Option<f64> {
    amount.as_f64().filter(|usd| *usd >= 0.0)
}
