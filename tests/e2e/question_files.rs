//! Question files and score tables in the forms that people have them.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::support::{Project, mean, pair};

fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// The usual project, with its questions in `suites/NAME` and these further keys in its suite.
fn on_file(name: &str, content: impl AsRef<[u8]>, keys: &[&str]) -> Project {
    let project = Project::new();
    project.write(&format!("suites/{name}"), content);
    let keys: String = keys.iter().map(|key| format!("\n      {key}")).collect();
    project.set("file", &format!("suites/{name}{keys}"));
    project
}

fn lines(row: impl Fn(usize) -> Value) -> String {
    (1..=12).map(|n| format!("{}\n", row(n))).collect()
}

fn plain_row(n: usize) -> Value {
    json!({"question": format!("Double {n}"), "answer": 2 * n})
}

#[test]
fn every_shape_of_the_same_questions_gives_the_same_result() {
    let rows: Vec<Value> = (1..=12).map(plain_row).collect();
    let headless: String = (1..=12).map(|n| format!("Double {n};{}\r\n", 2 * n)).collect();
    let nested = lines(|n| json!({"Item": {"text": format!("Double {n}"), "gold": [2 * n]}, "note": null}));
    let chats = lines(|n| json!({"input": [{"role": "user", "content": format!("Double {n}")}], "ideal": 2 * n}));
    for project in [
        on_file("q.jsonl.gz", gzip(lines(plain_row)), &[]),
        on_file("q.json", json!({"canary": "x", "examples": rows}).to_string(), &[]),
        on_file(
            "q.json",
            json!({"train": [plain_row(40)], "test": rows}).to_string(),
            &["rows: /test"],
        ),
        on_file("q.csv", headless, &["header: [question, answer]"]),
        on_file(
            "q.jsonl",
            nested,
            &["columns: {question: item.text, answer: item.gold}"],
        ),
        on_file("q.jsonl", chats, &["columns: {history: input, answer: ideal}"]),
    ] {
        let summary = project.run(0);
        let plan = project.read("prereg/T.yaml");
        assert_eq!(mean(&summary, "old", "correct"), 0.25, "{plan}");
        assert_eq!(pair(&summary, "correct")["wins"], 9, "{plan}");
    }
}

#[test]
fn a_damaged_file_is_refused_by_name_before_any_call() {
    let whole = gzip(lines(plain_row));
    on_file("q.jsonl.gz", &whole[..whole.len() - 5], &[])
        .is_refused()
        .says("q.jsonl.gz");
    on_file("q.parquet", "PAR1 and no more", &[])
        .is_refused()
        .says("as a Parquet file");
    on_file("q.xlsx", lines(plain_row), &[])
        .is_refused()
        .says("as an Excel workbook");
}

#[test]
fn a_row_that_unpacks_past_the_limit_is_refused_with_that_limit() {
    // Gzip files can be joined, so this holds 12 MiB in one row.
    let bomb = [gzip("question,answer\n"), gzip(vec![b'a'; 1 << 20]).repeat(12)].concat();
    on_file("q.csv.gz", bomb, &[]).is_refused().says("8 MiB").says("line 2");
}

#[test]
fn advice_never_names_a_column_that_gives_the_answer_away() {
    let worked = lines(|n| json!({"problem": format!("Double {n}"), "solution": 2 * n, "answer": 2 * n}));
    let project = on_file("q.jsonl", worked, &[]);
    project.is_refused().says("`columns: {question: problem}`");
    for read in ["situation", "answers"] {
        project.set("old", &format!("{{prompt: '{{{{ {read} }}}}'}}"));
        project.set("new", "{prompt: '{{ problem }}'}");
        project.is_refused().says("`problem`").never_says("did you mean");
    }
}

#[test]
fn spellings_of_a_stratum_are_one_and_a_condition_matches_any_of_them() {
    let row = |n: usize| {
        let mut row = plain_row(n);
        row["stratum"] = ["other", "Billing", "billing ", "BILLING"][n % 4].into();
        row
    };
    let project = on_file("q.jsonl", lines(row), &[]);
    project.set("when", r#"["qa[bIlling].correct.wins == 9"]"#);
    let summary = project.run(0);
    assert_eq!(summary["tracks"]["qa"]["strata"]["Billing"]["n"], 9);
    assert_eq!(summary["rules"]["better"]["conditions"][0]["value"], 9.0);
}

#[test]
fn compare_warns_when_two_tables_score_the_same_trial() {
    let project = Project::empty();
    project.write("monday.csv", "item,arm,score\n1,old,0\n1,caf\u{e9},1\n");
    project.write("tuesday.csv.gz", gzip("item,arm,score\n1,old,1\n1,cafe\u{301},1\n"));
    let summary = project
        .bench("compare monday.csv tuesday.csv.gz --against cafe\u{301} --json")
        .exits(0)
        .json();
    assert_eq!(summary["notices"][0]["kind"], "pooled_files");
    assert_eq!(summary["tracks"]["scores"]["pairs"][0]["diff"], -0.5);
}
