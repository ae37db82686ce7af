//! What each kind of endpoint is sent, and how its reply is read.

use rustix::process::Signal;
use serde_json::json;
use std::fs::File;
use std::io::Read;

use crate::support::stand_in::{completion, overloaded};
use crate::support::{Call, Project, Response, assert_mentions, assert_near, mean, wait_until};

pub const KEY: &str = "made-up/key+0123456789";

pub fn with_seat(seat: &str) -> Project {
    let project = Project::new().with_variable("TEST_KEY", KEY);
    project.questions(2).set("seat", seat);
    project
}

pub fn with_script(keys: &str, script: &str) -> Project {
    let project = with_seat(&format!("{{kind: command, run: [sh, seat.sh], {keys}}}"));
    project.write("seat.sh", script);
    project
}

#[test]
fn openai_gets_the_key_the_query_and_the_arms_params_over_its_own() {
    let project = with_seat(
        "{kind: openai, base_url: '${SERVER}/v1/?version=3', model: big, api_key_env: TEST_KEY, \
         headers: {X-Team: evals}, params: {temperature: 1, top_p: 0.5}, price: {input: 1000, output: 2000}}",
    );
    project.set(
        "new",
        "{model: small, system: 'Be brief, {{ id }}.', params: {temperature: 0}}",
    );
    project.server.answer(|_| Some(completion("2")));
    let summary = project.run(0);
    let call = project
        .server
        .calls()
        .into_iter()
        .find(|call| call.body["model"] == "small" && call.number() == 1)
        .unwrap();
    assert_eq!(call.target, "/v1/chat/completions?version=3");
    assert_eq!(
        [&call.headers["authorization"], &call.headers["x-team"]],
        [&format!("Bearer {KEY}"), "evals"]
    );
    let messages = json!([{"role": "system", "content": "Be brief, q1."}, {"role": "user", "content": "Double 1"}]);
    assert_eq!(
        call.body,
        json!({"model": "small", "messages": messages, "temperature": 0, "top_p": 0.5})
    );
    let arms = &summary["tracks"]["qa"]["arms"];
    assert_near(&arms["old"]["usd"]["mean"], 0.01 + 0.01);
    assert!(
        arms["new"].get("usd").is_none(),
        "another model does not inherit the price"
    );
}

#[test]
fn anthropic_gets_its_own_headers_and_its_cached_tokens_count() {
    let project = with_seat("{kind: anthropic, base_url: '${SERVER}', model: big, api_key_env: TEST_KEY}");
    project.set("new", "{system: Be brief.}");
    let usage = json!({"input_tokens": 1, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 300, "output_tokens": 4000});
    project.server.answer(move |_| {
        Some(Response::ok(
            json!({"content": [{"type": "text", "text": "4"}], "usage": usage}),
        ))
    });
    let summary = project.run(0);
    assert_eq!(
        [mean(&summary, "new", "correct"), mean(&summary, "new", "tokens")],
        [0.5, 4321.0]
    );
    let call = project
        .server
        .calls()
        .into_iter()
        .find(|call| call.body["system"] == "Be brief.")
        .unwrap();
    assert_eq!(
        [
            &call.target,
            &call.headers["x-api-key"],
            &call.headers["anthropic-version"]
        ],
        ["/v1/messages", KEY, "2023-06-01"]
    );
    assert_eq!(call.body["max_tokens"], 4096);
}

#[test]
fn http_fills_a_body_of_the_users_own_and_reads_the_answer_at_a_pointer() {
    let project = with_seat(
        "{kind: http, url: '${SERVER}/ask', text: /out/0/said, \
         body: {query: 'Q: {{ prompt }}', options: {beta: '{{ switches.NEW }}', top: 3}}}",
    );
    project.write("suites/doubles.csv", "question,answer\n\"Say \"\"hi\"\"\\\nnow\",hi\n");
    project.server.answer(|call| {
        Some(Response::ok(
            json!({"out": [{"said": if call.body["options"]["beta"] == true { "hi" } else { "no" }}]}),
        ))
    });
    let summary = project.run(0);
    assert_eq!(
        [mean(&summary, "old", "correct"), mean(&summary, "new", "correct")],
        [0.0, 1.0]
    );
    let sent = json!({"query": "Q: Say \"hi\"\\\nnow", "options": {"beta": true, "top": 3}});
    assert_eq!(project.server.count(|call| call.body == sent), 1);
}

