//! The nodes that a phrase means. Starting points come only from the graph's own names.

use itertools::Itertools;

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
    let fits = graph.nodes().filter_map(|node| {
        let name = content_words(graph.name(node));
        Some((Fit::of(&name, &asked)?, node))
    });
    match fits.max_set_by_key(|&(fit, _)| fit)[..] {
        [(_, node)] => Some(node),
        _ => None,
    }
}

/// How well a name matches a phrase. The greater is the better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    is_contained: bool,
    /// The words that they share, in thousandths of all their words.
    overlap: usize,
}

impl Fit {
    fn of(name: &[String], phrase: &[String]) -> Option<Self> {
        let shared = name
            .iter()
            .filter(|word| phrase.contains(word))
            .count()
            .min(phrase.len());
        if shared == 0 {
            return None;
        }
        let all = name.len() + phrase.len() - shared;
        let (short, long) = if name.len() <= phrase.len() {
            (name, phrase)
        } else {
            (phrase, name)
        };
        let is_telling = shared >= 2 || (long.len() <= 2 && short[0].chars().count() > 2);
        let is_contained = is_telling && long.windows(short.len()).any(|run| run == short);
        let shares_most = shared >= 2 && 2 * shared >= all;
        let overlap = 1000 * shared / all;
        (is_contained || shares_most).then_some(Self { is_contained, overlap })
    }
}

/// The distinct nodes that `text` spells out, in order. A longer name hides those inside it, and two letters are
/// too few to go by.
pub(super) fn mentioned(graph: &LinkGraph, text: &str) -> Vec<Node> {
    const MOST_WORDS: usize = 400;
    let text = fold(text);
    let words: Vec<&str> = words(&text).take(MOST_WORDS).collect();
    let mut nodes = Vec::new();
    let mut rest = &words[..];
    while !rest.is_empty() {
        if let Some((length, node)) = longest_opening_name(graph, rest) {
            nodes.push(node);
            rest = &rest[length..];
        } else {
            rest = &rest[1..];
        }
    }
    nodes.into_iter().unique().collect()
}

/// The longest name that `words` begin with: how many words it has, and its node.
fn longest_opening_name(graph: &LinkGraph, words: &[&str]) -> Option<(usize, Node)> {
    const LONGEST_NAME: usize = 12;
    for length in (1..=words.len().min(LONGEST_NAME)).rev() {
        let run = &words[..length];
        let could_be_a_name = run.iter().any(|word| !is_function_word(word)) && run.concat().len() > 2;
        if could_be_a_name && let Some(node) = graph.meant(&run.join(" ")) {
            return Some((length, node));
        }
    }
    None
}
