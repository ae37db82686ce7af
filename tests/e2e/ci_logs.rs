//! Text from servers, programs, files and people cannot give a CI system a command, whatever `bench` prints.

use serde_json::json;

use crate::endpoints::{with_script, with_seat};
use crate::support::{Finished, Project, Response, Running};

/// Commands on lines of their own, inside a line, and where wrapping could put one at the start of a line.
fn commands_in_text() -> String {
    let wrapped = "::error::wrapped ".repeat(8);
    format!("marker\n::error::a\r\n  ::stop-commands::b\r::warning::c ##[error]d ##vso[task.complete]e {wrapped}")
}

#[track_caller]
fn assert_is_only_text(finished: Finished) -> Finished {
    let printed = format!("{}\n{}", finished.stdout, finished.stderr);
    let mut lines = printed.split(['\n', '\r']);
    assert!(lines.all(|line| !line.trim_start().starts_with("::")), "{finished}");
    finished.never_says("##[").never_says("##vso[")
}

/// Each of these commands prints the text, and none as a command.
#[track_caller]
fn assert_shown_as_text(project: &Project, commands: &[&str]) {
    for command in commands {
        assert_is_only_text(project.bench(command)).says("marker");
    }
}

#[test]
fn a_servers_error_stays_text() {
    let project = with_seat("{kind: http, url: '${SERVER}/seat'}");
    project.server.answer(|_| Some(Response::new(400, commands_in_text())));
    let commands = [
        "run T",
        "run T --json",
        "gate T",
        "gate T --format env",
        "report T --format markdown",
        "gate T --format junit",
        "report T --format csv",
    ];
    assert_shown_as_text(&project, &commands);
    assert_is_only_text(project.bench("status"));
    assert_is_only_text(project.bench("sweep"));
}

#[test]
fn an_error_that_is_retried_stays_text() {
    let project = with_seat("{kind: http, url: '${SERVER}/seat', concurrency: 1, retries: 1}");
    project.server.answer(|_| Some(Response::new(503, commands_in_text())));
    assert_shown_as_text(&project, &["run T"]);
}

#[test]
fn a_programs_output_stays_text() {
    let project = with_script("input: text", "cat said >&2; exit 1");
    project.write("said", commands_in_text());
    assert_shown_as_text(&project, &["run T", "report T --format markdown"]);
}

#[test]
fn a_reply_and_a_models_name_stay_text_and_json_keeps_their_values() {
    let project = with_seat("{kind: http, url: '${SERVER}/seat'}");
    project.server.answer(|call| {
        // A second name makes a deviation, which quotes both.
        let model = format!("{}{}", commands_in_text(), call.number());
        Some(Response::ok(json!({"text": commands_in_text(), "model": model})))
    });
    let commands = [
        "run T",
        "gate T",
        "report T --json",
        "report T --format csv",
        "show T",
        "show T --json",
    ];
    assert_shown_as_text(&project, &commands);
    let stored: serde_json::Value = project.read("results/T/001/summary.json").parse().unwrap();
    assert_eq!(project.bench("report T --json").json()["arms"], stored["arms"]);
}

#[test]
fn a_question_and_an_overrides_reason_stay_text() {
    let project = Project::new();
    let row = format!("id,question,answer\nq1,\"{}\",2\n", commands_in_text());
    project.write("suites/doubles.csv", row).run(0);
    let mut command = project.command("override NEW=on --reason");
    command.arg(commands_in_text());
    assert_is_only_text(Running::start(command).finish()).exits(0);
    assert_shown_as_text(&project, &["items T", "gate T", "status"]);
    assert_is_only_text(project.bench("gate T --format env"));
}

#[test]
fn a_mistake_that_quotes_the_users_file_stays_text() {
    let project = Project::new();
    project.set(
        "when",
        &json!([format!("qa.correct.diff > {}", commands_in_text())]).to_string(),
    );
    assert_shown_as_text(&project, &["check T"]);
}

#[test]
fn an_arms_name_in_a_table_of_scores_stays_text() {
    let project = Project::empty();
    project.write(
        "scores.csv",
        format!("item,arm,score\n1,old,0\n1,\"{}\",1\n", commands_in_text()),
    );
    assert_shown_as_text(&project, &["compare scores.csv --against old"]);
}
