//! A world of events with rules, glitches and triggers, and one question about a probability in it.

use num_rational::BigRational;
use num_traits::Signed;
use serde_json::{Value, json};

use super::shape::{Family, Shape, THIRD, X, Y};
use crate::causal::{Query, World};
use crate::stats::Draw;
use crate::trial::{Fields, Item, column};

#[derive(Clone, Copy, PartialEq)]
pub enum Rung {
    Seeing,
    Doing,
    Imagining,
}

/// An event, and whether it happens.
pub type Fact = (usize, bool);

/// All that a question says, apart from its names.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Scenario {
    family: Family,
    pub events: Vec<Event>,
    /// Causes come before their effects.
    pub order: Vec<usize>,
    pub given: Vec<Fact>,
    pub forced: Vec<Fact>,
}

/// Probabilities are in per cent.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Event {
    /// A coin that several rules share. It is never seen or forced, so it is not one of the world's variables.
    Background(usize),
    Chance(usize),
    Ruled {
        join: Join,
        causes: Vec<Fact>,
        noise: Noise,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Join {
    All,
    Any,
    OneOfTwo,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Noise {
    Reverses(usize),
    Stops(usize),
    Triggers(usize),
    StopsAndTriggers(usize, usize),
}

impl Scenario {
    pub fn draw(family: Family, rung: Rung, variables: usize, draw: &mut Draw) -> Self {
        let Shape { parents, order } = Shape::draw(family, variables + family.background().len(), draw);
        let events = parents
            .iter()
            .enumerate()
            .map(|(node, parents)| Event::draw(family, node, parents, draw));
        let events: Vec<Event> = events.collect();
        let mut asked = match rung {
            Rung::Seeing | Rung::Doing => family.handles().to_vec(),
            Rung::Imagining => draw.pick(&[&[X, Y][..], &[X, Y], &[X, THIRD], &[X, THIRD, Y]]).to_vec(),
        };
        let extras = family.background().end..events.len();
        if rung != Rung::Doing && !extras.is_empty() && draw.chance(1, 2) {
            asked.push(extras.start + draw.below(extras.len()));
        }
        let facts: Vec<Fact> = asked.into_iter().map(|node| (node, draw.chance(1, 2))).collect();
        let (given, forced) = match rung {
            Rung::Seeing => (facts, Vec::new()),
            Rung::Doing => (Vec::new(), facts),
            Rung::Imagining => (facts.clone(), vec![(X, !facts[0].1)]),
        };
        Self {
            family,
            events,
            order,
            given,
            forced,
        }
    }

    /// The answer, if there is one and each confusion of seeing, doing and imagining misses it by over three points.
    pub fn telling_answer(&self, names: &[String]) -> Option<BigRational> {
        let world = World::read(&self.world(names)).ok()?;
        let solve = |given: &[Fact], forced: &[Fact]| world.probability(&query(given, forced, names)).ok().flatten();
        let (given, forced) = (&self.given[..], &self.forced[..]);
        let answer = solve(given, forced)?;
        // Of two values for one event, the later stands.
        let all = [given, forced].concat();
        let confusions: &[(&[Fact], &[Fact])] = match (given, forced) {
            (_, []) | ([], _) => &[(forced, given)],
            _ => &[(&[], forced), (forced, &[]), (&all, &[])],
        };
        let margin = BigRational::new(3.into(), 100.into());
        let mut confused = confusions.iter().filter_map(|(given, forced)| solve(given, forced));
        confused.all(|wrong| (wrong - &answer).abs() > margin).then_some(answer)
    }

    pub fn item(&self, blank: Item, question: String, names: &[String], answer: &BigRational) -> Item {
        blank
            .with("family", self.family.name())
            .with(column::QUESTION, question)
            .with(column::ANSWER, answer.to_string())
            .with("world", self.world(names))
            .with("query", json!(query(&self.given, &self.forced, names)))
    }

    fn world(&self, names: &[String]) -> Value {
        let mut coins = Fields::new();
        let mut vars = Fields::new();
        for &node in &self.order {
            let name = &names[node];
            let mut coin = |suffix: &str, per_cent: usize| {
                let coin = format!("{name}{suffix}");
                coins.insert(coin.clone(), format!("{per_cent}/100").into());
                coin
            };
            let rule = match &self.events[node] {
                Event::Background(chance) => {
                    coin("", *chance);
                    continue;
                }
                Event::Chance(chance) => coin("_chance", *chance),
                Event::Ruled { join, causes, noise } => {
                    let term = |&(cause, happens): &Fact| [if happens { "" } else { "not " }, &names[cause]].concat();
                    let normal = causes.iter().map(term).collect::<Vec<_>>().join(match join {
                        Join::All => " and ",
                        Join::Any => " or ",
                        Join::OneOfTwo => " xor ",
                    });
                    match *noise {
                        Noise::Reverses(glitch) => format!("({normal}) xor {}", coin("_glitch", glitch)),
                        Noise::Stops(glitch) => format!("({normal}) and not {}", coin("_glitch", glitch)),
                        Noise::Triggers(trigger) => format!("({normal}) or {}", coin("_trigger", trigger)),
                        Noise::StopsAndTriggers(glitch, trigger) => {
                            format!(
                                "(({normal}) and not {}) or {}",
                                coin("_glitch", glitch),
                                coin("_trigger", trigger)
                            )
                        }
                    }
                }
            };
            vars.insert(name.clone(), rule.into());
        }
        json!({"noise": coins, "vars": vars})
    }
}

fn query(given: &[Fact], forced: &[Fact], names: &[String]) -> Query {
    let named = |facts: &[Fact]| {
        facts
            .iter()
            .map(|&(node, happens)| (names[node].clone(), happens))
            .collect()
    };
    Query {
        target: names[Y].clone(),
        given: named(given),
        forced: named(forced),
    }
}

impl Event {
    fn draw(family: Family, node: usize, parents: &[usize], draw: &mut Draw) -> Self {
        if parents.is_empty() {
            let chance = 10 + 5 * draw.below(17);
            return if family.background().contains(&node) {
                Self::Background(chance)
            } else {
                Self::Chance(chance)
            };
        }
        let redundant = family == Family::Redundant && node == Y;
        let join = match parents.len() {
            _ if redundant => Join::Any,
            1 => Join::All,
            2 => *draw.pick(&[Join::All, Join::Any, Join::OneOfTwo]),
            _ => *draw.pick(&[Join::All, Join::Any]),
        };
        let plain = redundant || join == Join::OneOfTwo;
        let causes = parents
            .iter()
            .map(|&parent| (parent, plain || draw.chance(2, 3)))
            .collect();
        let [first, second] = [(); 2].map(|()| 5 + 5 * draw.below(8));
        // Only the outcome may have two coins, so that small worlds stay easy to check by enumeration.
        let noise = match draw.below(if node == Y { 5 } else { 3 }) {
            0 => Noise::Reverses(first),
            1 => Noise::Stops(first),
            2 => Noise::Triggers(first),
            _ => Noise::StopsAndTriggers(first, second),
        };
        Self::Ruled { join, causes, noise }
    }
}
