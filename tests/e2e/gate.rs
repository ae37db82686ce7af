//! Decisions become exit codes and flags.

use serde_json::{Value, json};

use crate::support::stand_in::{out_of_credit, text};
use crate::support::{Project, Running, assert_near};

const AWKWARD: &str = "it's $(two)\nEND\nNEW=0";

fn with_switches_of_every_type() -> Project {
    let project = Project::new();
    project
        .set(
            "switches",
            &format!("{{NEW: off, IDLE: off, DEPTH: 3, NOTE: {}}}", json!(AWKWARD)),
        )
        .run(0);
    project
}

#[test]
fn env_flags_reach_a_shell_as_they_are() {
    let project = with_switches_of_every_type();
    project.bench("gate T --format env --out flags.env").exits(0);
    let mut shell = project.program("sh");
    shell.args(["-c", r#". ./flags.env; printf '%s|' "$NEW" "$IDLE" "$DEPTH" "$NOTE""#]);
    assert_eq!(Running::start(shell).finish().stdout, format!("1|0|3|{AWKWARD}|"));
}

#[test]
fn github_flags_are_appended_and_a_line_break_sets_no_other_output() {
    let project = with_switches_of_every_type();
    project.bench("gate T --format github").exits(2).says("GITHUB_OUTPUT");
    let project = project.with_variable("GITHUB_OUTPUT", "outputs");
    project
        .write("outputs", "earlier=1\n")
        .bench("gate T --format github")
        .exits(0);
    assert_eq!(
        project.read("outputs"),
        format!("earlier=1\nNEW=1\nIDLE=0\nDEPTH=3\nNOTE<<END_\n{AWKWARD}\nEND_\n")
    );
}

#[test]
fn flagd_serves_each_switch_with_its_type_and_disables_none() {
    let flags = with_switches_of_every_type()
        .bench("gate T --format flagd")
        .exits(0)
        .json()["flags"]
        .take();
    for (name, value) in [
        ("NEW", json!(true)),
        ("IDLE", json!(false)),
        ("DEPTH", json!(3)),
        ("NOTE", json!(AWKWARD)),
    ] {
        let flag = &flags[name];
        assert_eq!(
            [
                &flag["state"],
                &flag["variants"][flag["defaultVariant"].as_str().unwrap()]
            ],
            [&json!("ENABLED"), &value]
        );
    }
}

#[test]
fn one_switch_becomes_the_exit_code() {
    let project = with_switches_of_every_type();
    for (name, code) in [("NEW", 0), ("IDLE", 1), ("DEPTH", 2), ("NWE", 2)] {
        project.bench(&format!("gate T --switch {name}")).exits(code);
    }
}

#[test]
fn a_hold_exits_1_in_every_format_and_gives_the_live_values() {
    let project = Project::new();
    project
        .set("when", "[qa.correct.wins >= 9, qa.correct.diff > 75pp]")
        .run(0);
    assert_eq!(project.bench("gate T --format env").exits(1).stdout, "NEW=0\n");
    project
        .bench("gate T --format junit")
        .exits(1)
        .says(r#"tests="2" failures="1" errors="0""#)
        .says("diff &gt; 75pp");
    for format in ["--json", "--format flagd", "--format github --out outputs"] {
        project.bench(&format!("gate T {format}")).exits(1);
    }
}

#[test]
fn in_every_state_but_complete_the_gate_writes_no_flags_and_status_names_the_state() {
    let project = Project::judged();
    project.write("app.txt", "one").set("fingerprint", "[app.txt]");
    let is_closed = |state: &str, code: i32| {
        assert_eq!(
            [&project.status()["state"], &project.status()["live_tested"]],
            [&json!(state), &json!(false)]
        );
        for format in [
            "--format env --out flags",
            "--format github --out flags",
            "--format flagd",
            "--switch NEW",
        ] {
            assert_eq!(project.bench(&format!("gate T {format}")).exits(code).stdout, "");
        }
        assert!(!project.has("flags"));
        project
            .bench("gate T --format junit")
            .exits(code)
            .says(r#"failures="0" errors="1""#);
    };
    is_closed("unsealed", 4);
    project.bench("seal T").exits(0);
    is_closed("sealed", 4);
    project.bench("run T --ask-only").exits(4);
    is_closed("incomplete", 4);
    project.server.answer(|call| call.is_verdict().then(out_of_credit));
    project.run(3);
    is_closed("void", 3);
    project.server.recover();
    project.run(0);
    assert_eq!(
        [&project.status()["state"], &project.status()["live_tested"]],
        [&json!("complete"), &json!(true)]
    );
    project.write("app.txt", "two");
    is_closed("stale", 4);
    project.write("prereg/T.yaml", crate::support::PLAN);
    is_closed("broken", 5);
}

#[test]
fn the_gate_needs_no_variable_question_file_frozen_item_or_summary() {
    let original = Project::held_out();
    original.run(0);
    let clone = Project::copy_of(&original.path("")).with_variable("SERVER", "");
    clone
        .remove("suites")
        .remove("sealed/T")
        .remove("results/T/001/summary.json");
    assert_eq!(clone.bench("gate T --format env").exits(0).stdout, "NEW=1\n");
}

#[test]
fn rules_share_the_level_and_the_first_that_ships_sets_the_flags() {
    let project = Project::new();
    project
        .set("switches", "{NEW: off, MORE: off}")
        .edit("tracks:", "  more: {switches: {NEW: on, MORE: on}}\ntracks:");
    project.edit(
        "ship:",
        "ship:\n  most: {arm: more, against: old, when: [qa.correct.mean_lower > 50%]}",
    );
    let summary = project.run(0);
    assert_near(&summary["rules"]["most"]["level"], 0.975);
    assert_near(
        &summary["rules"]["most"]["conditions"][0]["value"],
        0.0125_f64.powf(1.0 / 12.0),
    );
    assert_eq!(summary["rules"]["better"]["outcome"], "ship");
    assert_eq!(summary["switches"], json!({"NEW": true, "MORE": true}));
}

#[test]
fn an_override_changes_its_flag_and_no_outcome_until_it_is_cleared() {
    let project = Project::new();
    project.set("switches", "{NEW: off, IDLE: off}");
    project.bench("override NEW=on --reason urgent").exits(0);
    project.bench("gate T --switch NEW").exits(0).says("urgent");
    project.bench("gate T --switch IDLE").exits(4);
    project.server.answer(|_| Some(text("no idea")));
    project.run(0);
    assert_eq!(project.bench("gate T --format env").exits(1).stdout, "NEW=1\nIDLE=0\n");
    project.bench("override IDLE=1 --reason untried").exits(0);
    assert_eq!(project.status()["live_tested"], false);
    project.bench("status").exits(0).says("override: untried");
    project.bench("override --clear NEW --reason calm").exits(0);
    project.bench("gate T --switch NEW").exits(1);
    project.bench("verify").exits(0);
    for mistake in [
        "NEW=on",
        "NWE=on --reason x",
        "NEW=maybe --reason x",
        "NEW --reason x",
        "--clear NEW --reason x",
    ] {
        project.bench(&format!("override {mistake}")).exits(2);
    }
    assert_eq!(
        project
            .read("results/overrides.jsonl")
            .lines()
            .filter(|line| line.parse::<Value>().is_ok())
            .count(),
        3
    );
}

#[test]
fn a_prereg_with_no_rule_cannot_be_gated() {
    let project = Project::new();
    project
        .write("prereg/T.yaml", crate::support::PLAN.split("ship:").next().unwrap())
        .run(0);
    project.bench("gate T").exits(2).says("no ship rule");
}
