//! A failure is never a score, and what was paid for is kept.

use serde_json::json;

use crate::support::stand_in::{completion, out_of_credit, text};
use crate::support::{Call, Project, Response, assert_mentions, findings, mean, pair};

/// Every reply is stored, and the judge has refused the two verdicts on item 7.
fn with_two_void_verdicts() -> Project {
    let project = Project::judged();
    project
        .set("analysis", "{tolerate_voids: 1}")
        .bench("run T --ask-only")
        .exits(4);
    project
        .server
        .answer(|call| (call.is_verdict() && call.number() == 7).then(out_of_credit));
    assert_eq!(project.bench("rejudge --voids T --json").exits(3).json()["voids"], 2);
    project.server.recover();
    project
}

#[test]
fn a_judge_out_of_credit_aborts_the_run_and_running_again_pays_for_nothing_twice() {
    let project = Project::judged();
    project
        .server
        .answer(|call| (call.is_verdict() && call.number() == 3).then(out_of_credit));
    project
        .bench("run T")
        .exits(3)
        .says("judge")
        .says("The purse is empty.")
        .says("bench run T");
    let summary = project.bench("report T --json").exits(3).json();
    assert!(summary["tracks"]["qa"].get("arms").is_none() && summary["tracks"]["qa"].get("pairs").is_none());
    assert_eq!(
        [&summary["status"], &summary["rules"]["better"]["outcome"]],
        ["void", "undecided"]
    );
    assert_eq!(summary["cost"]["retries"], 0);
    project.server.recover();
    assert_eq!(findings(&project.run(0)), findings(&Project::judged().run(0)));
    assert_eq!(project.server.count(Call::is_seat), 24);
    assert_eq!(project.server.count(|call| call.is_verdict() && call.number() != 3), 22);
}

#[test]
fn the_canary_stops_a_judge_that_is_dead_or_always_says_the_same_before_the_seat_is_called() {
    let project = Project::judged();
    for said in ["VERDICT: CORRECT", "VERDICT: INCORRECT", "", "Your plan has expired."] {
        project.server.answer(move |_| Some(completion(said)));
        project.bench("run T").exits(3).says(said);
        project.bench("gate T").exits(3);
    }
    assert_eq!(project.server.count(Call::is_seat), 0);
    project.server.recover();
    assert_eq!(project.run(0)["voids"], 0);
}

#[test]
fn a_judge_with_a_prompt_of_its_own_need_only_be_readable_to_pass_the_canary() {
    let project = Project::new();
    project.questions(1).set(
        "score",
        "{correct: {kind: judge, prompt: 'Is {{ reply }} polite, {{ id }}?'}}",
    );
    project
        .server
        .answer(|call| (!call.is_seat()).then(|| completion("VERDICT: CORRECT")));
    assert_eq!(mean(&project.run(0), "old", "correct"), 1.0);
    assert_eq!(
        project
            .server
            .count(|call| call.prompt().starts_with("Is `3` polite, q1?") && call.prompt().contains("VERDICT")),
        1
    );
}

#[test]
fn ask_only_needs_no_judge_and_rejudge_needs_no_seat() {
    let project = Project::judged();
    project
        .edit("model: referee", "model: referee, api_key_env: JUDGE_KEY")
        .bench("run T --ask-only")
        .exits(4);
    assert_eq!(project.server.calls().len(), 24);
    let project = project.with_variable("JUDGE_KEY", "dummy");
    project
        .remove("suites")
        .remove("sealed/T")
        .bench("rejudge --voids")
        .exits(0);
    assert_eq!(
        [
            project.server.count(Call::is_seat),
            project.server.count(Call::is_verdict)
        ],
        [24, 24]
    );
    project.bench("gate T").exits(0);
    project.bench("verify").exits(0);
}

#[test]
fn rejudge_asks_only_for_missing_verdicts_and_then_for_none() {
    let project = with_two_void_verdicts();
    assert_eq!(
        pair(&project.bench("rejudge --voids T --json").exits(0).json(), "correct")["wins"],
        9
    );
    assert_eq!(project.server.count(Call::is_verdict), 24 + 2);
    let calls = project.server.calls().len();
    project.bench("rejudge --voids T").exits(0);
    assert_eq!(project.server.calls().len(), calls);
}

