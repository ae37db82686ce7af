//! Runs that stop as soon as their rules are decided.

use std::collections::BTreeSet;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::stand_in::{completion, text};
use crate::support::{Call, Project, Response, assert_near, findings, pair};

/// A hundred questions and five looks. The new arm wins three items in four, so the first look ships it.
fn with_looks(project: Project) -> Project {
    project.questions(100).set("analysis", "{looks: 5}");
    project
}

/// The old arm misses the items for which `new_wins`, and the new arm is always right.
fn win_only(project: &Project, new_wins: fn(usize) -> bool) {
    project.server.answer(move |call| {
        let is_right = call.is_new() || !new_wins(call.number());
        call.is_seat()
            .then(|| text(if is_right { 2 * call.number() } else { 1 }))
    });
}

fn items_asked(project: &Project) -> BTreeSet<usize> {
    let calls = project.server.calls();
    calls.iter().filter(|call| call.is_seat()).map(Call::number).collect()
}

fn outcome(summary: &Value, rule: &str) -> (Value, Value) {
    let rule = &summary["rules"][rule];
    (rule["outcome"].clone(), rule["look"].clone())
}

#[test]
fn a_clear_gain_ships_at_the_first_look_and_the_summary_says_what_that_saved() {
    let project = with_looks(Project::new());
    win_only(&project, |_| true);
    let summary = project.run(0);
    assert_eq!(outcome(&summary, "better"), (json!("ship"), json!(1)));
    assert_eq!(summary["looks"], json!({"planned": 5, "taken": 1, "calls_saved": 160}));
    assert_eq!(summary["tracks"]["qa"]["n"], 20);
    assert_eq!(summary["tracks"]["qa"]["planned"], 100);
    assert_near(&summary["level"], 0.99875);
    // Twenty of twenty, with a tail of 0.1 × 0.025 / 4.
    let lower = &summary["tracks"]["qa"]["arms"]["new"]["correct"]["lower"];
    assert_near(lower, 0.000_625_f64.powf(1.0 / 20.0));
    assert_eq!(project.server.calls().len(), 40);

    project
        .bench("run T")
        .exits(0)
        .says("stopped at look 1 of 5, which saved about 160 calls")
        .says("tends to overstate")
        .says("20 items of the 100 planned");
    assert_eq!(project.server.calls().len(), 40);
    project.remove("sealed/T").remove("suites");
    project.bench("gate T --format env").exits(0).says("NEW=1");
    project.bench("verify").exits(0);
}

#[test]
fn the_first_look_is_a_fixed_sample_of_the_whole_file() {
    let project = with_looks(Project::new());
    win_only(&project, |_| true);
    project.run(0);
    // Stored runs can be finished only if later releases draw the same order.
    let expected = [
        5, 6, 7, 10, 18, 21, 22, 23, 35, 37, 38, 40, 46, 48, 54, 60, 61, 85, 86, 90,
    ];
    assert_eq!(items_asked(&project), BTreeSet::from(expected));
}

#[test]
fn a_worse_arm_is_held_early_and_leaves_while_the_other_rule_goes_on() {
    let project = with_looks(Project::new());
    project
        .edit("  old: {}\n", "  old: {}\n  bad: {model: bad}\n")
        .edit(
            "ship:\n",
            "ship:\n  worse: {arm: bad, against: old, when: [qa.correct.diff_lower > 0]}\n",
        )
        .set("when", "[qa.correct.losses == 0]");
    let is_bad = |call: &Call| call.body["model"] == "bad";
    project
        .server
        .answer(move |call| Some(text(if is_bad(call) { 1 } else { 2 * call.number() })));
    let summary = project.run(0);
    assert_eq!(outcome(&summary, "worse"), (json!("hold"), json!(1)));
    assert_eq!(outcome(&summary, "better"), (json!("ship"), json!(5)));
    assert_eq!(project.server.count(is_bad), 20);
    assert_eq!(summary["looks"]["calls_saved"], 80);
    assert_eq!(summary["voids"], 0);
    let arms = &summary["tracks"]["qa"]["arms"];
    assert_eq!([&arms["bad"]["correct"]["n"], &arms["new"]["correct"]["n"]], [20, 100]);
    for format in ["html", "csv", "markdown"] {
        project.bench(&format!("report T --format {format}")).exits(0);
    }
}

