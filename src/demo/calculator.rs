//! The seat of the project that `bench init` writes: it works out sums by rule, with or without care.

use serde_json::{Value, json};

/// With the switch `SHOW_WORK` on it multiplies before it adds; with it off it reads from left to right.
pub fn reply(request: &Value) -> Value {
    let careful = request["switches"]["SHOW_WORK"] == true;
    let text = match work_out(request["prompt"].as_str().unwrap_or_default(), careful) {
        Some(value) if careful => format!("Products first, then sums. The answer is {value}."),
        Some(value) => format!("Left to right, that is {value}."),
        None => "I can only work out sums such as 2 + 3 * 4.".to_owned(),
    };
    json!({"text": text, "model": "rule-based calculator"})
}

fn work_out(prompt: &str, careful: bool) -> Option<i64> {
    let mut words = prompt.split([' ', '?']).skip_while(|word| word.parse::<i64>().is_err());
    let mut sum = 0_i64;
    // The last term, which a product may still change.
    let mut term: i64 = words.next()?.parse().ok()?;
    while let Some(sign @ ("+" | "-" | "*")) = words.next()
        && let Some(Ok(number)) = words.next().map(str::parse::<i64>)
    {
        if sign == "*" {
            if !careful {
                // Read from left to right, all that came before is multiplied.
                term = term.checked_add(sum)?;
                sum = 0;
            }
            term = term.checked_mul(number)?;
        } else {
            sum = sum.checked_add(term)?;
            term = if sign == "+" { number } else { number.checked_neg()? };
        }
    }
    sum.checked_add(term)
}