#[test]
fn a_replacement_judge_is_a_deviation() {
    let project = with_two_void_verdicts();
    project.write("other.yaml", "kind: openai\nbase_url: ${SERVER}/other\nmodel: deputy\n");
    assert_mentions(
        &project
            .bench("rejudge --voids T --judge other.yaml --json")
            .exits(0)
            .json()["deviations"],
        "deputy",
    );
    project.bench("gate T --format env").exits(0).says("deputy");
}

#[test]
fn sweep_names_void_verdicts_until_they_are_repaired_and_since_leaves_out_older_runs() {
    let project = with_two_void_verdicts();
    project.bench("sweep").exits(3).says("q7").says("bench rejudge --voids");
    assert_eq!(
        project.bench("sweep results --since 2001-01-01 --json").exits(3).json()["runs"][0]["voids"],
        2
    );
    assert_eq!(
        project.bench("sweep --since 2999-01-01 --json").exits(0).json()["runs"],
        json!([])
    );
    project.bench("sweep --since yesterday").exits(2);
    project.bench("rejudge --voids").exits(0);
    let found = &project.bench("sweep --json").exits(0).json()["runs"][0];
    assert_eq!([&found["judged"], &found["voids"]], [24, 0]);
}

#[test]
fn sweep_reads_a_home_made_log_only_when_told_its_field() {
    let project = Project::empty();
    project.write(
        "logs/old.jsonl",
        "{\"id\":\"a\",\"ruling\":\"CORRECT\"}\n{\"id\":\"b\",\"ruling\":\"\"}\n{\"id\":\"c\"}\n",
    );
    project.bench("sweep logs").exits(2).says("--verdict-field");
    let found = &project
        .bench("sweep logs --verdict-field ruling --json")
        .exits(3)
        .json()["runs"][0];
    assert_eq!([&found["judged"], &found["voids"]], [2, 1]);
}

#[test]
fn a_condition_must_hold_however_the_tolerated_voids_would_have_scored() {
    let project = Project::new();
    // At worst the void is a wrong answer, which makes 11 of 12, or 91.7%.
    project.set("analysis", "{tolerate_voids: 1}").set(
        "when",
        "[qa.correct.mean > 91%, qa.correct.mean > 92%, qa.tokens.mean < 99]",
    );
    project
        .server
        .answer(|call| (call.number() == 5 && call.is_new()).then(|| Response::new(400, "no")));
    let summary = project.run(0);
    assert_eq!(mean(&summary, "new", "correct"), 1.0);
    assert_eq!(
        [0, 1, 2].map(|index| summary["rules"]["better"]["conditions"][index]["holds"].clone()),
        [true, false, false]
    );
    assert_mentions(&summary["deviations"], "1 tolerated void");
}

#[test]
fn an_amendment_that_tolerates_a_void_keeps_the_run_and_is_shown() {
    let project = Project::new();
    project
        .server
        .answer(|call| (call.number() == 5 && call.is_new()).then(|| Response::new(400, "no")));
    project.run(3);
    project.set("analysis", "{tolerate_voids: 1}").amend("filtered");
    let summary = project.run(0);
    assert_eq!([&summary["run"], &summary["voids"]], [&json!("001"), &json!(1)]);
    assert_mentions(&summary["deviations"], "filtered");
    assert_eq!(project.server.count(|call| call.number() != 5), 22);
    project.bench("verify").exits(0);
}

#[test]
fn an_empty_reply_is_no_answer_and_costs_no_verdict() {
    let project = Project::judged();
    project
        .server
        .answer(|call| (call.is_seat() && call.is_new() && call.number() <= 3).then(|| text("<think>and so on")));
    let summary = project.run(0);
    assert_eq!(
        [mean(&summary, "new", "no_answer"), mean(&summary, "new", "correct")],
        [0.25, 0.75]
    );
    assert_eq!(project.server.count(|call| !call.is_seat()), 2 + 21);
}

