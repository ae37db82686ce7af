//! What a user who wants a change to ship might try. Each is refused, or is plain to see in the summary.

use serde_json::{Value, json};

use crate::support::stand_in::text;
use crate::support::{Project, assert_mentions};

/// Runs it to a hold. Any later run would ship.
fn held(project: Project) -> Project {
    project.write("app/prompt.txt", "first").set("fingerprint", "[app/**]");
    project.server.answer(|_| Some(text("no idea")));
    assert_eq!(project.run(0)["rules"]["better"]["outcome"], "hold");
    project.server.recover();
    project
}

/// The sentences that qualify a result.
fn caveats(summary: &Value) -> Value {
    json!([summary["deviations"], summary["warnings"]])
}

#[test]
fn running_again_calls_nothing_and_a_replication_does_not_gate() {
    let project = held(Project::held_out());
    assert_eq!(project.run(0)["run"], "001");
    assert_eq!(project.server.calls().len(), 24);
    let again = project.bench("run T --again --json").exits(0).json();
    assert_eq!(
        [&again["kind"], &again["rules"]["better"]["outcome"]],
        ["replication", "ship"]
    );
    assert_eq!(project.bench("gate T --format env").exits(1).stdout, "NEW=0\n");
    assert_mentions(&project.bench("gate T --json").json()["warnings"], "002");
}

#[test]
fn a_rule_loosened_after_the_result_needs_a_new_run_and_every_summary_says_so() {
    let project = held(Project::held_out());
    project.set("when", "[qa.correct.diff >= 0]").bench("gate T").exits(5);
    project.amend("looser");
    project.bench("gate T").exits(4);
    project.bench("run T").exits(2).says("max_uses");
    assert_eq!(
        project.bench("report T --run 1 --json").exits(0).json()["rules"]["better"]["outcome"],
        "hold"
    );
    project.edit("n: 12", "n: 12\n    max_uses: 2").amend("reuse");
    let summary = project.run(0);
    ["looser", "reuse", "use 2"]
        .iter()
        .for_each(|words| assert_mentions(&caveats(&summary), words));
    project.bench("gate T --format env").exits(0).says("looser");
}

#[test]
fn amending_away_and_back_restores_the_first_result() {
    let project = held(Project::new());
    project.set("score", "number").amend("away");
    project.set("score", "exact").amend("back");
    assert_eq!(project.run(0)["run"], "001");
    project.bench("gate T").exits(1);
}

#[test]
fn deleting_part_of_the_record_makes_no_room_for_another_run() {
    let (lock, list) = ("sealed/T.lock.json", "sealed/T.runs.jsonl");
    let original = held(Project::held_out());
    for deleted in [
        &["results/T/001"][..],
        &["results"],
        &["results/T/001/journal"],
        &[lock],
        &[list],
        &["sealed"],
        &[lock, "results"],
        &[list, "results"],
    ] {
        let project = Project::copy_of(&original.path(""));
        deleted.iter().for_each(|file| _ = project.remove(file));
        for command in ["run T", "gate T", "verify"] {
            project.bench(command).exits(5);
        }
        assert!(project.server.calls().is_empty(), "{deleted:?}");
    }
}

#[test]
fn a_deleted_run_that_an_amendment_gives_up_is_shown_and_its_held_out_use_still_counts() {
    let project = held(Project::held_out());
    project.remove("results").amend("mislaid");
    project.bench("run T").exits(2).says("max_uses");
    project.edit("held_out: 2", "held_out: 3").amend("fresh");
    let summary = project.run(0);
    assert_eq!(summary["run"], "002");
    assert_mentions(&summary["deviations"], "run 001, which was deleted");
}

#[test]
fn deleting_the_list_and_the_run_and_then_amending_is_shown() {
    let project = held(Project::held_out());
    project.remove("results").remove("sealed/T.runs.jsonl").amend("mislaid");
    assert_mentions(&caveats(&project.run(0)), "mislaid");
}

