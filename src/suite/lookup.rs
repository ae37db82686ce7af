//! The `lookup` suite: six matched controls on a tool that reads the graph.

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::Cohort;
use super::graph::GraphSource;
use super::pools::{Shares, ask, item_id, shuffling};
use crate::causal::links::{Edge, Link, LinkGraph, Node, Sign};
use crate::diagnostic::Diagnostic;
use crate::stats::Draw;
use crate::trial::{Item, column};

pub const STRATA: [&str; 6] = ["both_ends", "inverse", "one_end", "prevents", "variant", "unrelated"];

// Two names come in either order, so each of these asks about both directions.
const ACTIVE: &[&str] = &[
    "Does {x} cause {y}, or the other way round?",
    "Does {x} lead to {y}, or the reverse?",
];
const PASSIVE: &[&str] = &[
    "Is {x} caused by {y}, or the other way round?",
    "Is {x} a result of {y}, or is it the reverse?",
];
const PREVENTS: &[&str] = &[
    "Does {x} prevent {y}, or the other way round?",
    "Is {x} prevented by {y}, or is it the reverse?",
];

/// A node with more links than this on one side is not asked about that side: its item would hold them all.
const MOST_TRUTHS: usize = 1000;

/// Tests a lookup tool with six kinds of question, whose answers the graph gives.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Lookup {
    /// The recorded links: a CSV or JSONL file, or `{sqlite: FILE, query: SQL}`.
    pub graph: GraphSource,
}

impl Lookup {
    pub fn draw(&self, root: &Path, n: usize, cohort: Cohort) -> Result<Vec<Item>, Diagnostic> {
        draw(&self.graph.load(root)?, n, cohort)
    }
}

/// Whether the links that answer this frozen item in `graph` are no longer those of its `truth`.
pub fn contradicts(graph: &LinkGraph, item: &Item) -> bool {
    let truth = item
        .columns
        .get("truth")
        .and_then(Value::as_array)
        .into_iter()
        .flatten();
    let frozen: Vec<Link> = truth.filter_map(Link::from_json).collect();
    let node = |column| graph.named(item.text(column)?);
    let today = match (node("x"), node("y")) {
        (Some(x), Some(y)) => graph.between(x, y).collect(),
        (Some(x), None) if item.text("y").is_none() => {
            let asks_for_causes = frozen.iter().any(|link| graph.named(&link.from) != Some(x));
            let side = if asks_for_causes { Side::Causes } else { Side::Effects };
            side.of(graph, x)
        }
        _ => Vec::new(),
    };
    today.iter().map(|edge| edge.link.claim()).collect::<BTreeSet<_>>() != frozen.iter().map(Link::claim).collect()
}

pub(crate) fn draw(graph: &LinkGraph, n: usize, cohort: Cohort) -> Result<Vec<Item>, Diagnostic> {
    let pairs = graph.edges().iter().filter(|edge| edge.from != edge.to);
    let pairs: BTreeSet<(Node, Node)> = pairs
        .map(|edge| (edge.from.min(edge.to), edge.from.max(edge.to)))
        .collect();
    let (causing, preventing): (Vec<_>, Vec<_>) =
        pairs.into_iter().partition(|&(a, b)| any_causes(graph.between(a, b)));
    let ends = graph
        .nodes()
        .filter(|&node| !askable_sides(graph, node).is_empty())
        .map(|node| (node, node));
    let unrelated = |seed| graph.unrelated_pairs(Draw::new("lookup/unrelated", seed, 0));
    let mut shares = Shares::new(n, STRATA.len(), cohort);
    let pools = [
        shares.take(
            "pairs joined by a `+` link",
            &[0, 1, 4],
            shuffling("lookup/causing", causing),
        ),
        shares.take(
            "things to ask about one at a time",
            &[2],
            shuffling("lookup/ends", ends.collect()),
        ),
        shares.take(
            "pairs joined only by `-` links",
            &[3],
            shuffling("lookup/preventing", preventing),
        ),
        shares.take("pairs with no path between them", &[5], unrelated),
    ];
    shares.check()?;

    let mut draw = shares.draw("lookup/wording");
    let members = pools.into_iter().flatten();
    let mut items: Vec<Item> = members
        .map(|(stratum, (a, b))| match STRATA[stratum] {
            "one_end" => about_one(graph, a, &mut draw),
            stratum => about_two(graph, stratum, a, b, &mut draw),
        })
        .collect();
    draw.shuffle(&mut items);
    Ok(items)
}

