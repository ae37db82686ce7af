//! Which edits to a project's files break a seal, and what a seal keeps out of git.

use serde_json::json;

use crate::support::{Project, notice_kinds};

#[test]
fn frozen_items_are_found_again_in_a_file_without_ids_that_has_grown_and_been_sorted() {
    let project = Project::held_out();
    let row = |n: usize| format!("Double {n},{}\n", 2 * n);
    let in_order: String = (1..=30).map(row).collect();
    project.write("suites/doubles.csv", format!("question,answer\n{in_order}"));
    project.bench("seal T").exits(0);
    let frozen = project.read("sealed/T/qa.jsonl");

    let reversed: String = (1..=50).rev().map(|n| format!("{},Double {n}\r\n", 2 * n)).collect();
    project.write("suites/doubles.csv", format!("answer,question\r\n{reversed}"));
    assert_eq!(project.remove("sealed/T").run(0)["deviations"], json!([]));
    assert_eq!(project.read("sealed/T/qa.jsonl"), frozen);
}

#[test]
fn an_added_row_breaks_only_the_seal_of_a_track_that_uses_the_whole_file() {
    let project = Project::new();
    project.run(0);
    let broken = project.questions(13).bench("gate T").exits(5);
    broken
        .says("1 row added")
        .says("bench close T")
        .says("gives up run 001");
    project.questions(11).bench("gate T").exits(5).says("`q12`");
}

#[test]
fn the_advice_to_amend_says_whether_it_keeps_the_run() {
    let project = Project::new();
    project.run(0);
    let budget = project.set("budget", "{calls: 99}").bench("gate T").exits(5);
    budget.says("keeps run 001");
    let rule = project.set("when", "[qa.correct.diff > 0]").bench("gate T").exits(5);
    rule.says("gives up run 001").never_says("bench close");
    let amended = project.bench("seal T --amend --reason looser --json").exits(0).json();
    assert_eq!(amended["gave_up"], json!(["001"]));
}

#[test]
fn a_scoring_program_is_sealed_unless_git_ignores_it_and_the_gate_does_not_need_it() {
    let project = Project::new().with_git();
    project.write(".gitignore", "local.txt\n").write("local.txt", "one");
    project.write("grade.sh", "cat > /dev/null; echo 1");
    project.set("score", "{correct: {kind: command, run: [sh, ./grade.sh, local.txt]}}");
    project.run(0);
    project.write("local.txt", "two").bench("gate T").exits(1);
    project
        .write("grade.sh", "echo 0")
        .bench("gate T")
        .exits(5)
        .says("grade.sh");
    project.remove("grade.sh").bench("gate T").exits(1);
    project
        .set("budget", "{calls: 99}")
        .amend("more")
        .never_says("gives up");
    project.bench("gate T").exits(1);
}

#[test]
fn a_fingerprint_skips_ignored_files_unless_a_pattern_matches_nothing_else() {
    let project = Project::new().with_git();
    project.write(".gitignore", "*.log\n*.bin\nnode_modules/\n");
    for file in [
        "app/main.py",
        "app/debug.log",
        "app/node_modules/x/a.js",
        "models/a.bin",
    ] {
        project.write(file, "one");
    }
    project.set("fingerprint", "[app, models/*.bin]").run(0);
    project.remove("app/debug.log").write("app/node_modules/x/a.js", "two");
    project.bench("gate T").exits(0);
    project
        .write("models/a.bin", "two")
        .bench("gate T")
        .exits(4)
        .says("a.bin");
}

#[test]
fn a_private_seal_gives_git_no_question_and_no_default_choice() {
    let project = Project::held_out().with_git();
    let rows: String = (1..=30).map(|n| format!("Double {n},secret{}\n", n % 3)).collect();
    project.write("suites/doubles.csv", format!("question,answer\n{rows}"));
    project.set("private", "true").set("score", "choice");
    let warnings = |command| notice_kinds(&project.bench(command).exits(0).json());
    assert_eq!(warnings("check T --json"), ["tracked_questions"]);
    project.write(".gitignore", "suites/\n");
    assert!(warnings("seal T --json").is_empty());

    project
        .server
        .answer(|_| Some(crate::support::stand_in::text("secret1")));
    let summary = project.remove("sealed/T").run(0);
    assert!(crate::support::mean(&summary, "new", "correct") > 0.0);
    project.commit().try_git("grep -i -e secret -e Double.[0-9]").exits(1);
}

#[test]
fn check_warns_of_an_unwatched_program_a_rule_that_luck_can_meet_and_a_path_as_a_prompt() {
    let project = Project::new();
    let warnings = || notice_kinds(&project.bench("check T --json").exits(0).json());
    project.write("app/seat.sh", "echo 1");
    project.set("seat", "{kind: command, run: [sh, seat.sh], dir: app, input: json}");
    assert_eq!(warnings(), ["no_fingerprint"]);
    project.set("fingerprint", "[app]").set("when", "[qa.correct.diff > 0]");
    assert_eq!(warnings(), ["unguarded_rule"]);
    project.set("when", "[qa.correct.diff_lower > 0]");
    project.set("old", "{system: 'file://prompts/old.md'}");
    assert_eq!(warnings(), ["path_as_prompt"]);
}

#[test]
fn a_judges_template_that_fails_on_the_canary_is_refused_before_sealing() {
    let project = Project::new();
    project.set(
        "score",
        "{correct: {kind: judge, prompt: 'Is {{ reply | int }} right?'}}",
    );
    project.bench("check T").exits(2).says("T.yaml");
    project.is_refused();
}
