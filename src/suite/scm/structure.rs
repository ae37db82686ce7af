//! A causal diagram, and one question about what it settles.

use serde_json::{Value, json};

use super::names;
use super::shape::{Family, Shape, X, Y};
use crate::causal;
use crate::stats::Draw;
use crate::trial::{Item, column};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Separated,
    Adjust,
    Identifiable,
    ClassSize,
    Causes,
}

const YES: Option<&str> = Some("yes");
const NO: Option<&str> = Some("no");
const CANT_TELL: Option<&str> = Some("can't tell");

/// The kinds of question in turn, each with the answer to look for, so that neither a constant answer nor one that
/// goes by the wording does well.
const TURNS: [(Kind, Option<&str>); 15] = [
    (Kind::Causes, CANT_TELL),
    (Kind::Separated, YES),
    (Kind::Adjust, NO),
    (Kind::ClassSize, None),
    (Kind::Identifiable, YES),
    (Kind::Causes, NO),
    (Kind::Causes, YES),
    (Kind::ClassSize, None),
    (Kind::Separated, NO),
    (Kind::Causes, CANT_TELL),
    (Kind::Adjust, YES),
    (Kind::Identifiable, NO),
    (Kind::ClassSize, None),
    (Kind::Causes, YES),
    (Kind::Causes, NO),
];

/// Redundant causes differ from confounding only in their rules.
const FAMILIES: [Family; 5] = [
    Family::Confounding,
    Family::Mediation,
    Family::Collider,
    Family::FrontDoor,
    Family::MBias,
];

/// The most that a reader is asked to count.
const LARGEST_CLASS: u64 = 60;

pub struct Puzzle {
    family: &'static str,
    pub kind: Kind,
    /// In alphabetical order, as are the edges, so that position gives nothing away.
    pub nodes: Vec<String>,
    pub edges: Vec<[String; 2]>,
    pub hidden: Vec<String>,
    pub pair: [String; 2],
    /// What is conditioned on, or adjusted for.
    pub set: Vec<String>,
}

impl Puzzle {
    /// One try at a puzzle for this `round`, with its answer.
    pub fn draw(round: usize, size: usize, draw: &mut Draw) -> Option<(Self, String)> {
        let (kind, wanted) = TURNS[round % TURNS.len()];
        let family = (!matches!(kind, Kind::ClassSize | Kind::Causes)).then(|| *draw.pick(&FAMILIES));
        let (shape, background) = match family {
            Some(family) if family.background().end > size => return None,
            Some(family) => (Shape::draw(family, size, draw), family.background()),
            None => (Shape::any(size, draw), 0..0),
        };
        if kind == Kind::Separated && shape.parents[Y].contains(&X) {
            return None;
        }
        let mut others: Vec<usize> = (0..size).filter(|node| ![X, Y].contains(node)).collect();
        others.retain(|node| !background.contains(node));
        draw.shuffle(&mut others);
        others.truncate(draw.below(others.len().min(3) + 1));
        let (hidden, set) = match kind {
            Kind::Separated | Kind::Adjust => (Vec::new(), others),
            Kind::Identifiable if background.is_empty() && others.is_empty() => return None,
            Kind::Identifiable => (background.chain(others).collect(), Vec::new()),
            Kind::ClassSize | Kind::Causes => (Vec::new(), Vec::new()),
        };

        let names = names::draw(size, draw);
        let named = |nodes: Vec<usize>| sorted(nodes.into_iter().map(|node| names[node].clone()));
        let edges = (0..size).flat_map(|to| shape.parents[to].iter().map(move |&from| [from, to]));
        let puzzle = Self {
            family: family.map_or("equivalence", Family::name),
            kind,
            edges: sorted(edges.map(|edge| edge.map(|node| names[node].clone()))),
            nodes: named(shape.order),
            hidden: named(hidden),
            pair: [X, Y].map(|node| names[node].clone()),
            set: named(set),
        };
        let answer = causal::answer(&json!({"graph": puzzle.graph(), "ask": puzzle.ask()})).ok()?;
        let words = causal::in_words(&answer);
        let fits = wanted.map_or_else(|| answer.as_u64() <= Some(LARGEST_CLASS), |wanted| words == wanted);
        fits.then_some((puzzle, words))
    }

    pub fn item(&self, blank: Item, question: String, answer: &str) -> Item {
        blank
            .with("family", self.family)
            .with(column::QUESTION, question)
            .with(column::ANSWER, answer)
            .with("graph", self.graph())
            .with("ask", self.ask())
    }

    fn graph(&self) -> Value {
        json!({"nodes": self.nodes, "edges": self.edges, "hidden": self.hidden})
    }

    fn ask(&self) -> Value {
        match self.kind {
            Kind::Separated => json!({"separated": self.pair, "given": self.set}),
            Kind::Adjust => json!({"adjust": self.pair, "set": self.set}),
            Kind::Identifiable => json!({"identifiable": self.pair}),
            Kind::ClassSize => json!({"class_size": true}),
            Kind::Causes => json!({"causes": self.pair}),
        }
    }
}

fn sorted<T: Ord>(values: impl Iterator<Item = T>) -> Vec<T> {
    let mut values: Vec<T> = values.collect();
    values.sort();
    values
}
