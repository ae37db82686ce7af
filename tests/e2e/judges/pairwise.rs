use serde_json::json;

use super::{compare_with_reference, is_comparison, tagged};
use crate::support::stand_in::{completion, text};
use crate::support::{Project, assert_near, findings, pair};

/// Its run makes 24 calls to the seat, 24 comparisons and 2 canaries.
fn compared() -> Project {
    let project = Project::new();
    project.set("score", "pairwise");
    project.server.answer(compare_with_reference);
    project
}

#[test]
fn each_pair_is_judged_in_both_orders_and_gives_a_net_win_rate() {
    let project = compared();
    assert_eq!(project.bench("check T --json").exits(0).json()["calls"], 50);
    let summary = project.run(0);
    let found = pair(&summary, "correct");
    assert_eq!([&found["wins"], &found["losses"], &found["ties"]], [9, 0, 3]);
    assert_near(&found["diff"], 0.75);
    assert_near(&found["consistency"]["value"], 1.0);
    assert!(summary["tracks"]["qa"]["arms"]["new"]["correct"].is_null());
    assert_eq!(project.server.count(is_comparison), 26);
    project
        .bench("report T")
        .exits(0)
        .says("the same in both orders in 100.0% of 12");
    project.bench("verify").exits(0);
    let rows = project.read("results/T/001/items.csv");
    assert!(rows.contains("qa,q1,new,1,1,") && rows.contains("qa,q4,new,1,0,") && rows.contains("qa,q1,old,1,,"));
}

#[test]
fn a_judge_that_always_picks_the_first_place_fails_the_canary_or_ties_every_item() {
    let project = compared();
    project
        .server
        .answer(|call| is_comparison(call).then(|| completion("WINNER: A")));
    assert_eq!(project.run(3)["causes"][0]["cause"], "canary");
    assert_eq!(project.server.count(|call| call.is_seat()), 0);

    project.set("score", "{correct: {kind: pairwise, canary: false}}");
    let summary = project.bench("run T --dev --json").exits(0).json();
    assert_eq!(pair(&summary, "correct")["ties"], 12);
    assert_near(&pair(&summary, "correct")["position_bias"]["value"], 1.0);
}

#[test]
fn identical_replies_tie_and_no_answer_loses_without_a_call() {
    let project = compared();
    project.set("score", "{correct: {kind: pairwise, canary: false}}");
    project.server.answer(|call| {
        let is_silent = call.number() <= 5 && !call.is_new();
        Some(text(if is_silent { "" } else { "the same" }))
    });
    let summary = project.run(0);
    let found = pair(&summary, "correct");
    assert_eq!([&found["wins"], &found["losses"], &found["ties"]], [5, 0, 7]);
    assert_eq!(project.server.count(is_comparison), 0);
}

#[test]
fn a_missing_verdict_in_one_order_is_a_void_and_only_that_call_is_made_again() {
    let project = compared();
    project.edit("model: referee", "model: referee, retries: 0");
    project.set("analysis", "{tolerate_voids: 1}");
    project.server.answer(|call| match tagged(call, "a") {
        "7" => Some(completion("They are both fine.")),
        _ => compare_with_reference(call),
    });
    let summary = project.run(0);
    assert_eq!([&summary["voids"], &pair(&summary, "correct")["wins"]], [1, 8]);

    project.server.answer(compare_with_reference);
    let before = project.server.calls().len();
    let repaired = project.bench("rejudge T --voids --json").exits(0).json();
    assert_eq!([&repaired["voids"], &pair(&repaired, "correct")["wins"]], [0, 9]);
    assert_eq!(project.server.calls().len() - before, 3, "two canaries and one order");
}

