use std::collections::HashSet;

use super::*;
use crate::causal::links::samples::{graph, has_path, links, plain_names, random_links};

const BOTH: Cohort = Cohort::HeldOut { seed: 2, dev: Some(1) };

#[test]
fn the_controls_are_balanced_and_true_and_no_pair_is_asked_twice() {
    for seed in 0..12 {
        let mut links = random_links(seed, &plain_names(120), 6, 200);
        let graph = LinkGraph::new(links.clone());
        let held_out = draw(&graph, 40, Cohort::HeldOut { seed, dev: Some(3) }).unwrap();
        let dev = draw(
            &graph,
            40,
            Cohort::Dev {
                seed: 3,
                held_out: seed,
            },
        )
        .unwrap();
        links.reverse();
        assert_eq!(
            held_out,
            draw(&LinkGraph::new(links.clone()), 40, Cohort::HeldOut { seed, dev: None }).unwrap()
        );
        let mut pairs = HashSet::new();
        for cohort in [&held_out, &dev] {
            let count = |stratum| {
                cohort
                    .iter()
                    .filter(|item| item.text("stratum") == Some(stratum))
                    .count()
            };
            assert_eq!(STRATA.map(count), [7, 7, 7, 7, 6, 6]);
        }
        for item in held_out.iter().chain(&dev) {
            let [question, stratum, x, y] = ["question", "stratum", "x", "y"].map(|key| item.text(key).unwrap_or(""));
            assert!(pairs.insert((x.min(y), x.max(y))) && !contradicts(&graph, item));
            let answers = |link: &&Link| match stratum {
                "one_end" if question.starts_with("What does") => link.from == x,
                "one_end" => link.to == x,
                _ => [(x, y), (y, x)].contains(&(&link.from, &link.to)),
            };
            let expected: HashSet<Value> = links.iter().filter(answers).map(Link::to_json).collect();
            assert_eq!(
                item.columns["truth"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .cloned()
                    .collect::<HashSet<_>>(),
                expected
            );
            assert_eq!(expected.is_empty(), stratum == "unrelated");
            assert_eq!(
                question.contains(x) && question.contains(y),
                stratum != "variant",
                "{question}"
            );
            match stratum {
                "prevents" => assert!(expected.iter().all(|link| link["sign"] == "-")),
                "unrelated" => assert!(!has_path(&links, x, y) && !has_path(&links, y, x)),
                _ => {}
            }
        }
    }
}

#[test]
fn the_name_that_comes_first_is_the_cause_about_half_the_time() {
    let links = (0..900).map(|i| Link::new(format!("a{i}"), format!("b{i}"), [Sign::Causes, Sign::Prevents][i % 2]));
    let items = draw(&LinkGraph::new(links.collect()), 900, Cohort::Open { seed: 1 }).unwrap();
    for stratum in ["both_ends", "inverse", "prevents", "variant"] {
        let of_stratum = items.iter().filter(|item| item.text("stratum") == Some(stratum));
        let cause_first = of_stratum
            .filter(|item| item.columns["truth"][0]["from"] == item.columns["x"])
            .count();
        // Three standard deviations of 150 fair coins.
        assert!((57..=93).contains(&cause_first), "{stratum}: {cause_first}");
    }
}

#[test]
fn a_small_graph_is_refused_for_its_scarcest_control() {
    let mut links = random_links(1, &plain_names(120), 6, 200);
    links.retain(|link| link.sign == Sign::Causes);
    links.extend(self::links("p ! q; r ! s; t ! u"));
    let graph = LinkGraph::new(links);
    // One `-` pair for each cohort, and `prevents` is the fourth of six strata: its second item is the tenth.
    let refusal = draw(&graph, 400, BOTH).unwrap_err();
    assert!(refusal.problem().contains("can give 9 items") && refusal.problem().contains("3 pairs joined only by `-`"));
    assert_eq!([9, 10].map(|n| draw(&graph, n, BOTH).is_ok()), [true, false]);
}

#[test]
fn a_frozen_truth_is_contradicted_when_the_links_that_answer_it_change() {
    let truth = || vec![links("a > b")[0].to_json()];
    let pair = Item::new("1").with("x", "b").with("y", "a").with("truth", truth());
    let causes_of_b = Item::new("2")
        .with("x", "b")
        .with("y", Value::Null)
        .with("truth", truth());
    let unrelated = Item::new("3")
        .with("x", "b")
        .with("y", "c")
        .with("truth", Vec::<Value>::new());
    for (today, expected) in [
        ("A > b; b > d", [false, false, false]),
        ("a ! b", [true, true, false]),
        ("a > b; c > b", [false, true, true]),
        ("a > b; b > a", [true, false, false]),
        ("d > e", [true, true, false]),
    ] {
        assert_eq!(
            [&pair, &causes_of_b, &unrelated].map(|item| contradicts(&graph(today), item)),
            expected,
            "{today}"
        );
    }
}

#[test]
fn a_seed_gives_the_items_that_it_always_gave() {
    let items = draw(&LinkGraph::new(random_links(1, &plain_names(40), 5, 40)), 6, BOTH).unwrap();
    assert_eq!(
        serde_json::json!(items),
        include_str!("pinned.json").parse::<serde_json::Value>().unwrap()
    );
}
