//! With `private: true`, git gets a run's numbers and none of its text.

use crate::support::stand_in::text;
use crate::support::{Call, Project, Response, findings};

const FOLDER: &str = "results/T/001/private";

/// A judged, private plan in a repository that ignores only the question file.
fn private() -> Project {
    let project = Project::judged().with_git();
    project.set("private", "true").write(".gitignore", "suites/\n");
    project
}

/// Commits all that git will take. No question, verdict or error message may be among it.
#[track_caller]
fn assert_git_has_no_text(project: &Project) {
    project.commit();
    project.try_git("grep -e Double -e VERDICT:").exits(1);
    project.try_git("grep q12").exits(0);
}

#[test]
fn a_clone_gates_on_the_same_numbers_and_names_the_folder_for_anything_more() {
    let project = private();
    project.bench("run T --dev").exits(0);
    let summary = project.run(0);
    assert_git_has_no_text(&project);
    assert!(project.read(&format!("{FOLDER}/items.csv")).contains("`3`"));

    let clone = project.cloned();
    assert_eq!(
        findings(&clone.bench("gate T --json").exits(0).json()),
        findings(&summary)
    );
    for command in ["verify", "status", "sweep", "run T", "report T --format markdown"] {
        clone.bench(command).exits(0);
    }
    for command in ["report T --format html", "report T --format csv"] {
        clone.bench(command).exits(4).says(FOLDER);
    }
    assert!(!clone.has(FOLDER));
}

#[test]
fn an_error_that_quotes_the_question_reaches_the_terminal_and_not_git() {
    let project = private();
    project
        .server
        .answer(|call| (call.number() == 12).then(|| Response::new(400, "cannot do Double 12")));
    project.bench("run T").exits(3).says("cannot do Double 12");
    assert_git_has_no_text(&project);
}

#[test]
fn a_run_goes_on_only_where_its_text_is() {
    let project = private();
    project.bench("run T --ask-only").exits(4);
    let clone = project.cloned();
    for command in ["run T", "rejudge --voids T"] {
        clone.bench(command).exits(4).says(FOLDER);
    }
    assert!(clone.server.calls().is_empty());
    project.bench("rejudge --voids T").exits(0);
    assert_eq!(project.server.count(Call::is_seat), 24);
    assert_git_has_no_text(&project);
}

#[test]
fn verify_finds_edited_text() {
    let project = private();
    project.run(0);
    project.replace(&project.journal().replace("journal", "private"), "Double 7", "Double 8");
    project.bench("verify").exits(5).says(FOLDER);
    project.bench("gate T").exits(0);
}

#[test]
fn merge_takes_the_numbers_of_a_shard_at_once_and_its_text_when_that_comes() {
    let project = private();
    project.bench("seal T").exits(0);
    let machine = Project::copy_of(&project.path(""));
    machine.git("init");
    project.bench("run T --shard 1/2").exits(0);
    machine.bench("run T --shard 2/2").exits(0);
    let merge_from = |other: &Project| project.bench(&format!("merge T {}", other.path("results").display()));

    merge_from(&machine.cloned()).exits(0);
    project.bench("report T --format csv").exits(4);
    merge_from(&machine).exits(0);
    assert_eq!(project.read(&format!("{FOLDER}/items.csv")).lines().count(), 25);
    project.bench("verify").exits(0);
    assert_git_has_no_text(&project);
}

#[test]
fn a_clone_finds_the_same_utilities_in_a_private_exposure_run() {
    let project = Project::new().with_git();
    let plan = "format: 1\nid: T\nprivate: true\n\
                endpoints: {seat: {kind: http, url: '${SERVER}/seat'}}\n\
                design: {kind: exposure, pool: suites/pool.csv, slots: 1, trials: 24, seed: 1}\n\
                tracks: {qa: {suite: {kind: questions, file: suites/doubles.csv, score: exact}}}\n";
    project.write("prereg/T.yaml", plan).write(".gitignore", "suites/\n");
    project.write("suites/pool.csv", "id,text\na,Double it.\nb,Double nothing.\n");
    project
        .server
        .answer(|call| call.prompt().contains("Double it.").then(|| text("2")));
    let utilities = project.run(0)["exposure"].take();
    assert_eq!([&utilities[0]["exposed"], &utilities[1]["exposed"]], [12, 12]);
    assert_git_has_no_text(&project);
    assert_eq!(
        project.cloned().bench("report T --json").exits(0).json()["exposure"],
        utilities
    );
}

#[test]
fn a_report_with_text_is_warned_of_unless_git_ignores_it() {
    let project = private();
    project.run(0);
    let write_to = |file: &str| project.bench(&format!("report T --format csv --out {file}")).exits(0);
    write_to("all.csv").says("git would commit it");
    assert!(write_to("suites/all.csv").stderr.is_empty());
}

#[test]
fn only_a_private_plan_may_borrow_a_private_plans_items() {
    let project = Project::held_out();
    project.set("private", "true").bench("seal T").exits(0);
    let borrower = "format: 1\nid: U\nendpoints: {seat: {kind: http, url: '${SERVER}/seat'}}\n\
                    arms: {old: {}}\ntracks: {qa: {items_from: T}}\n";
    project
        .write("prereg/U.yaml", borrower)
        .bench("check U")
        .exits(2)
        .says("`T` is private");
    project
        .write("prereg/U.yaml", format!("{borrower}private: true\n"))
        .bench("check U")
        .exits(0);
}