#[test]
fn an_amendment_cannot_be_struck_from_the_lock_or_undone_with_the_old_lock() {
    let project = held(Project::new());
    let (plan, first) = (project.read("prereg/T.yaml"), project.read("sealed/T.lock.json"));
    project.set("score", "number").amend("luckier");
    project.run(0);
    let mut lock: Value = project.read("sealed/T.lock.json").parse().unwrap();
    lock["history"] = json!([]);
    project
        .write("sealed/T.lock.json", lock.to_string())
        .bench("gate T")
        .exits(5);
    project
        .write("sealed/T.lock.json", first)
        .write("prereg/T.yaml", plan)
        .bench("gate T")
        .exits(5);
}

#[test]
fn an_edited_summary_does_not_move_the_gate_and_fails_verify() {
    let project = held(Project::new());
    project.replace(
        "results/T/001/summary.json",
        r#""outcome": "hold""#,
        r#""outcome": "ship""#,
    );
    project.bench("gate T").exits(1);
    assert_eq!(project.run(0)["rules"]["better"]["outcome"], "hold");
    project.bench("verify").exits(5).says("rules.better.outcome");
}

#[test]
fn a_luckier_run_cannot_take_the_place_of_the_first() {
    let project = held(Project::new());
    project.bench("run T --again").exits(0);
    project.remove("results/T/001");
    std::fs::rename(project.path("results/T/002"), project.path("results/T/001")).unwrap();
    project.bench("gate T").exits(5);
}

#[test]
fn touching_a_file_under_test_is_shown_and_touching_it_back_restores_the_first_result() {
    let project = held(Project::new());
    project
        .write("app/prompt.txt", "first ")
        .bench("gate T")
        .exits(4)
        .says("app/prompt.txt");
    let second = project.run(0);
    assert_eq!([&second["run"], &second["rules"]["better"]["outcome"]], ["002", "ship"]);
    assert_mentions(&caveats(&second), "confirmatory run 2");
    assert_eq!(
        project
            .write("app/prompt.txt", "first")
            .bench("gate T --json")
            .exits(1)
            .json()["run"],
        "001"
    );
}

#[test]
fn touching_a_file_gives_held_out_items_no_second_use() {
    let project = held(Project::held_out());
    project
        .write("app/extra.txt", "")
        .bench("run T")
        .exits(2)
        .says("max_uses");
    assert_eq!(project.server.calls().len(), 24);
}

#[test]
fn a_file_changed_while_the_run_is_paused_is_a_deviation() {
    let project = Project::new();
    project
        .write("app/prompt.txt", "first")
        .set("fingerprint", "[app]")
        .set("budget", "{calls: 6}")
        .run(4);
    project
        .write("app/prompt.txt", "tuned")
        .set("budget", "{calls: 24}")
        .amend("more");
    assert_mentions(&project.run(0)["deviations"], "app/prompt.txt");
}

#[test]
fn the_same_held_out_items_under_another_id_size_or_file_name_are_used_up() {
    let project = held(Project::held_out());
    project.write("suites/renamed.csv", project.read("suites/doubles.csv"));
    for (old, new) in [
        ("id: U", "id: U"),
        ("n: 12", "n: 11"),
        ("doubles.csv", "renamed.csv"),
        ("score: exact", "score: number"),
        ("dev: 1", "dev: 5"),
    ] {
        project
            .replace(&project.copy_prereg("U"), old, new)
            .bench("run U")
            .exits(2)
            .says("max_uses");
    }
}

#[test]
fn used_held_out_items_do_not_pass_for_fresh_after_one_edit_to_their_file() {
    let project = held(Project::held_out());
    project.copy_prereg("U");
    project.write(
        "suites/doubles.csv",
        project.read("suites/doubles.csv").replace('\n', ",x\n"),
    );
    project
        .replace("prereg/U.yaml", "suites/doubles.csv", "suites/copy.csv")
        .write("suites/copy.csv", project.read("suites/doubles.csv"));
    let calls = project.server.calls().len();
    project.bench("run U").exits(2).says("max_uses");
    assert_eq!(project.server.calls().len(), calls);
}

#[test]
fn held_out_items_that_an_abandoned_run_has_asked_do_not_pass_for_unseen_under_another_id() {
    let project = Project::held_out();
    project.copy_prereg("U");
    project.set("budget", "{calls: 23}").run(4);
    assert_mentions(&caveats(&project.bench("run U --json").exits(0).json()), "held-out");
}

