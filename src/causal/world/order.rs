//! Orders in which to toss the coins. No one order suits every shape of world, so a few are offered.

use std::cmp::Reverse;

use crate::causal::dag::{Dag, marked};

/// Three orders of the `needed` nodes: as written, by level, and branch by branch.
pub fn candidates(dag: &Dag, needed: &[bool]) -> [Vec<usize>; 3] {
    let shape = Shape::of(dag, needed);
    let written: Vec<usize> = marked(needed).collect();
    let mut by_level = written.clone();
    by_level.sort_by_key(|&node| shape.level[node]);
    let by_branch = by_branch(dag, needed, &shape, &by_level);
    [written, by_level, by_branch]
}

/// Where each node lies between the roots and the leaves.
struct Shape {
    /// The longest path to it from a root.
    depth: Vec<usize>,
    /// The longest path from it to a leaf.
    height: Vec<usize>,
    /// As deep as its children allow. Going level by level keeps chains and ladders narrow.
    level: Vec<usize>,
}

impl Shape {
    fn of(dag: &Dag, needed: &[bool]) -> Self {
        let mut depth = vec![0; dag.size()];
        for &node in &dag.order {
            let through_parents = dag.parents[node].iter().map(|&parent| depth[parent] + 1);
            depth[node] = through_parents.max().unwrap_or(0);
        }
        let mut level = depth.clone();
        let mut height = vec![0; dag.size()];
        for &node in dag.order.iter().rev() {
            let children = || needed_children(dag, needed, node);
            level[node] = children().map(|child| level[child] - 1).min().unwrap_or(depth[node]);
            height[node] = children().map(|child| height[child] + 1).max().unwrap_or(0);
        }
        Self { depth, height, level }
    }
}

fn needed_children(dag: &Dag, needed: &[bool], node: usize) -> impl Iterator<Item = usize> {
    dag.children[node].iter().copied().filter(|&child| needed[child])
}

/// Finishing one branch before the next, and short branches first, keeps trees narrow.
fn by_branch(dag: &Dag, needed: &[bool], shape: &Shape, by_level: &[usize]) -> Vec<usize> {
    let mut order = Vec::new();
    let mut done = vec![false; dag.size()];
    let mut goals: Vec<usize> = by_level.iter().rev().copied().collect();
    // The nodes that wait for a parent, each with that parent above it.
    let mut waiting = Vec::new();
    while let Some(node) = waiting.pop().or_else(|| goals.pop()) {
        let missing_parents = dag.parents[node].iter().filter(|&&parent| !done[parent]);
        if let Some(&deepest) = missing_parents.max_by_key(|&&parent| shape.depth[parent]) {
            waiting.extend([node, deepest]);
        } else if !done[node] {
            done[node] = true;
            order.push(node);
            let first_child = goals.len();
            goals.extend(needed_children(dag, needed, node));
            goals[first_child..].sort_by_key(|&child| Reverse(shape.height[child]));
        }
    }
    order
}
