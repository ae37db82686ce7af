//! Budgets for the run and for each item.

use rustix::process::Signal;
use serde_json::json;

use crate::support::stand_in::{overloaded, text};
use crate::support::{Project, Response, assert_mentions, mean};

#[test]
fn calls_count_retries_and_canaries_across_resumes_and_an_amendment_keeps_the_run() {
    let project = Project::judged();
    project
        .set("budget", "{calls: 15}")
        .server
        .answer(|call| (call.index % 5 == 4).then(overloaded));
    for _ in 0..2 {
        project.bench("run T").exits(4).says("calls");
        assert_eq!(project.server.calls().len(), 15);
    }
    project.server.recover();
    project.set("budget", "{calls: 55}").bench("run T").exits(5);
    project.amend("retries");
    // 48 for the trials, 3 retries, and two canaries in each invocation that called.
    let summary = project.run(0);
    assert_eq!(
        [&summary["run"], &summary["cost"]["calls"]],
        [&json!("001"), &json!(55)]
    );
}

#[test]
fn calls_lost_to_a_kill_still_count() {
    let project = Project::new();
    project.set("budget", "{calls: 24}").server.hold_after(6);
    let running = project.start("run T");
    project.server.wait_until_holding(2);
    running.signal(Signal::KILL);
    running.finish();
    project.server.release();
    project.run(4);
    assert_eq!(project.server.calls().len(), 24);
}

#[test]
fn tokens_and_dollars_stop_the_run_at_the_call_that_spends_them() {
    // A call takes 15 tokens, and costs ten cents.
    for (budget, calls) in [("{tokens: 100}", 7), ("{usd: 1}", 10)] {
        let project = Project::new();
        project
            .edit("concurrency: 2", "concurrency: 1, price: {input: 5000, output: 10000}")
            .set("budget", budget);
        for _ in 0..2 {
            assert_eq!(project.run(4)["status"], "incomplete");
            assert_eq!(project.server.calls().len(), calls, "{budget}");
        }
    }
}

#[test]
fn a_reply_that_cannot_be_metered_stops_a_budget_of_tokens_or_dollars() {
    for total in ["tokens", "usd"] {
        let project = Project::new();
        project
            .edit("concurrency: 2", "concurrency: 1")
            .set("budget", &format!("{{{total}: 1000}}"));
        project.server.answer(|_| Some(text("2")));
        assert_mentions(&project.run(4)["stopped"], total);
        assert_eq!(project.server.calls().len(), 1);
    }
}

#[test]
fn time_runs_out_while_a_call_waits_to_be_retried_and_that_call_is_not_void() {
    let project = Project::new();
    project
        .set("budget", "{time: 300ms}")
        .server
        .answer(|_| Some(Response::new(503, "").header("retry-after", "119")));
    let summary = project.run(4);
    assert_mentions(&summary["stopped"], "time");
    assert_eq!(summary["voids"], 0);
    let calls = project.server.calls().len();
    project.run(4);
    assert_eq!(project.server.calls().len(), calls);
}

#[test]
fn a_trial_past_its_time_is_no_answer_and_is_not_retried() {
    let project = Project::new();
    project
        .questions(1)
        .set("budget", "{per_item: {time: 100ms}}")
        .set("seat", "{kind: command, run: [sleep, '600']}");
    let summary = project.run(0);
    assert_eq!(
        [mean(&summary, "new", "no_answer"), mean(&summary, "new", "correct")],
        [1.0, 0.0]
    );
    assert_eq!([&summary["voids"], &summary["cost"]["calls"]], [0, 2]);
}

#[test]
fn an_overrun_is_left_out_of_the_tables_tokens_and_the_total_says_that_it_is_a_floor() {
    let project = Project::new();
    project.set("budget", "{per_item: {time: 5s}}").server.hold_after(23);
    let summary = project.run(0);
    assert_eq!(
        [mean(&summary, "old", "tokens"), mean(&summary, "new", "tokens")],
        [15.0, 15.0]
    );
    assert_eq!([&summary["cost"]["tokens"], &summary["cost"]["overruns"]], [23 * 15, 1]);
    project.bench("report T").says("at least 345 tokens");
}

#[test]
fn a_right_answer_past_its_tokens_or_tool_calls_is_no_answer() {
    for limit in ["tokens: 3", "tool_calls: 3"] {
        let project = Project::new();
        project
            .set("budget", &format!("{{per_item: {{{limit}}}}}"))
            .server
            .answer(|call| {
                let (n, calls) = (call.number(), vec![json!({"name": "add"}); call.number()]);
                Some(Response::ok(
                    json!({"text": 2 * n, "tool_calls": calls, "usage": {"input_tokens": 1, "output_tokens": n - 1}}),
                ))
            });
        let summary = project.run(0);
        assert_eq!(
            [mean(&summary, "new", "correct"), mean(&summary, "new", "no_answer")],
            [0.25, 0.75],
            "{limit}"
        );
    }
}
