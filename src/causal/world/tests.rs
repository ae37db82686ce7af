use std::collections::BTreeMap;

use num_traits::{One, ToPrimitive, Zero};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::causal::answer;
use crate::stats::Draw;

fn ask(world: &Value, query: Value) -> Result<Value, OracleError> {
    answer(&json!({"world": world, "query": query}))
}

fn refusal(world: Value) -> String {
    ask(&world, json!({"target": "y"})).unwrap_err().to_string()
}

/// Variables `v0` and up, with one coin each, `u0` and up.
fn world_of(size: usize, chance: &str, rule: impl FnMut(usize) -> String) -> Value {
    let noise: BTreeMap<_, _> = (0..size).map(|index| (format!("u{index}"), chance)).collect();
    let vars: BTreeMap<_, _> = (0..size)
        .map(|index| format!("v{index}"))
        .zip((0..size).map(rule))
        .collect();
    json!({"noise": noise, "vars": vars})
}

#[test]
fn seeing_doing_and_imagining_differ_in_one_world() {
    // y equals u2 unless x is forced, and then it is the opposite of z.
    let world = json!({"noise": {"u1": 0.5, "u2": "3/10"}, "vars": {"y": "x xor z", "z": "u1", "x": "z xor u2"}});
    assert_eq!(
        ask(&world, json!({"target": "y", "given": {"x": true}})).unwrap(),
        "3/10"
    );
    assert_eq!(ask(&world, json!({"target": "y", "do": {"x": true}})).unwrap(), "1/2");
    assert_eq!(
        ask(
            &world,
            json!({"target": "y", "given": {"x": false, "y": false}, "do": {"x": true}})
        )
        .unwrap(),
        "1"
    );
    let impossible = json!({"target": "y", "given": {"x": true, "z": true, "y": true}});
    assert_eq!(ask(&world, impossible).unwrap(), Value::Null);
}

#[test]
fn not_binds_tightest_then_and_then_xor_then_or() {
    let rules = [
        ("not false and false", "0"),
        ("true xor true and false", "1"),
        ("true or true xor true", "1"),
        ("false and true or true", "1"),
        ("not(true or true)xor not not true", "1"),
    ];
    for (rule, value) in rules {
        assert_eq!(
            ask(&json!({"vars": {"y": rule}}), json!({"target": "y"})).unwrap(),
            value,
            "{rule}"
        );
    }
}

enum Rule {
    Node(usize),
    Not(Box<Rule>),
    Join(&'static str, Box<[Rule; 2]>),
}

impl Rule {
    fn draw(depth: usize, nodes: usize, draw: &mut Draw) -> Self {
        match draw.below(if depth == 0 { 1 } else { 5 }) {
            0 => Self::Node(draw.below(nodes)),
            1 => Self::Not(Self::draw(depth - 1, nodes, draw).into()),
            join => Self::Join(
                ["and", "or", "xor"][join - 2],
                [(); 2].map(|()| Self::draw(depth - 1, nodes, draw)).into(),
            ),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Node(node) => format!("n{node}"),
            Self::Not(rule) => format!("not {}", rule.text()),
            Self::Join(word, both) => format!("({} {word} {})", both[0].text(), both[1].text()),
        }
    }

    fn value(&self, values: &[bool]) -> bool {
        match self {
            Self::Node(node) => values[*node],
            Self::Not(rule) => !rule.value(values),
            Self::Join("and", both) => both[0].value(values) && both[1].value(values),
            Self::Join("or", both) => both[0].value(values) || both[1].value(values),
            Self::Join(_, both) => both[0].value(values) != both[1].value(values),
        }
    }
}

/// A random world and query that can also be simulated directly.
struct Sample {
    tenths: Vec<usize>,
    rules: Vec<Rule>,
    given: BTreeMap<usize, bool>,
    forced: BTreeMap<usize, bool>,
}

impl Sample {
    fn draw(seed: u64, coins: usize, variables: usize) -> Self {
        let draw = &mut Draw::new("world", seed, 0);
        let tenths = (0..coins).map(|_| draw.below(11)).collect();
        let rules = (0..variables).map(|index| Rule::draw(3, coins + index, draw)).collect();
        let mut facts = || {
            (0..draw.below(3))
                .map(|_| (coins + draw.below(variables), draw.chance(1, 2)))
                .collect()
        };
        Self {
            tenths,
            rules,
            given: facts(),
            forced: facts(),
        }
    }

