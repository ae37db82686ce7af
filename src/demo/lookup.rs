//! The built-in memory lookup, before and after its repair. Both versions are rule-based.

#[cfg(test)]
mod tests;
mod v1;

use itertools::Itertools;
use serde_json::{Value, json};

use super::question::{self, Ask, End, Side};
use crate::causal::links::{Edge, Link, LinkGraph, Node, Sign};
use crate::score::causal::lookup::NO_LINK;
use crate::words::shorten;

const MOST_SHOWN: usize = 20;

/// What a lookup shows.
#[derive(Default)]
pub(super) struct Found {
    pub lines: Vec<String>,
    pub links: Vec<Link>,
}

/// The JSON reply: `text` and `links`, and for "What if X hadn't happened?" `lost` and `kept`.
pub fn reply(graph: &LinkGraph, question: &str, v2: bool) -> Value {
    let ask = question::read(graph, question);
    let found = find(graph, question, &ask, v2);
    let mut reply = json!({
        "text": found.lines.join("\n"),
        "links": found.links.iter().map(Link::to_json).collect::<Vec<_>>(),
        "model": if v2 { "rule-based lookup v2" } else { "rule-based lookup v1" },
    });
    if let Ask::WhatIf(removed) = ask {
        let (lost, kept) = removed
            .map(|node| graph.but_for(node))
            .map(|it| (it.lost, it.kept))
            .unwrap_or_default();
        reply["lost"] = lost.into_iter().map(|node| graph.name(node)).collect();
        reply["kept"] = kept.into_iter().map(|(node, _)| graph.name(node)).collect();
    }
    reply
}

pub(super) fn find(graph: &LinkGraph, question: &str, ask: &Ask, v2: bool) -> Found {
    let mut found = Found::default();
    match ask {
        // The but-for analysis has no switch.
        Ask::WhatIf(Ok(removed)) => found.lines = without(graph, *removed),
        Ask::WhatIf(end) => found.unknown([end]),
        _ if !v2 => return v1::find(graph, question),
        Ask::Pair {
            first: Ok(first),
            second: Ok(second),
            passive,
        } => {
            let (from, to) = if *passive { (*second, *first) } else { (*first, *second) };
            let mut directions = vec![(from, to), (to, from)];
            directions.dedup();
            directions.sort_by_key(|&(from, to)| graph.joining(from, to).is_empty());
            for (from, to) in directions {
                let place = format!("from “{}” to “{}”", graph.name(from), graph.name(to));
                found.show(graph.joining(from, to).iter().collect(), &place);
            }
        }
        Ask::Pair { first, second, .. } => found.unknown([first, second]),
        Ask::One {
            end: Ok(node),
            side,
            prevents,
        } => {
            let name = graph.name(*node);
            // Links of the sign that was asked for come first, and stated links before loose ones.
            let rank = |edge: &&Edge| {
                let has_other_sign = (edge.link.sign == Sign::Prevents) != *prevents;
                (has_other_sign, !edge.link.stated)
            };
            if *side != Side::Effects {
                let causes = graph.incoming(*node).sorted_by_key(rank);
                found.show(causes.collect(), &format!("into “{name}”"));
            }
            if *side != Side::Causes {
                let effects = graph.outgoing(*node).iter().sorted_by_key(rank);
                found.show(effects.collect(), &format!("out of “{name}”"));
            }
        }
        Ask::One { end, .. } => found.unknown([end]),
        Ask::Unclear => found
            .lines
            .push(format!("{NO_LINK}: the question names nothing that is recorded.")),
    }
    found
}

impl Found {
    fn show(&mut self, edges: Vec<&Edge>, place: &str) {
        if edges.is_empty() {
            self.lines.push(format!("{NO_LINK} {place}."));
        }
        for Edge { link, .. } in edges.iter().take(MOST_SHOWN) {
            let mut line = link.to_string();
            if let Some(source) = &link.source {
                line += &format!(" (source {source})");
            }
            if !link.stated {
                line += " [a loose reading]";
            }
            self.lines.push(line);
            self.links.push(link.clone());
        }
        if edges.len() > MOST_SHOWN {
            self.lines.push(format!(
                "{} more links {place} are not shown.",
                edges.len() - MOST_SHOWN
            ));
        }
    }

    fn unknown<'a>(&mut self, ends: impl IntoIterator<Item = &'a End>) {
        for said in ends.into_iter().filter_map(|end| end.as_ref().err()) {
            self.lines.push(format!(
                "{NO_LINK}: no one recorded thing matches “{}”.",
                shorten(said, 120)
            ));
        }
    }
}

fn without(graph: &LinkGraph, removed: Node) -> Vec<String> {
    let effects = graph.but_for(removed);
    let names = |nodes: &[Node]| nodes.iter().map(|&node| graph.name(node)).join("; ");
    let name = graph.name(removed);
    let mut lines = vec![format!(
        "Without “{name}” (qualitative: recorded support only, no probabilities):"
    )];
    if effects.lost.is_empty() {
        lines.push("Lost: nothing".to_owned());
    } else {
        lines.push(format!("Lost: {}", names(&effects.lost)));
    }
    for (effect, supporters) in &effects.kept {
        lines.push(format!(
            "Kept: {}, still supported by {}",
            graph.name(*effect),
            names(supporters)
        ));
    }
    lines
}
