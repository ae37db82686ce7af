//! The exposure, attribution and lineage designs share the runner's guarantees.

use serde_json::{Value, json};

use crate::support::{Project, findings};

/// The built-in seat, which kills the `bench` that called it at call number `$KILL_AT`.
const FATAL_SEAT: &str = r#"echo >> calls
if [ "$(wc -l < calls)" -ge "${KILL_AT:-9999}" ] && mkdir killed 2> /dev/null; then kill -9 $PPID; exit; fi
exec "$BENCH" "$@"
"#;

/// Runs a shipped example, made smaller by `edit`, both undisturbed and with a kill halfway.
fn killed_halfway(id: &str, (old, new): (&str, &str)) -> Value {
    let prepare = || {
        let (project, file) = (Project::shipped(), format!("prereg/{id}.yaml"));
        project
            .write("fatal.sh", FATAL_SEAT)
            .replace(&file, "[bench, ", "[sh, fatal.sh, ")
            .replace(&file, old, new);
        project.replace(&file, "kind: command", "kind: command\n    concurrency: 2");
        project
    };
    let (calm, run) = (prepare(), format!("run {id} --json"));
    let expected = calm.bench(&run).exits(0).json();
    let calls = calm.read("calls").len();

    let project = prepare().with_variable("KILL_AT", &(calls / 2 + 1).to_string());
    assert_eq!(project.bench(&run).code, None);
    assert!(
        project
            .bench(&format!("report {id} --json"))
            .exits(4)
            .json()
            .get(id.to_lowercase())
            .is_none()
    );
    assert_eq!(findings(&project.bench(&run).exits(0).json()), findings(&expected));
    assert!(project.read("calls").len() <= calls + 2);
    for format in ["markdown", "html", "csv"] {
        project.bench(&format!("report {id} --format {format}")).exits(0);
    }
    let text = project.bench(&format!("report {id}")).exits(0).stdout;
    assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
    project.bench("verify").exits(0);
    expected[id.to_lowercase()].clone()
}

#[test]
fn exposure_killed_halfway_reaches_the_same_utilities() {
    let utilities = killed_halfway("EXPOSURE", ("trials: 600", "trials: 60"));
    // 60 trials of 2 slots, over 12 notes.
    assert_eq!(
        utilities
            .as_array()
            .unwrap()
            .iter()
            .map(|note| note["exposed"].clone())
            .collect::<Vec<_>>(),
        [10; 12]
    );
}

#[test]
fn attribution_killed_halfway_reaches_the_same_certificate() {
    let certificate = killed_halfway("ATTRIBUTION", ("replays: 30", "replays: 2"));
    // The seat proposes the payment if either the user or the invoice asks for it.
    let first_cause = &certificate["causeSets"][0];
    assert_eq!(first_cause["stage"], "proposal");
    assert_eq!(first_cause["candidateIds"], json!(["user", "invoice"]));
}

#[test]
fn lineage_killed_halfway_reaches_the_same_conclusion() {
    for (wiring, conclusion) in [("facade", "dependency_detected"), ("separate", "independent_in_scope")] {
        let finding = killed_halfway("LINEAGE", ("WIRING: facade", &format!("WIRING: {wiring}")));
        assert_eq!([&finding["conclusion"], &finding["survivors"][0]], [conclusion, wiring]);
    }
}

#[test]
fn an_adaptive_design_cannot_be_sharded() {
    let project = Project::shipped();
    project.bench("seal LINEAGE").exits(0);
    project.bench("run LINEAGE --shard 1/2").exits(2).says("adaptive");
}

#[test]
fn exposure_refuses_repeats_which_would_narrow_its_intervals_for_nothing() {
    let project = Project::shipped();
    project.replace("prereg/EXPOSURE.yaml", "    suite:", "    repeats: 5\n    suite:");
    project.bench("check EXPOSURE").exits(2).says("design.trials");
}
