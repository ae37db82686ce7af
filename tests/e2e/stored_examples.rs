//! Runs that a release stored, in every state, still open, give the same numbers and can be finished.
//!
//! The expected summaries and calls were recorded from the release that made each example. See tests/formats/README.md.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::{Project, repository};

const EXAMPLES: [&str; 3] = ["v1-states", "v2-states", "v2-private"];

/// The preregs that have no result yet, each with the commands that finish it. The last one prints the summary.
const UNFINISHED: [(&str, &[&str]); 5] = [
    ("void", &["run void --json"]),
    ("killed", &["run killed --json"]),
    ("amended", &["run amended --json"]),
    ("sealed", &["run sealed --json"]),
    ("sharded", &["run sharded --shard 2/2", "merge sharded --json"]),
];

/// Sentences for people, which any release may reword.
const PROSE: [&str; 6] = ["reason", "advice", "deviations", "warnings", "notices", "next"];

/// What differs each time that calls are made.
const TIMING: [&str; 1] = ["seconds"];

fn open(example: &str) -> Project {
    Project::copy_of(&repository().join("tests/formats").join(example))
}

fn expected_summary(project: &Project, id: &str) -> Value {
    project.read(&format!("expected/{id}.json")).parse().unwrap()
}

/// Every value in a summary by its path, without the keys in `left_out`. Pairs are named, so that a release may add some.
fn values_by_path(value: &Value, path: &str, left_out: &[&str]) -> BTreeMap<String, Value> {
    let mut children = Vec::new();
    match value {
        Value::Object(fields) => children.extend(fields.iter().map(|(key, field)| (key.clone(), field))),
        Value::Array(entries) => {
            for (index, entry) in entries.iter().enumerate() {
                let name = entry["metric"].as_str().map_or(index.to_string(), str::to_owned);
                children.push((name, entry));
            }
        }
        _ => return BTreeMap::from([(path.to_owned(), value.clone())]),
    }
    children
        .into_iter()
        .filter(|(name, _)| !left_out.contains(&name.as_str()))
        .flat_map(|(name, child)| values_by_path(child, &format!("{path}/{name}"), left_out))
        .collect()
}

/// A later release may add fields, and must keep every one that was there.
#[track_caller]
fn assert_same_numbers(actual: &Value, expected: &Value, left_out: &[&str], case: &str) {
    let actual_values = values_by_path(actual, "", left_out);
    for (path, expected_value) in values_by_path(expected, "", left_out) {
        let actual_value = actual_values.get(&path);
        let is_same = match (actual_value.and_then(Value::as_f64), expected_value.as_f64()) {
            // The last digits depend on the platform's mathematical library.
            (Some(one), Some(other)) => (one - other).abs() < 1e-9,
            _ => actual_value == Some(&expected_value),
        };
        assert!(is_same, "{case}: {path} was {expected_value}, and is {actual_value:?}");
    }
    let deviations = |summary: &Value| summary["deviations"].as_array().unwrap().len();
    assert_eq!(
        deviations(actual),
        deviations(expected),
        "{case}: the deviations are now {:#}",
        actual["deviations"]
    );
}

/// The content of every seal, run list, plan, journal and list of overrides.
fn records(project: &Project) -> BTreeMap<String, String> {
    let mut files = project.files("sealed");
    files.extend(project.files("results"));
    files.retain(|file| !file.ends_with("summary.json"));
    files
        .into_iter()
        .map(|file| (file.clone(), project.read(&file)))
        .collect()
}

#[track_caller]
fn assert_not_rewritten(project: &Project, before: &BTreeMap<String, String>) {
    for (file, old_text) in before {
        let new_text = project.read(file);
        let may_grow = file.ends_with(".runs.jsonl") || file.ends_with("overrides.jsonl");
        if may_grow {
            assert!(new_text.starts_with(old_text), "{file} was rewritten");
        } else {
            assert!(new_text == *old_text, "{file} was rewritten");
        }
    }
}

