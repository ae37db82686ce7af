//! Reports keep users' and models' text as text, and show no accuracy that was not measured.

use std::io::read_to_string;
use std::sync::atomic::{AtomicBool, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use serde_json::json;

use crate::support::stand_in::{completion, out_of_credit, overloaded, text};
use crate::support::{Finished, Project, Response};

const MARKUP: &str = "=1+1 </script><blink onblur=\"x\">[link](page) ``` | \u{1b}[2J\u{7}\u{202e}\r]]> &bogus;\n# SHIP";

fn report(project: &Project, format: &str, code: i32) -> Finished {
    project.bench(&format!("report T --format {format}")).exits(code)
}

/// The JSON of an HTML report's items.
fn items_in(html: &str) -> String {
    let batches = regex::Regex::new(r#"id="batch-\d+">([^<]+)"#).unwrap();
    let unpack = |batch: regex::Captures<'_>| {
        let compressed = BASE64_STANDARD.decode(&batch[1]).unwrap();
        read_to_string(GzDecoder::new(compressed.as_slice())).unwrap()
    };
    batches.captures_iter(html).map(unpack).collect()
}

#[track_caller]
fn assert_is_inert(project: &Project, code: i32) {
    let [text, markdown, html, csv] = ["text", "markdown", "html", "csv"].map(|format| report(project, format, code));
    let junit = project.bench("gate T --format junit");
    for shown in [
        &text,
        &markdown,
        &html,
        &csv,
        &junit,
        &project.bench("status"),
        &project.bench("sweep"),
    ] {
        assert!(
            ![&shown.stdout, &shown.stderr]
                .iter()
                .any(|stream| stream.contains(['\u{1b}', '\u{7}', '\u{202e}'])),
            "{shown}"
        );
    }
    assert!(
        [&text, &markdown, &html, &csv]
            .iter()
            .all(|shown| shown.stdout.contains("blink")),
        "the text is shown"
    );
    assert!(!items_in(&html.stdout).contains(['\u{202e}', '\u{1b}']));
    for markup in ["<blink", "&bogus;", "]]>"] {
        assert!(
            !html.stdout.contains(markup) && !junit.stdout.contains(markup),
            "{markup}"
        );
    }
    assert!(
        text.stdout
            .lines()
            .all(|line| line.chars().count() <= 80 && !line.starts_with("# SHIP")),
        "{text}"
    );
    let outside_fences: String = markdown.stdout.split("````").step_by(2).collect();
    assert!(
        ["<blink", "[link]", "\n# SHIP"]
            .iter()
            .all(|markup| !outside_fences.contains(markup)),
        "{markdown}"
    );
    for row in csv::Reader::from_reader(csv.stdout.as_bytes()).records() {
        assert!(row.unwrap().iter().all(|cell| !cell.starts_with('=')), "{csv}");
    }
}

#[test]
fn markup_in_replies_verdicts_items_and_the_plan_stays_text() {
    let project = Project::new();
    let item = |id: &str| {
        json!({"id": format!("{MARKUP}{id}"), "question": MARKUP, "answer": MARKUP, "stratum": MARKUP}).to_string()
    };
    project
        .write("odd.jsonl", format!("{}\n{}\n", item("a"), item("b")))
        .set("file", "odd.jsonl");
    project
        .set("score", "{correct: {kind: judge, canary: false}}")
        .set("hypothesis", &json!(MARKUP).to_string());
    project.set("when", "['qa[*].correct.diff > 0']").server.answer(|call| {
        let reply = json!({"text": MARKUP, "model": format!("{MARKUP}{}", call.index)});
        Some(if call.is_seat() {
            Response::ok(reply)
        } else {
            completion(&format!("{MARKUP}\nVERDICT: CORRECT"))
        })
    });
    project.run(0);
    assert_is_inert(&project, 0);
}

#[test]
fn markup_in_a_failure_stays_text() {
    let project = Project::judged();
    project.server.answer(|call| {
        call.is_verdict()
            .then(|| Response::new(400, format!("{MARKUP} {}", "x".repeat(300))))
    });
    project.bench("run T").exits(3).never_says("\u{1b}");
    assert_is_inert(&project, 3);
}

#[test]
fn a_void_run_shows_its_cause_and_no_accuracy_in_any_format() {
    let project = Project::judged();
    project
        .server
        .answer(|call| (call.is_verdict() && call.number() == 12).then(out_of_credit));
    project.run(3);
    let percentage = regex::Regex::new(r"\d(%| pp)").unwrap();
    for format in ["text", "markdown", "html"] {
        let shown = report(&project, format, 3).says("The purse is empty.");
        let after_style = shown.stdout.rsplit("</style>").next().unwrap();
        let body = after_style.split("</main>").next().unwrap();
        assert!(!percentage.is_match(body) && !body.contains("SHIP"), "{shown}");
    }
    let items = items_in(&report(&project, "html", 3).stdout);
    assert!(
        items.contains("The purse is empty.") && !items.contains("VERDICT"),
        "{items}"
    );
    assert!(!items.contains("correct: "), "{items}");
    let rows = report(&project, "csv", 3).stdout;
    assert!(rows.starts_with("track,item,arm,repeat,correct,"));
    assert!(
        csv::Reader::from_reader(rows.as_bytes())
            .records()
            .all(|row| row.unwrap()[4].is_empty()),
        "{rows}"
    );
}

#[test]
fn the_terminal_summary_gives_the_rates_the_difference_and_the_decision_in_one_screen() {
    let shown = Project::new()
        .bench("run T")
        .exits(0)
        .says("SHIP")
        .says("25.0%")
        .says("100.0%")
        .says("+75.0 pp");
    assert!(
        shown.stdout.lines().count() <= 40 && !shown.stdout.contains('\u{1b}'),
        "{shown}"
    );
}

#[test]
fn long_names_and_long_words_fit_eighty_columns() {
    let (project, long) = (Project::new(), "a_name_that_goes_on_".repeat(4));
    let plan = project
        .read("prereg/T.yaml")
        .replace("new", &format!("new_{long}"))
        .replace("qa", &format!("qa_{long}"));
    project
        .write(
            "prereg/T.yaml",
            plan.replace("better", &long).replace("NEW", &long.to_uppercase()),
        )
        .set("hypothesis", &long.repeat(3));
    project.server.answer(|_| Some(text("2")));
    for command in ["check T", "seal T", "run T", "status", "verify"] {
        let shown = project.bench(command).exits(0);
        assert!(shown.stdout.lines().all(|line| line.chars().count() <= 80), "{shown}");
    }
}

#[test]
fn the_html_report_loads_nothing_from_elsewhere_and_out_writes_what_is_printed() {
    let project = Project::new();
    project.run(0);
    let html = report(&project, "html", 0).stdout;
    assert!(
        [" src=", "<link", "@import \"", "url("]
            .iter()
            .all(|load| !html.contains(load))
            && html.contains("<svg")
    );
    assert_eq!(report(&project, "html --out copy.html", 0).stdout, "");
    assert!(project.read("copy.html") == html && project.read("results/T/001/report.html") == html);
    project.bench("report T --run 7").exits(2).says("001");
}

#[test]
fn every_format_leads_with_both_rates_the_difference_its_interval_and_the_items() {
    let project = Project::new();
    project.run(0);
    let junit = project.bench("gate T --format junit").exits(0);
    let reports = ["text", "markdown", "html"].map(|format| report(&project, format, 0));
    // `new` gets all 12 sums right, and `old` gets 3.
    let lead = regex::Regex::new(
        r"new\S* got 100\.0% right, against 25\.0% for \S+: 75\.0 points better \(95% interval \d+\.\d to \d+\.\d\) on 12 items\.",
    )
    .unwrap();
    for shown in reports.iter().chain([&junit]) {
        let before_script = shown.stdout.split("</main>").next().unwrap();
        let words: Vec<&str> = before_script.split_whitespace().collect();
        assert!(lead.is_match(&words.join(" ")), "{shown}");
        assert!(!words.contains(&"holds"), "{shown}");
    }
}

#[test]
fn the_lead_names_the_models_when_they_are_what_differs() {
    let project = Project::new();
    project
        .set("seat", r#"{kind: openai, base_url: "${SERVER}/seat", model: small}"#)
        .edit("new: {switches", "new: {model: large, switches");
    project.server.answer(|_| Some(completion("2")));
    project
        .bench("run T")
        .exits(0)
        .says("HOLD `new` (large) got")
        .says("for `old` (small): no difference");
}

#[test]
fn only_an_arm_that_is_the_live_system_is_called_live() {
    let by_switch = Project::new().bench("run T").exits(0);
    by_switch
        .says("arm old NEW=off (the live flags)")
        .never_says("NEW=on (live");

    // Both arms have the live switches here, and the plan does not say which prompt is the live one.
    let by_prompt = Project::new();
    by_prompt.edit("new: {switches: {NEW: on}}", "new: {system: Be brief.}");
    by_prompt.bench("run T").exits(0).never_says("the live flags");
    report(&by_prompt, "markdown", 0).says("```diff + Be brief. ```");
}

#[test]
fn a_rule_that_is_met_second_says_that_it_sets_no_flags() {
    let project = Project::new();
    project
        .edit(
            "  new: {switches",
            "  newer: {switches: {NEW: on}, system: Hello.}\n  new: {switches",
        )
        .edit(
            "ship:\n",
            "ship:\n  first: {arm: newer, against: old, when: [qa.correct.diff > 0]}\n",
        );
    let shown = project.bench("run T").exits(0);
    shown.says("Rule `first` is also met and comes first, so `newer` sets the flags.");
}

#[test]
fn failures_that_retries_repaired_are_counted_for_each_arm() {
    let project = Project::new();
    let has_failed = AtomicBool::new(false);
    project.server.answer(move |call| {
        let is_first = call.is_new() && !has_failed.swap(true, Ordering::SeqCst);
        is_first.then(overloaded)
    });
    let shown = project.bench("run T").exits(0);
    shown.says("failures `old` never failed; `new` answered with an error 1 time");
}

#[test]
fn reused_replies_and_a_closed_decision_are_shown() {
    let project = Project::new();
    project
        .write("app.py", "")
        .edit("switches: {NEW: off}", "fingerprint: [app.py]\nswitches: {NEW: off}");
    project.bench("run T --dev").exits(0).never_says("reused");
    project
        .bench("run T --dev --reuse")
        .exits(0)
        .says("24 replies reused from earlier dev runs");
    project.run(0);
    project.bench("close T --reason Launched").exits(0);
    report(&project, "text", 0)
        .says("This decision is final.")
        .says("Launched.");
}
