//! The Markov equivalence class of a DAG: all the DAGs that imply the same independences. None of them is ever listed.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::{Effort, OracleError};
use crate::causal::dag::{Dag, flood};

/// The largest whole number that every reader of JSON keeps exactly.
const LARGEST: u64 = 1 << 53;

/// Edges of open direction: the neighbours of each node that has any.
type Open = BTreeMap<usize, BTreeSet<usize>>;

pub struct Class<'a> {
    dag: &'a Dag,
    /// The edges whose direction differs within the class.
    open: Open,
}

impl<'a> Class<'a> {
    /// Chickering's labelling of compelled edges (1995).
    pub fn of(dag: &'a Dag) -> Self {
        let mut rank = vec![0; dag.size()];
        for (place, &node) in dag.order.iter().enumerate() {
            rank[node] = place;
        }
        // For each node, the parents that it has in every DAG of the class.
        let mut compelled: Vec<Vec<usize>> = dag.parents.clone();
        let mut open = Open::new();
        for &node in &dag.order {
            let parents = &dag.parents[node];
            let Some(&last) = parents.iter().max_by_key(|&&parent| rank[parent]) else {
                continue;
            };
            let has_compelled_causes_of_last = compelled[last].iter().all(|&cause| dag.has_edge(cause, node));
            let is_no_collider = parents
                .iter()
                .all(|&parent| parent == last || dag.has_edge(parent, last));
            if !(has_compelled_causes_of_last && is_no_collider) {
                continue;
            }
            compelled[node] = compelled[last].clone();
            for &parent in parents {
                if compelled[node].binary_search(&parent).is_err() {
                    open.entry(node).or_default().insert(parent);
                    open.entry(parent).or_default().insert(node);
                }
            }
        }
        Self { dag, open }
    }

    /// Whether `x` is an ancestor of `y`, or `None` if the class disagrees.
    ///
    /// It depends on the neighbours of `x` that start a chordless, possibly directed path to `y`. One that is a child,
    /// or two that are not adjacent and so cannot both be parents, make `x` a cause throughout (Fang et al., 2022).
    pub fn causes(&self, x: usize, y: usize) -> Option<bool> {
        let dag = self.dag;
        let open = |node| self.open.get(&node).into_iter().flatten();
        let reached = flood(dag.size(), [y], |node| {
            // The search goes back from y, and stops at the neighbours of x.
            let possible_parents = dag.parents[node].iter().chain(open(node)).copied();
            let goes_on = !dag.adjacent(x, node);
            goes_on.then_some(possible_parents).into_iter().flatten()
        });
        let unsure: Vec<usize> = open(x).copied().filter(|&node| reached[node]).collect();
        let by_child = dag.children[x]
            .iter()
            .any(|child| reached[*child] && unsure.binary_search(child).is_err());
        let by_either = unsure
            .iter()
            .any(|&a| unsure.iter().any(|&b| a != b && !dag.adjacent(a, b)));
        if by_child || by_either {
            Some(true)
        } else if unsure.is_empty() {
            Some(false)
        } else {
            None
        }
    }

    pub fn size(self) -> Result<u64, OracleError> {
        let mut counter = Counter {
            dag: self.dag,
            effort: Effort::default(),
            counted: BTreeMap::new(),
        };
        counter.product(self.open)
    }
}

/// He, Jia and Yu (2015): each connected part is oriented on its own, and each orientation of it has exactly one root.
struct Counter<'a> {
    dag: &'a Dag,
    effort: Effort,
    counted: BTreeMap<Vec<usize>, u64>,
}

/// What a visit to a node or edge of an `Open` costs, in steps.
const VISIT: usize = 4;

fn within_limit(count: u128) -> Result<u64, OracleError> {
    u64::try_from(count)
        .ok()
        .filter(|&count| count <= LARGEST)
        .ok_or(OracleError::ClassTooLarge { limit: LARGEST })
}

impl Counter<'_> {
    /// The number of ways to orient `open`: the product over its connected parts.
    fn product(&mut self, mut open: Open) -> Result<u64, OracleError> {
        let mut product = 1;
        while let Some(&first) = open.keys().next() {
            let mut part = Open::new();
            let mut stack = vec![first];
            while let Some(node) = stack.pop() {
                if let Some(neighbours) = open.remove(&node) {
                    stack.extend(&neighbours);
                    part.insert(node, neighbours);
                }
            }
            product = within_limit(u128::from(product) * u128::from(self.orientations(&part)?))?;
        }
        Ok(product)
    }

    /// The recursion is as deep as the largest clique, which the limit on the count keeps below 20.
    fn orientations(&mut self, part: &Open) -> Result<u64, OracleError> {
        let ends: usize = part.values().map(BTreeSet::len).sum();
        let is_tree = ends / 2 + 1 == part.len();
        if is_tree {
            return Ok(part.len() as u64);
        }
        // A node and its parents in the part form a clique, and each order of a clique starts some orientation.
        let parents = |(&node, neighbours): (&usize, &BTreeSet<usize>)| {
            neighbours
                .iter()
                .filter(|&&other| self.dag.has_edge(other, node))
                .count()
        };
        let clique = part.iter().map(parents).max().unwrap_or(0) + 1;
        let orders = within_limit((1..=clique as u128).fold(1, u128::saturating_mul))?;
        if clique == part.len() {
            return Ok(orders);
        }
        let nodes: Vec<usize> = part.keys().copied().collect();
        if let Some(&count) = self.counted.get(&nodes) {
            return Ok(count);
        }
        let mut count = 0;
        for &root in &nodes {
            self.effort.spend(VISIT * ends)?;
            let left = self.rooted(part.clone(), root)?;
            count = within_limit((count + self.product(left)?).into())?;
        }
        self.counted.insert(nodes, count);
        Ok(count)
    }

    /// The edges that stay open once all those at `root` point away from it, and no new collider may form.
    fn rooted(&mut self, mut open: Open, root: usize) -> Result<Open, OracleError> {
        let mut directed: VecDeque<(usize, usize)> = open[&root].iter().map(|&next| (root, next)).collect();
        while let Some((from, to)) = directed.pop_front() {
            let mut close = |a, b| open.get_mut(&a).is_some_and(|neighbours| neighbours.remove(&b));
            if close(from, to) && close(to, from) {
                self.effort.spend(open[&to].len())?;
                let onward = open[&to].iter().filter(|&&next| !self.dag.adjacent(from, next));
                directed.extend(onward.map(|&next| (to, next)));
            }
        }
        Ok(open)
    }
}
