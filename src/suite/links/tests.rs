use std::collections::HashSet;

use super::*;
use crate::causal::links::samples::{awkward_names, graph, has_path, plain_names, random_links};

const BOTH: Cohort = Cohort::HeldOut { seed: 2, dev: Some(1) };

fn columns(item: &Item) -> [&str; 3] {
    ["x", "y", "answer"].map(|column| item.text(column).unwrap())
}

#[test]
fn answers_are_balanced_and_true_and_no_pair_is_asked_twice() {
    for seed in 0..12 {
        let links = random_links(seed, &plain_names(120), 6, 150);
        let graph = LinkGraph::new(links.clone());
        let held_out = draw(&graph, 31, Cohort::HeldOut { seed, dev: Some(3) }).unwrap();
        let dev = draw(
            &graph,
            31,
            Cohort::Dev {
                seed: 3,
                held_out: seed,
            },
        )
        .unwrap();
        assert_eq!(held_out, draw(&graph, 31, Cohort::HeldOut { seed, dev: None }).unwrap());
        let one_way = |x: &str, y: &str| {
            links.iter().any(|link| link.from == x && link.to == y && link.stated)
                && !links.iter().any(|link| link.from == y && link.to == x)
        };
        let mut pairs = HashSet::new();
        for cohort in [&held_out, &dev] {
            assert_eq!(
                ANSWERS.map(|answer| cohort.iter().filter(|item| columns(item)[2] == answer).count()),
                [11, 10, 10]
            );
            for item in cohort {
                let [x, y, answer] = columns(item);
                assert!(
                    pairs.insert((x.min(y), x.max(y))) && contradicts(&graph, std::slice::from_ref(item)) == [false]
                );
                assert!(match answer {
                    "FORWARD" => one_way(x, y),
                    "REVERSE" => one_way(y, x),
                    _ => !has_path(&links, x, y) && !has_path(&links, y, x),
                });
            }
        }
    }
}

#[test]
fn awkward_names_appear_in_the_order_of_their_columns_whatever_the_order_of_the_rows() {
    for seed in 0..12 {
        let mut links = random_links(seed, &awkward_names(seed, 150), 5, 200);
        let items = draw(&LinkGraph::new(links.clone()), 45, BOTH).unwrap();
        for item in &items {
            let ([x, y, _], question) = (columns(item), item.text("question").unwrap());
            assert!(question.find(x).unwrap() < question.find(y).unwrap(), "{question}");
        }
        Draw::new("rows", seed, 0).shuffle(&mut links);
        assert_eq!(items.len(), 45);
        let again = draw(&LinkGraph::new(links), 45, BOTH).unwrap();
        assert_eq!(items, again);
    }
}

#[test]
fn a_small_graph_is_refused_with_the_number_that_it_can_give() {
    // Five usable links: two for each cohort, which with one unrelated pair make three items.
    let graph = graph("a > b; c > d; e > f; g ! h; i > j; k > l; l > k; m > m");
    let refusal = draw(&graph, 60, BOTH).unwrap_err();
    let problem = "this graph can give 3 items for each of the dev and held-out cohorts, not 60: \
        it has 5 stated links that run one way only";
    assert_eq!((refusal.problem(), refusal.keys()), (problem, Some(&[][..])));
    let open = Cohort::Open { seed: 1 };
    assert_eq!([3, 4].map(|n| draw(&graph, n, BOTH).is_ok()), [true, false]);
    assert_eq!(
        [7, 8, usize::MAX].map(|n| draw(&graph, n, open).is_ok()),
        [true, false, false]
    );
}

#[test]
fn a_graph_with_a_path_between_all_pairs_has_no_none_to_give() {
    let refusal = draw(&graph("a > b; b > c; c > d; d > e; e > f"), 3, Cohort::Open { seed: 1 }).unwrap_err();
    assert_eq!(
        refusal.problem(),
        "this graph can give 2 items, not 3: it has 0 pairs with no path between them"
    );
}

#[test]
fn a_frozen_answer_is_contradicted_by_a_new_path_a_reverse_link_or_a_lost_link() {
    let item = |answer: &str| Item::new("1").with("x", "a").with("y", "b").with("answer", answer);
    for (today, expected) in [
        ("A > b; b > c", [false, true, true]),
        ("b ! a", [true, false, true]),
        ("a > c", [true, true, false]),
        ("a > b; b > a", [true; 3]),
        ("b > c; c ! a", [true; 3]),
    ] {
        assert_eq!(contradicts(&graph(today), &ANSWERS.map(item)), expected, "{today}");
    }
}

#[test]
fn a_seed_gives_the_items_that_it_always_gave() {
    let graph = LinkGraph::new(random_links(1, &plain_names(40), 5, 40));
    let items = [BOTH, Cohort::Dev { seed: 1, held_out: 2 }].map(|cohort| draw(&graph, 3, cohort).unwrap());
    assert_eq!(
        serde_json::json!(items),
        include_str!("pinned.json").parse::<serde_json::Value>().unwrap()
    );
}