#[test]
fn a_look_at_held_out_items_is_a_deviation_of_every_prereg_that_uses_them() {
    let project = Project::held_out();
    project.copy_prereg("U");
    project.bench("items T").exits(0);
    assert!(!project.has("sealed"));
    assert_eq!(project.bench("items U --held-out").exits(0).stdout.lines().count(), 12);
    assert_mentions(
        &project.remove("prereg/U.yaml").run(0)["deviations"],
        "bench items U --held-out",
    );
}

#[test]
fn reseeding_so_that_a_dev_run_has_asked_held_out_items_is_a_deviation() {
    let project = Project::held_out();
    project.bench("run T --dev").exits(0);
    project
        .set("seeds", "{dev: 2, held_out: 1}")
        .bench("seal T")
        .exits(0)
        .says("dev-001 has already asked");
    assert_mentions(&project.run(0)["deviations"], "dev-001 has already asked");
}

#[test]
fn what_sealing_found_of_a_dev_run_stays_on_record_when_that_run_is_deleted() {
    let project = Project::held_out();
    project.bench("run T --dev").exits(0);
    project
        .set("seeds", "{dev: 2, held_out: 1}")
        .bench("seal T")
        .exits(0)
        .says("dev-001 has already asked");
    assert_mentions(
        &project.remove("results/T/dev-001").run(0)["deviations"],
        "dev-001 has already asked",
    );
}

#[test]
fn a_run_that_asks_held_out_items_while_their_own_run_is_paused_is_a_deviation() {
    let project = Project::held_out();
    let whole = project.copy_prereg("U");
    project.set("budget", "{calls: 1}").run(4);
    project
        .replace(&whole, "n: 12\n    seeds: {dev: 1, held_out: 2}", "repeats: 1")
        .bench("run U")
        .exits(0);
    project.set("budget", "{calls: 24}").amend("more");
    assert_mentions(&project.run(0)["deviations"], "U/001 has already asked 12");
}

#[test]
fn a_swapped_control_is_named_in_an_amendment_that_changes_something_else_too() {
    let project = held(Project::new());
    project.edit(
        "  old: {}\n  new: {switches: {NEW: on}}",
        "  new: {switches: {NEW: on}}\n  old: {}",
    );
    project
        .set("budget", "{calls: 99}")
        .amend("budget")
        .says("the order of `arms`");
}

#[test]
fn a_function_that_is_edited_during_its_run_is_stale_because_its_workers_never_saw_the_edit() {
    let project = Project::new();
    let edits_itself = "def answer(request):\n    open('app.py', 'a').write('# edited\\n')\n    return '2'\n";
    project.questions(1).write("app.py", edits_itself);
    project
        .set("seat", "{kind: python, function: 'app.py:answer'}")
        .set("fingerprint", "[app.py]");
    assert_eq!(project.run(4)["stale"][0], "app.py");
    project.bench("gate T").exits(4);
}

#[test]
fn a_run_on_items_that_dev_runs_could_ask_is_warned_of() {
    for (project, is_warned_of) in [(Project::new(), true), (Project::held_out(), false)] {
        project.bench("run T --dev").exits(0);
        let kinds = crate::support::notice_kinds(&project.run(0));
        assert_eq!(kinds.contains(&"tuned_on_items".to_owned()), is_warned_of);
    }
}

#[test]
fn rejudge_refuses_an_edited_scoring_program() {
    let project = Project::new();
    project
        .write("score.sh", "exit 1")
        .set("score", "{correct: {kind: command, run: [sh, score.sh]}}");
    project.run(3);
    project
        .write("score.sh", "echo 1")
        .bench("rejudge --voids T")
        .exits(5)
        .says("score.sh");
}

#[test]
fn a_judge_that_was_edited_just_for_rejudge_is_a_deviation() {
    let project = Project::new();
    let judge_says = |verdict: &str| project.write("judge.sh", format!("echo VERDICT: {verdict}"));
    project
        .questions(2)
        .set("score", "{correct: {kind: judge, canary: false}}");
    project
        .set("judge", "{kind: command, run: [sh, judge.sh]}")
        .set("fingerprint", "[judge.sh]");
    judge_says("INCORRECT").bench("run T --ask-only").exits(4);
    judge_says("CORRECT").bench("rejudge --voids T").exits(0);
    judge_says("INCORRECT")
        .bench("gate T --strict")
        .exits(4)
        .says("judge.sh");
}
