use super::{compare_with_reference, tagged};
use crate::support::stand_in::completion;
use crate::support::{Call, Project, assert_near, notice_kinds};

const REQUIRED: &str = "{correct: {kind: judge, labels: labels.csv, require: [agreement_lower > 80%]}}";

/// Twenty rows, of which the even ones are right. The stand-in judge agrees with every label.
fn labelled(score: &str) -> Project {
    let project = Project::new();
    let row = |n: usize| format!("r{n},Double {n},{},{},{}\n", 2 * n, 2 * n + n % 2, 1 - n % 2);
    let rows: String = (100..120).map(row).collect();
    project.write("labels.csv", format!("id,question,answer,reply,label\n{rows}"));
    project.set("score", score);
    project
}

fn is_labelled_row(call: &Call) -> bool {
    call.number() >= 100
}

fn pass_every_labelled_row(project: &Project) {
    project
        .server
        .answer(|call| is_labelled_row(call).then(|| completion("Looks fine.\nVERDICT: CORRECT")));
}

#[test]
fn calibrate_leads_with_a_verdict_and_lists_the_disagreements() {
    let project = labelled("{correct: {kind: judge, labels: labels.csv}}");
    pass_every_labelled_row(&project);
    let printed = project.bench("calibrate T").exits(0);
    printed
        .says("POOR The judge of `qa.correct`")
        .says("It passes 10 of 10 wrong answers.")
        .says("Row r101: labelled `incorrect`, judged `correct`")
        .says("judge: Looks fine.");
    assert_eq!(project.server.count(Call::is_seat), 0);
    assert!(!project.has("sealed/T.lock.json"));
}

#[test]
fn calibrating_again_pays_only_for_the_rows_that_changed() {
    let project = labelled(REQUIRED);
    project.bench("calibrate T").exits(0).says("GOOD");
    project.replace("labels.csv", "200,200,1", "200,199,1");
    project.replace("labels.csv", "202,203,0", "202,203,1");
    let found = project.bench("calibrate T --json").exits(3).json();
    assert_near(&found["calibration"]["qa.correct"]["agreement"]["value"], 0.9);
    assert_eq!(project.server.count(is_labelled_row), 21);
}

#[test]
fn a_row_without_a_verdict_gives_no_figures() {
    let project = labelled(REQUIRED);
    project
        .server
        .answer(|call| (call.number() == 107).then(|| completion("Who can say?")));
    project
        .bench("calibrate T")
        .exits(3)
        .says("labelled row 8 of `qa.correct`")
        .says("Who can say?")
        .never_says("agreement ");
    project.server.recover();
    project.bench("calibrate T").exits(0).says("20 of 20");
}

#[test]
fn a_run_checks_its_judge_afresh_before_the_seat_is_called() {
    let project = labelled(REQUIRED);
    project.bench("calibrate T").exits(0);
    assert_eq!(
        project.bench("check T --json").exits(0).json()["calls"],
        24 + 24 + 2 + 20
    );
    let summary = project.run(0);
    // Twenty of twenty has the lower bound 0.025^(1/20).
    assert_near(&summary["calibration"]["qa.correct"]["agreement"]["lower"], 0.831_566_5);
    let calls = project.server.calls();
    assert_eq!(project.server.count(is_labelled_row), 40);
    assert!(calls.iter().rposition(is_labelled_row) < calls.iter().position(Call::is_seat));
    project.remove("labels.csv").bench("gate T").exits(0);
}

#[test]
fn a_judge_that_falls_short_voids_the_run_and_a_second_try_goes_on_record() {
    let project = labelled(REQUIRED);
    pass_every_labelled_row(&project);
    assert_eq!(project.run(3)["causes"][0]["cause"], "calibration");
    project.bench("run T").exits(3).says("agreement_lower > 80%");
    assert_eq!(project.server.count(Call::is_seat), 0);
    project.server.recover();
    let summary = project.run(0);
    assert_eq!(notice_kinds(&summary), ["calibration_retried"]);
    assert_near(&summary["calibration"]["qa.correct"]["agreement"]["value"], 1.0);
    assert_eq!(project.server.count(is_labelled_row), 60);
}

#[test]
fn each_shard_is_checked_and_ask_only_puts_the_check_off() {
    let project = labelled(REQUIRED);
    project.bench("seal T").exits(0);
    project.bench("run T --shard 1/2").exits(0);
    project.bench("run T --shard 2/2").exits(0);
    assert_eq!(project.server.count(is_labelled_row), 40);

    let project = labelled(REQUIRED);
    project.bench("run T --ask-only");
    assert_eq!(project.server.count(is_labelled_row), 0);
    pass_every_labelled_row(&project);
    project.bench("rejudge T --voids").exits(3);
    assert_eq!(project.server.count(Call::is_verdict), 0);
}