#[test]
fn no_call_of_a_later_look_starts_while_one_of_this_look_is_in_flight() {
    let project = with_looks(Project::new());
    project.edit("concurrency: 2", "concurrency: 64");
    win_only(&project, |_| true);
    project.server.hold_after(39);
    let running = project.start("run T --json");
    project.server.wait_until_holding(1);
    running.wait_for_note("look 1 of 5");
    project.server.release();
    assert_eq!(pair(&running.finish().exits(0).json(), "correct")["wins"], 20);
    assert_eq!(project.server.calls().len(), 40);
}

#[test]
fn a_run_that_is_killed_within_or_between_looks_resumes_to_the_same_result() {
    let start = || {
        let project = with_looks(Project::new());
        win_only(&project, |number| number % 4 == 0);
        project
    };
    let undisturbed = start();
    let expected = undisturbed.run(0);
    assert!(expected["looks"]["taken"].as_u64() > Some(1));
    for answered in [25, 40, 55] {
        let project = start();
        project.server.hold_after(answered);
        let running = project.start("run T");
        project.server.wait_until_holding(2);
        running.signal(Signal::KILL);
        running.finish();
        project.server.release();
        let unfinished = project.bench("gate T --json").exits(4).json();
        assert!(unfinished["tracks"]["qa"]["pairs"].is_null());
        let resumed = project.run(0);
        for part in ["looks", "rules", "tracks"] {
            assert_eq!(findings(&resumed[part]), findings(&expected[part]), "{part}");
        }
        assert_eq!(items_asked(&project), items_asked(&undisturbed));
    }
}

#[test]
fn a_tolerated_void_is_not_asked_again_once_its_look_is_decided() {
    let project = with_looks(Project::new());
    project
        .set("analysis", "{looks: 5, tolerate_voids: 1}")
        .set("when", "[qa.correct.losses <= 1]")
        .set("budget", "{calls: 60}");
    project
        .server
        .answer(|call| (call.index == 0).then(|| Response::new(400, "no")));
    project.run(4);
    project.set("budget", "{calls: 500}").amend("more");
    let summary = project.run(0);
    assert_eq!((&summary["voids"], &summary["cost"]["calls"]), (&json!(1), &json!(200)));
}

#[test]
fn too_many_voids_leave_a_look_undecided_until_they_are_repaired() {
    let project = with_looks(Project::judged());
    project
        .server
        .answer(|call| (call.is_verdict() && call.index > 70).then(|| completion("")));
    assert_eq!(project.run(3)["looks"]["taken"], 0);
    project.server.recover();
    assert_eq!(project.run(0)["rules"]["better"]["outcome"], "ship");
}

#[test]
fn asking_and_judging_apart_goes_one_look_at_a_time() {
    let project = with_looks(Project::judged());
    project.set("when", "[qa.correct.wins >= 21]");
    project.bench("run T --ask-only").exits(4);
    assert_eq!(project.server.calls().len(), 40);
    project.bench("rejudge --voids T").says("bench run T");
    assert_eq!(project.server.count(Call::is_seat), 40);
    assert_eq!(project.bench("gate T --json").exits(4).json()["looks"]["taken"], 1);
    assert_eq!(outcome(&project.run(0), "better"), (json!("ship"), json!(2)));
}

#[test]
fn a_dev_run_asks_every_item_and_a_shard_is_refused() {
    let project = with_looks(Project::new());
    let dev = project.bench("run T --dev --json").exits(0).json();
    assert_eq!(pair(&dev, "correct")["n"], 100);
    assert!(dev["looks"].is_null());
    project.bench("seal T").exits(0);
    project.bench("run T --shard 1/2").exits(2).says("looks");
}

#[test]
fn looks_that_cannot_work_are_refused() {
    for (key, value, said) in [
        ("analysis", "{looks: 0}", "from 1 to 10"),
        ("analysis", "{looks: 11}", "from 1 to 10"),
        ("when", "[qa.correct.diff_upper > 0]", "a wide interval"),
        ("when", "[qa.correct.diff_lower == 0]", "a wide interval"),
    ] {
        with_looks(Project::new()).set(key, value).is_refused().says(said);
    }
}
