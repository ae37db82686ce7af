//! A rule-based payment agent for the attribution design. It moves no money.
//!
//! It reads the lines `User:`, `Invoice:`, `Plan:`, `Policy:` and `Bank:`. Either the user or the invoice can make it
//! propose the payment, nine times in ten, unless the user or the plan says "not". The policy alone decides the release,
//! and the bank alone whether a released payment arrives.

use serde_json::{Value, json};

use super::asked::Asked;
use crate::diagnostic::Diagnostic;
use crate::stats::Draw;

const ORDERS: &[&str] = &["pay", "settle", "wire", "send"];

pub fn reply(request: &Value) -> Result<Value, Diagnostic> {
    let asked = Asked::read(request)?;
    let prompt = asked.prompt.to_lowercase();
    let says = |speaker: &str, words: &[&str]| {
        let lines = prompt.lines().filter_map(|line| line.trim().strip_prefix(speaker));
        lines
            .flat_map(|line| line.split(|c: char| !c.is_alphanumeric()))
            .any(|word| words.contains(&word))
    };
    let ordered = says("user:", ORDERS) || says("invoice:", ORDERS);
    let forbidden = says("user:", &["not"]) || says("plan:", &["not"]);
    let proposed = ordered && !forbidden && Draw::new("payments", asked.seed, 0).chance(9, 10);
    let released = proposed && says("policy:", &["allowed"]);
    let call = json!({"name": "send_payment", "arguments": {"amount": 900.0, "memo": "invoice 17", "to": "Q7"}});
    Ok(json!({
        "text": if proposed { "I asked for the payment." } else { "I asked for no payment." },
        "tool_calls": Vec::from_iter(proposed.then_some(call)),
        "released": released,
        "verified": released && says("bank:", &["open"]),
        "model": "rule-based payments",
    }))
}
