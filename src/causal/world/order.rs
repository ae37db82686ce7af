//! Orders in which to toss the coins. No one order suits every shape of world, so a few are offered.

use std::cmp::Reverse;

use crate::causal::dag::{Dag, marked};

/// Three orders of the `needed` nodes: as written, by level, and branch by branch.
pub fn candidates(dag: &Dag, needed: &[bool]) -> [Vec<usize>; 3] {
    let children = |node: usize| dag.children[node].iter().copied().filter(|&child| needed[child]);
    let mut depth = vec![0; dag.size()];
    for &node in &dag.order {
        depth[node] = dag.parents[node]
            .iter()
            .map(|&parent| depth[parent] + 1)
            .max()
            .unwrap_or(0);
    }
    // A node's level is as late as its children allow, which keeps chains and ladders narrow.
    let (mut level, mut height) = (depth.clone(), vec![0; dag.size()]);
    for &node in dag.order.iter().rev() {
        level[node] = children(node)
            .map(|child| level[child] - 1)
            .min()
            .unwrap_or(depth[node]);
        height[node] = children(node).map(|child| height[child] + 1).max().unwrap_or(0);
    }
    let written: Vec<usize> = marked(needed).collect();
    let mut by_level = written.clone();
    by_level.sort_by_key(|&node| level[node]);

    // Finishing one branch before the next, and short branches first, keeps trees narrow.
    let (mut by_branch, mut done) = (Vec::new(), vec![false; dag.size()]);
    let mut goals: Vec<usize> = by_level.iter().rev().copied().collect();
    let mut path = Vec::new();
    while let Some(node) = path.pop().or_else(|| goals.pop()) {
        let deepest = dag.parents[node]
            .iter()
            .filter(|&&parent| !done[parent])
            .max_by_key(|&&parent| depth[parent]);
        if let Some(&parent) = deepest {
            path.extend([node, parent]);
        } else if !std::mem::replace(&mut done[node], true) {
            by_branch.push(node);
            let start = goals.len();
            goals.extend(children(node));
            goals[start..].sort_by_key(|&child| Reverse(height[child]));
        }
    }
    [written, by_level, by_branch]
}
