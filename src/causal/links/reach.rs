//! Which nodes a path joins, and which none does, without ever listing all pairs.

use std::collections::{HashSet, VecDeque};
use std::iter;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{LinkGraph, Node};
use crate::stats::Draw;

/// The graph with each cycle shrunk to one group. Groups are numbered so that every link leads to a higher one.
#[derive(Debug)]
pub(super) struct Reach {
    group_of: Vec<usize>,
    /// For each group, the groups that its links lead to, sorted and distinct.
    next: Vec<Vec<usize>>,
}

impl Reach {
    pub fn of(graph: &LinkGraph) -> Self {
        let arrows = graph
            .edges()
            .iter()
            .map(|edge| (NodeIndex::new(edge.from.0), NodeIndex::new(edge.to.0)));
        // Kosaraju's method, because petgraph's Tarjan recurses and a long chain would overflow the stack.
        let groups = kosaraju_scc(&DiGraph::<(), ()>::from_edges(arrows));
        let mut group_of = vec![0; graph.nodes().len()];
        for (group, members) in groups.iter().rev().enumerate() {
            for member in members {
                group_of[member.index()] = group;
            }
        }
        let mut next = vec![Vec::new(); groups.len()];
        for edge in graph.edges() {
            let from = group_of[edge.from.0];
            let to = group_of[edge.to.0];
            if from != to {
                next[from].push(to);
            }
        }
        for targets in &mut next {
            targets.sort_unstable();
            targets.dedup();
        }
        Self { group_of, next }
    }

    /// One sweep of the graph answers 64 pairs; a search for each would be quadratic on a long chain.
    pub fn related(&self, pairs: &[(Node, Node)]) -> Vec<bool> {
        let mut found = Vec::with_capacity(pairs.len());
        for pairs in pairs.chunks(64) {
            let anchors: Vec<Node> = pairs.iter().map(|(anchor, _)| *anchor).collect();
            let related = self.related_to(&anchors);
            for (bit, (_, other)) in pairs.iter().enumerate() {
                found.push(related[self.group_of[other.0]] & (1 << bit) != 0);
            }
        }
        found
    }

    pub fn unrelated_pairs(&self, mut draw: Draw) -> impl Iterator<Item = (Node, Node)> {
        let has_no_partner = self.related_to_all();
        let mut nodes: Vec<Node> = (0..self.group_of.len())
            .filter(|&at| !has_no_partner[self.group_of[at]])
            .map(Node)
            .collect();
        draw.shuffle(&mut nodes);
        let waiting = nodes.iter().copied().collect();
        let mut search = Search {
            reach: self,
            draw,
            nodes,
            waiting,
            given: HashSet::new(),
        };
        iter::from_fn(move || search.next_batch()).flatten()
    }

    /// The groups that are in no unrelated pair. Searching from each of them would be quadratic on a long chain.
    ///
    /// All earlier groups reach a group exactly when none of them has its nearest successor beyond it; and likewise
    /// for later groups and their nearest predecessors.
    fn related_to_all(&self) -> Vec<bool> {
        let count = self.next.len();
        let mut nearest_before = vec![None; count];
        let mut all = vec![true; count];
        let mut furthest = 0;
        for (group, next) in self.next.iter().enumerate() {
            all[group] = furthest <= group;
            furthest = furthest.max(next.first().copied().unwrap_or(count));
            for &successor in next {
                nearest_before[successor] = Some(group);
            }
        }
        let mut earliest = Some(count);
        for group in (0..count).rev() {
            all[group] &= earliest >= Some(group);
            earliest = earliest.min(nearest_before[group]);
        }
        all
    }

    /// For each group, a bit for each of up to 64 `anchors` that a path joins it to.
    fn related_to(&self, anchors: &[Node]) -> Vec<u64> {
        let mut below = vec![0_u64; self.next.len()];
        for (bit, anchor) in anchors.iter().enumerate() {
            below[self.group_of[anchor.0]] |= 1 << bit;
        }
        let mut above = below.clone();
        for (group, next) in self.next.iter().enumerate() {
            for &successor in next {
                below[successor] |= below[group];
            }
        }
        for (group, next) in self.next.iter().enumerate().rev() {
            for &successor in next {
                above[group] |= above[successor];
            }
        }
        iter::zip(above, below).map(|(above, below)| above | below).collect()
    }
}

/// Nodes take turns as anchors, 64 to one sweep of the graph, and each is given partners that it has not had.
struct Search<'a> {
    reach: &'a Reach,
    draw: Draw,
    nodes: Vec<Node>,
    /// The nodes that may still have a partner.
    waiting: VecDeque<Node>,
    given: HashSet<(Node, Node)>,
}

impl Search<'_> {
    fn next_batch(&mut self) -> Option<Vec<(Node, Node)>> {
        let anchors: Vec<Node> = iter::from_fn(|| self.waiting.pop_front()).take(64).collect();
        if anchors.is_empty() {
            return None;
        }
        let related = self.reach.related_to(&anchors);
        // Batches grow with what has been given, so the number of sweeps is logarithmic in the pairs taken.
        let mut wanted = vec![1 + self.given.len() / 512; anchors.len()];
        // A bit for each anchor that still wants a partner.
        let mut wanting = u64::MAX >> (64 - anchors.len());
        let mut pairs = Vec::new();
        let (before, after) = self.nodes.split_at(self.draw.below(self.nodes.len()));
        // A node goes to one anchor at first, or the same few would be in most pairs.
        for shared in [false, true] {
            for &node in after.iter().chain(before) {
                let mut takers = wanting & !related[self.reach.group_of[node.0]];
                while takers != 0 {
                    let bit = takers.trailing_zeros() as usize;
                    takers &= !(1 << bit);
                    let pair = (node.min(anchors[bit]), node.max(anchors[bit]));
                    if self.given.insert(pair) {
                        pairs.push(pair);
                        wanted[bit] -= 1;
                        if wanted[bit] == 0 {
                            wanting &= !(1 << bit);
                        }
                        if !shared {
                            break;
                        }
                    }
                }
            }
        }
        // An anchor that got fewer partners than it wanted has none left.
        for (anchor, still_wanted) in iter::zip(anchors, wanted) {
            if still_wanted == 0 {
                self.waiting.push_back(anchor);
            }
        }
        self.draw.shuffle(&mut pairs);
        Some(pairs)
    }
}
