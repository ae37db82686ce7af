//! `loss`, `auroc` and `risk`, from the seat's replies to the decision.

use serde_json::{Value, json};

use crate::support::stand_in::{overloaded, text};
use crate::support::{Call, Project, Response, assert_mentions, assert_near, mean, pair};

const LOSS: &str = "{harm: {kind: loss, matrix: {even: {block: 4, allow: 10}, odd: {block: 2, allow: 0}}}}";

const RANKED: &str = "{correct: number, ranking: {kind: auroc, field: sure, of: correct}, \
                      errors: {kind: risk, field: sure, of: correct, threshold: 0.5}}";

/// Forty questions whose answers are `odd` and `even` in turn.
fn parity_project(score: &str, condition: &str) -> Project {
    let project = Project::new();
    let row = |n: usize| format!("Double {n},{}\n", ["even", "odd"][n % 2]);
    let rows: String = (1..=40).map(row).collect();
    project.write("suites/doubles.csv", format!("question,answer\n{rows}"));
    project.set("score", score).set("when", &format!("[{condition}]"));
    project
}

/// Both arms get the even items right. `new` is sure of just those, and `old` is equally sure of all.
fn confident_reply(call: &Call) -> Response {
    let is_right = call.number().is_multiple_of(2);
    let sure = if call.is_new() { f64::from(is_right) } else { 0.5 };
    let said = if is_right { 2 * call.number() } else { 0 };
    Response::ok(json!({"text": said.to_string(), "sure": sure}))
}

fn ranked_project(condition: &str) -> Project {
    let project = Project::new();
    project.questions(40);
    project.set("score", RANKED).set("when", &format!("[{condition}]"));
    project.server.answer(|call| Some(confident_reply(call)));
    project
}

fn outcome(summary: &Value) -> &Value {
    &summary["rules"]["better"]["outcome"]
}

#[test]
fn a_loss_is_averaged_and_its_interval_allows_only_for_the_widest_row() {
    let project = parity_project(LOSS, "qa.harm.diff_upper < 1");
    project.server.answer(|_| Some(text("Answer: block")));
    let summary = project.run(0);
    assert_eq!(mean(&summary, "new", "harm"), 3.0);
    // With 40 ties, the bound is the widest gap, 10 - 4, times 1 - 0.025^(1/40).
    assert_near(
        &pair(&summary, "harm")["upper"],
        6.0 * (1.0 - 0.025_f64.powf(1.0 / 40.0)),
    );
    assert_eq!(outcome(&summary), "ship");
    assert_eq!(summary["tracks"]["qa"]["metrics"]["harm"]["lower_is_better"], true);
}

#[test]
fn no_answer_and_no_decision_take_the_worst_loss_of_their_row() {
    let project = parity_project(LOSS, "qa.harm.diff_upper < 0");
    project
        .server
        .answer(|call| Some(text(if call.is_new() { "" } else { "Hard to say" })));
    let summary = project.run(0);
    assert_eq!(["old", "new"].map(|arm| mean(&summary, arm, "harm")), [6.0, 6.0]);
}

#[test]
fn an_arm_that_knows_when_it_is_right_has_the_higher_auroc_and_the_lower_risk() {
    let summary = ranked_project("qa.ranking.diff_lower > 0, qa.errors.diff_upper < -1pp").run(0);
    let figures = |arm| ["ranking", "errors", "errors_coverage"].map(|metric| mean(&summary, arm, metric));
    assert_eq!(figures("old"), [0.5, 0.5, 1.0]);
    assert_eq!(figures("new"), [1.0, 0.0, 0.5]);
    assert_eq!(summary["tracks"]["qa"]["arms"]["old"]["ranking"]["auprc"], 0.5);
    assert_eq!(outcome(&summary), "ship");
}

