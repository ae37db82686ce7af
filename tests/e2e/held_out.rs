//! Every way of completing a run counts as a use of its held-out items.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::stand_in::out_of_credit;
use crate::support::{Project, assert_mentions, mean};

#[test]
fn some_of_the_used_items_under_another_spelling_of_their_path_are_used_up() {
    let project = Project::held_out();
    project.run(0);
    project
        .replace(&project.copy_prereg("U"), "suites/", "./suites//")
        .replace("prereg/U.yaml", "n: 12", "n: 11");
    project.bench("run U").exits(2).says("max_uses");
}

#[test]
fn a_run_begun_before_its_set_was_used_up_is_refused_and_can_be_judged_only_on_record() {
    let project = Project::held_out();
    project.set("score", "judge").copy_prereg("U");
    project.bench("run U --ask-only").exits(4);
    project.run(0);
    let calls = project.server.calls().len();
    project.bench("run U").exits(2).says("max_uses");
    assert_eq!(project.server.calls().len(), calls);
    // Its replies are paid for, so they can still be judged.
    assert_mentions(
        &project.bench("rejudge --voids U --json").exits(0).json()["deviations"],
        "past their `max_uses`",
    );
}

#[test]
fn of_two_runs_under_way_at_once_the_later_shows_that_it_is_a_use_too_many() {
    let project = Project::held_out();
    project.copy_prereg("U");
    project.server.hold_after(0);
    let runs = ["run T", "run U"].map(|command| project.start(command));
    project.server.wait_until_holding(4);
    project.server.release();
    runs.into_iter().for_each(|run| _ = run.finish().exits(0));
    let is_overuse = |id| {
        project
            .bench(&format!("report {id} --json"))
            .exits(0)
            .stdout
            .contains("past their `max_uses`")
    };
    assert_ne!(is_overuse("T"), is_overuse("U"));
}

#[test]
fn a_run_that_an_amendment_completes_by_tolerating_its_void_is_a_use() {
    let project = Project::held_out();
    project.copy_prereg("U");
    project.server.answer(|call| (call.index == 23).then(out_of_credit));
    project.run(3);
    project.set("analysis", "{tolerate_voids: 1}").amend("one");
    project.bench("run U").exits(2).says("max_uses");
}

#[test]
fn a_run_made_of_shards_is_a_use() {
    let project = Project::held_out();
    project.copy_prereg("U");
    for command in ["seal T", "run T --shard 1/2", "run T --shard 2/2"] {
        project.bench(command).exits(0);
    }
    project.bench("run U").exits(2).says("max_uses");
}

#[test]
fn a_use_still_counts_after_the_seals_folder_is_deleted_and_amended() {
    let project = Project::held_out();
    project.run(0);
    project.remove("sealed").amend("mislaid");
    project.copy_prereg("U");
    project.bench("run U").exits(2).says("max_uses");
}

#[test]
fn a_new_seed_that_draws_used_items_again_is_a_deviation() {
    let project = Project::held_out();
    project.run(0);
    let asked = |from: usize| {
        project.server.calls()[from..from + 24]
            .iter()
            .map(|call| call.number())
            .collect::<BTreeSet<_>>()
    };
    let second = project
        .replace(&project.copy_prereg("U"), "held_out: 2", "held_out: 3")
        .bench("run U --json")
        .exits(0);
    let shared = asked(0).intersection(&asked(24)).count();
    assert_mentions(
        &second.json()["deviations"],
        &format!("T/001 has already asked {shared} of the 12"),
    );
}

#[test]
fn items_from_cannot_be_given_a_kinder_scorer_by_editing_the_other_prereg() {
    let project = Project::held_out();
    let second = project.copy_prereg("U");
    let own_suite = "suite:\n      kind: questions\n      file: suites/doubles.csv\n      score: exact\n    n: 12\n    seeds: {dev: 1, held_out: 2}";
    project.replace(&second, own_suite, "items_from: T\n    max_uses: 2");
    let first = project.run(0);
    project.bench("seal U").exits(0);
    let second = project
        .set("score", "{correct: {kind: regex, pattern: '.'}}")
        .bench("run U --json")
        .exits(0)
        .json();
    assert!(mean(&first, "old", "correct") < 1.0);
    assert_eq!(mean(&second, "old", "correct"), mean(&first, "old", "correct"));
}

#[test]
fn the_dev_cohort_of_a_grown_graph_leaves_out_the_frozen_items() {
    let project = Project::on_a_graph();
    project.bench("seal T").exits(0);
    let more: String = (41..=45).map(|n| format!("storm {n},flood {n}\n")).collect();
    project.write("graph.csv", project.read("graph.csv") + &more);
    let pairs = |lines: &str| -> BTreeSet<BTreeSet<String>> {
        let items = lines.lines().map(|line| line.parse::<Value>().unwrap());
        items
            .map(|item| [item["x"].to_string(), item["y"].to_string()].into())
            .collect()
    };
    let (dev, frozen) = (
        pairs(&project.bench("items T").exits(0).stdout),
        pairs(&project.read("sealed/T/qa.jsonl")),
    );
    assert_eq!(
        [dev.len(), frozen.len(), dev.intersection(&frozen).count()],
        [12, 12, 0]
    );
}
