//! Signals, kills, a full disk and a second writer.

use rustix::process::Signal;
use serde_json::Value;

use crate::support::{Project, Response, Running, findings, pair, wait_until};

/// A run that has stored five replies and has two calls in flight.
fn in_flight(project: &Project) -> Running {
    project.server.hold_after(5);
    let running = project.start("run T --json");
    project.server.wait_until_holding(2);
    running
}

#[track_caller]
fn resumes(project: &Project, calls_in_all: usize) -> Value {
    project.server.release();
    let summary = project.run(0);
    assert_eq!(pair(&summary, "correct")["wins"], 9);
    assert_eq!(project.server.calls().len(), calls_in_all);
    project.bench("verify").exits(0);
    summary
}

#[test]
fn sigint_and_sigterm_store_the_calls_in_flight_and_start_no_more() {
    for signal in [Signal::INT, Signal::TERM] {
        let project = Project::new();
        let running = in_flight(&project);
        running.signal(signal);
        running.wait_for_note("Stopping");
        project.server.release();
        assert_eq!(running.finish().exits(4).json()["trials"]["answered"], 7);
        assert_eq!(resumes(&project, 24)["split_pairs"], 1);
    }
}

#[test]
fn a_second_sigint_leaves_without_the_calls_in_flight() {
    let project = Project::new();
    let running = in_flight(&project);
    running.signal(Signal::INT);
    running.wait_for_note("Stopping");
    running.signal(Signal::INT);
    running.finish().exits(4);
    resumes(&project, 24 + 2);
}

#[test]
fn a_kill_loses_only_the_calls_in_flight_and_a_torn_line_is_skipped() {
    let project = Project::new();
    let running = in_flight(&project);
    running.signal(Signal::KILL);
    assert_eq!(running.finish().code, None);
    project.write(
        &project.journal(),
        project.read(&project.journal()) + r#"{"hash":"0123"#,
    );
    assert_eq!(project.status()["state"], "incomplete");
    resumes(&project, 24 + 2);
}

#[test]
fn a_ctrl_c_at_the_terminal_does_not_reach_a_command_in_flight() {
    let project = Project::new();
    project.set("seat", "{kind: command, run: [sh, seat.sh], concurrency: 1}");
    project.write(
        "seat.sh",
        "touch began; while [ -e began ]; do sleep 0.02; done; echo 2",
    );
    let running = project.start("run T --json");
    wait_until("the seat has begun", || project.has("began"));
    running.signal(Signal::INT);
    running.wait_for_note("Stopping");
    project.remove("began");
    let summary = running.finish().exits(4).json();
    assert_eq!([&summary["trials"]["answered"], &summary["voids"]], [1, 0]);
}

#[test]
fn a_call_whose_retries_are_cut_short_is_unasked_and_not_void() {
    let project = Project::new();
    project
        .server
        .answer(|_| Some(Response::new(503, "").header("retry-after", "119")));
    let running = project.start("run T --json");
    running.wait_for_note("waiting");
    running.signal(Signal::INT);
    assert_eq!(running.finish().exits(4).json()["voids"], 0);
}

#[test]
fn a_second_writer_is_turned_away_while_readers_are_not() {
    let project = Project::new();
    let running = in_flight(&project);
    for writer in [
        "run T",
        "run T --shard 1/2",
        "rejudge --voids T",
        "merge T",
        "seal T --amend --reason now",
    ] {
        project.bench(writer).exits(4).says("locked");
    }
    assert_eq!(project.status()["state"], "incomplete");
    project.server.release();
    running.finish().exits(0);
    resumes(&project, 24);
}

#[test]
fn a_full_disk_is_named_wherever_it_strikes_and_the_run_resumes() {
    let expected = findings(&Project::new().run(0));
    // In blocks of 512 bytes: these strike the frozen items, the seal, the journal and the report.
    for blocks in [0, 1, 2, 3, 4, 9, 16, 24] {
        let project = Project::new();
        let mut limited = project.program("sh");
        limited.args([
            "-c",
            &format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$BENCH\" run T"),
        ]);
        Running::start(limited).finish().exits(4).says("File too large");
        assert_eq!(findings(&project.run(0)), expected, "{blocks} blocks");
        assert!(project.server.calls().len() <= 24 + 2, "{blocks} blocks");
        assert!(project.has("results/T/001/report.html"));
        project.bench("verify").exits(0);
    }
}