#[test]
fn a_trial_with_no_answer_ranks_below_every_number_and_keeps_its_class() {
    let project = parity_project(
        "{ranking: {kind: auroc, field: p, positive: even}}",
        "qa.ranking.diff_lower > 0",
    );
    project.server.answer(|call| {
        let is_silent = call.number().is_multiple_of(2) != call.is_new();
        let reply = if is_silent {
            json!({"text": ""})
        } else {
            json!({"text": "x", "p": -9})
        };
        Some(Response::ok(reply))
    });
    let summary = project.run(0);
    assert_eq!(["old", "new"].map(|arm| mean(&summary, arm, "ranking")), [0.0, 1.0]);
    assert!(summary["tracks"]["qa"]["metrics"]["ranking_positive"].is_null());
}

#[test]
fn items_in_a_few_clusters_give_a_wider_interval_than_independent_ones() {
    let independent = ranked_project("qa.ranking.diff_lower > 0").run(0);
    let project = ranked_project("qa.ranking.diff_lower > 0");
    let row = |n: usize| format!("Double {n},{},c{}\n", 2 * n, n % 3);
    let rows: String = (1..=40).map(row).collect();
    project.write("suites/doubles.csv", format!("question,answer,cluster\n{rows}"));
    let clustered = project.run(0);
    for metric in ["ranking", "errors"] {
        let width = |summary| {
            let bound = |name: &str| pair(summary, metric)[name].as_f64().unwrap();
            bound("upper") - bound("lower")
        };
        assert!(width(&clustered) > width(&independent), "{metric}");
        assert_eq!(pair(&clustered, metric)["method"], "t");
    }
    assert_eq!(outcome(&clustered), "hold");
}

#[test]
fn a_reply_without_its_confidence_is_void() {
    let project = ranked_project("qa.ranking.diff_lower > 0");
    project.server.answer(|_| Some(text("2")));
    assert_mentions(&project.run(3)["causes"], "no field `sure`");
}

#[test]
fn a_tolerated_void_fails_every_condition_on_a_confidence() {
    let project = ranked_project("qa.ranking.diff > 0, qa.errors.mean < 50%, qa.errors_coverage.mean > 40%");
    project.edit("concurrency: 2}", "concurrency: 2, retries: 0}");
    project.set("analysis", "{tolerate_voids: 1}");
    project.server.answer(|call| {
        let fails = call.is_new() && call.number() == 5;
        Some(if fails { overloaded() } else { confident_reply(call) })
    });
    let summary = project.run(0);
    let is_met = |condition: usize| summary["rules"]["better"]["conditions"][condition]["holds"] == true;
    assert_eq!([0, 1, 2].map(is_met), [false, false, true]);
}

#[test]
fn an_arm_with_no_wrong_reply_has_no_auroc_and_is_told_why() {
    let project = ranked_project("qa.ranking.diff_lower > -1");
    project
        .server
        .answer(|call| Some(Response::ok(json!({"text": 2 * call.number(), "sure": 1}))));
    project.bench("run T").exits(0).says("two negatives");
    project.bench("gate T").exits(1);
    for format in ["html", "markdown", "csv"] {
        project.bench(&format!("report T --format {format}")).exits(0);
    }
}

#[test]
fn a_plan_that_could_not_give_these_figures_is_refused_before_any_call() {
    for (old, new, said) in [
        ("repeats: 1", "repeats: 2", "remove `repeats`"),
        ("of: correct}", "of: corect}", "`correct`"),
        ("of: correct}", "of: errors}", "passes or fails each reply"),
        ("of: correct}", "of: correct, positive: '2'}", "exactly one of"),
        ("of: correct}", "positive: spam}", "no item has that answer"),
        (
            "{correct: number",
            "{errors_coverage: exact, correct: number",
            "name is taken",
        ),
        ("ranking.diff_lower", "ranking.losses", "wins, losses or ratio"),
        ("ranking.diff_lower > 0", "errors.diff_upper < 0.05", "5pp"),
    ] {
        let project = ranked_project("qa.ranking.diff_lower > 0");
        project.edit(old, new).is_refused().says(said);
    }
    let project = parity_project(&LOSS.replace("odd:", "od:"), "qa.harm.diff_upper < 0");
    project.is_refused().says("`odd` has no row");
}
