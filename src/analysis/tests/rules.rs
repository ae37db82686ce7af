//! Rules and conditions at a single look.

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{Experiment, Scores, track, yes_no};
use crate::analysis::{ConditionSummary, Decision, Evaluation};
use crate::notice::AnalysisNotice;

/// Eleven items that each cost exactly 30% less in `new`.
fn cheaper() -> Scores {
    track("usd", &json!("unbounded"), &json!(vec![10; 11]), &json!(vec![7; 11]))
}

fn evaluate(scores: Scores, when: &[&str]) -> Evaluation {
    let rules = json!({"rule": {"arm": "new", "when": when}});
    let experiment = Experiment::new(IndexMap::from([("qa".to_owned(), scores)]), &rules, &json!({}));
    Evaluation::of(&experiment.plan, &experiment)
}

fn read(scores: Scores, condition: &str) -> ConditionSummary {
    evaluate(scores, &[condition]).rules[0].conditions[0].clone()
}

#[track_caller]
fn assert_reads(scores: Scores, condition: &str, value: f64, is_met: bool) {
    let found = read(scores, condition);
    assert!((found.value.unwrap() - value).abs() < 1e-8, "{condition}: {found:?}");
    assert_eq!(found.holds, is_met, "{condition}");
}

#[test]
fn each_statistic_reads_its_own_end_of_its_own_interval() {
    // Values that do not vary reach 1 - 0.025^(1/11) of their size to each side.
    let unseen = 1.0 - 0.025_f64.powf(1.0 / 11.0);
    for (condition, value, is_met) in [
        ("qa.usd.ratio < 0.7", 0.7, false),
        ("qa.usd.ratio <= 0.7", 0.7, true),
        ("qa.usd.ratio_upper < 1", 0.7 + unseen, true),
        ("qa.usd.ratio_upper < 0.9", 0.7 + unseen, false),
        ("qa.usd.ratio_lower > 0.4", 0.7 - unseen, true),
        ("qa.usd.diff == -3", -3.0, true),
        ("qa.usd.diff_upper < 0", -3.0 + 10.0 * unseen, true),
        ("qa.usd.diff_lower > -5", -3.0 - 10.0 * unseen, false),
        ("qa.usd.mean_upper < 8", 7.0 + 7.0 * unseen, false),
        ("qa.usd.mean_lower > 5", 7.0 - 7.0 * unseen, true),
        ("qa.usd.losses == 11", 11.0, true),
        ("qa.usd.wins > 0", 0.0, false),
    ] {
        assert_reads(cheaper(), condition, value, is_met);
    }
}

#[test]
fn a_rule_ships_only_if_every_condition_is_met() {
    let outcome = |when| evaluate(yes_no(40, 12, 1), when).rules[0].outcome;
    assert_eq!(
        outcome(&["qa.correct.diff_lower > 0", "qa.correct.losses <= 1"]),
        Decision::Ship
    );
    assert_eq!(
        outcome(&["qa.correct.diff_lower > 0", "qa.correct.losses == 0"]),
        Decision::Hold
    );
}

#[test]
fn a_grade_that_is_always_full_marks_has_the_exact_bound_of_a_rate() {
    let perfect = track("clarity", &json!([1, 5]), &json!(vec![5; 100]), &json!(vec![5; 100]));
    assert_reads(
        perfect,
        "qa.clarity.mean_lower > 4.8",
        1.0 + 4.0 * 0.025_f64.powf(0.01),
        true,
    );
}

#[test]
fn a_void_counts_as_whatever_is_worst_for_the_condition() {
    // Six wins ship. The void is in `new`, on an item that `control` got right, so at worst it is a loss.
    let mut scores = yes_no(40, 6, 0);
    assert!(read(scores.clone(), "qa.correct.diff_lower > 0").holds);
    scores.metrics[0].arms["new"][39] = Value::Null;
    let as_a_loss = read(yes_no(40, 6, 1), "qa.correct.diff_lower > 0").value.unwrap();
    assert_reads(scores.clone(), "qa.correct.diff_lower > 0", as_a_loss, false);
    assert_reads(scores.clone(), "qa.correct.losses == 0", 1.0, false);
    assert_reads(scores.clone(), "qa.correct.mean > 99%", 39.0 / 40.0, false);
    assert_reads(scores, "qa.correct.mean < 99%", 1.0, false);
}

