//! Prose about a causal diagram becomes `graph` and `ask`.

use serde_json::{Value, json};

use super::{blanks, entries, line};

pub const OPENING: &str = "An invented world has these variables: ";

pub fn read(text: &str) -> Option<Value> {
    let nodes = list(text.split_once('.')?.0);
    let edge = |entry| {
        blanks::<2>(
            str::trim_start_matches(entry, "In the candidate, "),
            "* directly causes *.",
        )
    };
    let edges = entries(text).map(edge).collect::<Option<Vec<_>>>()?;
    let hidden = line(text, "These can never be measured: *.").map_or_else(Vec::new, |[names]| list(names));
    let ask = if let Some([x, y, given]) = line(text, "Are * and * d-separated by *?") {
        json!({"separated": [x, y], "given": set(given)?})
    } else if let Some([x, y, members]) = line(text, "For the effect of * on *, is the back-door criterion met by *?") {
        json!({"adjust": [x, y], "set": set(members)?})
    } else if let Some([x, y]) = line(text, "Is the effect of * on * identifiable?") {
        json!({"identifiable": [x, y]})
    } else if let Some([x, y]) = line(text, "In the true diagram, is * a cause of *,") {
        json!({"causes": [x, y]})
    } else {
        let [] = line(text, "How many diagrams could be the true one")?;
        json!({"class_size": true})
    };
    Some(json!({"graph": {"nodes": nodes, "edges": edges, "hidden": hidden}, "ask": ask}))
}

fn list(names: &str) -> Vec<&str> {
    names.split(", ").collect()
}

fn set(text: &str) -> Option<Vec<&str>> {
    if text == "the empty set" {
        Some(Vec::new())
    } else {
        blanks(text, "the set {*}").map(|[names]| list(names))
    }
}
