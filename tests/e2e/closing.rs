//! A closed decision is final.

use serde_json::json;

use crate::support::{Project, notice_kinds};

const INLINE_SUITE: &str = "suite:\n      kind: questions\n      file: suites/doubles.csv\n      score: exact";

/// A complete run whose application, prompt and suite are each in a file of their own.
fn shipped() -> Project {
    let project = Project::new();
    project.write("app/main.py", "one").set("fingerprint", "[app]");
    project
        .write("system.md", "Be brief.")
        .set("old", "{system: {file: system.md}}");
    project.write(
        "suites/qa.yaml",
        "{kind: questions, file: suites/doubles.csv, score: exact}",
    );
    project.edit(INLINE_SUITE, "suite: suites/qa.yaml").run(0);
    project
}

#[test]
fn it_outlives_the_editing_and_the_removal_of_every_file_but_the_prereg() {
    let project = shipped();
    project.bench("close T --reason released").exits(0);
    let still_gates = || {
        assert_eq!(project.bench("gate T --strict --format env").exits(0).stdout, "NEW=1\n");
        assert_eq!(project.status()["state"], "closed");
        project.bench("verify").exits(0);
        project.bench("check T").exits(0);
    };
    for file in ["app/main.py", "system.md", "suites/qa.yaml", "suites/doubles.csv"] {
        project.write(file, "{{ rewritten");
    }
    still_gates();
    project
        .remove("app")
        .remove("system.md")
        .remove("suites")
        .remove("sealed/T");
    still_gates();
    project
        .set("hypothesis", "Later.")
        .bench("gate T")
        .exits(5)
        .never_says("--amend");
}

#[test]
fn it_can_be_neither_run_nor_amended_and_closing_again_changes_nothing() {
    let project = shipped();
    project.bench("close T --reason first").exits(0);
    for command in ["run T", "run T --again", "run T --dev", "seal T --amend --reason more"] {
        project.bench(command).exits(2).says("is closed");
    }
    let again = project.bench("close T --reason second --json").exits(0).json();
    assert_eq!(again["closed"]["reason"], "first");
    assert_eq!(project.server.calls().len(), 24);
}

#[test]
fn closing_after_a_change_is_a_deviation_that_names_it() {
    let suite = "{kind: questions, file: suites/doubles.csv, score: number}";
    for (file, content, named) in [
        ("app/main.py", "two", "app/main.py"),
        ("system.md", "Be kind.", "system.md"),
        ("suites/qa.yaml", suite, "score"),
        ("suites/doubles.csv", "question,answer\nNew,1\n", "doubles.csv"),
    ] {
        let project = shipped();
        project
            .write(file, content)
            .bench("close T --reason late")
            .exits(0)
            .says(named);
        let summary = project.bench("gate T --json").exits(0).json();
        assert_eq!(notice_kinds(&summary), ["closed_stale"]);
        assert_eq!(summary["switches"], json!({"NEW": true}));
        assert_eq!(project.bench("gate T --strict --format env").exits(4).stdout, "");
    }
}

#[test]
fn only_a_complete_run_of_the_sealed_plan_can_be_closed() {
    let project = Project::judged();
    project.bench("close T --reason early").exits(4);
    project.bench("run T --ask-only").exits(4);
    project.bench("close T --reason early").exits(4);
    project.run(0);
    project
        .set("when", "[qa.correct.diff > 0]")
        .bench("close T --reason edited")
        .exits(5);
}

#[test]
fn a_run_of_the_first_release_can_be_closed() {
    let project = crate::formats::stored_project();
    project.bench("close T --reason released").exits(0);
    project.remove("suites").bench("verify").exits(0);
    assert_eq!(
        project.bench("gate --all --format env").exits(0).stdout,
        "DEPTH=3\nNEW=1\n"
    );
}
