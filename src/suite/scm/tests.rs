use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::*;
use crate::causal::{answer, fraction, in_words};
use crate::yaml::Document;

fn scm(yaml: &str) -> Scm {
    Document::parse(Path::new("suite.yaml"), yaml.to_owned())
        .unwrap()
        .read()
        .unwrap()
}

fn items(yaml: &str, n: usize, seed: u64) -> Vec<Item> {
    scm(yaml).draw(n, Cohort::Open { seed }).unwrap()
}

fn tally<'a>(items: impl IntoIterator<Item = &'a Item>, column: &str) -> BTreeMap<&'a str, usize> {
    let mut counts = BTreeMap::new();
    items
        .into_iter()
        .for_each(|item| *counts.entry(item.text(column).unwrap()).or_default() += 1);
    counts
}

fn number(text: &str) -> f64 {
    fraction(text).unwrap().to_f64().unwrap()
}

#[test]
fn items_are_cases_for_the_oracle_with_as_many_variables_as_asked() {
    for (least, most) in [(3, 3), (3, 4), (7, 9), (30, 30)] {
        for item in items(&format!("variables: [{least}, {most}]"), 60, 1) {
            let case = json!(item);
            assert_eq!(in_words(&answer(&case).unwrap()), item.text("answer").unwrap());
            let count = |part: &Value| part.as_object().map(|map| map.len()).or(part.as_array().map(Vec::len));
            let variables = count(&case["world"]["vars"])
                .or(count(&case["graph"]["nodes"]))
                .unwrap();
            assert!((least..=most).contains(&variables));
            assert!(count(&case["world"]["noise"]) <= Some(variables + 3));
        }
    }
}

#[test]
fn strata_have_equal_shares_and_even_the_smallest_worlds_have_every_family() {
    let items = items("variables: [3, 3]", 24, 2);
    assert_eq!(
        tally(&items, "stratum"),
        [("doing", 6), ("imagining", 6), ("seeing", 6), ("structure", 6)].into()
    );
    let families = [
        "collider",
        "confounding",
        "equivalence",
        "front_door",
        "m_bias",
        "mediation",
        "redundant_causes",
    ];
    assert!(tally(&items, "family").into_keys().eq(families));
}

#[test]
fn cohorts_share_no_question_or_id_even_with_one_seed() {
    let suite = scm("variables: [3, 3]");
    let held_out = suite.draw(200, Cohort::HeldOut { seed: 5, dev: Some(5) }).unwrap();
    let dev = suite.draw(200, Cohort::Dev { seed: 5, held_out: 5 }).unwrap();
    for column in ["question", "id"] {
        assert_eq!(tally(held_out.iter().chain(&dev), column).len(), 400);
    }
    assert_eq!(
        suite.draw(30, Cohort::HeldOut { seed: 5, dev: None }).unwrap(),
        held_out[..30]
    );
}

#[test]
fn no_one_guess_is_right_on_a_quarter_of_the_probabilities() {
    for (seed, strata) in (0..12).zip(
        ["seeing", "doing", "imagining", "seeing, doing, imagining"]
            .iter()
            .cycle(),
    ) {
        let items = items(&format!("{{strata: [{strata}], variables: [3, 4]}}"), 40, seed);
        let answers: Vec<f64> = items.iter().map(|item| number(item.text("answer").unwrap())).collect();
        for n in 5..=answers.len() {
            for low in &answers[..n] {
                let caught = answers[..n]
                    .iter()
                    .filter(|answer| (*low..=low + 0.020_001).contains(answer))
                    .count();
                assert!(4 * caught < n, "{caught} of {n} answers are just above {low}");
            }
        }
    }
}

#[test]
fn no_constant_answer_does_well_on_structure_and_the_closing_gives_nothing_away() {
    let items = items("{strata: [structure], variables: [3, 3]}", 60, 3);
    let answers = tally(&items, "answer");
    assert_eq!((answers["yes"], answers["no"], answers["can't tell"]), (20, 20, 8));
    assert!(answers.len() >= 5);
    let closings: BTreeSet<_> = items
        .iter()
        .map(|item| item.text("question").unwrap().lines().last())
        .collect();
    assert_eq!(closings.len(), 1);
}

#[test]
fn a_lower_rung_gives_a_wrong_answer() {
    for item in items("strata: [doing, imagining]", 60, 4) {
        let mut case = json!(item);
        let Value::Object(query) = case["query"].take() else {
            panic!("no query")
        };
        let lower = if item.text("stratum") == Some("doing") {
            "given"
        } else {
            "do"
        };
        case["query"] = json!({"target": query["target"], lower: query["do"]});
        let confused = answer(&case).unwrap();
        assert!(
            confused
                .as_str()
                .is_none_or(|wrong| (number(wrong) - number(item.text("answer").unwrap())).abs() > 0.02)
        );
    }
}

#[test]
fn mistakes_point_at_their_key() {
    let mistakes = [
        ("variables: [2, 4]", "variables"),
        ("variables: [3, 31]", "variables"),
        ("variables: [5, 4]", "variables"),
        ("strata: []", "strata"),
        ("strata: [doing, doing]", "strata"),
    ];
    for (yaml, key) in mistakes {
        assert_eq!(
            scm(yaml).draw(4, Cohort::Open { seed: 1 }).unwrap_err().keys().unwrap(),
            [key]
        );
    }
    let refusal = Scm::default().draw(100_001, Cohort::Open { seed: 1 }).unwrap_err();
    assert!(refusal.problem().contains("at most 100000") && refusal.keys().unwrap().is_empty());
}

/// Sealed items are drawn again from their seed, so any change to a draw or its wording breaks users' seals.
#[test]
fn a_seed_gives_the_same_items_in_every_release() {
    let items = Scm::default().draw(60, Cohort::Dev { seed: 1, held_out: 2 }).unwrap();
    assert_eq!(
        json!(items[..4]),
        serde_json::from_str::<Value>(include_str!("example.json")).unwrap()
    );
    assert_eq!(
        hex::encode(Sha256::digest(json!(items).to_string())),
        "0aa9ddcc7861ba5bea7680637ef830d2bfa67da0212263dbc2b53084e7b3db39"
    );
}
