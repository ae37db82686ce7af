//! What an earlier release stored still opens. See tests/formats/README.md.

use std::collections::BTreeSet;

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::support::{Project, assert_mentions, assert_near, pair, repository};

pub fn stored_project() -> Project {
    Project::copy_of(&repository().join("tests/formats/v1"))
}

#[test]
fn version_1_holds_every_kind_of_record() {
    let project = stored_project();
    let journals: String = project
        .files("results/T/001/journal")
        .iter()
        .map(|file| project.read(file))
        .collect();
    let records = journals.lines().map(|line| line.parse::<Value>().unwrap());
    let kinds: BTreeSet<String> = records
        .filter_map(|record| record.as_object()?.keys().nth(1).cloned())
        .collect();
    let expected = "answer canary_failed canary_passed end item retry sent start tick verdict void";
    assert_eq!(Vec::from_iter(kinds).join(" "), expected);
}

#[test]
fn version_1_verifies_gates_and_reports_as_it_did() {
    let project = stored_project();
    project.bench("verify").exits(0);
    assert_eq!(project.bench("gate T --format env").exits(0).stdout, "NEW=1\nDEPTH=3\n");
    let summary = project.bench("report T --json").exits(0).json();
    let correct = pair(&summary, "correct");
    assert_eq!([&correct["wins"], &correct["losses"], &correct["ties"]], [8, 0, 0]);
    assert_near(&correct["p"], 2.0 / 256.0);
    assert_near(&summary["tracks"]["links"]["arms"]["old"]["correct"]["mean"], 1.0 / 3.0);
    assert_mentions(&summary["deviations"], "the budget was too small");
    assert_mentions(&summary["deviations"], "--held-out");
    assert_eq!(
        project
            .bench("report T --format csv")
            .exits(0)
            .stdout
            .matches(",0.25,")
            .count(),
        16 + 6 + 4
    );
    project.bench("report T --format html").exits(0);
    project.bench("show T").exits(0).says("VERDICT: INCORRECT");
}

#[test]
fn version_1_draws_its_items_again_and_can_be_replicated() {
    let project = stored_project();
    let again = project.bench("run T --again --json").exits(0).json();
    assert_eq!(pair(&again, "correct")["wins"], 8);
    let lock = project.read("sealed/T.lock.json");
    for track in ["qa", "links", "worlds"] {
        let hash = hex::encode(Sha256::digest(project.read(&format!("sealed/T/{track}.jsonl"))));
        assert!(lock.contains(&hash), "{track}");
    }
    project.bench("verify").exits(0);
}

#[test]
fn a_later_format_is_refused_as_such_and_not_as_damage() {
    let journal = stored_project().journal();
    for (file, old, new) in [
        ("sealed/T.lock.json", r#""format": 1"#, r#""format": 99"#),
        (&journal, r#""format":1"#, r#""format":99"#),
    ] {
        let project = stored_project();
        let gate = project
            .replace(file, old, new)
            .bench("gate T --format env")
            .says("newer");
        assert!(gate.stdout.is_empty() && gate.code > Some(1), "{gate}");
        let before = project.read("sealed/T.lock.json");
        project.bench("seal T --amend --reason repair").says("newer");
        assert_eq!(project.read("sealed/T.lock.json"), before);
    }
}
