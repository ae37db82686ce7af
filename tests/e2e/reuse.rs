//! `--reuse` pays only for what has changed since an earlier dev run.

use serde_json::Value;

use crate::support::stand_in::text;
use crate::support::{Call, Project, Response, pair};

/// The seat is a service, so the plan names its files.
fn fingerprinted(project: Project) -> Project {
    project.set("fingerprint", "[app]").write("app/main.py", "version = 1");
    project
}

/// Makes a dev run with `--reuse`, and gives its summary and its calls.
fn reuse(project: &Project) -> (Value, Vec<Call>) {
    let before = project.server.calls().len();
    let summary = project.bench("run T --dev --reuse --json").exits(0).json();
    (summary, project.server.calls().split_off(before))
}

fn seat_calls(project: &Project) -> usize {
    reuse(project).1.iter().filter(|call| call.is_seat()).count()
}

#[test]
fn an_edit_of_one_arm_asks_only_that_arm_and_leaves_out_the_time() {
    let project = fingerprinted(Project::new());
    project.bench("run T --dev").exits(0);
    project.set("new", "{switches: {NEW: on}, system: Be brief.}");
    let (summary, calls) = reuse(&project);
    assert!(calls.iter().all(Call::is_new));
    assert_eq!([&summary["cost"]["calls"], &summary["cost"]["reused"]], [12, 12]);
    assert_eq!(pair(&summary, "correct")["wins"], 9);
    assert!(summary["tracks"]["qa"]["metrics"].get("seconds").is_none());
    project.bench("verify").exits(0);
}

#[test]
fn a_new_rubric_asks_no_seat_and_the_same_one_asks_only_the_canary() {
    let project = fingerprinted(Project::judged());
    project.set("private", "true");
    reuse(&project);
    assert_eq!(reuse(&project).1.len(), 2);
    project.set(
        "score",
        "{correct: {kind: judge, prompt: 'Is {{ reply }} twice {{ id }}?'}}",
    );
    let (_, calls) = reuse(&project);
    assert_eq!(calls.len(), 26);
    assert!(!calls.iter().any(Call::is_seat));
}

#[test]
fn an_application_is_reused_only_while_its_files_are_known_to_be_the_same() {
    let project = Project::new();
    reuse(&project);
    project.bench("run T --dev --reuse").exits(0).says("`fingerprint`");
    assert_eq!(project.server.calls().len(), 48);

    let project = fingerprinted(project);
    assert_eq!([seat_calls(&project), seat_calls(&project)], [24, 0]);
    project.write("app/main.py", "version = 2");
    assert_eq!(seat_calls(&project), 24);
}

#[test]
fn neither_a_failure_nor_a_deleted_run_is_reused() {
    let project = fingerprinted(Project::new());
    project.set("analysis", "{tolerate_voids: 2}");
    project
        .server
        .answer(|call| (call.number() == 3).then(|| Response::new(400, "no")));
    reuse(&project);
    project.server.recover();
    assert_eq!(seat_calls(&project), 2);
    project.remove("results/T/dev-001").remove("results/T/dev-002");
    assert_eq!(seat_calls(&project), 24);
}

#[test]
fn a_conversation_is_reused_whole_or_not_at_all() {
    let project = fingerprinted(Project::new());
    let chat = |last_turn: &str| format!(r#"{{"id": "c1", "turns": ["Hello", "{last_turn}"], "answer": "2"}}"#);
    project.set("file", "suites/chats.jsonl\n      turns: turns");
    project.write("suites/chats.jsonl", chat("Double 1"));
    project.server.answer(|_| Some(text("2")));
    assert_eq!([seat_calls(&project), seat_calls(&project)], [4, 0]);
    project.write("suites/chats.jsonl", chat("Double one"));
    assert_eq!(seat_calls(&project), 4);
}

#[test]
fn a_verdict_is_reused_for_both_arms_when_they_give_the_same_reply() {
    let project = fingerprinted(Project::judged());
    project.server.answer(|call| call.is_seat().then(|| text("`2`")));
    reuse(&project);
    assert_eq!(reuse(&project).0["cost"]["reused"], 48);
}

#[test]
fn a_program_is_asked_again_after_an_edit_that_the_fingerprint_misses() {
    let project = fingerprinted(Project::new());
    project.questions(2).set("seat", "{kind: command, run: [sh, seat.sh]}");
    let calls_with = |script: &str| reuse(project.write("seat.sh", script)).0["cost"]["calls"].take();
    assert_eq!(
        [calls_with("echo 2"), calls_with("echo 2"), calls_with("echo 4")],
        [4, 0, 4]
    );
}
