//! The main job: ask every arm, score, and decide.

use serde_json::json;

use crate::support::stand_in::{completion, text};
use crate::support::{Call, Project, Response, Running, assert_mentions, assert_near, findings, mean, pair};

#[test]
fn a_run_seals_asks_every_arm_and_gives_the_paired_result() {
    let project = Project::new();
    let summary = project.run(0);
    assert_eq!(
        [&summary["run"], &summary["kind"], &summary["status"]],
        ["001", "confirmatory", "complete"]
    );
    assert_eq!(
        [mean(&summary, "old", "correct"), mean(&summary, "new", "correct")],
        [0.25, 1.0]
    );
    let correct = pair(&summary, "correct");
    assert_eq!([&correct["wins"], &correct["losses"], &correct["ties"]], [9, 0, 3]);
    // Nine fair coins all land alike in 2 of 512 ways.
    assert_near(&correct["p"], 2.0 / 512.0);
    // The exact lower bound for n of n is the nth root of the tail.
    assert_near(
        &summary["tracks"]["qa"]["arms"]["new"]["correct"]["lower"],
        0.025_f64.powf(1.0 / 12.0),
    );
    assert_eq!(summary["rules"]["better"]["outcome"], "ship");
    assert_eq!(summary["switches"], json!({"NEW": true}));
    assert_eq!([&summary["cost"]["calls"], &summary["cost"]["tokens"]], [24, 24 * 15]);
    assert_eq!(
        project
            .read("results/T/001/summary.json")
            .parse::<serde_json::Value>()
            .unwrap(),
        summary
    );
    assert_eq!(project.read("results/T/001/items.csv").lines().count(), 1 + 24);
    project.bench("verify").exits(0);
}

#[test]
fn an_items_arms_are_adjacent_share_a_seed_and_take_turns_to_go_first() {
    let project = Project::new();
    project
        .edit("concurrency: 2", "concurrency: 1")
        .set("repeats", "2")
        .run(0);
    let calls = project.server.calls();
    let mut seeds = std::collections::BTreeMap::<_, Vec<_>>::new();
    for (place, call) in calls.iter().enumerate() {
        seeds
            .entry((call.number(), call.body["seed"].as_u64().unwrap()))
            .or_default()
            .push((place, call.is_new()));
    }
    assert_eq!(seeds.len(), 24, "each repeat of an item has its own seed");
    assert!(
        seeds
            .values()
            .all(|arms| arms.len() == 2 && arms[0].1 != arms[1].1 && arms[0].0 / 4 == arms[1].0 / 4)
    );
    assert!(
        [true, false]
            .iter()
            .all(|first| seeds.values().any(|arms| arms[0].1 == *first))
    );
}

#[test]
fn the_judge_learns_neither_arm_nor_switches_nor_reasoning() {
    let project = Project::judged();
    project.edit("  new: {", "  zebra: {").set("arm", "zebra");
    project
        .server
        .answer(|call| call.is_seat().then(|| text("<think>private musing</think>`8`")));
    assert_eq!(mean(&project.run(0), "zebra", "correct"), 1.0 / 12.0);
    assert_eq!(project.server.count(Call::is_verdict), 24);
    for call in project.server.calls().iter().filter(|call| !call.is_seat()) {
        assert!(
            ["zebra", "NEW", "musing"]
                .iter()
                .all(|word| !format!("{call:?}").contains(word)),
            "{call:?}"
        );
    }
}

#[test]
fn one_reply_is_scored_by_every_kind_of_scorer() {
    let project = Project::new();
    project
        .write("half.sh", "grep -q '\"reply\":\"It is 8\"' && echo 0.5")
        .set(
            "score",
            "{correct: {kind: exact}, has: {kind: contains}, near: {kind: number, tolerance: 2}, pick: {kind: choice}, \
         calm: {kind: regex, pattern: '!', absent: true}, adds: {kind: tool, name: add}, \
         own: {kind: command, run: [sh, half.sh]}, grade: {kind: judge, scale: [1, 5]}}",
        );
    project.server.answer(|call| {
        let calls = if call.number() <= 6 {
            json!([{"name": "add", "arguments": {}}])
        } else {
            json!([])
        };
        Some(if call.is_seat() {
            Response::ok(json!({"text": "It is 8", "tool_calls": calls}))
        } else {
            completion("SCORE: 4")
        })
    });
    let summary = project.run(0);
    let twelfths = [
        ("correct", 0),
        ("has", 1),
        ("near", 3),
        ("pick", 1),
        ("calm", 12),
        ("adds", 6),
        ("own", 6),
        ("grade", 48),
    ];
    for (metric, expected) in twelfths {
        assert_eq!(mean(&summary, "new", metric), f64::from(expected) / 12.0, "{metric}");
    }
    assert_eq!(project.server.count(Call::is_seat), 24);
}

