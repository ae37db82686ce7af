//! Reading a plan: what it fills in, and where it places each mistake.

use std::path::Path;

use super::plan::Plan;
use crate::diagnostic::Diagnostic;
use crate::trial::{Item, Switch};
use crate::yaml::Document;

const PLAN: &str = "
format: 1
id: T
endpoints:
  seat: {kind: openai, base_url: 'http://localhost', price: {input: 1, output: 2}, tools: [{name: shared}]}
  other: {kind: command, run: [agent]}
switches: {NEW: off, SIZE: 3}
arms:
  old: {}
  new: {switches: {NEW: on}}
tracks:
  qa: {suite: {kind: questions, file: q.csv, score: exact}, repeats: 1}
ship:
  better: {arm: new, when: [qa.correct.diff_lower > 0]}
";

/// Reads [`PLAN`] with the first `old` replaced.
fn read(old: &str, new: &str) -> Result<Plan, Diagnostic> {
    assert!(PLAN.contains(old), "`{old}` is not in the plan");
    let document = Document::parse(Path::new("T.yaml"), PLAN.replacen(old, new, 1)).unwrap();
    Plan::read(&document.root)
}

#[test]
fn an_arm_gets_the_live_value_of_each_switch_that_it_leaves_out() {
    let plan = read("", "").unwrap();
    assert_eq!(plan.arms["old"].switches, plan.switches);
    assert_eq!(plan.arms["new"].switches["NEW"], Switch::Flag(true));
    assert_eq!(plan.arms["new"].switches["SIZE"], plan.switches["SIZE"]);
}

#[test]
fn a_rule_compares_with_the_first_other_arm() {
    let against = |arm: &str| read("arm: new", arm).unwrap().rules.remove(0).against;
    assert_eq!(against("arm: new").as_deref(), Some("old"));
    assert_eq!(against("arm: old").as_deref(), Some("new"));
}

#[test]
fn an_endpoints_price_is_not_taken_for_that_of_another_model() {
    let input_price = |arm: &str| {
        let plan = read("old: {}", arm).unwrap();
        plan.tracks[0].arms[0].price.map(|price| price.input.0)
    };
    assert_eq!(input_price("old: {}"), Some(1.0));
    assert_eq!(input_price("old: {model: large}"), None);
    assert_eq!(
        input_price("old: {model: large, price: {input: 9, output: 9}}"),
        Some(9.0)
    );
}

#[test]
fn a_track_asks_its_arms_in_the_plans_order_at_its_own_endpoint() {
    let plan = read("repeats: 1", "arms: [new, old], endpoint: other").unwrap();
    let asked = plan.tracks[0].arms.iter();
    let asked: Vec<_> = asked.map(|arm| [&arm.name, &arm.endpoint]).collect();
    assert_eq!(asked, [["old", "other"], ["new", "other"]]);
}

#[test]
fn an_arms_tools_replace_its_endpoints_even_with_none() {
    let plan = read("old: {}", "old: {tools: []}").unwrap();
    let item = Item::new("1").with("question", "Hi");
    let count = |arm: usize| {
        let request = plan.request(&plan.tracks[0].arms[arm], &item, &[], 0).unwrap();
        request.tools().len()
    };
    assert_eq!([count(0), count(1)], [0, 1]);
}

#[test]
fn an_included_file_is_stored_with_its_text_and_read_again_without_the_file() {
    let plan = read("old: {}", "old: {system: {file: a.md, raw: true, text: '{{ Hi'}}").unwrap();
    let stored = Plan::read(&(&plan.values).into()).unwrap();
    let item = Item::new("1").with("question", "Hi");
    let request = stored.request(&stored.tracks[0].arms[0], &item, &[], 0).unwrap();
    assert_eq!(request.system.as_deref(), Some("{{ Hi"));
    assert_eq!(stored.values, plan.values);
}

#[test]
fn each_mistake_is_placed_at_its_own_key() {
    let second_rule = "ship:\n  first: {arm: new, when: [qa.correct.wins > 0]}";
    let cases = [
        ("format: 1", "format: 2", "format", "reads format 1"),
        ("id: T", "id: ../T", "id", "name of a prereg"),
        ("id: T", "id: T\nfingerprint: [a, '[']", "fingerprint.1", "not a glob"),
        ("SIZE", "A B", "switches.A B", "name of a switch"),
        ("seat:", "model:", "endpoints", "named `seat`"),
        ("NEW: on", "NWE: on", "arms.new.switches.NWE", "named `NWE`"),
        ("NEW: on", "NEW: yes", "arms.new.switches.NEW", "the text `yes`"),
        ("NEW: off", "NEW: No", "arms.new.switches.NEW", "the text `No`"),
        ("{}", "{system: '{{ truth }}'}", "arms.old.system", "shows the seat"),
        ("{}", "{prompt: '{{ switches.X }}'}", "arms.old.prompt", "named `X`"),
        ("{}", "{endpoint: none}", "arms.old.endpoint", "named `none`"),
        ("{}", "{params: {stream: true}}", "arms.old.params.stream", "cannot"),
        ("repeats: 1", "arms: []", "tracks.qa.arms", "asks no arm"),
        ("repeats: 1", "arms: [old, x]", "tracks.qa.arms.1", "named `x`"),
        ("repeats: 1", "endpoint: x", "tracks.qa.endpoint", "named `x`"),
        ("repeats: 1", "max_uses: 2", "tracks.qa.max_uses", "only held-out"),
        ("repeats: 1", "repeats: 6000000", "tracks.qa", "limit"),
        ("exact", "{usd: {kind: exact}}", "tracks.qa.suite.score.usd", "taken"),
        ("exact", "judge", "tracks.qa.suite.score.correct.endpoint", "`judge`"),
        ("arm: new", "arm: x", "ship.better.arm", "named `x`"),
        ("arm: new", "arm: new, against: new", "ship.better.against", "itself"),
        ("ship:", second_rule, "ship.better.arm", "already has the rule"),
        ("qa.correct.diff_lower > 0", "", "ship.better.when", "always ship"),
        ("qa.correct", "x.correct", "ship.better.when.0", "no track"),
        ("qa.correct", "qa.x", "ship.better.when.0", "no metric"),
        ("repeats: 1", "arms: [new]", "ship.better.when.0", "ask the arm `old`"),
        ("  old: {}\n", "", "ship.better.when.0", "no arm to compare"),
    ];
    for (old, new, keys, words) in cases {
        let mistake = read(old, new).unwrap_err();
        assert_eq!(mistake.keys().unwrap().join("."), keys, "{new}: {mistake}");
        assert!(mistake.problem().contains(words), "{new}: {mistake}");
    }
}