#[test]
fn a_void_on_a_metric_without_limits_leaves_its_conditions_unmet() {
    let mut scores = cheaper();
    scores.metrics[0].arms["control"][0] = Value::Null;
    let found = read(scores, "qa.usd.ratio < 1");
    assert_eq!((found.value, found.holds), (None, false));
    assert!(found.reason.unwrap().contains("could have been anything"));
}

#[test]
fn a_call_that_overran_counts_as_whatever_cost_is_worst_for_the_condition() {
    let overran = |arm: &str| {
        let mut scores = cheaper();
        scores.metrics[0].arms[arm][0] = json!("overran");
        scores
    };
    // At worst the control's call cost nothing, which leaves 77 against 100.
    assert_reads(overran("control"), "qa.usd.ratio < 1", 0.77, true);
    assert_reads(overran("control"), "qa.usd.losses >= 10", 10.0, true);
    assert_reads(overran("new"), "qa.usd.mean > 6", 70.0 / 11.0, true);
    for (arm, condition) in [("new", "qa.usd.ratio < 1"), ("control", "qa.usd.ratio > 0.1")] {
        let found = read(overran(arm), condition);
        assert_eq!((found.value, found.holds), (None, false));
        assert!(found.reason.unwrap().contains("per_item.time"));
    }
    let table = evaluate(overran("new"), &["qa.usd.ratio < 1"]).tracks[0]
        .numbers
        .clone()
        .unwrap();
    let mean = &table.arms["new"]["usd"];
    assert_eq!((mean.n, mean.mean, mean.upper), (10, 7.0, None));
}

#[test]
fn a_condition_on_every_stratum_reads_the_least_favourable_one() {
    let mut scores = yes_no(10, 4, 1);
    scores.stratum = Some(
        (0..10)
            .map(|item| if item < 4 { "easy" } else { "hard" }.to_owned())
            .collect(),
    );
    assert_reads(scores.clone(), "qa[easy].correct.diff > 0", 1.0, true);
    assert_reads(scores.clone(), "qa[*].correct.diff > 0", -1.0 / 6.0, false);
    assert_reads(scores, "qa[*].correct.diff < 50pp", 1.0, false);
}

#[test]
fn nothing_ships_when_every_arm_mostly_gave_no_answer() {
    let silent = |control: Value| track("no_answer", &json!("yes_no"), &control, &json!([1, 1, 1, 0]));
    let outage = evaluate(silent(json!([0, 1, 1, 1])), &["qa.correct.losses == 0"]);
    assert_eq!(outage.rules[0].outcome, Decision::Hold);
    assert_eq!(outage.notices, [AnalysisNotice::Outage { track: "qa".into() }]);
    let one_arm = evaluate(silent(json!([0, 0, 1, 1])), &["qa.correct.losses == 0"]);
    assert_eq!(one_arm.rules[0].outcome, Decision::Ship);
    assert!(matches!(&one_arm.notices[..], [AnalysisNotice::MostlyNoAnswer { arm, .. }] if arm == "new"));
}

#[test]
fn a_bound_on_fewer_than_40_clusters_gets_a_warning() {
    let warnings = |clusters: usize, condition| {
        let mut scores = yes_no(80, 0, 0);
        scores.cluster = Some((0..80).map(|item| (item % clusters).to_string()).collect());
        evaluate(scores, &[condition]).notices.len()
    };
    assert_eq!(warnings(39, "qa.correct.diff_lower > 0"), 1);
    assert_eq!(warnings(40, "qa.correct.diff_lower > 0"), 0);
    assert_eq!(warnings(39, "qa.correct.diff > 0"), 0);
}
