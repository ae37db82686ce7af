//! Conversations: one trial of several turns, each stored as it is answered.

use itertools::Itertools;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::stand_in::{completion, text};
use crate::support::{Call, Project, Response, mean};
use crate::workers::with_function;

/// Gives the project `count` chats. Each has the turns "Double 1" to "Double 3", after its own name, and the answer 6.
fn add_chats(project: &Project, count: usize) {
    let mut rows = (1..=count).map(|chat| {
        let turns: Vec<String> = (1..=3).map(|turn| format!("c{chat}: Double {turn}")).collect();
        json!({"id": format!("c{chat}"), "turns": turns, "answer": "6"})
    });
    project.write("suites/chats.jsonl", rows.join("\n"));
    project.set("file", "suites/chats.jsonl\n      turns: turns");
}

fn with_chats(count: usize) -> Project {
    let project = Project::new();
    add_chats(&project, count);
    project
}

fn calling_a_tool() -> Value {
    json!([{"id": "c1", "type": "function", "function": {"name": "find", "arguments": "{}"}}])
}

#[test]
fn a_conversation_is_one_trial_that_carries_the_seats_own_replies_and_sums_their_cost() {
    let project = with_chats(2);
    project.set("new", "{switches: {NEW: on}, prompt: '> {{ question }}'}");
    assert_eq!(project.bench("check T --json").exits(0).json()["seat_calls"], 12);

    let summary = project.run(0);
    assert_eq!(summary["trials"]["scored"], 4);
    assert_eq!(mean(&summary, "new", "correct"), 1.0);
    assert_eq!(mean(&summary, "new", "tokens"), 3.0 * 15.0);

    let expected = json!([
        {"role": "user", "content": "> c2: Double 1"},
        {"role": "assistant", "content": "\"2\"."},
        {"role": "user", "content": "> c2: Double 2"},
        {"role": "assistant", "content": "\"4\"."},
        {"role": "user", "content": "> c2: Double 3"},
    ]);
    assert_eq!(project.server.count(|call| call.body["messages"] == expected), 1);
}

#[test]
fn every_trial_of_every_run_has_an_id_of_its_own_that_does_not_name_its_arm() {
    let project = with_chats(2);
    project.set("repeats", "2").run(0);
    project.bench("run T --again").exits(0);
    let calls = project.server.calls();
    let turns_by_id = calls
        .iter()
        .counts_by(|call| call.body["conversation"].as_str().unwrap());
    assert_eq!(turns_by_id.len(), 16);
    for (id, turns) in turns_by_id {
        assert_eq!(turns, 3);
        assert!(!id.contains("new") && !id.contains("old"), "{id}");
    }
}

#[test]
fn a_run_that_is_killed_at_any_turn_goes_on_from_there_under_the_same_id() {
    let project = with_chats(1);
    project.set("seat", "{kind: http, url: '${SERVER}/seat', concurrency: 1}");
    // Each invocation stores one more of the six turns, and is killed while the next is in flight.
    for _ in 0..5 {
        project.server.hold_after(1);
        let running = project.start("run T");
        project.server.wait_until_holding(1);
        running.signal(Signal::KILL);
        running.finish();
        project.server.release();
    }
    assert_eq!(mean(&project.run(0), "new", "correct"), 1.0);

    let calls = project.server.calls();
    assert_eq!(calls.len(), 6 + 5);
    let different_requests = calls.iter().map(|call| call.body.to_string()).unique();
    assert_eq!(different_requests.count(), 6);
}

#[test]
fn a_turn_that_fails_is_void_and_only_that_turn_is_asked_again() {
    let project = with_chats(1);
    project
        .server
        .answer(|call| (call.is_new() && call.number() == 2).then(|| Response::new(400, "no")));
    assert_eq!(project.run(3)["voids"], 1);
    project.server.recover();
    assert_eq!(mean(&project.run(0), "new", "correct"), 1.0);
    let calls = project.server.calls().into_iter().filter(Call::is_new);
    assert_eq!(calls.map(|call| call.number()).collect_vec(), [1, 2, 2, 3]);
}

