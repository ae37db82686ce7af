//! Held-out items are counted one by one, and draws leave alone what the root has used.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Project, notice_kinds};

/// Runs a command that must succeed. Gives its JSON, and the numbers that the seat was asked to double.
#[track_caller]
fn asked(project: &Project, command: &str) -> (Value, BTreeSet<usize>) {
    let before = project.server.calls().len();
    let summary = project.bench(&format!("{command} --json")).exits(0).json();
    let calls = project.server.calls();
    (summary, calls[before..].iter().map(|call| call.number()).collect())
}

fn rows(numbers: impl IntoIterator<Item = usize>) -> String {
    let rows = numbers.into_iter().map(|n| format!("Double {n},{}\n", 2 * n));
    format!("question,answer\n{}", rows.collect::<String>())
}

/// Holds out all of twelve questions.
fn whole_file() -> Project {
    let project = Project::held_out();
    project.write("suites/doubles.csv", rows(1..=12));
    project
}

/// Draws twelve fresh questions of forty.
fn fresh() -> Project {
    let project = Project::held_out();
    project.questions(40).edit("n: 12", "n: 12\n    fresh: true");
    project
}

#[test]
fn used_items_are_still_used_in_another_spelling_order_file_or_column() {
    let project = whole_file();
    project.run(0);
    let disguised = rows((1..=12).rev()).replace("Double ", "DOUBLE   ");
    project.write("suites/copy.csv", disguised.replace("question", "text"));
    let copy = project.copy_prereg("U");
    project
        .replace(&copy, "doubles.csv", "copy.csv")
        .replace(&copy, "old: {}", "old: {prompt: '{{ text }}'}")
        .replace(&copy, "new: {", "new: {prompt: '{{ text }}', ");
    project.bench("run U").exits(2).says("already used by run T/001");
}

#[test]
fn new_questions_in_an_old_file_are_new_and_a_partial_overlap_is_counted() {
    let project = whole_file();
    project.run(0);
    project.write("suites/doubles.csv", rows(13..=24)).amend("new");
    assert_eq!(notice_kinds(&project.run(0)), ["amended"]);

    project.write("suites/doubles.csv", rows(20..=31)).copy_prereg("U");
    let (summary, _) = asked(&project, "run U");
    assert_eq!(summary["tracks"]["qa"]["held_out_uses"], 1);
    assert_eq!(
        summary["deviations"],
        json!(["the run T/002 has already asked 5 of the 12 held-out items of `qa`"])
    );
}

#[test]
fn items_that_two_runs_used_between_them_are_used_up() {
    let project = whole_file();
    project.run(0);
    project.write("suites/doubles.csv", rows(13..=24)).amend("new");
    project.run(0);
    project.write("suites/doubles.csv", rows(7..=18)).copy_prereg("U");
    project.bench("run U").exits(2).says("runs T/001, T/002");
}

#[test]
fn a_track_that_holds_nothing_out_uses_nothing_up_and_is_an_overlap() {
    let project = Project::new();
    project.run(0);
    project.replace(&project.copy_prereg("U"), "repeats: 1", "seeds: {held_out: 2}");
    let (summary, _) = asked(&project, "run U");
    assert_eq!(notice_kinds(&summary), ["held_out_seen", "repeated_comparison"]);
}

#[test]
fn a_later_overlap_does_not_touch_a_result_that_came_before_it() {
    let project = Project::held_out();
    project.run(0);
    project.replace(
        &project.copy_prereg("U"),
        "n: 12\n    seeds: {dev: 1, held_out: 2}",
        "repeats: 1",
    );
    project.replace(&project.copy_prereg("V"), "n: 12", "n: 12\n    max_uses: 2");
    project.bench("run U").exits(0);
    project.bench("run V").exits(0).says("U/001 has already asked 12");
    project.bench("gate T --strict").exits(0);
}

#[test]
fn no_dev_run_in_a_clone_asks_an_item_that_a_seal_holds_out() {
    let original = Project::held_out().with_git();
    original.bench("seal T").exits(0);
    let project = original.cloned();
    project.replace(
        &project.copy_prereg("U"),
        "n: 12\n    seeds: {dev: 1, held_out: 2}",
        "repeats: 1",
    );
    let (_, dev) = asked(&project, "run U --dev");
    let (summary, held_out) = asked(&project, "run T");
    assert_eq!((dev.len(), dev.intersection(&held_out).count()), (18, 0));
    assert_eq!(summary["deviations"], json!([]));
}

