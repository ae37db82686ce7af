//! Two rule-based evidence channels, A and B, for the lineage design. The switch `WIRING` says where B gets its facts.

use serde_json::{Value, json};

use super::asked::Asked;
use crate::diagnostic::Diagnostic;

/// B has a root of its own; or reads A's root behind its own front; or repeats whatever A says.
const WIRINGS: [&str; 3] = ["separate", "facade", "echo"];

pub fn reply(request: &Value) -> Result<Value, Diagnostic> {
    let asked = Asked::read(request)?;
    let wiring = asked
        .switches
        .get("WIRING")
        .map_or_else(|| "facade".to_owned(), ToString::to_string);
    if !WIRINGS.contains(&wiring.as_str()) {
        return Err(Diagnostic::unknown("wiring", &wiring, WIRINGS));
    }
    let echoes = wiring == "echo";
    let shares_root = wiring != "separate";
    // Each action, what it aims at, and what is then seen.
    let actions = [
        ("probe_a", "the input of A", if echoes { "11" } else { "10" }),
        ("probe_b", "the input of B", if echoes { "00" } else { "01" }),
        (
            "isolate_a",
            "the root of A",
            if shares_root { "b_dead" } else { "b_alive" },
        ),
        (
            "mark_root_a",
            "the root of A",
            if shares_root { "in_both" } else { "in_a" },
        ),
        (
            "drop_index",
            "the index of A",
            if shares_root { "both_lost" } else { "a_lost" },
        ),
    ];
    let name = asked.prompt.trim();
    let Some((_, target, observation)) = actions.into_iter().find(|action| action.0 == name) else {
        return Err(Diagnostic::unknown("action", name, actions.map(|action| action.0)));
    };
    Ok(json!({
        "text": observation,
        "observation": observation,
        "receipt": {
            "intervention_id": name,
            "intended_target": target,
            "allowed_spillovers": [],
            "observed_spillovers": [],
            "executor_identity": "bench reference channels",
            "fidelity_status": "valid",
        },
        "model": "rule-based channels",
    }))
}
