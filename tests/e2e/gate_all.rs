//! One set of flags for a whole root, and the overrides that go over it.

use serde_json::json;

use crate::support::{Project, notice_kinds};

/// Adds a prereg like `T`, with these live switches, whose new arm turns on `OTHER` and always ships.
fn add_other(project: &Project, live: &str) {
    let file = project.copy_prereg("U");
    project
        .replace(&file, "switches: {NEW: off}", &format!("switches: {live}"))
        .replace(&file, "{NEW: on}}", "{OTHER: on}}")
        .replace(&file, "diff_lower > 0", "diff_lower > -90pp");
}

#[test]
fn it_joins_the_results_and_says_whether_they_were_tested_together() {
    let project = Project::new();
    project.run(0);
    add_other(&project, "{NEW: off, OTHER: off}");
    assert_eq!(project.bench("gate --all --format env").exits(0).stdout, "NEW=1\n");
    project.bench("seal U").exits(0);
    let waiting = project.bench("gate --all --json").exits(0).json();
    assert_eq!(waiting["switches"], json!({"NEW": true, "OTHER": false}));
    assert_eq!(notice_kinds(&waiting), ["no_result_yet"]);
    project.bench("gate --all --switch OTHER").exits(1);

    project.bench("run U").exits(0);
    let both = project.bench("gate --all --json").exits(0).json();
    assert_eq!(both["sources"], json!({"NEW": "T", "OTHER": "U"}));
    assert_eq!(notice_kinds(&both), ["untested_together"]);
    project.bench("status").exits(0).says("never tested together");
    let junit = project.bench("gate --all --format junit").exits(0).stdout;
    assert_eq!(junit.matches("<testsuite ").count(), 2);
}

#[test]
fn a_change_that_was_tested_on_top_of_another_was_tested_together_with_it() {
    let project = Project::new();
    project.run(0);
    add_other(&project, "{NEW: on, OTHER: off}");
    project.bench("run U").exits(0);
    let flags = &project.bench("status --json").exits(0).json()["flags"];
    assert_eq!(flags["tested_by"], json!({"prereg": "U", "arm": "new"}));
    assert!(notice_kinds(flags).is_empty());
}

#[test]
fn a_shipped_flag_never_turns_off_in_silence() {
    let project = Project::new();
    project.write("app.txt", "one").set("fingerprint", "[app.txt]").run(0);
    let gives_no_flags = |code| {
        let refusal = project.bench("gate --all --format env --out flags.env").exits(code);
        assert!(!project.has("flags.env"));
        project.bench("status").exits(0).says("gives no flags");
        refusal
    };
    project.write("app.txt", "two");
    gives_no_flags(4).says("bench close T");
    project.set("score", "number");
    gives_no_flags(5);
    project.amend("other");
    gives_no_flags(4).says("run 001");
    project.write("prereg/T.yaml", "id: [");
    gives_no_flags(5);
    project
        .remove("prereg/T.yaml")
        .write("prereg/draft.yaml", "not: finished");
    assert_eq!(
        notice_kinds(&project.bench("gate --all --json").exits(0).json()),
        ["prereg_removed"]
    );
}

#[test]
fn an_override_answers_for_its_switch_even_when_there_are_no_other_flags() {
    let project = Project::new();
    project.write("app.txt", "one").set("fingerprint", "[app.txt]").run(0);
    project
        .write("app.txt", "two")
        .bench("gate --all --switch NEW")
        .exits(4);
    project.bench("override NEW=off --reason incident").exits(0);
    project.bench("gate --all --switch NEW").exits(1).says("incident");
}

#[test]
fn strict_refuses_a_deviation_other_than_split_pairs() {
    let project = Project::held_out();
    project.run(0);
    project.bench("gate --all --strict").exits(0);
    project.bench("items T --held-out").exits(0);
    for gated in ["T", "--all"] {
        let refusal = project.bench(&format!("gate {gated} --strict --json")).exits(4);
        assert_eq!(refusal.says("a look at held-out items").stdout, "");
        project.bench(&format!("gate {gated}")).exits(0);
    }
}

#[test]
fn a_new_override_beats_one_from_a_clock_that_is_ahead_and_a_torn_line_is_damage() {
    let project = Project::new();
    let file = "results/overrides.jsonl";
    let ahead = json!({"format": 1, "at": "2999-01-01T00:00:00Z", "switch": "NEW", "value": true, "reason": "a trial"});
    project.write(file, format!("\u{feff}{ahead}"));
    project.bench("override NEW=off --reason incident").exits(0);
    project.bench("gate T --switch NEW").exits(1);
    assert_eq!(project.read(file).lines().count(), 2);
    let torn = project.read(file).trim_end_matches(['}', '\n']).to_owned();
    project.write(file, &torn).bench("gate T --switch NEW").exits(5);
    project.bench("override NEW=on --reason again").exits(5);
    assert_eq!(project.read(file), torn);
}

#[test]
fn override_warns_if_git_would_not_commit_it() {
    let project = Project::new().with_git();
    project
        .bench("override NEW=on --reason trial")
        .exits(0)
        .never_says("git ignores");
    project.write(".gitignore", "results/\n");
    project
        .bench("override NEW=off --reason incident")
        .exits(0)
        .says("git ignores");
}

#[test]
fn amending_the_rule_away_does_not_turn_its_flag_off_in_silence() {
    let project = Project::new();
    project.run(0);
    let plan = project.read("prereg/T.yaml");
    project
        .write("prereg/T.yaml", plan.split_once("ship:").unwrap().0)
        .amend("measuring");
    project.run(0);
    project.bench("gate --all").exits(4);
    project.bench("close T --reason retired").exits(0);
    project.bench("gate --all --format env").exits(0).says("NEW=0");
}
