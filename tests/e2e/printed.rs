//! Snapshots of what the commands print for people, so that every change of wording or layout is seen in review.
//!
//! To accept a change, run these tests with `INSTA_UPDATE=always` and read the difference in tests/e2e/snapshots.

use regex::{Captures, Regex};

use crate::support::stand_in::out_of_credit;
use crate::support::{PROGRESS_LINE, Project};

/// What differs from one run to the next, and what stands in its place.
const CHANGING: [(&str, &str); 6] = [
    (PROGRESS_LINE, ""),
    (r"(?m)^[ |`]*seconds\b.*\n", ""),
    (r"\b[\d.]+ m?s\b", "[time]"),
    (r"\d{4}-\d\d-\d\d([T ]\d\d:[\d:.]+Z?)?", "[date]"),
    (r"\b[0-9a-f]{12}\b", "[hash]"),
    (r"127\.0\.0\.1:\d+", "[server]"),
];

/// A terminal session in one project, with one call in flight at a time so that a stopped run stops at the same place.
struct Session {
    project: Project,
    transcript: String,
}

impl Session {
    fn new(project: Project) -> Self {
        project.edit("concurrency: 2", "concurrency: 1");
        project.edit("concurrency: 2", "concurrency: 1");
        let transcript = String::new();
        Self { project, transcript }
    }

    fn bench(&mut self, arguments: &str) -> &mut Self {
        let ended = self.project.bench(arguments);
        let code = ended.code.unwrap();
        self.transcript += &format!("$ bench {arguments}\n{}", with_narrow_tables(&ended.stdout));
        if !ended.stderr.is_empty() {
            self.transcript += &format!("[stderr]\n{}", ended.stderr);
        }
        self.transcript += &format!("[exit {code}]\n\n");
        self
    }

    #[track_caller]
    fn assert_snapshot(&self, name: &str) {
        // Progress is printed only if a run is slow, and may be all that there is on stderr.
        let filters = [&CHANGING[..], &[(r"\[stderr\]\n\[exit", "[exit")]].concat();
        insta::with_settings!({filters => filters, prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(name, self.transcript);
        });
    }
}

/// The row of seconds can widen a table's columns, so each gap in a table of metrics becomes two spaces.
fn with_narrow_tables(output: &str) -> String {
    let row = Regex::new(r"(?m)^.*  (95% interval|\[[-+\d]).*$").unwrap();
    let gap = Regex::new("  +").unwrap();
    let narrow = |found: &Captures| gap.replace_all(&found[0], "  ").into_owned();
    row.replace_all(output, narrow).into_owned()
}

#[test]
fn the_help() {
    Session::new(Project::new()).bench("--help").assert_snapshot("help");
}

#[test]
fn a_change_that_ships_from_check_to_close() {
    let mut session = Session::new(Project::held_out());
    session.project.set("score", "judge");
    session.bench("check T").bench("seal T").bench("run T");
    session.bench("report T --format markdown").bench("gate T --format env");
    session.bench("close T --reason merged").bench("status").bench("verify");
    session.assert_snapshot("ship");
}

#[test]
fn a_change_that_is_held_and_then_overridden() {
    let mut session = Session::new(Project::new());
    session
        .project
        .set("when", "[qa.correct.diff_lower > 50pp, qa.correct.losses == 0]");
    session.bench("run T").bench("gate T --format env");
    session.bench("override NEW=on --reason urgent").bench("gate --all");
    session.assert_snapshot("hold");
}

#[test]
fn a_judge_that_runs_out_of_credit_and_recovers() {
    let mut session = Session::new(Project::judged());
    session.bench("run T --ask-only");
    let server = &session.project.server;
    server.answer(|call| call.is_verdict().then(out_of_credit));
    session
        .bench("rejudge --voids T")
        .bench("gate T --format env")
        .bench("sweep");
    session.project.server.recover();
    session.bench("rejudge --voids");
    session.assert_snapshot("void");
}

#[test]
fn a_run_that_spends_its_budget_and_is_amended() {
    let mut session = Session::new(Project::new());
    session.project.set("budget", "{calls: 10}");
    session.bench("run T");
    session.project.set("budget", "{calls: 24}");
    session
        .bench("run T")
        .bench("seal T --amend --reason underestimate")
        .bench("run T");
    session.assert_snapshot("budget");
}

#[test]
fn a_result_that_goes_stale_and_items_that_are_used_up() {
    let mut session = Session::new(Project::held_out());
    session
        .project
        .write("app.py", "old")
        .set("fingerprint", "[app.py]")
        .run(0);
    session.project.write("app.py", "new");
    session.bench("gate T --format env").bench("status").bench("run T");
    session.assert_snapshot("stale");
}

#[test]
fn the_daily_loop() {
    let mut session = Session::new(Project::new());
    session.project.questions(4).bench("run T --dev").exits(0);
    session.project.set("old", "{system: Be brief.}");
    session.bench("run T --dev").bench("show T --item q1").bench("runs T");
    session.bench("diff T dev-001 dev-002").bench("power T");
    session.assert_snapshot("daily");
}

#[test]
fn mistakes_in_a_plan() {
    let mut session = Session::new(Project::new());
    for (right, wrong) in [
        ("repeats", "repeat"),
        ("arm: new", "arm: nwe"),
        ("diff_lower", "lower"),
        ("doubles.csv", "double.csv"),
    ] {
        session.project.edit(right, wrong);
        session.bench("check T");
        session.project.edit(wrong, right);
    }
    session.bench("check U").bench("gate T");
    session.assert_snapshot("mistakes");
}
