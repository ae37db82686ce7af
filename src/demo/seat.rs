//! The built-in seat: a rule-based stand-in for an agent with a link graph, its source notes and a lookup tool.
//!
//! Links reach it when routing puts them in front of it, or when it thinks of calling the tool. Otherwise it has
//! only the notes.

mod notes;
#[cfg(test)]
mod tests;

use serde_json::{Value, json};

use super::lookup::{self, Found};
use super::question::{self, Ask};
use crate::causal::links::{LinkGraph, Node, fold, words};
use crate::suite::links::ANSWERS;
use crate::words::shorten;
use notes::Reading;

/// Routing before its repair fires on these, in this case only.
const OLD_TRIGGERS: [&str; 3] = ["why ", "what caused ", "what led to "];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Switches {
    /// `MEMSTORE_CAUSAL_V2`
    pub lookup_v2: bool,
    /// `TRIGGER_CAUSAL_V2`
    pub routing_v2: bool,
}

struct Turn<'a> {
    graph: &'a LinkGraph,
    lines: Vec<String>,
    tool_calls: Vec<Value>,
}

/// The JSON reply: `text`, `tool_calls` and `model`.
pub fn reply(graph: &LinkGraph, question: &str, switches: Switches) -> Value {
    let ask = question::read(graph, question);
    let mut turn = Turn {
        graph,
        lines: Vec::new(),
        tool_calls: Vec::new(),
    };
    let has_old_trigger = OLD_TRIGGERS.iter().any(|trigger| question.contains(trigger));
    let routed = has_old_trigger || (switches.routing_v2 && ask != Ask::Unclear);
    // The tool is called `causal`, and only the word "cause" or a "what if" brings it to mind.
    let says_cause = words(&fold(question)).any(|word| word.starts_with("caus"));
    let called = !routed && (says_cause || matches!(ask, Ask::WhatIf(_)));
    if called {
        turn.call("causal", json!({"question": shorten(question, 400)}));
    }
    let found = if routed || called {
        lookup::find(graph, question, &ask, switches.lookup_v2)
    } else {
        Found::default()
    };
    if !found.lines.is_empty() {
        turn.lines
            .push(format!("The link graph shows:\n{}", found.lines.join("\n")));
    }
    match ask {
        Ask::Pair {
            first: Ok(x),
            second: Ok(y),
            ..
        } => turn.direction(x, y, &found),
        Ask::Pair { .. } => turn.answer("I have no record of one of those things.", None),
        Ask::One { end: Ok(node), .. } if found.lines.is_empty() => turn.recall(node),
        _ if found.lines.is_empty() => turn
            .lines
            .push("I can't tell: I have nothing recorded about that.".to_owned()),
        _ => {}
    }
    json!({"text": turn.lines.join("\n"), "tool_calls": turn.tool_calls, "model": "rule-based seat"})
}

impl Turn<'_> {
    /// A stated link settles it. A loose one is checked against the notes, which also speak where the graph is silent.
    fn direction(&mut self, x: Node, y: Node, found: &Found) {
        let graph = self.graph;
        let shown = found.links.iter().find_map(|link| {
            let ends = (graph.named(&link.from)?, graph.named(&link.to)?);
            (ends == (x, y) || ends == (y, x)).then_some((ends.0 == x, link.stated))
        });
        if let Some((forward, true)) = shown {
            return self.answer("That link is recorded.", Some(forward));
        }
        let (x, y) = (graph.name(x), graph.name(y));
        let notes = self.search(&[x, y]);
        let readings: Vec<_> = notes
            .iter()
            .filter_map(|note| Some((notes::read(note, x, y)?, note)))
            .collect();
        let best = readings.iter().min_by_key(|(reading, _)| !reading.says_so);
        match (best, shown) {
            (Some((Reading { forward, says_so: true }, note)), _) => {
                self.answer(&format!("A note says: “{}”", shorten(note, 400)), Some(*forward));
            }
            (_, Some((forward, _))) => self.answer("No note says otherwise, so I go with that link.", Some(forward)),
            (Some((Reading { forward, .. }, note)), None) => {
                self.answer(
                    &format!("I go by the order in which a note tells it: “{}”", shorten(note, 400)),
                    Some(*forward),
                );
            }
            (None, None) => self.answer("No note that I read names both.", None),
        }
    }

    fn recall(&mut self, node: Node) {
        let notes = self.search(&[self.graph.name(node)]);
        let opening = if notes.is_empty() {
            "I found no note about that."
        } else {
            "My notes say:"
        };
        self.lines.push(opening.to_owned());
        self.lines
            .extend(notes.iter().map(|note| format!("- {}", shorten(note, 400))));
    }

    /// Searches the notes for each name, and reads the best hits.
    fn search(&mut self, names: &[&str]) -> Vec<String> {
        let all = notes::all(self.graph);
        let mut read = Vec::new();
        for name in names {
            self.call("search_notes", json!({"query": name}));
            for note in notes::search(&all, name) {
                if !read.iter().any(|text| text == note.text) {
                    self.call("read_note", json!({"source": note.source}));
                    read.push(note.text.to_owned());
                }
            }
        }
        read
    }

    fn answer(&mut self, reason: &str, forward: Option<bool>) {
        let [first_to_second, second_to_first, none] = ANSWERS;
        let label = match forward {
            Some(true) => first_to_second,
            Some(false) => second_to_first,
            None => none,
        };
        self.lines.push(format!("{reason}\nANSWER: {label}"));
    }

    fn call(&mut self, name: &str, arguments: Value) {
        self.tool_calls.push(json!({"name": name, "arguments": arguments}));
    }
}
