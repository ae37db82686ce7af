//! A condition's chance, from a guess and from a dev run.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Experiment, Scores, assert_fields, cases, track, yes_no};
use crate::analysis::{NoFigure, Outlook};
use crate::stats::Methods;

#[derive(Deserialize)]
struct Case {
    name: String,
    dev_run: Scores,
    condition: String,
    planned: usize,
    expected: Value,
}

fn experiment(scores: Scores, condition: &str) -> Experiment {
    let ship = json!({"rule": {"arm": "new", "when": [condition]}});
    Experiment::new(IndexMap::from([("qa".to_owned(), scores)]), &ship, &json!({}))
}

fn guessed(planned: Scores, condition: &str) -> Outlook {
    let sheets = [planned.sheet(Methods::Current)];
    Outlook::guessed(&experiment(planned, condition).plan, &sheets).remove(0)
}

fn seen(dev_run: Scores, planned: &Scores, condition: &str) -> Outlook {
    let dev_run = experiment(dev_run, condition);
    let sheets = [planned.sheet(Methods::Current)];
    Outlook::seen(&dev_run.plan, &sheets, &dev_run.plan, &dev_run).remove(0)
}

fn in_groups_of(size: usize, items: usize) -> Option<Vec<String>> {
    Some((0..items).map(|item| format!("g{}", item / size)).collect())
}

#[test]
fn costs_and_grades_from_a_dev_run_get_the_reference_power() {
    for case in cases::<Case>(include_str!("outlook.jsonl")) {
        let found = seen(case.dev_run, &yes_no(case.planned, 0, 0), &case.condition);
        assert_fields(&json!(found), &case.expected, &case.name);
    }
}

#[test]
fn an_upper_bound_is_a_lower_bound_with_the_arms_swapped() {
    // SciPy gives this for 40 items, a gain of 20 points and a discordance of 0.275.
    let expected = json!({"power": 0.6176957735});
    let gain = seen(yes_no(80, 19, 3), &yes_no(40, 0, 0), "qa.correct.diff_lower > 0");
    let loss = seen(yes_no(80, 3, 19), &yes_no(40, 0, 0), "qa.correct.diff_upper < 0");
    assert_fields(&json!(gain), &expected, "a gain");
    assert_fields(&json!(loss), &expected, "a loss");
}

#[test]
fn a_margin_is_guessed_for_an_equal_arm() {
    let found = guessed(yes_no(1319, 0, 0), "qa.correct.diff_lower > -5pp");
    assert_fields(&json!(found), &json!({"power": 0.9040318719}), "a margin");
    assert!(found.needed < Some(1319));
}

#[test]
fn every_stratum_must_pass_and_the_items_needed_are_the_whole_tracks() {
    let condition = "qa[*].clarity.diff_lower > -0.2";
    let whole = guessed(yes_no(200, 0, 0), "qa.clarity.diff_lower > -0.2");
    let mut planned = yes_no(400, 0, 0);
    planned.stratum = in_groups_of(200, 400);
    let both = guessed(planned.clone(), condition);
    let one = guessed(planned, &condition.replace('*', "g0"));
    assert_eq!(one.power, whole.power);
    assert_eq!(one.needed, whole.needed.map(|items| 2 * items));
    assert_eq!(both.power, whole.power.map(|power| power * power));
    assert!(both.needed > one.needed);
}

#[test]
fn a_condition_without_a_formula_has_no_figures_and_says_why() {
    let why = |planned, condition| guessed(planned, condition).grounds.unwrap_err();
    assert_eq!(why(yes_no(40, 0, 0), "qa.correct.losses == 0"), NoFigure::NotAGuard);
    assert_eq!(why(yes_no(40, 0, 0), "qa.usd.ratio_upper < 1"), NoFigure::NeedsDevRun);
    let mut clustered = yes_no(400, 0, 0);
    clustered.cluster = in_groups_of(10, 400);
    let expected = NoFigure::Clusters {
        clusters: 40,
        needed_on_ties: Some(72),
    };
    assert_eq!(why(clustered, "qa.correct.diff_lower > -5pp"), expected);

    let one_item = track("usd", &json!("unbounded"), &json!([2]), &json!([1]));
    let found = seen(one_item, &yes_no(40, 0, 0), "qa.usd.ratio_upper < 1");
    assert_eq!((found.power, found.grounds.unwrap_err()), (None, NoFigure::NotMeasured));
}