#[test]
fn an_outage_holds_a_rule_that_its_numbers_would_meet() {
    for (silent, code) in [(6, 0), (7, 1)] {
        let project = Project::new();
        project.set("when", "[qa.correct.diff >= 0]");
        project
            .server
            .answer(move |call| (call.number() <= silent).then(|| text("")));
        assert_eq!(project.run(0)["rules"]["better"]["conditions"][0]["holds"], true);
        let gate = project.bench("gate T --format junit").exits(code);
        assert_eq!(gate.stdout.contains("<failure"), code == 1, "{gate}");
    }
}

#[test]
fn a_scoring_program_that_prints_no_score_is_void_and_the_reply_is_kept() {
    let project = Project::new();
    project
        .questions(2)
        .write("score.sh", "cat score.txt")
        .write("score.txt", "1.5")
        .set("score", "{correct: {kind: command, run: [sh, score.sh]}}");
    project.bench("run T").exits(3).says("1.5");
    assert_eq!(mean(&project.write("score.txt", "0.25").run(0), "old", "correct"), 0.25);
    assert_eq!(project.server.calls().len(), 4);
}

#[test]
fn a_judges_prompt_that_fails_on_one_reply_is_a_void_and_the_reply_is_kept() {
    let project = Project::new();
    let prompt = "{{ reply }} {% if '14' in reply %}{{ reply.missing }}{% endif %}";
    project.set(
        "score",
        &format!("{{correct: {{kind: judge, canary: false, prompt: \"{prompt}\"}}}}"),
    );
    project.bench("run T").exits(3).says("template");
    project.bench("report T --format csv").exits(3).says("14");
}

#[test]
fn a_damaged_dev_run_does_not_stop_rejudge_from_repairing_the_sealed_one() {
    let project = Project::judged();
    project.bench("run T --dev --ask-only").exits(4);
    project.bench("run T --ask-only").exits(4);
    project.replace(&project.files("results/T/dev-001/journal")[0], "Double", "Treble");
    project.bench("rejudge --voids").says("dev-001");
    project.bench("gate T").exits(0);
}

#[test]
fn a_run_with_no_reply_has_no_token_count_and_an_error_that_cost_tokens_counts_them() {
    let project = Project::new();
    project
        .edit("concurrency: 2", "concurrency: 1")
        .server
        .answer(|_| Some(out_of_credit()));
    assert!(project.run(3)["cost"]["tokens"].is_null());
    let failed = json!({"error": "index is down", "usage": {"input_tokens": 7, "output_tokens": 2}});
    project.server.answer(move |_| Some(Response::ok(failed.clone())));
    assert_eq!(project.run(3)["cost"]["tokens"], 9);
}

#[test]
fn sweep_takes_a_notice_or_an_error_in_a_home_made_log_for_a_void() {
    let voids = [
        "You've hit your monthly spend limit",
        "ERROR",
        "None",
        "NaN",
        "RateLimitError: 429",
    ];
    let verdicts = [
        "CORRECT",
        "no",
        "none",
        "0",
        "Error in step 2, so incorrect",
        "It names the rate limit. Pass.",
    ];
    let project = Project::empty();
    let rows: String = voids
        .iter()
        .chain(&verdicts)
        .map(|said| format!("{}\n", json!({"verdict": said})))
        .collect();
    let swept = project
        .write("log.jsonl", rows)
        .bench("sweep log.jsonl --verdict-field verdict --json")
        .exits(3)
        .json();
    assert_eq!(
        swept["runs"][0]["items"],
        json!(["line 1", "line 2", "line 3", "line 4", "line 5"])
    );
}

#[test]
fn sweep_gives_no_all_clear_beside_a_log_that_it_cannot_read() {
    let project = Project::empty();
    project
        .write("logs/whole.jsonl", "{\"verdict\": true}\n")
        .bench("sweep logs --verdict-field verdict")
        .exits(0);
    project.write("logs/torn.jsonl", "{\"verdict\": true}\n{\"verd\n{}\n");
    project
        .bench("sweep logs --verdict-field verdict")
        .exits(2)
        .says("torn.jsonl");
}
