//! What a causal diagram settles by its shape alone.

mod equivalence;
mod identify;
#[cfg(test)]
mod tests;

use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::Value;

use super::OracleError;
use super::case::part;
use super::dag::{Dag, flood, marked};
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

/// A question as it is written. It must have exactly one of the five keys that ask something.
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

impl Ask {
    fn is_one_question(&self) -> bool {
        let asked = [
            self.separated.is_some(),
            self.adjust.is_some(),
            self.identifiable.is_some(),
            self.class_size,
            self.causes.is_some(),
        ];
        let has_stray_given = self.given.is_some() && self.separated.is_none();
        let has_stray_set = self.set.is_some() && self.adjust.is_none();
        asked.iter().filter(|&&is_asked| is_asked).count() == 1 && !has_stray_given && !has_stray_set
    }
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
        let mut parents = vec![Vec::new(); names.len()];
        for [from, to] in &edges {
            parents[node(&names, to, "`edges`")?].push(node(&names, from, "`edges`")?);
        }
        let mut hidden = vec![false; names.len()];
        for name in &hidden_names {
            hidden[node(&names, name, "`hidden`")?] = true;
        }
        let dag = Dag::new(parents)
            .map_err(|cycle| OracleError::Cycle(cycle.into_iter().map(|node| names[node].clone()).collect()))?;
        Ok(Self { names, dag, hidden })
    }

    pub fn answer(&self, ask: &Value) -> Result<Value, OracleError> {
        let ask: Ask = part("ask", ask, ASKS)?;
        if !ask.is_one_question() {
            return Err(OracleError::Shape {
                key: "ask",
                problem: "it must have exactly one question".to_owned(),
                example: ASKS,
            });
        }
        if let Some(pair) = &ask.separated {
            let (x, y, given) = self.named(pair, ask.given)?;
            Ok(self.separated(x, y, &given, None).into())
        } else if let Some(pair) = &ask.adjust {
            let (x, y, set) = self.named(pair, ask.set)?;
            Ok(self.meets_back_door_criterion(x, y, &set).into())
        } else if let Some(pair) = &ask.identifiable {
            let (x, y, _) = self.named(pair, None)?;
            if let Some(hidden) = [x, y].into_iter().find(|&node| self.hidden[node]) {
                return Err(OracleError::Hidden(self.names[hidden].clone()));
            }
            Ok(identify::identifiable(self, x, y)?.into())
        } else if let Some(pair) = &ask.causes {
            let (x, y, _) = self.named(pair, None)?;
            let answer = match Class::of(&self.dag).causes(x, y) {
                Some(true) => "yes",
                Some(false) => "no",
                None => "cant_tell",
            };
            Ok(answer.into())
        } else {
            Ok(Class::of(&self.dag).size()?.into())
        }
    }

    /// `set` must contain no effect of `x`, and must block every path to `y` that begins with an edge into `x`.
    fn meets_back_door_criterion(&self, x: usize, y: usize, set: &[bool]) -> bool {
        let effects = flood(self.dag.size(), [x], |node| self.dag.children[node].iter().copied());
        let contains_an_effect = marked(set).any(|member| effects[member]);
        !contains_an_effect && self.separated(x, y, set, Some(x))
    }

    /// The two nodes of `pair`, and a mark on each of `others`.
    fn named(&self, pair: &[String; 2], others: Option<Vec<String>>) -> Result<(usize, usize, Vec<bool>), OracleError> {
        let x = node(&self.names, &pair[0], "`ask`")?;
        let y = node(&self.names, &pair[1], "`ask`")?;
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
        // The search is over states. State `node` means that the ball came to the node from a child, and state
        // `node + size` that it came from a parent.
        let size = self.dag.size();
        let reached = flood(2 * size, [x], |state| {
            let node = state % size;
            let came_from_parent = state >= size;
            // A given node bounces the ball back to its parents, and any other node lets it through.
            let goes_up = came_from_parent == given[node];
            let goes_down = !given[node] && Some(node) != cut;
            let parents: &[usize] = if goes_up { &self.dag.parents[node] } else { &[] };
            let children: &[usize] = if goes_down { &self.dag.children[node] } else { &[] };
            let up = parents.iter().copied().filter(move |&parent| Some(parent) != cut);
            up.chain(children.iter().map(move |child| child + size))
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
