//! Whether P(y | do(x)) follows from the distribution of the observed nodes.
//!
//! Tian and Pearl's algorithm, which is complete. A *district* is a set of observed nodes that hidden causes join.

use super::{Effort, Graph, OracleError};
use crate::causal::dag::{flood, marked};

pub fn identifiable(graph: &Graph, x: usize, y: usize) -> Result<bool, OracleError> {
    let size = graph.dag.size();
    let steps_per_pass = size + graph.dag.parents.iter().map(Vec::len).sum::<usize>();
    let mut effort = Effort::default();
    let relevant = graph.dag.ancestors([y]);
    let confounded = district(graph, x, &relevant);
    let mut without_x = relevant;
    without_x[x] = false;
    let mut causes = ancestors(graph, [y], &without_x);
    // Only a district that shares a hidden cause with x can fail.
    for node in marked(&confounded).filter(|&node| !graph.hidden[node]) {
        if !causes[node] {
            continue;
        }
        let wanted = district(graph, node, &causes);
        for member in marked(&wanted) {
            causes[member] = false;
        }
        // Narrow the district whose distribution is known, until x drops out of it or it stops shrinking.
        let mut known = confounded.clone();
        while known[x] {
            effort.spend(4 * steps_per_pass)?;
            let narrower = district(graph, node, &ancestors(graph, marked(&wanted), &known));
            if narrower == known {
                return Ok(false);
            }
            known = narrower;
        }
    }
    Ok(true)
}

/// `nodes` and their ancestors along paths that stay `within`.
fn ancestors(graph: &Graph, nodes: impl IntoIterator<Item = usize>, within: &[bool]) -> Vec<bool> {
    flood(within.len(), nodes, |node| {
        graph.dag.parents[node].iter().copied().filter(|&parent| within[parent])
    })
}

/// The district of `node` with its hidden causes, `within` a set whose hidden nodes all lead to observed ones.
fn district(graph: &Graph, node: usize, within: &[bool]) -> Vec<bool> {
    flood(within.len(), [node], |node| {
        let hidden_parents = graph.dag.parents[node].iter().filter(|&&parent| graph.hidden[parent]);
        let children: &[usize] = if graph.hidden[node] {
            &graph.dag.children[node]
        } else {
            &[]
        };
        hidden_parents.chain(children).copied().filter(|&next| within[next])
    })
}
