//! The nodes that a phrase means. Starting points come only from the graph's own names.

use crate::causal::links::{LinkGraph, Node, content_words, fold, is_function_word, words};

const QUOTES: [char; 7] = ['"', '\'', '`', '*', '‘', '’', ' '];

/// The node that all of this folded phrase names, in any of its spellings.
pub(super) fn whole(graph: &LinkGraph, phrase: &str) -> Option<Node> {
    let phrase = phrase
        .strip_prefix('“')
        .and_then(|inner| inner.strip_suffix('”'))
        .unwrap_or(phrase);
    let bare = phrase.trim_matches(QUOTES);
    let without_article = || {
        ["the ", "a ", "an ", "our "]
            .iter()
            .find_map(|article| bare.strip_prefix(article))
    };
    graph
        .named(phrase)
        .or_else(|| graph.meant(bare))
        .or_else(|| graph.meant(without_article()?))
}

/// The one node whose name contains the phrase or is contained in it, or else shares most of its content words.
///
/// A match of a single word must cover half of the longer side, so that `db` is not found in every phrase about one.
pub(super) fn closest(graph: &LinkGraph, phrase: &str) -> Option<Node> {
    let asked = content_words(phrase);
    let fit = |node: Node| {
        let name = content_words(graph.name(node));
        let shared = name.iter().filter(|word| asked.contains(word)).count().min(asked.len());
        let (short, long) = if name.len() <= asked.len() {
            (&name, &asked)
        } else {
            (&asked, &name)
        };
        let all = name.len() + asked.len() - shared;
        let nested = shared > 0 && long.windows(short.len()).any(|run| run == &short[..]);
        let guarded = nested && (shared >= 2 || long.len() <= 2 && short[0].chars().count() > 2);
        (guarded || shared >= 2 && 2 * shared >= all).then(|| ((guarded, 1000 * shared / all), node))
    };
    let fits: Vec<_> = graph.nodes().filter_map(fit).collect();
    let best = fits.iter().map(|&(fit, _)| fit).max()?;
    let mut winners = fits.iter().filter(|&&(fit, _)| fit == best);
    winners
        .next()
        .filter(|_| winners.next().is_none())
        .map(|&(_, node)| node)
}

/// The distinct nodes that `text` spells out, in order. A longer name hides those inside it, and two letters are
/// too few to go by.
pub(super) fn mentioned(graph: &LinkGraph, text: &str) -> Vec<Node> {
    const MOST_WORDS: usize = 400;
    const LONGEST_NAME: usize = 12;
    let text = fold(text);
    let words: Vec<&str> = words(&text).take(MOST_WORDS).collect();
    let (mut rest, mut nodes) = (&words[..], Vec::new());
    while !rest.is_empty() {
        let runs = (1..=rest.len().min(LONGEST_NAME)).rev().map(|length| &rest[..length]);
        let mut runs = runs.filter(|run| run.iter().any(|word| !is_function_word(word)) && run.concat().len() > 2);
        let found = runs.find_map(|run| Some((run.len(), graph.meant(&run.join(" "))?)));
        nodes.extend(found.map(|(_, node)| node).filter(|node| !nodes.contains(node)));
        rest = &rest[found.map_or(1, |(length, _)| length)..];
    }
    nodes
}