#[test]
fn a_command_gets_the_prompt_its_switches_its_env_and_its_folder() {
    let project = with_seat("{kind: command, run: [sh, seat.sh, '$HOME *'], dir: app, env: {GREETING: hello}}");
    project
        .write("app/seat.sh", r#"echo "$(cat)|$NEW|$DEPTH|$GREETING|$1""#)
        .set("switches", "{NEW: off, DEPTH: 2.5}")
        .run(0);
    let rows = project.read("results/T/001/items.csv");
    assert!(
        rows.contains("Double 1|0|2.5|hello|$HOME *") && rows.contains("Double 2|1|2.5|hello|$HOME *"),
        "{rows}"
    );
}

#[test]
fn a_command_can_take_and_give_json() {
    let script = r#"cat > "request-$NEW.json"; echo '{"text": "2", "usd": 0.25, "tool_calls": [{"name": "add"}]}'"#;
    let project = with_script("input: json, output: json", script);
    let summary = project
        .questions(1)
        .set("old", "{system: Be brief., model: big, params: {k: 1}}")
        .run(0);
    assert_eq!(
        ["correct", "usd", "tool_calls"].map(|metric| mean(&summary, "old", metric)),
        [1.0, 0.25, 1.0]
    );
    let request: serde_json::Value = project.read("request-0.json").parse().unwrap();
    let expected = json!({
        "prompt": "Double 1", "system": "Be brief.", "messages": [{"role": "user", "content": "Double 1"}],
        "model": "big", "params": {"k": 1}, "switches": {"NEW": false}, "seed": request["seed"].as_u64().unwrap(),
    });
    assert_eq!(request, expected);
}

#[test]
fn a_judging_command_sees_no_switch_even_if_the_callers_shell_has_it() {
    let project = Project::new().with_variable("NEW", "1");
    project
        .questions(1)
        .write("judge.sh", r#"[ -z "$NEW" ] && echo 'VERDICT: CORRECT'"#);
    project
        .set("judge", "{kind: command, run: [sh, judge.sh]}")
        .set("score", "{correct: {kind: judge, canary: false}}");
    assert_eq!(mean(&project.run(0), "new", "correct"), 1.0);
}

#[test]
fn a_spend_limit_notice_in_claudes_format_is_a_void_and_not_a_wrong_answer() {
    let project = with_script("output: claude", "cat result.json");
    let result = |is_error: bool, text: &str| {
        json!({"type": "result", "subtype": "success", "is_error": is_error, "result": text, "total_cost_usd": 0.5})
            .to_string()
    };
    assert_mentions(
        &project.write("result.json", result(true, "Limit reached")).run(3)["causes"],
        "Limit reached",
    );
    let summary = project.write("result.json", result(false, "2")).run(0);
    assert_eq!(
        [mean(&summary, "old", "correct"), mean(&summary, "old", "usd")],
        [0.5, 0.5]
    );
}

#[test]
fn a_command_that_fails_or_prints_nothing_is_void_and_not_retried() {
    for (script, said) in [
        ("echo 2; echo no database >&2; exit 7", "no database"),
        ("true", "failed"),
        (r"printf '\377'", "UTF-8"),
    ] {
        let project = with_script("concurrency: 1", &format!("echo >> calls; {script}"));
        project.bench("run T").exits(3).says(said);
        assert_eq!(project.read("calls"), "\n");
    }
}

#[test]
fn a_command_that_reads_nothing_of_a_long_prompt_still_answers() {
    let project = with_script("input: text", "echo 2");
    project.write(
        "suites/doubles.csv",
        format!("question,answer\n{},2\n", "long ".repeat(60_000)),
    );
    assert_eq!(mean(&project.run(0), "old", "correct"), 1.0);
}

#[test]
fn a_command_that_times_out_is_ended_with_its_children() {
    let project = with_script("timeout: 500ms", "sleep 300 > pipe & wait");
    assert!(project.program("mkfifo").arg("pipe").status().unwrap().success());
    // The pipe ends only when no child has it open.
    let writer = File::options()
        .read(true)
        .write(true)
        .open(project.path("pipe"))
        .unwrap();
    let mut pipe = File::open(project.path("pipe")).unwrap();
    project.bench("run T").exits(3).says("timed out");
    drop(writer);
    let reader = std::thread::spawn(move || pipe.read_to_end(&mut Vec::new()));
    wait_until("the children have ended", || reader.is_finished());
}

#[test]
fn a_rate_limit_is_retried_after_the_wait_that_the_server_asks_for() {
    let project = with_seat("{kind: http, url: '${SERVER}/seat', concurrency: 1}");
    let slow_down = |wait: &'static str| {
        move |call: &Call| (call.index < 2).then(|| Response::new(429, "").header("retry-after", wait))
    };
    project.server.answer(slow_down("99"));
    let running = project.start("run T");
    running.wait_for_note("asked for a pause");
    running.signal(Signal::INT);
    running.finish().exits(4);
    assert_eq!(project.server.calls().len(), 1);
    project.server.answer(slow_down("0.01"));
    assert_eq!(project.run(0)["cost"]["calls"], 2 + 4);
}

#[test]
fn a_failure_that_does_not_pass_is_void_once_its_retries_are_spent() {
    let project = with_seat("{kind: http, url: '${SERVER}/seat', concurrency: 1, retries: 2}");
    project.server.answer(|_| Some(overloaded()));
    assert_eq!(project.run(3)["voids"], 1);
    assert_eq!(project.server.calls().len(), 3);
}

#[test]
fn a_rate_spaces_the_calls() {
    let project = with_seat("{kind: http, url: '${SERVER}/seat', rate: 1/h}");
    let running = project.start("run T --json");
    project.server.wait_for_calls(1);
    running.signal(Signal::INT);
    // With no rate, all four would have started together.
    assert_eq!(running.finish().exits(4).json()["cost"]["calls"], 1);
}

#[test]
fn a_reply_that_matches_void_if_is_void() {
    let project = with_script("void_if: '^Sorry, .* busy'", "echo Sorry, we are busy");
    project
        .bench("run T")
        .exits(3)
        .says("void_if")
        .says("Sorry, we are busy");
}

#[test]
fn an_arms_model_does_not_pass_a_built_in_seat_off_as_a_model() {
    let project = with_seat("{kind: command, run: [bench, reference, calculator], input: json}");
    let summary = project.set("old", "{model: large}").run(0);
    assert_eq!(
        summary["arms"]["old"]["asks"],
        json!(["the built-in rule-based calculator, asked for `large`"])
    );
}
