//! Less common shapes of plan, each followed from the question file to the decision.

use serde_json::{Value, json};

use crate::support::{Project, Response, assert_near, fenced_blocks, mean, pair, repository, stand_in};

/// A third arm for the stand-in seat, which answers as `new` does.
const TWIN: &str = "  twin: {system: Be brief., switches: {NEW: on}}\ntracks:";

fn ships(project: &Project) -> bool {
    let gate = project.bench("gate T");
    assert!(matches!(gate.code, Some(0 | 1)), "{gate}");
    gate.code == Some(0)
}

#[test]
fn a_rule_can_bound_a_cost_ratio_a_difference_or_a_mean_from_either_side() {
    // On every item `new` costs half as much as `old`. It also wins 36 of 48 items, and `old` gets 12 right.
    let cases = [
        ("qa.usd.ratio_upper < 0.8", true),
        ("qa.usd.ratio_upper < 0.5", false),
        ("qa.usd.ratio_lower > 0.3", true),
        ("qa.usd.ratio_lower > 0.5", false),
        ("qa.correct.diff_upper < 95pp", true),
        ("qa.correct.diff_upper < 75pp", false),
        ("qa.wrong.mean_upper < 10%", true),
        // No failure in 48 leaves an exact upper bound of 1 - 0.025^(1/48), which is 7.4%.
        ("qa.wrong.mean_upper < 7%", false),
    ];
    let project = Project::new();
    let conditions = cases.map(|(condition, _)| condition);
    project.questions(48).set("when", &json!(conditions).to_string());
    project.set(
        "score",
        "{correct: {kind: exact}, wrong: {kind: regex, pattern: '[13579]`'}}",
    );
    project.server.answer(|call| {
        let number = call.number();
        let is_right = call.is_new() || number.is_multiple_of(4);
        let text = format!("`{}`", 2 * number + usize::from(!is_right));
        let price = if call.is_new() { 0.001 } else { 0.002 };
        Some(Response::ok(json!({"text": text, "usd": price * (50 + number) as f64})))
    });

    let summary = project.run(0);
    for (index, (condition, passes)) in cases.into_iter().enumerate() {
        let outcome = &summary["rules"]["better"]["conditions"][index];
        assert_eq!(outcome["holds"], passes, "{condition}: {outcome:#}");
    }
}

#[test]
fn clusters_in_the_question_file_widen_the_interval_enough_to_change_the_decision() {
    // `new` wins all but the multiples of four. In four clusters, one gains nothing and three gain all.
    let run_with = |cluster_of: fn(usize) -> usize| {
        let project = Project::new();
        let rows: String = (1..=48)
            .map(|n| format!("q{n},Double {n},{},c{}\n", 2 * n, cluster_of(n)))
            .collect();
        project.write("suites/doubles.csv", format!("id,question,answer,cluster\n{rows}"));
        project.set("when", "[qa.correct.diff_lower > 40pp]");
        let summary = project.run(0);
        assert_near(&pair(&summary, "correct")["diff"], 0.75);
        ships(&project)
    };
    assert!(run_with(|n| n));
    assert!(!run_with(|n| n % 4));
}

#[test]
fn each_arm_is_asked_at_its_own_endpoint() {
    let project = Project::new();
    let second_seat = "  other: {kind: http, url: \"${SERVER}/seat/other\"}\nswitches:";
    project.edit("switches:", second_seat);
    project.set("new", "{endpoint: other, switches: {NEW: on}}");

    let summary = project.run(0);
    for call in project.server.calls() {
        assert_eq!(call.target.ends_with("/other"), call.is_new(), "{call:?}");
    }
    assert_eq!(mean(&summary, "old", "correct"), 0.25);
    assert_eq!(mean(&summary, "new", "correct"), 1.0);
    assert!(ships(&project));
}

