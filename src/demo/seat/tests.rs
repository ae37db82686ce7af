use super::*;
use crate::causal::links::samples::{self, awkward_names, random_links};
use crate::causal::links::{Link, Sign};
use crate::suite::{Cohort, links};

const OLD: Switches = Switches {
    lookup_v2: false,
    routing_v2: false,
};
const LIVE: Switches = Switches {
    lookup_v2: true,
    routing_v2: false,
};
const NEW: Switches = Switches {
    lookup_v2: true,
    routing_v2: true,
};

/// The last line, and the tools called.
fn asked(graph: &LinkGraph, question: &str, switches: Switches) -> (String, String) {
    let reply = reply(graph, question, switches);
    let tools: Vec<_> = reply["tool_calls"]
        .as_array()
        .unwrap()
        .iter()
        .map(|call| call["name"].as_str().unwrap())
        .collect();
    (
        reply["text"].as_str().unwrap().lines().last().unwrap().to_owned(),
        tools.join(" "),
    )
}

fn noted(note: &str, stated: bool) -> LinkGraph {
    let link = Link::new("log flood", "disk full", Sign::Causes);
    LinkGraph::new(vec![Link {
        source_text: Some(note.to_owned()),
        stated,
        ..link
    }])
}

#[test]
fn without_notes_it_knows_a_link_only_if_it_calls_the_tool_or_routing_shows_it() {
    let graph = samples::graph("log flood > disk full");
    let searched = ("ANSWER: NONE".into(), "search_notes search_notes".into());
    assert_eq!(asked(&graph, "Does disk full lead to log flood?", LIVE), searched);
    assert_eq!(
        asked(&graph, "Does disk full cause log flood?", LIVE),
        ("ANSWER: REVERSE".into(), "causal".into())
    );
    assert_eq!(
        asked(&graph, "Does disk full lead to log flood?", NEW),
        ("ANSWER: REVERSE".into(), String::new())
    );
}

#[test]
fn the_old_routing_misses_a_capital_letter() {
    let graph = samples::graph("log flood > disk full");
    assert_eq!(
        asked(&graph, "what led to disk full? Was it log flood?", LIVE).0,
        "ANSWER: REVERSE"
    );
    assert_eq!(
        asked(&graph, "What led to disk full? Was it log flood?", LIVE).0,
        "ANSWER: NONE"
    );
}

#[test]
fn it_reads_a_direction_from_a_notes_wording_or_else_from_its_order() {
    for (note, answer) in [
        ("The log flood led to disk full.", "FORWARD"),
        ("Disk full again, because of a log flood.", "FORWARD"),
        ("Disk full was caused by the log flood.", "FORWARD"),
        ("Disk full at noon. Also a log flood.", "REVERSE"),
        ("The log flood filled the volume.", "NONE"),
    ] {
        let (line, tools) = asked(&noted(note, true), "Does log flood lead to disk full?", OLD);
        assert_eq!(
            (line, &*tools),
            (format!("ANSWER: {answer}"), "search_notes read_note search_notes"),
            "{note}"
        );
    }
}

#[test]
fn a_note_overrules_a_loose_link_but_not_a_stated_one() {
    let answer = |stated| {
        asked(
            &noted("Log flood because of disk full.", stated),
            "Does log flood affect disk full?",
            NEW,
        )
        .0
    };
    assert_eq!([answer(true), answer(false)], ["ANSWER: FORWARD", "ANSWER: REVERSE"]);
}

#[test]
fn with_both_repairs_it_understands_every_wording_of_the_links_suite() {
    for seed in 0..12 {
        let graph = LinkGraph::new(random_links(seed, &awkward_names(seed, 150), 5, 220));
        for item in links::draw(&graph, 30, Cohort::Open { seed }).unwrap() {
            let (line, _) = asked(&graph, item.text("question").unwrap(), NEW);
            assert_eq!(line, format!("ANSWER: {}", item.text("answer").unwrap()), "{item:?}");
        }
    }
}

#[test]
fn it_says_that_it_cannot_tell_what_it_has_no_record_of() {
    assert!(
        asked(&noted("A note.", true), "What is 2 + 2?", NEW)
            .0
            .starts_with("I can't tell")
    );
}
