//! Recorded links between named things: "A causes B", "A prevents B", and the note that each came from.

mod but_for;
mod names;
mod reach;
#[cfg(test)]
pub mod samples;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::OnceLock;

use serde_json::{Value, json};

pub use names::{Node, content_words, fold, is_function_word, words};

use names::Names;
use reach::Reach;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sign {
    Causes,
    Prevents,
}

/// One recorded link, with its ends spelled as they were written.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub from: String,
    pub to: String,
    pub sign: Sign,
    pub source: Option<String>,
    pub source_text: Option<String>,
    /// The source says this itself. Otherwise the link is a loose reading of it.
    pub stated: bool,
}

/// A link and the nodes that it joins.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub from: Node,
    pub to: Node,
    pub link: Link,
}

/// Nothing in it depends on the order in which the links were given. Names that [`fold`] alike are one node.
#[derive(Debug)]
pub struct LinkGraph {
    names: Names,
    /// Sorted, so that a node's outgoing edges are one slice.
    edges: Vec<Edge>,
    /// Positions in `edges`, sorted by the node that they lead to.
    by_target: Vec<usize>,
    /// Where each node's part of `edges` begins. Searching for it would miss the cache.
    outgoing_starts: Vec<usize>,
    /// The same for `by_target`.
    incoming_starts: Vec<usize>,
    reach: OnceLock<Reach>,
}

impl Sign {
    /// Reads the ways in which people and spreadsheets write a sign.
    pub fn parse(text: &str) -> Option<Self> {
        let text = fold(text).replace(['−', '–', '—'], "-");
        // A spreadsheet may write 1 as `1.00` or `1,0`.
        let has_decimals = text.contains(['.', ',']);
        let whole = if has_decimals {
            text.trim_end_matches('0').trim_end_matches(['.', ','])
        } else {
            &text
        };
        match whole {
            "+" | "1" | "+1" | "causes" | "positive" | "pos" => Some(Self::Causes),
            "-" | "-1" | "prevents" | "negative" | "neg" => Some(Self::Prevents),
            _ => None,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Causes => "+",
            Self::Prevents => "-",
        }
    }
}

impl Link {
    /// A stated link with no source.
    pub fn new(from: impl Into<String>, to: impl Into<String>, sign: Sign) -> Self {
        Self {
            from: from.into(),
            to: to.into(),
            sign,
            source: None,
            source_text: None,
            stated: true,
        }
    }

    /// The link as it is written in an item's `truth` and in a tool's `links`.
    pub fn to_json(&self) -> Value {
        json!({"from": self.from, "to": self.to, "sign": self.sign.symbol(), "source": self.source})
    }

    /// Reads `from`, `to` and `sign`, which is `+` if it is left out.
    pub fn from_json(link: &Value) -> Option<Self> {
        let text = |key: &str| match link.get(key)? {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        };
        let sign = if link["sign"].is_null() {
            Sign::Causes
        } else {
            Sign::parse(&text("sign")?)?
        };
        Some(Self::new(text("from")?, text("to")?, sign))
    }

    /// What the link claims, whatever its source and spelling.
    pub fn claim(&self) -> (String, String, Sign) {
        (fold(&self.from), fold(&self.to), self.sign)
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let one_line = |name: &str| name.split_whitespace().collect::<Vec<_>>().join(" ");
        write!(
            f,
            "{} -causes({})-> {}",
            one_line(&self.from),
            self.sign.symbol(),
            one_line(&self.to)
        )
    }
}

/// Where each node's run begins once `ends` are sorted, and last of all their number.
fn starts_by_node(ends: impl Iterator<Item = Node>, nodes: usize) -> Vec<usize> {
    let mut starts = vec![0; nodes + 1];
    for end in ends {
        starts[end.0 + 1] += 1;
    }
    for node in 0..nodes {
        starts[node + 1] += starts[node];
    }
    starts
}

impl LinkGraph {
    pub fn new(links: Vec<Link>) -> Self {
        let spellings: Vec<&str> = links
            .iter()
            .flat_map(|link| [link.from.as_str(), link.to.as_str()])
            .collect();
        let (names, nodes) = Names::of(&spellings);
        let mut edges: Vec<Edge> = links
            .into_iter()
            .zip(nodes.chunks(2))
            .map(|(link, ends)| Edge {
                from: ends[0],
                to: ends[1],
                link,
            })
            .collect();
        edges.sort_unstable();
        edges.dedup();
        let mut by_target: Vec<usize> = (0..edges.len()).collect();
        by_target.sort_by_cached_key(|&at| edges[at].to);
        let outgoing_starts = starts_by_node(edges.iter().map(|edge| edge.from), names.len());
        let incoming_starts = starts_by_node(edges.iter().map(|edge| edge.to), names.len());
        Self {
            names,
            edges,
            by_target,
            outgoing_starts,
            incoming_starts,
            reach: OnceLock::new(),
        }
    }

    pub fn nodes(&self) -> impl ExactSizeIterator<Item = Node> + use<> {
        (0..self.names.len()).map(Node)
    }

    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The node's commonest spelling.
    pub fn name(&self, node: Node) -> &str {
        self.names.spelling(node)
    }

    /// The node with this name, apart from case and spacing.
    pub fn named(&self, name: &str) -> Option<Node> {
        self.names.exact(name)
    }

    /// The node with this name, or else the only one that differs from it in punctuation or word order alone.
    pub fn meant(&self, name: &str) -> Option<Node> {
        self.names.exact(name).or_else(|| self.names.respelled(name))
    }

    pub fn outgoing(&self, from: Node) -> &[Edge] {
        &self.edges[self.outgoing_starts[from.0]..self.outgoing_starts[from.0 + 1]]
    }

    pub fn incoming(&self, to: Node) -> impl ExactSizeIterator<Item = &Edge> {
        self.by_target[self.incoming_starts[to.0]..self.incoming_starts[to.0 + 1]]
            .iter()
            .map(|&at| &self.edges[at])
    }

    /// The edges in this one direction.
    pub fn joining(&self, from: Node, to: Node) -> &[Edge] {
        let outgoing = self.outgoing(from);
        let start = outgoing.partition_point(|edge| edge.to < to);
        let end = outgoing.partition_point(|edge| edge.to <= to);
        &outgoing[start..end]
    }

    /// The edges from `a` to `b`, then those from `b` to `a`.
    pub fn between(&self, a: Node, b: Node) -> impl Iterator<Item = &Edge> {
        self.joining(a, b)
            .iter()
            .chain(if a == b { &[] } else { self.joining(b, a) })
    }

    /// Whether a link with this direction and sign is recorded.
    pub fn records(&self, link: &Link) -> bool {
        let ends = self.named(&link.from).zip(self.named(&link.to));
        ends.is_some_and(|(from, to)| self.joining(from, to).iter().any(|edge| edge.link.sign == link.sign))
    }

    /// For each pair, whether links of any sign lead from either node to the other.
    pub fn related(&self, pairs: &[(Node, Node)]) -> Vec<bool> {
        self.reach().related(pairs)
    }

    /// Every pair that is not [`related`](Self::related), once, in an order that `draw` spreads over the nodes.
    pub fn unrelated_pairs(&self, draw: crate::stats::Draw) -> impl Iterator<Item = (Node, Node)> {
        self.reach().unrelated_pairs(draw)
    }

    fn reach(&self) -> &Reach {
        self.reach.get_or_init(|| Reach::of(self))
    }
}
