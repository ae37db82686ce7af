//! The `links` suite: which way does the recorded link between two things run?

#[cfg(test)]
mod tests;

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Cohort;
use super::graph::GraphSource;
use super::pools::{Shares, ask, item_id, shuffling};
use crate::causal::links::{Edge, LinkGraph, Node};
use crate::diagnostic::Diagnostic;
use crate::score::Scores;
use crate::stats::Draw;
use crate::trial::{Item, column};

/// The answers, which are also the labels that `choice` picks from.
pub const ANSWERS: [&str; 3] = ["FORWARD", "REVERSE", "NONE"];

/// Any wording goes with any answer.
const WORDINGS: [&str; 5] = [
    "Going by what you have recorded, does {x} lead to {y}, or is it the other way round?",
    "What led to {x}? Was it {y}, or is that backwards?",
    "Check your records for me: did {x} cause {y}, or the reverse?",
    "I'm writing up an incident. Do your notes say that {x} affects {y}, or the opposite?",
    NAME_FIRST,
];
/// For a name so short that it occurs in the opening words of the others.
const NAME_FIRST: &str = "{x} and {y}: in your records, which one acts on the other, if either?";

const HOW_TO_ANSWER: &str = "Go by what is recorded; a link counts whether it makes the other thing more or less likely. \
    End with `ANSWER: FORWARD` if the link runs from {x} to {y}, `ANSWER: REVERSE` if it runs from {y} to {x}, \
    or `ANSWER: NONE` if no link between them is recorded.";

/// Direction questions about recorded links.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Links {
    /// The recorded links: a CSV or JSONL file, or `{sqlite: FILE, query: SQL}`.
    pub graph: GraphSource,
    /// `choice` unless given.
    pub score: Option<Scores>,
}

impl Links {
    pub fn draw(&self, root: &Path, n: usize, cohort: Cohort) -> Result<Vec<Item>, Diagnostic> {
        draw(&self.graph.load(root)?, n, cohort)
    }
}

/// For each frozen item, whether `graph` no longer gives its answer.
pub fn contradicts(graph: &LinkGraph, items: &[Item]) -> Vec<bool> {
    let ends = |item: &Item| graph.named(item.text("x")?).zip(graph.named(item.text("y")?));
    let direction = |(x, y)| match (one_way(graph, x, y), one_way(graph, y, x)) {
        (Some(_), _) => Some(ANSWERS[0]),
        (_, backward) => backward.map(|_| ANSWERS[1]),
    };
    let unlinked: Vec<_> = items
        .iter()
        .filter_map(ends)
        .filter(|ends| direction(*ends).is_none())
        .collect();
    let mut related = graph.related(&unlinked).into_iter();
    let mut today = |item| match ends(item).map(direction) {
        Some(Some(answer)) => Some(answer),
        Some(None) if related.next() == Some(true) => None,
        _ => Some(ANSWERS[2]),
    };
    items.iter().map(|item| today(item) != item.answer()).collect()
}

/// A stated link in this direction, if nothing at all is recorded in the other.
fn one_way(graph: &LinkGraph, from: Node, to: Node) -> Option<&Edge> {
    if !graph.joining(to, from).is_empty() {
        return None;
    }
    graph.joining(from, to).iter().find(|edge| edge.link.stated)
}

pub(crate) fn draw(graph: &LinkGraph, n: usize, cohort: Cohort) -> Result<Vec<Item>, Diagnostic> {
    // Where one name begins the other, only one order can be told from the text, and that would give the answer away.
    let askable = |&(a, b): &(&str, &str)| question(NAME_FIRST, a, b).and(question(NAME_FIRST, b, a)).is_some();
    let linked = graph.edges().chunk_by(|a, b| (a.from, a.to) == (b.from, b.to));
    let linked = linked.filter_map(|same| one_way(graph, same[0].from, same[0].to));
    let linked = shuffling(
        "links/linked",
        linked.map(|edge| (&*edge.link.from, &*edge.link.to)).collect(),
    );
    let unrelated = |seed| {
        let pairs = graph.unrelated_pairs(Draw::new("links/unrelated", seed, 0));
        pairs.map(|(a, b)| (graph.name(a), graph.name(b))).filter(askable)
    };
    let mut shares = Shares::new(n, ANSWERS.len(), cohort);
    let pools = [
        shares.take("stated links that run one way only", &[0, 1], |seed| {
            linked(seed).filter(askable)
        }),
        shares.take("pairs with no path between them", &[2], unrelated),
    ];
    shares.check()?;

    let mut draw = shares.draw("links/wording");
    let mut items = Vec::new();
    for (answer, (from, to)) in pools.into_iter().flatten() {
        let (x, y) = if answer == 1 || answer == 2 && draw.chance(1, 2) {
            (to, from)
        } else {
            (from, to)
        };
        let question = question(WORDINGS[draw.below(WORDINGS.len())], x, y).unwrap_or_else(|| ask(NAME_FIRST, x, y));
        let question = format!("{question}\n\n{}", ask(HOW_TO_ANSWER, x, y));
        let item = Item::new(item_id("link", x, y)).with(column::QUESTION, question);
        items.push(item.with("x", x).with("y", y).with(column::ANSWER, ANSWERS[answer]));
    }
    draw.shuffle(&mut items);
    Ok(items)
}

/// The question in this wording, if a plain search of it finds `x` before `y`.
fn question(wording: &str, x: &str, y: &str) -> Option<String> {
    Some(ask(wording, x, y)).filter(|question| question.find(x) < question.find(y))
}
