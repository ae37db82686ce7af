use super::*;
use crate::causal::links::samples::{awkward_names, graph, plain_names, random_links};
use crate::score::causal::lookup::{Case, read};
use crate::suite::Cohort;
use crate::suite::lookup::draw;
use crate::trial::{Item, Reply};

fn scored(graph: &LinkGraph, item: &Item, v2: bool, as_json: bool) -> Case {
    let json = reply(graph, item.text("question").unwrap(), v2);
    let mut reply = Reply::from_text(json["text"].as_str().unwrap());
    if as_json {
        reply.fields.insert("links".into(), json["links"].clone());
    }
    read(graph, item, &reply).unwrap()
}

const INCIDENTS: &str = "oom kill > swap filled to 1.8g/2g; swap filled to 1.8g/2g > slow logins; \
    memory cap ! oom kill; cache leak > oom kill; db > search and replace job; root cause review > security flag block; \
    db failover > slow logins";

fn first_line(question: &str) -> String {
    reply(&graph(INCIDENTS), question, true)["text"]
        .as_str()
        .unwrap()
        .lines()
        .next()
        .unwrap()
        .to_owned()
}

#[test]
fn v2_passes_every_control_on_graphs_with_awkward_names() {
    for seed in 0..25 {
        let graph = LinkGraph::new(random_links(seed, &awkward_names(seed, 150), 5, 220));
        for item in draw(&graph, 60, Cohort::Open { seed }).unwrap() {
            let case = scored(&graph, &item, true, true);
            assert!(case.correct, "seed {seed}: {item:?} gave {case:?}");
        }
    }
}

#[test]
fn the_text_of_either_version_scores_as_its_list_does_and_v1_fails_most_controls() {
    let graph = LinkGraph::new(random_links(1, &plain_names(120), 6, 200));
    let items = draw(&graph, 60, Cohort::Open { seed: 1 }).unwrap();
    let correct = [false, true].map(|v2| {
        items
            .iter()
            .for_each(|item| assert_eq!(scored(&graph, item, v2, false), scored(&graph, item, v2, true)));
        items
            .iter()
            .filter(|item| scored(&graph, item, v2, true).correct)
            .count()
    });
    assert!(correct[0] < 30 && correct[1] == 60, "{correct:?}");
}

#[test]
fn v2_finds_a_link_however_it_is_asked_for() {
    for question in [
        "does an oom kill cause swap filled to 1.8g/2g?",
        "Was the swap filled to 1.8g/2g due to an OOM-kill",
        "Could swap filled to 1.8g/2g bring about oom kill?",
        "Quick one: is there a link between 'oom kill' and \"swap filled to 1.8g/2g\"?",
        "Are oom kill and swap filled to 1.8g/2g related?",
        "I wonder whether the oom kill we saw last night led to swap filling, any idea?",
        "oom kill, swap filled to 1.8g/2g: which came first?",
        "What are the effects of oom kills?",
        "What happens after an oom kill?",
        "Why was swap filled to 1.8g/2g?",
        "What is swap filled to 1.8g/2g caused by?",
        "what's the root cause of swap filled to 1.8g/2g",
    ] {
        assert_eq!(
            first_line(question),
            "oom kill -causes(+)-> swap filled to 1.8g/2g",
            "{question}"
        );
    }
    for (question, link) in [
        ("What causes oom kill?", "cache leak -causes(+)-> oom kill"),
        ("What protects against oom kill?", "memory cap -causes(-)-> oom kill"),
        (
            "Does db trigger search and replace job?",
            "db -causes(+)-> search and replace job",
        ),
        (
            "Does root cause review cause security flag block?",
            "root cause review -causes(+)-> security flag block",
        ),
    ] {
        assert_eq!(first_line(question), link, "{question}");
    }
}

#[test]
fn the_questions_own_words_are_not_taken_into_a_name() {
    let graph = graph(
        "c > d; c does what > e; triggers > full; cause full > does; eu > f; a eu is > g; eu > %; or the reverse > h",
    );
    for (question, to) in [
        ("What does c lead to?", "d"),
        ("Does eu cause “%”, or the reverse?", "%"),
        ("Does triggers cause full?", "full"),
        ("Is eu a result of f?", "f"),
    ] {
        assert_eq!(reply(&graph, question, true)["links"][0]["to"], to, "{question}");
    }
}

#[test]
fn v2_says_what_is_missing_and_does_not_guess() {
    let text = |question| reply(&graph(INCIDENTS), question, true)["text"].clone();
    let expected = "cache leak -causes(+)-> oom kill\nNO RECORDED LINK from “oom kill” to “cache leak”.";
    assert_eq!(text("Does oom kill cause cache leak?"), expected);
    assert_eq!(
        text("Does db vacuum cause slow logins?"),
        "NO RECORDED LINK: no one recorded thing matches “db vacuum”."
    );
    for question in [
        "",
        "?",
        "What causes?",
        "How are you?",
        "What causes cache misses?",
        &"a cause and “".repeat(2000),
    ] {
        assert!(first_line(question).starts_with(NO_LINK), "{question}");
    }
}

#[test]
fn a_counterfactual_is_the_same_in_both_versions_and_is_called_qualitative() {
    for question in [
        "What if oom kill hadn't happened?",
        "Suppose the OOM kills had never occurred.",
        "What changes without oom kill?",
    ] {
        for reply in [false, true].map(|v2| reply(&graph(INCIDENTS), question, v2)) {
            assert_eq!(
                (&reply["lost"], &reply["kept"]),
                (&json!(["swap filled to 1.8g/2g"]), &json!(["slow logins"]))
            );
            let text = reply["text"].as_str().unwrap();
            assert!(text.contains("qualitative") && text.ends_with("slow logins, still supported by db failover"));
        }
    }
}

#[test]
fn the_shipped_graph_gives_two_cohorts_of_400_controls_which_v2_passes() {
    let source = crate::suite::GraphSource::File("suites/graph/links.csv".into());
    let graph = source.load(env!("CARGO_MANIFEST_DIR").as_ref()).unwrap();
    let items = draw(&graph, 400, Cohort::Dev { seed: 1, held_out: 2 }).unwrap();
    assert_eq!(
        items
            .iter()
            .filter(|item| scored(&graph, item, true, true).correct)
            .count(),
        400
    );
}