/// Finishes each unfinished run, and compares its calls and its summary with those of the release that began it.
fn finish_every_run(project: &Project, example: &str) {
    let left_out = [&PROSE[..], &TIMING].concat();
    for (id, commands) in UNFINISHED {
        project.write("calls.log", "");
        let (last, earlier) = commands.split_last().unwrap();
        for command in earlier {
            project.bench(command).exits(0);
        }
        let summary = project.bench(last).exits(0).json();

        let log = project.read("calls.log");
        let mut calls: Vec<&str> = log.lines().collect();
        calls.sort_unstable();
        let expected_calls = project.read(&format!("expected/{id}.calls"));
        assert_eq!(calls, Vec::from_iter(expected_calls.lines()), "{example}: {id}");

        let expected = expected_summary(project, id);
        assert_same_numbers(&summary, &expected, &left_out, &format!("{example}: {id}"));
    }
}

#[test]
fn every_stored_prereg_is_intact_and_in_the_state_it_was_left_in() {
    for example in EXAMPLES {
        let project = open(example);
        project.bench("verify").exits(0);
        let status = project.bench("status --json").exits(0).json();
        let states: BTreeMap<&str, &str> = status["preregs"]
            .as_array()
            .unwrap()
            .iter()
            .map(|prereg| (prereg["id"].as_str().unwrap(), prereg["state"].as_str().unwrap()))
            .collect();
        let expected = BTreeMap::from([
            ("amended", "incomplete"),
            ("complete", "complete"),
            ("dev", "unsealed"),
            ("killed", "incomplete"),
            ("merged", "complete"),
            ("sealed", "sealed"),
            ("sharded", "incomplete"),
            ("void", "void"),
        ]);
        for (id, state) in expected {
            assert_eq!(states[id], state, "{example}: {id}");
        }
    }
}

#[test]
fn a_finished_run_gives_the_same_numbers_with_no_call() {
    for example in EXAMPLES {
        let project = open(example);
        let before = records(&project);
        for (id, command) in [
            ("complete", "run"),
            ("merged", "gate"),
            ("merged", "run"),
            ("dev", "report"),
        ] {
            let summary = project.bench(&format!("{command} {id} --json")).exits(0).json();
            let case = format!("{example}: {command} {id}");
            assert_same_numbers(&summary, &expected_summary(&project, id), &PROSE, &case);
        }
        // The first release had no audits, early stops or conversations.
        let later_kinds: &[&str] = match example {
            "v1-states" => &[],
            _ => &["audited", "stopped", "chat"],
        };
        for id in later_kinds {
            let summary = project.bench(&format!("report {id} --json")).exits(0).json();
            let case = format!("{example}: {id}");
            assert_same_numbers(&summary, &expected_summary(&project, id), &PROSE, &case);
        }
        for format in ["text", "markdown", "html", "csv"] {
            project.bench(&format!("report complete --format {format}")).exits(0);
        }
        assert!(!project.has("calls.log"), "{example}");
        assert_not_rewritten(&project, &before);
    }
}

#[test]
fn an_unfinished_run_is_finished_with_the_same_calls_and_no_stored_file_is_rewritten() {
    for example in EXAMPLES {
        let project = open(example);
        let before = records(&project);
        finish_every_run(&project, example);
        assert_not_rewritten(&project, &before);
        project.bench("verify").exits(0);
    }
}

#[test]
fn a_fresh_clone_draws_the_frozen_items_again_and_finishes_the_same_way() {
    for example in EXAMPLES {
        let project = open(example);
        for (id, _) in UNFINISHED {
            project.remove(&format!("sealed/{id}"));
        }
        finish_every_run(&project, example);
    }
}

#[test]
fn stored_overrides_still_apply_and_new_ones_are_added_after_them() {
    for example in EXAMPLES {
        let project = open(example);
        let before = records(&project);
        let flags = || project.bench("gate merged --format env").exits(0).stdout;
        assert_eq!(flags(), "NEW=1\nDEPTH=3\n", "{example}");
        project.bench("override --clear DEPTH --reason undone").exits(0);
        assert_eq!(flags(), "NEW=1\nDEPTH=2\n", "{example}");
        assert_not_rewritten(&project, &before);
    }
}