    fn exact(&self) -> Option<BigRational> {
        let name = |node: usize| format!("n{node}");
        let named = |facts: &BTreeMap<usize, bool>| facts.iter().map(|(&node, &value)| (name(node), value)).collect();
        let noise: BTreeMap<_, _> = (0..)
            .map(name)
            .zip(self.tenths.iter().map(|odds| format!("{odds}/10")))
            .collect();
        let vars: BTreeMap<_, _> = (noise.len()..)
            .map(name)
            .zip(self.rules.iter().map(Rule::text))
            .collect();
        let target = name(noise.len() + vars.len() - 1);
        let query = Query {
            target,
            given: named(&self.given),
            forced: named(&self.forced),
        };
        World::read(&json!({"noise": noise, "vars": vars}))
            .unwrap()
            .probability(&query)
            .unwrap()
    }

    /// The target's value for these coins, unless they contradict what is given.
    fn outcome(&self, coins: &[bool]) -> Option<bool> {
        let [actual, imagined] = [&BTreeMap::new(), &self.forced].map(|forced| {
            self.rules.iter().fold(coins.to_vec(), |mut values, rule| {
                values.push(forced.get(&values.len()).copied().unwrap_or(rule.value(&values)));
                values
            })
        });
        self.given
            .iter()
            .all(|(&node, &value)| actual[node] == value)
            .then(|| imagined[imagined.len() - 1])
    }

