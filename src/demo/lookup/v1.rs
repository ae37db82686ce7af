//! The lookup before its repair, with its faults kept so that there is something to measure.
//!
//! It breaks names into single words, starts from any node that holds one as a substring, walks forward only, drops
//! the sign and the source, and never says that a link is missing.

use std::cmp::Reverse;

use super::Found;
use crate::causal::links::{Link, LinkGraph, Sign, fold, is_function_word, words};

const MOST_WORDS: usize = 40;
const CHAINS: usize = 2;
const STEPS: usize = 3;

pub(super) fn find(graph: &LinkGraph, question: &str) -> Found {
    let question = fold(question);
    let entities: Vec<&str> = words(&question)
        .filter(|word| !is_function_word(word))
        .take(MOST_WORDS)
        .collect();
    let hits = |node| {
        let name = fold(graph.name(node));
        entities
            .iter()
            .filter(|entity| name.contains(*entity) || entity.contains(&name))
            .count()
    };
    let starts = graph.nodes().filter(|&node| !graph.outgoing(node).is_empty());
    let mut starts: Vec<_> = starts
        .map(|node| (hits(node), node))
        .filter(|&(hits, _)| hits > 0)
        .collect();
    starts.sort_by_key(|&(hits, _)| Reverse(hits));

    let mut found = Found::default();
    for (_, mut node) in starts.into_iter().take(CHAINS) {
        let mut chain = graph.name(node).to_owned();
        for _ in 0..STEPS {
            let Some(edge) = graph.outgoing(node).first() else {
                break;
            };
            chain = format!("{chain} -causes(+)-> {}", edge.link.to);
            found
                .links
                .push(Link::new(&edge.link.from, &edge.link.to, Sign::Causes));
            node = edge.to;
        }
        found.lines.push(chain);
    }
    if found.lines.is_empty() {
        found.lines.push("(no chains)".to_owned());
    }
    found
}
