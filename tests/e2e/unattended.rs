//! A run finishes with nobody watching. The timing of pacing and outages is tested on a simulated clock, in the queue.

use std::sync::atomic::{AtomicUsize, Ordering};

use rustix::process::Signal;
use serde_json::json;

use crate::support::stand_in::{completion, overloaded};
use crate::support::{Call, Project, Response, Running, notice_kinds, pair};

fn with_seat_keys(keys: &str) -> Project {
    let project = Project::new();
    project.edit("/seat\", concurrency: 2", &format!("/seat\", concurrency: 2, {keys}"));
    project
}

#[test]
fn rate_limits_use_no_retries_while_other_calls_are_answered() {
    let project = with_seat_keys("retries: 1");
    let too_many = || Response::new(429, "slow down").header("retry-after-ms", "1");
    project.server.answer(move |call| (call.index % 8 == 5).then(too_many));
    let summary = project.run(0);
    assert_eq!(pair(&summary, "correct")["wins"], 9);
    assert_eq!(summary["tracks"]["qa"]["failures"], json!({"old": {}, "new": {}}));
}

#[test]
fn an_outage_that_outlasts_the_retries_is_waited_out_and_announced() {
    let project = with_seat_keys("retries: 1");
    project.server.answer(|call| (call.index >= 6).then(overloaded));
    let running = project.start("run T --json");
    running.wait_for_note("`seat` is down");
    project.server.recover();
    let summary = running.finish().exits(0).json();
    assert_eq!(summary["voids"], 0);
    assert_eq!(pair(&summary, "correct")["wins"], 9);
}

#[test]
fn an_outage_that_outlasts_the_wait_is_void() {
    let project = with_seat_keys("retries: 1, wait: 200ms");
    project.server.answer(|call| (call.index >= 6).then(overloaded));
    assert_eq!(project.run(3)["causes"][0]["cause"], "service");
    project.server.recover();
    project.edit("wait: 200ms", "wait: 1h");
    assert_eq!(project.run(0)["run"], "001");
}

#[test]
fn an_unreadable_judge_is_reminded_at_most_twice() {
    for (unreadable, exit) in [(2, 0), (3, 3)] {
        let project = Project::judged();
        let is_hard = |call: &Call| call.is_verdict() && call.is_new() && call.number() == 5;
        let asked = AtomicUsize::new(0);
        project.server.answer(move |call| {
            let rambles = is_hard(call) && asked.fetch_add(1, Ordering::Relaxed) < unreadable;
            rambles.then(|| completion("Looks fine to me."))
        });
        project.run(exit);
        assert_eq!(project.server.count(is_hard), 3);
        assert_eq!(
            project.server.count(|call| call.prompt().contains("could not be read")),
            2
        );
    }
}

#[test]
fn a_tolerated_void_that_may_pass_gets_one_last_attempt() {
    let project = with_seat_keys("retries: 1");
    project.set("analysis", "{tolerate_voids: 1}");
    let is_flaky = |call: &Call| call.is_new() && call.number() == 2;
    let asked = AtomicUsize::new(0);
    project
        .server
        .answer(move |call| (is_flaky(call) && asked.fetch_add(1, Ordering::Relaxed) < 2).then(overloaded));
    assert_eq!(project.run(0)["voids"], 0);
    assert_eq!(project.server.count(is_flaky), 3);
}

#[test]
fn a_void_names_its_item_and_the_second_time_the_way_past_it() {
    let project = Project::new();
    project
        .server
        .answer(|call| (call.number() == 7).then(|| Response::new(400, "too long")));
    assert_eq!(project.run(3)["causes"][0]["items"], json!(["q7"]));
    project.bench("run T").exits(3).says("item q7").says("tolerate_voids");
}

#[test]
fn a_closed_terminal_stores_the_calls_in_flight() {
    let project = Project::new();
    project.server.hold_after(4);
    let running = project.start("run T");
    project.server.wait_until_holding(2);
    running.signal(Signal::HUP);
    running.wait_for_note("Stopping");
    project.server.release();
    running.finish().exits(4);
    project.run(0);
    assert_eq!(project.server.calls().len(), 24);
}

#[test]
fn a_run_under_nohup_outlives_its_terminal() {
    let project = Project::new();
    project.server.hold_after(4);
    let mut nohup = project.program("sh");
    nohup.args(["-c", r#"exec nohup "$BENCH" run T"#]);
    let running = Running::start(nohup);
    project.server.wait_until_holding(2);
    running.signal(Signal::HUP);
    project.server.release();
    running.finish().exits(0);
}

#[test]
fn failures_that_retries_hide_are_a_deviation_from_six_against_none() {
    // Six fair coins all land alike in 2 of 64 ways, and five in 2 of 32.
    for (failing, is_uneven) in [(5, false), (6, true)] {
        let project = Project::new();
        let attempts: Vec<_> = (0..=12).map(|_| AtomicUsize::new(0)).collect();
        project.server.answer(move |call| {
            let is_first = call.is_new() && attempts[call.number()].fetch_add(1, Ordering::Relaxed) == 0;
            (is_first && call.number() <= failing).then(overloaded)
        });
        let summary = project.run(0);
        assert_eq!(
            summary["tracks"]["qa"]["failures"],
            json!({"old": {}, "new": {"service": failing}})
        );
        assert_eq!(
            notice_kinds(&summary).contains(&"uneven_failures".to_owned()),
            is_uneven
        );
    }
}

#[test]
fn an_arm_that_is_cut_off_silent_or_unreadable_is_warned_of() {
    for (reply, kind) in [
        (json!({"text": "1", "cut_off": true}), "cut_off"),
        (json!({"text": ""}), "uneven_no_answer"),
        (json!({"text": "Hard to say."}), "nothing_read"),
    ] {
        let project = Project::new();
        project.set("score", "number");
        project
            .server
            .answer(move |call| (!call.is_new() && call.number() <= 6).then(|| Response::ok(reply.clone())));
        assert_eq!(notice_kinds(&project.run(0)), [kind]);
    }
}

#[test]
fn an_address_that_changes_is_a_deviation_only_if_the_first_one_answered() {
    for (answered, is_deviation) in [(0, false), (4, true)] {
        let project = Project::new();
        project.edit(
            "${SERVER}/seat\", concurrency: 2",
            "${SERVER}/${PLACE}/seat\", concurrency: 1",
        );
        project
            .server
            .answer(move |call| (call.index >= answered).then(|| Response::new(404, "no such place")));
        let project = project.with_variable("PLACE", "north");
        project.run(3);
        project.server.recover();
        let summary = project.with_variable("PLACE", "south").run(0);
        assert_eq!(
            notice_kinds(&summary).contains(&"address_changed".to_owned()),
            is_deviation
        );
    }
}