    fn enumerated(&self) -> Option<BigRational> {
        let (mut all, mut hits) = (0, 0);
        for bits in 0..1 << self.tenths.len() {
            let coins: Vec<bool> = (0..self.tenths.len()).map(|coin| bits >> coin & 1 == 1).collect();
            let chances = coins
                .iter()
                .zip(&self.tenths)
                .map(|(&heads, &odds)| if heads { odds } else { 10 - odds });
            let weight: usize = chances.product();
            if let Some(hit) = self.outcome(&coins) {
                all += weight;
                hits += weight * usize::from(hit);
            }
        }
        (!all.is_zero()).then(|| BigRational::new(hits.into(), all.into()))
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn the_oracle_agrees_with_enumeration(seed: u64, coins in 1..8usize, variables in 1..10usize) {
        let sample = Sample::draw(seed, coins, variables);
        prop_assert_eq!(sample.exact(), sample.enumerated());
    }
}

#[test]
fn a_dense_world_with_few_coins_agrees_with_enumeration() {
    for seed in 0..10 {
        let sample = Sample::draw(seed, 7, 400);
        assert_eq!(sample.exact(), sample.enumerated());
    }
}

#[test]
fn the_oracle_agrees_with_monte_carlo_beyond_enumeration() {
    let mut compared = 0;
    for seed in 0..12 {
        let (sample, mut draw) = (Sample::draw(seed, 40, 30), Draw::new("episodes", seed, 0));
        let episode = |_| {
            sample.outcome(
                &sample
                    .tenths
                    .iter()
                    .map(|&odds| draw.chance(odds, 10))
                    .collect::<Vec<_>>(),
            )
        };
        let outcomes: Vec<bool> = (0..3000).filter_map(episode).collect();
        if outcomes.len() <= 300 {
            continue;
        }
        let Some(exact) = sample.exact().and_then(|exact| exact.to_f64()) else {
            continue;
        };
        let (hits, trials) = (
            outcomes.iter().filter(|&&hit| hit).count() as f64,
            outcomes.len() as f64,
        );
        assert!(
            (hits - exact * trials).abs() <= 4.0 * (exact * (1.0 - exact) * trials).sqrt(),
            "seed {seed}"
        );
        compared += usize::from(exact > 0.0 && exact < 1.0);
    }
    assert!(compared >= 4);
}

#[test]
fn a_chain_of_thousands_is_solved() {
    let world = world_of(5000, "1/3", |at| {
        if at == 0 {
            "u0".into()
        } else {
            format!("v{} xor u{at}", at - 1)
        }
    });
    // An odd number of n such coins land heads with probability (1 - (1/3)^n) / 2.
    let odd = |n| ((BigRational::one() - fraction("1/3").unwrap().pow(n)) * fraction("1/2").unwrap()).to_string();
    assert_eq!(ask(&world, json!({"target": "v4999"})).unwrap(), odd(5000));
    let imagined = json!({"target": "v4999", "given": {"v4999": true}, "do": {"v0": true}});
    // It stays true if v0 was true already: the other 4999 coins were then even.
    let stays = fraction("1/3").unwrap() * (BigRational::one() - odd(4999).parse::<BigRational>().unwrap());
    assert_eq!(
        ask(&world, imagined).unwrap(),
        (stays / odd(5000).parse::<BigRational>().unwrap()).to_string()
    );
}

#[test]
fn wide_trees_are_solved_in_either_direction() {
    let gathering = |at: usize| {
        if at < 255 {
            format!("v{} xor v{}", 2 * at + 1, 2 * at + 2)
        } else {
            format!("u{at}")
        }
    };
    assert_eq!(
        ask(&world_of(511, "1/2", gathering), json!({"target": "v0"})).unwrap(),
        "1/2"
    );
    let spreading = |at: usize| {
        if at == 0 {
            "u0".into()
        } else {
            format!("v{} xor u{at}", (at - 1) / 2)
        }
    };
    let leaves: BTreeMap<_, _> = (255..511).map(|at| (format!("v{at}"), at < 383)).collect();
    // The two halves of the tree say opposite things equally loudly.
    assert_eq!(
        ask(
            &world_of(511, "1/3", spreading),
            json!({"target": "v0", "given": leaves})
        )
        .unwrap(),
        "1/3"
    );
}

#[test]
fn a_tangled_world_is_refused_by_a_stated_limit() {
    let mut draw = Draw::new("tangle", 1, 0);
    let mut rule = |at: usize| match at {
        0..60 => format!("u{at}"),
        _ => format!("v{} xor v{} and v{} xor u{at}", at - 1, draw.below(at), draw.below(at)),
    };
    let refusal = ask(&world_of(400, "1/3", &mut rule), json!({"target": "v399"})).unwrap_err();
    assert!(
        refusal.to_string().contains("limit of 524288 combinations"),
        "{refusal}"
    );
}

#[test]
fn deep_nesting_is_read_up_to_a_stated_limit() {
    let nested = |depth| json!({"vars": {"y": format!("{}true{}", "(".repeat(depth), ")".repeat(depth))}});
    assert_eq!(ask(&nested(10_000), json!({"target": "y"})).unwrap(), "1");
    assert!(refusal(nested(1_000_000)).contains("limit of 10000 levels"));
}

#[test]
fn mistakes_in_a_world_are_named() {
    let rule = |rule: &str| json!({"noise": {"u": "1/2"}, "vars": {"x": "y", "y": rule}});
    let chance = |chance: Value| json!({"noise": {"u": chance}, "vars": {"y": "u"}});
    let mistakes = [
        (rule("u and x"), "cycle, y -> x -> y"),
        (rule("u and w"), "the rule of `y` names `w`"),
        (rule("u & u"), "`&` where an operator"),
        (rule("u and or u"), "`or` where a name"),
        (rule(""), "ends where a name"),
        (rule("(u"), "never closed"),
        (rule("u)"), "closes nothing"),
        (chance(json!("3/2")), "probability of `u` is \"3/2\""),
        (chance(json!(-0.1)), "probability of `u` is -0.1"),
        (chance(json!("1/0")), "probability of `u`"),
        (
            json!({"noise": {"y": 1}, "vars": {"y": "true"}}),
            "both a coin and a variable",
        ),
        (json!({"vars": {"not": "true"}}), "`not` cannot be a name"),
        (json!({"vars": {"x": "true"}}), "`target` names `y`"),
        (json!({"variables": {}}), "unknown field `variables`"),
    ];
    for (world, expected) in mistakes {
        let message = refusal(world);
        assert!(message.contains(expected), "{message}");
    }
    assert_eq!(answer(&json!({"world": {}, "ask": {}})), Err(OracleError::NotACase));
}
