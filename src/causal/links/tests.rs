use std::collections::BTreeSet;

use super::samples::{graph, has_path, plain_names, random_links};
use super::*;
use crate::stats::Draw;

fn but_for(written: &str, removed: &str) -> (String, String) {
    let graph = graph(written);
    let result = graph.but_for(graph.named(removed).unwrap());
    let names = |nodes: &[Node]| nodes.iter().map(|&node| graph.name(node)).collect::<Vec<_>>().join(" ");
    let kept: Vec<_> = result
        .kept
        .iter()
        .map(|(node, by)| format!("{} by {}", graph.name(*node), names(by)))
        .collect();
    (names(&result.lost), kept.join(", "))
}

#[test]
fn an_effect_with_another_cause_is_kept_and_a_preventer_is_no_cause() {
    let (lost, kept) = but_for(
        "leak > flood; flood > mould; leak > bill; meter > bill; pump ! flood; bill > call",
        "leak",
    );
    assert_eq!((&*lost, &*kept), ("flood mould", "bill by meter, call by bill"));
}

#[test]
fn what_the_removed_node_prevents_is_not_its_effect() {
    assert_eq!(but_for("x ! a; a > b", "x"), (String::new(), String::new()));
}

#[test]
fn a_cycle_stands_only_while_something_outside_feeds_it() {
    assert_eq!(
        but_for("x > a; a > b; b > a; b > b; b > x", "x"),
        ("a b".into(), String::new())
    );
    assert_eq!(
        but_for("x > a; a > b; b > a; o > b", "x"),
        (String::new(), "a by b, b by a o".into())
    );
    // What feeds only the removed node feeds nothing beyond it.
    assert_eq!(
        but_for("x > a; o > a; a > x; x > b", "x"),
        ("b".into(), "a by o".into())
    );
}

#[test]
fn names_that_differ_by_case_spacing_or_composition_are_one_node() {
    let graph = graph("Disk  Full > e\u{301}chec; disk full > b; disk full > Échec");
    assert_eq!(graph.nodes().len(), 3);
    assert_eq!(graph.name(graph.named("DISK FULL").unwrap()), "disk full");
}

#[test]
fn a_respelling_counts_only_if_it_fits_one_node() {
    let graph = graph("oom kill > C++; C > pool empty");
    let meant = |name| graph.meant(name).map(|node| graph.name(node));
    assert_eq!(
        [meant("OOM-kill"), meant("empty pool"), meant("c")],
        [Some("oom kill"), Some("pool empty"), Some("C")]
    );
    assert_eq!([meant("C#"), meant("?"), meant("oom")], [None; 3]);
}

#[test]
fn signs_are_read_as_people_write_them() {
    for text in ["+", " 1", "+1", "1.0", "1,00", "Causes"] {
        assert_eq!(Sign::parse(text), Some(Sign::Causes), "{text}");
    }
    for text in ["-", "−", "–", "-1", "−1.0", "prevents"] {
        assert_eq!(Sign::parse(text), Some(Sign::Prevents), "{text}");
    }
    for text in ["0", "10", "-0", "0.0", "-0.0", "0.5", "+-", ""] {
        assert_eq!(Sign::parse(text), None, "{text}");
    }
}

#[test]
fn unrelated_pairs_are_exactly_those_that_a_plain_search_finds() {
    for seed in 0..120 {
        let size = if seed < 3 { 90 } else { 2 + seed as usize % 9 };
        let links = random_links(seed, &plain_names(size), size, 1 + seed as usize % 7 + size / 2);
        let graph = LinkGraph::new(links.clone());
        let mut expected = Vec::new();
        for (a, b) in graph
            .nodes()
            .flat_map(|a| graph.nodes().map(move |b| (a, b)))
            .filter(|(a, b)| a < b)
        {
            let (x, y) = (graph.name(a), graph.name(b));
            let related = has_path(&links, x, y) || has_path(&links, y, x);
            assert_eq!(graph.related(&[(a, b)]), [related]);
            expected.extend((!related).then_some((a, b)));
        }
        let mut found: Vec<_> = graph.unrelated_pairs(Draw::new("test", seed, 0)).collect();
        found.sort();
        assert_eq!(found, expected, "seed {seed}");
    }
}

#[test]
fn the_one_unrelated_pair_of_a_long_chain_is_found() {
    let mut links: Vec<_> = (0..30_000)
        .map(|i| Link::new(i.to_string(), (i + 1).to_string(), Sign::Causes))
        .collect();
    links.extend(samples::links("500 > twin; twin > 502"));
    let graph = LinkGraph::new(links);
    let pairs = graph.unrelated_pairs(Draw::new("test", 1, 0));
    assert_eq!(
        pairs.map(|(a, b)| (graph.name(a), graph.name(b))).collect::<Vec<_>>(),
        [("501", "twin")]
    );
}

#[test]
fn the_first_unrelated_pairs_are_spread_over_the_nodes() {
    let graph = LinkGraph::new(random_links(1, &plain_names(800), 4, 800));
    let pairs = graph.unrelated_pairs(Draw::new("test", 1, 0)).take(100);
    assert!(pairs.flat_map(|(a, b)| [a, b]).collect::<BTreeSet<_>>().len() > 120);
}