fn about_two(graph: &LinkGraph, stratum: &str, a: Node, b: Node, draw: &mut Draw) -> Item {
    let (a, b) = if draw.chance(1, 2) { (a, b) } else { (b, a) };
    let truth: Vec<&Edge> = graph.between(a, b).collect();
    let x = spelling(graph, a, &truth);
    let y = spelling(graph, b, &truth);
    let wordings = match stratum {
        "both_ends" | "variant" => ACTIVE,
        "inverse" => PASSIVE,
        "prevents" => PREVENTS,
        _ => *draw.pick(&[ACTIVE, ACTIVE, PASSIVE, PREVENTS]),
    };
    let wording = draw.pick(wordings);
    let question = match stratum {
        "variant" => ask(wording, &variant(graph, x, draw), &variant(graph, y, draw)),
        _ => ask(wording, x, y),
    };
    item(stratum, question, x, Some(y), &truth)
}

fn about_one(graph: &LinkGraph, node: Node, draw: &mut Draw) -> Item {
    let side = *draw.pick(&askable_sides(graph, node));
    let truth = side.of(graph, node);
    let wordings: &[&str] = match (side, any_causes(truth.iter().copied())) {
        (Side::Causes, true) => &["What causes {x}?", "What leads to {x}?"],
        (Side::Causes, false) => &["What prevents {x}?"],
        (Side::Effects, true) => &["What does {x} cause?", "What does {x} lead to?"],
        (Side::Effects, false) => &["What does {x} prevent?"],
    };
    let x = spelling(graph, node, &truth);
    let wording = draw.pick(wordings);
    item("one_end", ask(wording, x, ""), x, None, &truth)
}

fn item(stratum: &str, question: String, x: &str, y: Option<&str>, truth: &[&Edge]) -> Item {
    let mut truth: Vec<Value> = truth.iter().map(|edge| edge.link.to_json()).collect();
    truth.dedup();
    let item = Item::new(item_id("lookup", x, y.unwrap_or_default())).with(column::QUESTION, question);
    item.with(column::STRATUM, stratum)
        .with("x", x)
        .with("y", y)
        .with("truth", truth)
}

/// What a question about one thing asks for.
#[derive(Clone, Copy)]
enum Side {
    Causes,
    Effects,
}

impl Side {
    fn of(self, graph: &LinkGraph, node: Node) -> Vec<&Edge> {
        match self {
            Self::Causes => graph.incoming(node).collect(),
            Self::Effects => graph.outgoing(node).iter().collect(),
        }
    }
}

fn askable_sides(graph: &LinkGraph, node: Node) -> Vec<Side> {
    let askable = |edges: Vec<&Edge>| edges.len() <= MOST_TRUTHS && edges.iter().any(|edge| edge.from != edge.to);
    [Side::Causes, Side::Effects]
        .into_iter()
        .filter(|side| askable(side.of(graph, node)))
        .collect()
}

fn any_causes<'a>(mut edges: impl Iterator<Item = &'a Edge>) -> bool {
    edges.any(|edge| edge.link.sign == Sign::Causes)
}

/// The node's name as the first of its `truth` writes it.
fn spelling<'a>(graph: &'a LinkGraph, node: Node, truth: &[&'a Edge]) -> &'a str {
    match truth.first() {
        Some(edge) if edge.from == node => &edge.link.from,
        Some(edge) => &edge.link.to,
        None => graph.name(node),
    }
}

/// Another way to write `name` that could mean no other node.
fn variant(graph: &LinkGraph, name: &str, draw: &mut Draw) -> String {
    let parts: Vec<&str> = name.split([' ', '-', '_']).filter(|part| !part.is_empty()).collect();
    let capital = |part: &&str| {
        let (first, rest) = part.split_at(part.ceil_char_boundary(1));
        first.to_uppercase() + rest
    };
    let mut variants = vec![
        name.to_uppercase(),
        name.to_lowercase(),
        parts.iter().map(capital).collect::<Vec<_>>().join(" "),
    ];
    variants.extend([" ", "-", "_"].map(|joint| parts.join(joint)));
    // "connection pool exhausted" is also "exhausted connection pool".
    if let Some((last, rest)) = parts.split_last().filter(|(last, _)| last.ends_with("ed")) {
        variants.push([&[*last], rest].concat().join(" "));
    }
    variants.retain(|variant| variant != name && graph.meant(variant) == graph.named(name));
    // One word in a script without case has no other spelling that a rule can make.
    if variants.is_empty() {
        name.to_owned()
    } else {
        draw.pick(&variants).clone()
    }
}
