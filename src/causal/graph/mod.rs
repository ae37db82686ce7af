//! What a causal diagram settles by its shape alone.

mod equivalence;
mod identify;
#[cfg(test)]
mod tests;

use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::Value;

use super::OracleError;
use super::dag::{Dag, flood};
use super::oracle::part;
use equivalence::Class;

pub struct Graph {
    names: IndexSet<String>,
    dag: Dag,
    hidden: Vec<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    /// If left out, the nodes that the edges name.
    nodes: Option<IndexSet<String>>,
    edges: Vec<[String; 2]>,
    #[serde(default)]
    hidden: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Ask {
    separated: Option<[String; 2]>,
    given: Option<Vec<String>>,
    adjust: Option<[String; 2]>,
    set: Option<Vec<String>>,
    identifiable: Option<[String; 2]>,
    #[serde(default)]
    class_size: bool,
    causes: Option<[String; 2]>,
}

const ASKS: &str = concat!(
    r#"{"separated": ["x", "y"], "given": ["z"]}, {"adjust": ["x", "y"], "set": ["z"]}, "#,
    r#"{"identifiable": ["x", "y"]}, {"class_size": true} or {"causes": ["x", "y"]}"#
);

impl Graph {
    pub fn read(graph: &Value) -> Result<Self, OracleError> {
        let example = r#"{"nodes": ["u", "x"], "edges": [["u", "x"]], "hidden": ["u"]}"#;
        let Written {
            nodes,
            edges,
            hidden: hidden_names,
        } = part("graph", graph, example)?;
        let names = nodes.unwrap_or_else(|| edges.iter().flatten().cloned().collect());
        let (mut parents, mut hidden) = (vec![Vec::new(); names.len()], vec![false; names.len()]);
        for [from, to] in &edges {
            parents[node(&names, to, "`edges`")?].push(node(&names, from, "`edges`")?);
        }
        for name in &hidden_names {
            hidden[node(&names, name, "`hidden`")?] = true;
        }
        let dag = Dag::new(parents)
            .map_err(|cycle| OracleError::Cycle(cycle.into_iter().map(|node| names[node].clone()).collect()))?;
        Ok(Self { names, dag, hidden })
    }

    pub fn answer(&self, ask: &Value) -> Result<Value, OracleError> {
        let Ask {
            separated,
            given,
            adjust,
            set,
            identifiable,
            class_size,
            causes,
        } = part("ask", ask, ASKS)?;
        Ok(
            match (separated, given, adjust, set, identifiable, class_size, causes) {
                (Some(pair), given, None, None, None, false, None) => {
                    let (x, y, given) = self.named(&pair, given)?;
                    self.separated(x, y, &given, None).into()
                }
                (None, None, Some(pair), set, None, false, None) => {
                    let (x, y, set) = self.named(&pair, set)?;
                    let effects = flood(self.dag.size(), [x], |node| self.dag.children[node].iter().copied());
                    let holds_an_effect = effects.iter().zip(&set).any(|(effect, member)| effect & member);
                    (!holds_an_effect && self.separated(x, y, &set, Some(x))).into()
                }
                (None, None, None, None, Some(pair), false, None) => {
                    let (x, y, _) = self.named(&pair, None)?;
                    if let Some(hidden) = [x, y].into_iter().find(|&node| self.hidden[node]) {
                        return Err(OracleError::Hidden(self.names[hidden].clone()));
                    }
                    identify::identifiable(self, x, y)?.into()
                }
                (None, None, None, None, None, true, None) => Class::of(&self.dag).size()?.into(),
                (None, None, None, None, None, false, Some(pair)) => {
                    let (x, y, _) = self.named(&pair, None)?;
                    Class::of(&self.dag)
                        .causes(x, y)
                        .map_or("cant_tell", |does| if does { "yes" } else { "no" })
                        .into()
                }
                _ => {
                    let problem = "it must hold exactly one question".to_owned();
                    return Err(OracleError::Shape {
                        key: "ask",
                        problem,
                        example: ASKS,
                    });
                }
            },
        )
    }

    /// The two nodes of `pair`, and a mark on each of `others`.
    fn named(&self, pair: &[String; 2], others: Option<Vec<String>>) -> Result<(usize, usize, Vec<bool>), OracleError> {
        let (x, y) = (
            node(&self.names, &pair[0], "`ask`")?,
            node(&self.names, &pair[1], "`ask`")?,
        );
        let mut marks = vec![false; self.dag.size()];
        for name in others.iter().flatten() {
            marks[node(&self.names, name, "`ask`")?] = true;
        }
        match [x, y].into_iter().find(|&node| marks[node] || x == y) {
            Some(twice) => Err(OracleError::Overlap(self.names[twice].clone())),
            None => Ok((x, y, marks)),
        }
    }

    /// d-separation by Shachter's Bayes ball, without the edges that leave `cut`.
    fn separated(&self, x: usize, y: usize, given: &[bool], cut: Option<usize>) -> bool {
        // A state is a node and whether the ball came to it from a parent.
        let size = self.dag.size();
        let reached = flood(2 * size, [x], |state| {
            let (node, from_parent) = (state % size, state >= size);
            let up = self.dag.parents[node]
                .iter()
                .filter(move |&&to| from_parent == given[node] && Some(to) != cut);
            let down = self.dag.children[node]
                .iter()
                .filter(move |_| !given[node] && Some(node) != cut);
            up.copied().chain(down.map(move |child| child + size))
        });
        !reached[y] && !reached[y + size]
    }
}

fn node(names: &IndexSet<String>, name: &str, place: &str) -> Result<usize, OracleError> {
    let unknown = || OracleError::Unknown {
        place: place.to_owned(),
        name: name.to_owned(),
        list: "`nodes`",
    };
    names.get_index_of(name).ok_or_else(unknown)
}

/// Counts the nodes and edges visited by the searches that take more than a pass or two over the graph.
#[derive(Default)]
struct Effort(usize);

impl Effort {
    fn spend(&mut self, steps: usize) -> Result<(), OracleError> {
        const LIMIT: usize = 20_000_000;
        self.0 += steps;
        if self.0 > LIMIT {
            Err(OracleError::TooDense { limit: LIMIT })
        } else {
            Ok(())
        }
    }
}