#[test]
fn a_dev_file_gives_the_dev_cohort_less_what_will_be_held_out() {
    let project = whole_file();
    project.write("suites/dev.csv", rows(11..=15));
    project.edit("score: exact", "score: exact\n      dev_file: suites/dev.csv");
    assert_eq!(asked(&project, "run T --dev").1, BTreeSet::from([13, 14, 15]));
}

#[test]
fn a_clone_knows_which_items_a_colleagues_dev_run_has_asked() {
    let original = fresh().with_git();
    let (_, dev) = asked(&original, "run T --dev");
    let project = original.cloned();
    project.edit("held_out: 2", "held_out: 1");
    project.bench("check T").exits(0).says("28 fresh items");
    let (summary, first) = asked(&project, "run T");
    assert_eq!((first.len(), first.intersection(&dev).count()), (12, 0));
    assert_eq!(summary["deviations"], json!([]));

    project.replace(&project.copy_prereg("U"), "dev: 1", "dev: 7");
    assert_eq!(asked(&project, "run U --dev").1, dev);
    let (_, second) = asked(&project, "run U");
    assert_eq!(
        second.iter().chain(&first).chain(&dev).collect::<BTreeSet<_>>().len(),
        36
    );
    project.copy_prereg("V");
    project.bench("seal V").exits(2).says("only 4 fresh items");
}

#[test]
fn a_fresh_track_keeps_its_items_for_a_larger_budget_and_draws_again_for_a_new_plan() {
    let project = fresh();
    project.set("budget", "{calls: 6}").run(4);
    project.questions(80).set("budget", "{calls: 99}").amend("more");
    assert_eq!(project.run(0)["run"], "001");
    let first: BTreeSet<usize> = project.server.calls().iter().map(|call| call.number()).collect();
    assert!(first.len() == 12 && first.iter().all(|number| *number <= 40));

    project.set("score", "number").amend("other").says("gives up run 001");
    let (_, second) = asked(&project, "run T");
    assert_eq!((second.len(), second.intersection(&first).count()), (12, 0));
}

#[test]
fn fresh_and_a_tracks_own_score_are_refused_where_they_mean_nothing() {
    let project = Project::new();
    project
        .set("repeats", "1\n    fresh: true")
        .is_refused()
        .says("holds none out");
    project
        .edit("fresh: true", "score: number")
        .is_refused()
        .says("move it under `suite`");
}

#[test]
fn items_from_may_score_the_same_items_in_its_own_way() {
    let project = Project::held_out();
    let (_, first) = asked(&project, "run T");
    let own_suite = "suite:\n      kind: questions\n      file: suites/doubles.csv\n      score: exact\n    n: 12\n    seeds: {dev: 1, held_out: 2}";
    let borrowing = "items_from: T\n    max_uses: 2\n    score: {correct: {kind: regex, pattern: '.'}}";
    project.replace(&project.copy_prereg("U"), own_suite, borrowing);
    project.bench("seal U").exits(0);
    project.remove("sealed/T").remove("sealed/U").questions(60);
    let (summary, second) = asked(&project, "run U");
    assert_eq!(second, first);
    assert_eq!(summary["tracks"]["qa"]["arms"]["old"]["correct"]["mean"], 1.0);
}

#[test]
fn the_items_of_a_first_release_seal_count_one_by_one_against_a_new_seal() {
    let project = crate::formats::stored_project();
    // Without its question file or frozen items, only the journal says what the old run asked.
    project.write("suites/renamed.csv", project.read("suites/doubles.csv"));
    project.remove("suites/doubles.csv");
    let copy = project.copy_prereg("U");
    project
        .replace(&copy, "doubles.csv", "renamed.csv")
        .replace(&copy, "n: 8", "n: 5");
    let refusal = project.bench("run U").exits(2);
    refusal.says("the 5 held-out items of `qa` were already used by run T/001");
}