#[test]
fn a_turn_with_no_answer_ends_the_conversation_even_after_a_right_reply() {
    let project = with_chats(1);
    project.server.answer(|call| {
        let is_silent = call.is_new() && call.number() == 2;
        Some(text(if is_silent { "" } else { "6" }))
    });
    let summary = project.run(0);
    assert_eq!(mean(&summary, "old", "correct"), 1.0);
    assert_eq!(mean(&summary, "new", "correct"), 0.0);
    assert_eq!(mean(&summary, "new", "no_answer"), 1.0);
    assert_eq!(project.server.count(Call::is_new), 2);
}

#[test]
fn a_turn_of_only_tool_calls_ends_a_conversation_with_a_model_and_is_scored() {
    let project = with_chats(1);
    project.set("seat", "{kind: openai, base_url: '${SERVER}/seat'}");
    project.set("score", "{correct: {kind: tool, name: find}}");
    project.server.answer(|call| {
        let only_calls = json!({"choices": [{"message": {"content": null, "tool_calls": calling_a_tool()}}]});
        Some(match call.number() {
            1 => completion("Which order?"),
            _ => Response::ok(only_calls),
        })
    });
    let summary = project.run(0);
    assert_eq!(mean(&summary, "new", "correct"), 1.0);
    assert_eq!(mean(&summary, "new", "no_answer"), 0.0);
    assert_eq!(project.server.calls().len(), 2 * 2);
}

#[test]
fn an_application_goes_on_after_a_turn_of_only_tool_calls_and_scorers_see_that_call() {
    let project = with_chats(1);
    project.set("score", "{correct: {kind: exact}, found: {kind: tool, name: find}}");
    project.server.answer(|call| match call.number() {
        1 => Some(Response::ok(json!({"text": "", "tool_calls": calling_a_tool()}))),
        _ => Some(Response::ok(json!({"text": "6", "tool_calls": []}))),
    });
    let summary = project.run(0);
    let means = ["correct", "found", "tool_calls"].map(|metric| mean(&summary, "new", metric));
    assert_eq!(means, [1.0; 3]);
    let last = project.server.calls().pop().unwrap();
    assert_eq!(last.body["messages"][1]["tool_calls"][0]["function"]["name"], "find");
}

#[test]
fn a_limit_for_each_item_covers_all_its_turns_together() {
    let project = with_chats(1);
    let summary = project.set("budget", "{per_item: {tokens: 20}}").run(0);
    // A turn takes 15 tokens, so the second passes the limit.
    assert_eq!(mean(&summary, "new", "no_answer"), 1.0);
    assert_eq!(project.server.count(Call::is_new), 2);
}

#[test]
fn a_conversation_stays_on_one_of_several_workers() {
    let project = with_function(
        r#"
import collections, os, random, time
turns_seen = collections.Counter()

def answer(request):
    open(f"served-{os.environ['NEW']}-{os.getpid()}", "w").close()
    time.sleep(random.random() / 100)
    turns_seen[request["conversation"]] += 1
    return str(2 * turns_seen[request["conversation"]])
"#,
    );
    add_chats(&project, 20);
    let summary = project.edit("concurrency: 1", "concurrency: 4").run(0);
    assert_eq!(mean(&summary, "old", "correct"), 1.0);
    assert_eq!(mean(&summary, "new", "correct"), 1.0);
    let files = project.files("");
    let workers = files.iter().filter(|file| file.starts_with("served-")).count();
    assert!((3..=8).contains(&workers), "{files:?}");
}

#[test]
fn a_template_that_fails_only_on_a_later_turn_is_found_before_the_first_call() {
    let project = with_chats(1);
    let prompt = r#"{{ question }}{% if question.endswith('2') %}{{ question.absent }}{% endif %}"#;
    project.set("old", &json!({"prompt": prompt}).to_string());
    project.is_refused().says("`c1`");
}

#[test]
fn a_key_in_one_turns_reply_is_not_sent_back_in_the_next() {
    let project = with_chats(1).with_variable("TEST_KEY", "made-up-0123456789");
    project.set(
        "seat",
        "{kind: http, url: '${SERVER}/seat', headers: {X-Key: '${TEST_KEY}'}}",
    );
    project.server.answer(|call| Some(text(call.headers["x-key"].as_str())));
    project.run(0);
    let last = project.server.calls().pop().unwrap();
    assert_eq!(last.body["messages"][1]["content"], "[secret]");
}
