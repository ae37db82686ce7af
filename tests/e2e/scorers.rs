//! What scorers are given in a real run, and what they make of it.

use serde_json::{Value, json};

use crate::support::{Call, Project, Response, assert_mentions, mean, pair, repository};

/// The seat's JSON reply is `reply`, and the ship rule is on the metric `correct`.
fn project(scorer: &str, reply: impl Fn(&Call) -> Value + Send + Sync + 'static) -> Project {
    let project = Project::new();
    project.set("score", &format!("{{correct: {scorer}}}"));
    project
        .server
        .answer(move |call| call.is_seat().then(|| Response::ok(reply(call))));
    project
}

fn means(summary: &Value) -> [f64; 2] {
    ["old", "new"].map(|arm| mean(summary, arm, "correct"))
}

/// Gives each of the twelve questions one more column.
fn add_column(project: &Project, name: &str, cell: impl Fn(usize) -> Value) {
    let row = |n| format!("{}\n", json!({"question": format!("Double {n}"), name: cell(n)}));
    project.write("suites/more.jsonl", (1..=12).map(row).collect::<String>());
    project.set("file", "suites/more.jsonl");
}

#[test]
fn extract_reads_a_format_of_its_own_and_an_arm_without_that_format_is_warned_of() {
    let project = project(r"{kind: number, extract: 'Total=(\d+)'}", |call| {
        let opening = if call.is_new() { "Total=" } else { "" };
        json!({"text": format!("{opening}{} in 3 steps", 2 * call.number())})
    });
    let summary = project.run(0);
    assert_eq!(means(&summary), [0.0, 1.0]);
    let notices = summary["notices"].as_array().unwrap();
    assert!(
        notices.iter().any(|notice| notice["kind"] == "nothing_read"),
        "{notices:?}"
    );
}

#[test]
fn an_answer_that_is_not_one_number_is_refused_with_its_line() {
    let project = project("number", |_| json!({"text": "1"}));
    project.replace("suites/doubles.csv", "Double 3,6", "Double 3,12/2");
    project
        .is_refused()
        .says("doubles.csv, line 4")
        .says("not one plain number");
}

#[test]
fn tools_wants_the_listed_calls_in_their_order() {
    let project = project("{kind: tools, expect: calls, order: strict}", |call| {
        let find = json!({"name": "find", "arguments": {"n": call.number(), "fast": true}});
        let double = json!({"name": "double", "arguments": {}});
        let calls = if call.is_new() { [find, double] } else { [double, find] };
        json!({"text": "", "tool_calls": calls})
    });
    add_column(
        &project,
        "calls",
        |n| json!([{"name": "find", "arguments": {"n": n}}, {"name": "double"}]),
    );
    assert_eq!(means(&project.run(0)), [0.0, 1.0]);
}

#[test]
fn json_wants_its_schema_and_the_items_values() {
    let project = project("{kind: json, schema: {file: shape.json}, equals: wanted}", |call| {
        let n = call.number();
        let object = match (call.is_new(), n % 2) {
            (true, _) => json!({"double": 2 * n, "unit": "none"}),
            (false, 0) => json!({"double": 2 * n}),
            (false, _) => json!({"double": n, "unit": "none"}),
        };
        json!({"text": format!("Here:\n```json\n{object}\n```")})
    });
    project.write("shape.json", r#"{"type": "object", "required": ["unit"]}"#);
    add_column(&project, "wanted", |n| json!({"double": 2 * n}));
    assert_eq!(means(&project.run(0)), [0.0, 1.0]);
}

#[test]
fn a_scoring_function_gets_the_whole_reply_and_nothing_that_names_the_arm() {
    let project = project("{kind: python, function: 'checks.py:check'}", |call| {
        let sources = if call.is_new() { vec!["a"] } else { vec![] };
        json!({"text": "    return 1", "sources": sources, "model": "m", "usd": 0.1, "tool_calls": [{"name": "find"}]})
    });
    project.write(
        "checks.py",
        "def check(item, reply, seat):\n\
         \x20   assert reply == '    return 1' and seat['tool_calls'][0]['name'] == 'find'\n\
         \x20   assert seat['transcript'][0]['content'] == item['question']\n\
         \x20   assert not {'model', 'usd', 'usage'} & set(seat)\n\
         \x20   return seat['sources'] == ['a']\n",
    );
    let summary = project.run(0);
    assert_eq!(means(&summary), [0.0, 1.0]);
    assert_eq!(pair(&summary, "correct")["method"], "exact");
}

#[test]
fn a_score_off_its_scale_is_a_void_and_never_a_number() {
    let project = project(
        "{kind: command, run: [echo, '7'], scale: [1, 5]}",
        |_| json!({"text": "x"}),
    );
    let summary = project.run(3);
    assert_eq!(summary["causes"][0]["cause"], "no_verdict");
    assert!(summary["tracks"]["qa"]["arms"].is_null());
}

#[test]
fn a_judge_reads_a_field_of_the_reply_and_a_reply_without_it_is_void() {
    let judge = "{kind: judge, canary: false, prompt: 'Sources: {{ seat.context }} Reply: {{ reply }}'}";
    let with_context = project(
        judge,
        |call| json!({"text": "x", "context": format!("page {}", call.number())}),
    );
    with_context.run(0);
    let shown = |call: &Call| call.prompt().starts_with("Sources: page 7 Reply: x");
    assert_eq!(with_context.server.count(shown), 2);

    let without = project(judge, |_| json!({"text": "x"}));
    assert_eq!(without.run(3)["causes"][0]["cause"], "template");
}

/// The first release stored two of its four items. Its frozen items are left out, so they must be drawn again.
#[test]
fn an_old_run_keeps_its_items_and_scores_and_says_which_would_now_differ() {
    let project = Project::copy_of(&repository().join("tests/formats/v1-scorers"));
    let summary = project.run(0);
    // Each reply boxes the answer and goes on to another number, which is the one that the first release read.
    assert_eq!(means(&summary), [0.5, 0.5]);
    let notices = summary["notices"].as_array().unwrap().iter();
    let changed: Vec<&Value> = notices.filter(|notice| notice["kind"] == "scorers_changed").collect();
    let [of_replies, of_verdicts] = changed[..] else {
        panic!("{changed:?}");
    };
    assert_mentions(of_replies, "`qa.correct` would read 4 stored trials differently");
    assert_mentions(of_verdicts, "`qa.judged` would read 2 stored trials differently");
    project.bench("verify").exits(0);
    project.bench("gate T --strict").exits(4);

    // A new seal of the same file is held to today's rules.
    project.copy_prereg("U");
    project.bench("seal U").exits(2).says("`8k` is not one plain number");
}