#[test]
fn a_track_asks_only_the_arms_that_it_lists() {
    let project = Project::new();
    project.edit("tracks:", TWIN);
    let second_track = "  all:\n    suite: {kind: questions, file: suites/doubles.csv, score: exact}\nship:";
    project
        .edit("repeats: 1", "arms: [old, new]")
        .edit("ship:", second_track);

    let summary = project.run(0);
    let arms_of = |track: &str| summary["tracks"][track]["arms"].as_object().unwrap().len();
    assert_eq!([arms_of("qa"), arms_of("all")], [2, 3]);
    assert_eq!(project.server.calls().len(), 12 * 2 + 12 * 3);
}

#[test]
fn a_server_may_say_whether_a_failure_is_worth_a_retry() {
    let calls_after = |failure: Response, code: i32| {
        let project = Project::new();
        project.questions(1).edit("concurrency: 2", "concurrency: 1");
        project
            .server
            .answer(move |call| (call.index == 0).then(|| failure.clone()));
        project.run(code);
        let first = project.server.calls()[0].is_new();
        project.server.count(|call| call.is_new() == first)
    };
    let bad_request = Response::new(400, "not now").header("retry-after-ms", "1");
    assert_eq!(calls_after(bad_request.clone(), 3), 1);
    assert_eq!(calls_after(bad_request.header("x-should-retry", "true"), 0), 2);
    assert_eq!(calls_after(stand_in::overloaded(), 0), 2);
    assert_eq!(
        calls_after(stand_in::overloaded().header("x-should-retry", "false"), 3),
        1
    );
}

#[test]
fn the_gain_that_check_calls_detectable_is_the_one_with_80_percent_power() {
    let project = Project::new();
    project.questions(100);
    let forecast = project.bench("check T --json").exits(0).json();
    let detectable = forecast["tracks"]["qa"]["detectable"].as_f64().unwrap();
    // Connor's (1987) normal approximation gives 15.2 points for 100 pairs that disagree 30% of the time.
    assert!((0.152..0.17).contains(&detectable), "{detectable}");
    let command = format!("power --json --discordance 0.3 --n 100 --effect {detectable}");
    let power = project.bench(&command).exits(0).json()["power"].as_f64().unwrap();
    assert!((0.8..0.81).contains(&power), "{power}");
}

#[test]
fn the_oracle_answers_the_manuals_examples_and_the_items_of_a_generated_suite() {
    let answers = |project: &Project| -> Vec<Value> {
        let printed = project.bench("oracle cases.jsonl").exits(0).stdout;
        let lines = printed.lines().map(|line| line.parse::<Value>().unwrap());
        lines.map(|line| line["answer"].clone()).collect()
    };
    let project = Project::shipped();
    let page = std::fs::read_to_string(repository().join("docs/worlds.md")).unwrap();
    let blocks = fenced_blocks(&page);
    let examples = blocks.into_iter().filter(|block| block.info == "json");
    project.write("cases.jsonl", examples.map(|block| block.text).collect::<String>());
    // In the first, y is the coin e, which x says nothing about. The second is the bow graph of Pearl (1995).
    assert_eq!(answers(&project), [json!("3/10"), json!(false)]);

    project.write("cases.jsonl", project.bench("items SCM").exits(0).stdout);
    assert_eq!(answers(&project).len(), 120);
}

#[test]
fn the_shipped_worlds_and_lookup_plans_ship_their_repairs() {
    for (id, size, track, repaired) in [
        ("SCM", "n: 120", "worlds", "calculus"),
        ("LOOKUP", "n: 400", "controls", "v2"),
    ] {
        let project = Project::shipped();
        project.replace(&format!("prereg/{id}.yaml"), size, "n: 36");
        let summary = project.bench(&format!("run {id} --json")).exits(0).json();
        assert_eq!(
            summary["tracks"][track]["arms"][repaired]["correct"]["mean"], 1.0,
            "{id}"
        );
        project.bench(&format!("gate {id}")).exits(0);
    }
}
