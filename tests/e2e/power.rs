//! What `check` and `power` say of a plan's chances.

use serde_json::{Value, json};

use crate::support::stand_in::text;
use crate::support::{Project, assert_near};

fn first_condition(project: &Project, command: &str) -> Value {
    project.bench(&format!("{command} --json")).exits(0).json()["conditions"][0].take()
}

#[test]
fn check_gives_an_equal_arms_chance_of_passing_a_margin_without_a_warning() {
    let project = Project::new();
    project.questions(400).set("when", "[qa.correct.diff_lower > -5pp]");
    let checked = project.bench("check T --json").exits(0).json();
    assert_eq!(checked["warnings"], json!([]));
    let calculated = project.bench("power --discordance 0.3 --margin 5pp --json").json();
    assert_eq!(checked["conditions"][0]["needed"], calculated["n"]);
    project
        .bench("check T")
        .says("passes 41% of the time on 400 items if the arms are equally good")
        .says("A wider margin");
}

#[test]
fn check_says_what_would_help_few_grades_and_few_clusters() {
    let project = Project::new();
    project
        .questions(100)
        .set("score", "{clarity: {kind: judge, scale: [1, 5]}}")
        .set("when", "[qa.clarity.diff_lower > -0.2]");
    project
        .bench("check T")
        .exits(0)
        .says("would probably not ship")
        .says("A chance of 80% takes")
        .says("`analysis.approximate: true` would give");
    let rows: String = (1..=100)
        .map(|n| format!("Double {n},{},c{}\n", 2 * n, n % 20))
        .collect();
    project.write("suites/doubles.csv", format!("question,answer,cluster\n{rows}"));
    project.bench("check T").says("it takes 72 clusters, and there are 20");
    let checked = project.bench("check T --json").json();
    assert_eq!(checked["notices"][0]["kind"], "few_clusters");
    assert!(checked["conditions"][0]["power"].is_null());
}

#[test]
fn a_rule_that_no_outcome_can_meet_is_a_warning() {
    let kinds = |items, condition: &str| {
        let project = Project::new();
        project.questions(items).set("when", &format!("[{condition}]"));
        let checked = project.bench("check T --json").exits(0).json();
        checked["notices"][0]["kind"].clone()
    };
    assert_eq!(kinds(5, "qa.correct.diff_lower > 0"), "cannot_ship");
    assert_eq!(kinds(6, "qa.correct.diff_lower > 0"), Value::Null);
    // Even a free arm's ratio has the upper bound 1 - 0.025^(1/n), which is below 0.5 from 6 items on.
    assert_eq!(kinds(5, "qa.usd.ratio_upper < 0.5"), "cannot_ship");
    assert_eq!(kinds(6, "qa.usd.ratio_upper < 0.5"), Value::Null);
}

#[test]
fn power_takes_the_truth_from_the_latest_dev_run_or_the_one_named() {
    let project = Project::new();
    project.bench("power T").exits(4).says("bench run T --dev");
    project.bench("run T --dev").exits(0);
    project.server.answer(|_| Some(text(1)));
    project.bench("run T --dev").exits(0);
    let calls = project.server.calls().len();

    let tied = first_condition(&project, "power T");
    assert_eq!((&tied["power"], &tied["needed"]), (&json!(0.0), &Value::Null));
    project.bench("power T").says("more items will not help");
    // The first run won 9 items of 12 and lost none. Six wins pass, and P(Binomial(12, 0.75) ≥ 6) is this.
    assert_near(
        &first_condition(&project, "power T --run dev-001")["power"],
        0.985_747_218_1,
    );

    project.set("repeats", "2");
    assert!(first_condition(&project, "power T")["power"].is_null());
    assert_eq!(project.server.calls().len(), calls);
}

#[test]
fn the_calculator_takes_a_margin_and_refuses_what_it_cannot_answer() {
    let project = Project::empty();
    let answer = |arguments: &str| project.bench(&format!("power --json {arguments}")).exits(0).json();
    assert_near(
        &answer("--discordance 0.1 --margin 5pp --n 400")["power"],
        0.843_391_811_9,
    );
    assert_eq!(answer("--discordance 0 --margin 5pp")["n"], 72);
    assert!(answer("--discordance 0.3 --margin 5pp --effect -6pp")["n"].is_null());
    project.bench("power --n 40").exits(2).says("--discordance");
    project.bench("power T --n 40").exits(2);
}
