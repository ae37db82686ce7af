//! Structural causal models of yes/no variables, solved in exact fractions.
//!
//! The rules become one circuit for the world as seen and as forced (`twin`). Its coins are tossed in an order that
//! keeps few values in play (`order`, `plan`), while a table holds the weight of each combination of them (`sweep`).

mod order;
mod plan;
mod rule;
mod sweep;
#[cfg(test)]
mod tests;
mod twin;

use indexmap::{IndexMap, IndexSet};
use num_bigint::BigUint;
use num_rational::BigRational;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::case::part;
use super::dag::Dag;
use super::{OracleError, fraction};
use plan::Plan;
use twin::Twin;

pub struct World {
    /// The coins, then the variables. A name's index is its node.
    names: IndexSet<String>,
    /// For each coin, its odds of false and of true.
    odds: Vec<[BigUint; 2]>,
    /// The named nodes, then the parts of their rules.
    nodes: Vec<Node>,
    dag: Dag,
}

#[derive(Clone, Copy)]
enum Node {
    Coin,
    Constant(bool),
    Same(usize),
    Not(usize),
    And(usize, usize),
    Xor(usize, usize),
    Or(usize, usize),
}

/// The probability of `target` once `forced` is set, with the coins conditioned on `given` in the unforced world.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Query {
    pub target: String,
    #[serde(default)]
    pub given: IndexMap<String, bool>,
    #[serde(default, rename = "do")]
    pub forced: IndexMap<String, bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written<'a> {
    #[serde(default, borrow)]
    noise: IndexMap<&'a str, Value>,
    #[serde(borrow)]
    vars: IndexMap<&'a str, &'a str>,
}

impl World {
    pub fn read(world: &Value) -> Result<Self, OracleError> {
        let Written { noise, vars } = part("world", world, r#"{"noise": {"u": "3/10"}, "vars": {"x": "not u"}}"#)?;
        let mut names = IndexSet::new();
        for &name in noise.keys().chain(vars.keys()) {
            if !rule::is_name(name) {
                return Err(OracleError::Name(name.to_owned()));
            }
            if !names.insert(name.to_owned()) {
                return Err(OracleError::Twice(name.to_owned()));
            }
        }
        let odds = noise
            .iter()
            .map(|(coin, probability)| odds(coin, probability))
            .collect::<Result<Vec<_>, _>>()?;
        let mut nodes = vec![Node::Coin; names.len()];
        for (index, (variable, rule)) in vars.iter().enumerate() {
            nodes[odds.len() + index] = Node::Same(rule::parse(variable, rule, &names, &mut nodes)?);
        }
        let inputs = nodes.iter().map(|node| match *node {
            Node::Coin | Node::Constant(_) => vec![],
            Node::Same(a) | Node::Not(a) => vec![a],
            Node::And(a, b) | Node::Xor(a, b) | Node::Or(a, b) => vec![a, b],
        });
        let dag = Dag::new(inputs.collect()).map_err(|cycle| {
            // The parts of a rule have no names, and are left out.
            let named = cycle.into_iter().filter_map(|node| names.get_index(node).cloned());
            OracleError::Cycle(named.collect())
        })?;
        Ok(Self {
            names,
            odds,
            nodes,
            dag,
        })
    }

    /// `None` if `given` is impossible.
    pub fn probability(&self, query: &Query) -> Result<Option<BigRational>, OracleError> {
        let target = node(&self.names, &query.target, || "`target`".to_owned())?;
        let given = self.by_node("given", &query.given)?;
        let forced = self.by_node("do", &query.forced)?;
        let twin = Twin::new(self, target, &given, &forced);
        let needed = self.dag.ancestors(given.iter().map(|&(node, _)| node).chain([target]));
        let plans = order::candidates(&self.dag, &needed).map(|order| Plan::new(&twin, &order));
        let best = plans
            .into_iter()
            .min_by_key(|plan| plan.cost)
            .expect("there are three plans");
        sweep::run(&best, &self.odds)
    }

    /// The values under one `key` of a query, with each name as its node.
    fn by_node(&self, key: &str, values: &IndexMap<String, bool>) -> Result<Vec<(usize, bool)>, OracleError> {
        let mut by_node = Vec::new();
        for (name, &value) in values {
            by_node.push((node(&self.names, name, || format!("`{key}`"))?, value));
        }
        Ok(by_node)
    }
}

fn node(names: &IndexSet<String>, name: &str, place: impl Fn() -> String) -> Result<usize, OracleError> {
    let unknown = || OracleError::Unknown {
        place: place(),
        name: name.to_owned(),
        list: "`vars` or `noise`",
    };
    names.get_index_of(name).ok_or_else(unknown)
}

fn odds(coin: &str, probability: &Value) -> Result<[BigUint; 2], OracleError> {
    let no_probability = || OracleError::Probability {
        coin: coin.to_owned(),
        written: probability.to_string(),
    };
    let chance = match probability {
        Value::String(text) => fraction(text),
        number => fraction(&number.to_string()),
    };
    let chance = chance.ok_or_else(no_probability)?;
    // Above 1, the odds of false are negative and do not convert.
    let of_false = (chance.denom() - chance.numer())
        .to_biguint()
        .ok_or_else(no_probability)?;
    let of_true = chance.numer().to_biguint().ok_or_else(no_probability)?;
    Ok([of_false, of_true])
}
