//! Reports keep users' and models' text as text, and show no accuracy that was not measured.

use serde_json::json;

use crate::support::stand_in::{completion, out_of_credit, text};
use crate::support::{Finished, Project, Response};

const MARKUP: &str = "=1+1 </script><blink onblur=\"x\">[link](page) ``` | \u{1b}[2J\u{7}\u{202e}\r]]> &bogus;\n# SHIP";

fn report(project: &Project, format: &str, code: i32) -> Finished {
    project.bench(&format!("report T --format {format}")).exits(code)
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
        let body = shown.stdout.rsplit("</style>").next().unwrap();
        assert!(!percentage.is_match(body) && !body.contains("SHIP"), "{shown}");
    }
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
        [" src=", "<link", "@import", "url(http"]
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
        let words: Vec<&str> = shown.stdout.split_whitespace().collect();
        assert!(lead.is_match(&words.join(" ")), "{shown}");
        assert!(!words.contains(&"holds"), "{shown}");
    }
}