#[test]
fn an_items_text_is_data_and_its_history_goes_before_the_prompt() {
    let project = Project::new();
    let history = json!([{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hi"}]);
    let item = json!({"id": "007", "question": "{{ answer }} {% raw %}", "answer": ["a", "b"], "history": history});
    project
        .write("one.jsonl", item.to_string())
        .set("file", "one.jsonl")
        .set("old", "{prompt: 'Q{{ id }}: {{ question }}'}");
    project.server.answer(|_| Some(text("B")));
    assert_eq!(mean(&project.run(0), "old", "correct"), 1.0);
    let old = project.server.calls().into_iter().find(|call| !call.is_new()).unwrap();
    assert_eq!(
        old.body["messages"],
        json!([history[0], history[1], {"role": "user", "content": "Q007: {{ answer }} {% raw %}"}])
    );
}

#[test]
fn a_question_file_as_a_spreadsheet_saves_it_gives_the_same_result() {
    let (clean, saved) = (Project::new(), Project::new());
    let table = saved
        .read("suites/doubles.csv")
        .replace("id,question,answer", "ID, Question ,Answer");
    saved.write(
        "suites/doubles.csv",
        format!("\u{feff}{}\r\n;;\r\n", table.replace(',', ";").replace('\n', "\r\n")),
    );
    assert_eq!(findings(&saved.run(0)["tracks"]), findings(&clean.run(0)["tracks"]));
}

#[test]
fn a_metric_that_one_trial_does_not_report_is_absent_and_no_condition_on_it_holds() {
    let project = Project::new();
    project.set("when", "[qa.tokens.mean < 1000]");
    project
        .server
        .answer(|call| (call.number() == 5 && call.is_new()).then(|| text("10")));
    let summary = project.run(0);
    assert!(summary["tracks"]["qa"]["arms"]["new"].get("tokens").is_none() && summary["cost"]["tokens"].is_null());
    assert_eq!(summary["rules"]["better"]["outcome"], "hold");
}

#[test]
fn a_loss_in_one_stratum_holds_a_rule_over_every_stratum() {
    let project = Project::new();
    let rows: String = (1..=12)
        .map(|n| format!("Double {n},{},{}\n", 2 * n, if n == 4 { "rare" } else { "common" }))
        .collect();
    project.write("suites/doubles.csv", format!("question,answer,stratum\n{rows}"));
    project.set(
        "when",
        "[qa.correct.diff > 0, 'qa[common].correct.losses <= 0', 'qa[*].correct.diff >= 0']",
    );
    project
        .server
        .answer(|call| (call.number() == 4 && call.is_new()).then(|| text("no")));
    let rule = &project.run(0)["rules"]["better"];
    assert_eq!(
        [0, 1, 2].map(|index| rule["conditions"][index]["holds"].clone()),
        [true, true, false]
    );
    assert_eq!(rule["outcome"], "hold");
}

#[test]
fn a_dev_run_asks_other_items_writes_no_seal_and_does_not_gate() {
    let project = Project::held_out();
    let dev = project.bench("run T --dev --json").exits(0).json();
    assert_eq!([&dev["run"], &dev["kind"]], ["dev-001", "exploratory"]);
    assert!(!project.has("sealed/T.lock.json"));
    project.bench("gate T").exits(4);
    assert_eq!(project.run(0)["deviations"], json!([]));
    let asked: std::collections::BTreeSet<_> = project.server.calls().iter().map(Call::number).collect();
    assert_eq!(asked.len(), 24);
}

#[test]
fn a_model_that_changes_during_the_run_is_a_deviation() {
    let project = Project::new();
    project.server.answer(|call| {
        Some(Response::ok(
            json!({"text": "2", "model": if call.index < 12 { "may" } else { "june" }}),
        ))
    });
    assert_mentions(&project.run(0)["deviations"], "june");
}

#[test]
fn commands_work_from_any_folder_under_the_root() {
    let project = Project::new();
    for arguments in ["run T", "gate ../prereg/T.yaml", "verify"] {
        let mut command = project.command(arguments);
        command.current_dir(project.path("suites"));
        Running::start(command).finish().exits(0);
    }
    assert_eq!(project.files("suites"), ["suites/doubles.csv"]);
}
