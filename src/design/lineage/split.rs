//! How well one action divides a set of candidates.

use std::collections::{BTreeMap, BTreeSet};

/// Logarithms may differ in their last digits between platforms. That must not change which action is chosen.
const NOISE: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Split {
    /// The expected fall in the entropy of the label, in bits for each unit of cost.
    pub score: f64,
    /// The most candidates that an outcome can leave while their labels still differ.
    pub worst: usize,
}

impl Split {
    /// From each candidate's label and the outcomes that it allows. `None` if they all allow the same.
    ///
    /// The candidates count as equally likely, and so do the outcomes of each. A score of 0 is still a split:
    /// two actions can settle a label together although neither says anything about it alone.
    pub fn of<L: Copy + Ord, O: Ord>(candidates: &[(L, &BTreeSet<O>)], cost: f64) -> Option<Self> {
        if candidates.windows(2).all(|pair| pair[0].1 == pair[1].1) {
            return None;
        }
        let mut before = Class::new();
        let mut by_outcome = BTreeMap::new();
        for &(label, outcomes) in candidates {
            before.add(label, 1.0);
            for outcome in outcomes {
                let class = by_outcome.entry(outcome).or_insert_with(Class::new);
                class.add(label, 1.0 / outcomes.len() as f64);
            }
        }
        let doubt_after: f64 = by_outcome.values().map(Class::doubt).sum();
        let gain = (before.doubt() - doubt_after) / candidates.len() as f64;
        let undecided = by_outcome.values().filter(|class| class.weights.len() > 1);
        Some(Self {
            score: if gain > NOISE { gain / cost } else { 0.0 },
            worst: undecided.map(|class| class.members).max().unwrap_or(0),
        })
    }

    /// The action with the highest score; among equals the smallest worst case, and then the first.
    pub fn best<A>(mut options: impl Iterator<Item = (A, Self)>) -> Option<A> {
        let (mut best_action, mut best_split) = options.next()?;
        for (action, split) in options {
            if split.beats(best_split) {
                best_action = action;
                best_split = split;
            }
        }
        Some(best_action)
    }

    fn beats(self, other: Self) -> bool {
        let is_tied = (self.score - other.score).abs() <= NOISE * self.score.max(other.score);
        if is_tied {
            self.worst < other.worst
        } else {
            self.score > other.score
        }
    }
}

/// The candidates that allow one outcome.
struct Class<L> {
    members: usize,
    weights: BTreeMap<L, f64>,
}

impl<L: Ord> Class<L> {
    fn new() -> Self {
        Self {
            members: 0,
            weights: BTreeMap::new(),
        }
    }

    fn add(&mut self, label: L, weight: f64) {
        self.members += 1;
        *self.weights.entry(label).or_default() += weight;
    }

    /// The entropy of the label, times the weight of the class.
    fn doubt(&self) -> f64 {
        let total: f64 = self.weights.values().sum();
        self.weights
            .values()
            .map(|weight| weight * (total / weight).log2())
            .sum()
    }
}