#[test]
fn shards_a_later_judge_and_a_private_plan_give_the_same_numbers() {
    let tracks = |project: &Project| findings(&project.bench("report T --json").exits(0).json()["tracks"]);
    let whole = compared();
    whole.run(0);

    let sharded = compared();
    sharded.bench("seal T").exits(0);
    for shard in ["1/2", "2/2"] {
        sharded.bench(&format!("run T --shard {shard} --ask-only"));
    }
    assert_eq!(sharded.server.count(is_comparison), 0);
    sharded.bench("rejudge T --voids").exits(0);
    assert_eq!(tracks(&sharded), tracks(&whole));

    let private = compared();
    private.set("private", "true").run(0);
    private.remove("results/T/001/private");
    assert_eq!(tracks(&private), tracks(&whole));
}

#[test]
fn with_repeats_each_repeat_meets_its_own() {
    let project = compared();
    project.set("repeats", "2");
    let summary = project.run(0);
    let found = pair(&summary, "correct");
    assert_eq!([&found["method"], &found["wins"]], [&json!("bounded"), &json!(9)]);
    assert_eq!(project.server.count(is_comparison), 2 + 48);
}

#[test]
fn a_run_with_looks_stops_early_on_its_comparisons() {
    let project = compared();
    project.questions(80).set("analysis", "{looks: 2}");
    let summary = project.run(0);
    assert_eq!(summary["rules"]["better"]["outcome"], "ship");
    assert_eq!(project.server.count(is_comparison), 2 + 2 * 40);
}

#[test]
fn in_a_conversation_each_reply_is_shown_with_its_own_earlier_turns() {
    let project = compared();
    project.write("chats.jsonl", r#"{"turns": ["Double 1", "Double 2"], "answer": "4"}"#);
    project.set("file", "chats.jsonl\n      turns: turns").run(0);
    let calls = project.server.calls();
    let shows = |text: &str| calls.iter().any(|call| call.prompt().contains(text));
    assert!(shows(
        "<a_history>\nuser: Double 1\nassistant: `3`\n</a_history>\n<a>\n`5`"
    ));
    assert!(shows(
        "<b_history>\nuser: Double 1\nassistant: `3`\n</b_history>\n<b>\n`5`"
    ));
}

#[test]
fn a_dev_run_reuses_comparisons() {
    let project = compared();
    project.bench("run T --dev").exits(0);
    let before = project.server.count(is_comparison);
    project.bench("run T --dev --reuse").exits(0);
    assert_eq!(project.server.count(is_comparison) - before, 2, "only the canaries");
}

#[test]
fn a_plan_that_cannot_compare_is_refused() {
    let project = compared();
    project
        .set("when", "[qa.correct.mean > 50%]")
        .is_refused()
        .says("has no mean");
    let project = compared();
    project.set("score", r#"{correct: {kind: pairwise, prompt: "{{ a }}"}}"#);
    project.is_refused().says("never shows the judge reply B");
    let project = compared();
    project.edit("repeats: 1", "arms: [new]");
    project
        .set("when", "[qa.seconds.mean < 5]")
        .is_refused()
        .says("no pair of arms");
}

#[test]
fn an_arm_that_leaves_at_an_early_look_is_compared_no_further() {
    let project = compared();
    project
        .questions(100)
        .set("analysis", "{looks: 5}")
        .edit("  old: {}\n", "  old: {}\n  bad: {model: bad}\n")
        .set("when", "[qa.correct.losses == 0]")
        .edit(
            "ship:\n",
            "ship:\n  worse: {arm: bad, against: old, when: [qa.correct.losses == 0]}\n",
        );
    project.server.answer(|call| {
        if call.body["model"] == "bad" {
            return Some(text("no idea"));
        }
        compare_with_reference(call)
    });
    let summary = project.run(0);
    let rules = &summary["rules"];
    assert_eq!(
        [&rules["worse"]["outcome"], &rules["better"]["outcome"]],
        ["hold", "ship"]
    );
    assert_eq!([&rules["worse"]["look"], &rules["better"]["look"]], [1, 5]);
    // `bad` is spared 80 replies and their 160 comparisons.
    assert_eq!(project.server.count(is_comparison), 2 * 100 + 2 * 20 + 2);
    assert_eq!([&summary["looks"]["calls_saved"], &summary["voids"]], [240, 0]);
    project.bench("verify").exits(0);
}