#[test]
fn a_check_that_the_budget_stops_goes_on_where_it_was() {
    let project = labelled(REQUIRED);
    project.set("budget", "{calls: 12}").run(4);
    project.set("budget", "{calls: 200}").amend("more");
    assert_eq!(project.run(0)["calibration"]["qa.correct"]["n"], 20);
    assert_eq!(project.server.count(is_labelled_row), 20);
}

#[test]
fn a_judge_that_stands_in_is_checked_itself() {
    let project = labelled(REQUIRED);
    project.set("analysis", "{tolerate_voids: 1}");
    project.server.answer(|call| {
        let is_lost = call.is_verdict() && call.is_new() && call.number() == 3;
        is_lost.then(|| completion("Who can say?"))
    });
    assert_eq!(project.run(0)["voids"], 1);

    project.write(
        "other.yaml",
        r#"{kind: openai, base_url: "${SERVER}/judge", model: other}"#,
    );
    pass_every_labelled_row(&project);
    project.bench("rejudge T --voids --judge other.yaml").exits(3);
    let summary = project.run(0);
    assert_eq!(summary["voids"], 1, "a judge that fell short gave a verdict");
    assert_near(&summary["calibration"]["qa.correct"]["agreement"]["value"], 1.0);
}

#[test]
fn a_private_plan_keeps_its_labelled_rows_out_of_the_journals() {
    let project = labelled(REQUIRED);
    project.set("private", "true");
    project
        .server
        .answer(|call| is_labelled_row(call).then(|| completion("Secret thoughts.\nVERDICT: CORRECT")));
    project.bench("calibrate T").exits(3);
    project.run(3);
    let stored = [project.files("results"), project.files("sealed")].concat();
    for file in stored.iter().filter(|file| !file.contains("/private/")) {
        let text = String::from_utf8_lossy(&std::fs::read(project.path(file)).unwrap()).into_owned();
        assert!(!text.contains("Secret") && !text.contains("Double 101"), "{file}");
    }
}

#[test]
fn a_pairwise_judge_is_calibrated_in_both_orders() {
    let project = labelled("{correct: {kind: pairwise, labels: labels.csv, canary: false}}");
    project.write(
        "labels.csv",
        "question,answer,a,b,label\nOne?,1,1,2,a\nTwo?,2,1,2,B\nSix?,6,1,2,a\n",
    );
    project.server.answer(compare_with_reference);
    let found = project.bench("calibrate T --json").exits(0).json();
    assert_near(&found["calibration"]["qa.correct"]["agreement"]["value"], 2.0 / 3.0);
    assert_eq!(project.server.count(|call| tagged(call, "a") == "2"), 3);
}

#[test]
fn a_mistake_in_the_labels_is_refused_with_its_line() {
    let project = labelled(REQUIRED);
    project.replace("labels.csv", "202,203,0", "202,203,perhaps");
    project
        .is_refused()
        .says("labels.csv, line 3")
        .says("`perhaps` is not a label");

    let project = labelled(r#"{correct: {kind: judge, labels: labels.csv, prompt: "{{ seat.context }} {{ reply }}"}}"#);
    project.is_refused().says("add a column named `seat.context`");
}

#[test]
fn a_question_that_comes_twice_in_the_labels_gets_a_warning() {
    let project = labelled(REQUIRED);
    project.replace("labels.csv", "Double 101", "Double 100");
    assert_eq!(
        notice_kinds(&project.bench("check T --json").exits(0).json()),
        ["repeated_labels"]
    );
    project
        .bench("calibrate T")
        .exits(0)
        .says("are about only 19 questions");
}

#[test]
fn editing_the_labels_breaks_the_seal() {
    let project = labelled(REQUIRED);
    project.bench("seal T").exits(0);
    project.replace("labels.csv", "202,203,0", "202,203,1");
    project.bench("run T").exits(5).says("labels.csv");
}

#[test]
fn a_requirement_that_no_judge_could_meet_on_so_few_rows_gets_a_warning() {
    // With all of n rows right, the lower bound is 0.025^(1/n), which passes 99% only from 368 rows.
    let project = labelled("{correct: {kind: judge, labels: labels.csv, require: [agreement_lower > 99%]}}");
    assert_eq!(
        notice_kinds(&project.bench("check T --json").exits(0).json()),
        ["too_few_labels"]
    );
}
