mod inspect_logs;
mod lm_eval_logs;
mod promptfoo_logs;
mod tables;

use std::io::{Cursor, Write};
use std::path::PathBuf;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use super::read_scores;
use super::score_row::ScoreRow;
use super::sweep::{SweptVoid, sweep_file};
use crate::diagnostic::Diagnostic;

type File<'a> = (&'a str, &'a [u8]);

fn written(files: &[File]) -> (TempDir, Vec<PathBuf>) {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<PathBuf> = files.iter().map(|(name, _)| folder.path().join(name)).collect();
    for (path, (_, content)) in paths.iter().zip(files) {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    (folder, paths)
}

/// Each row as `arm item score`.
fn scores(files: &[File], metric: Option<&str>) -> Result<Vec<String>, Diagnostic> {
    let show = |row: ScoreRow| {
        format!(
            "{} {} {}",
            row.arm,
            row.item,
            row.score.map_or("void".into(), |s| s.to_string())
        )
    };
    let scores = read_scores(&written(files).1, metric, None)?;
    Ok(scores.rows.into_iter().map(show).collect())
}

#[track_caller]
fn assert_refused(files: &[File], metric: Option<&str>, cause: &str) {
    let shown = scores(files, metric).unwrap_err().to_string();
    assert!(shown.contains(cause), "{cause}: {shown}");
}

/// How many were judged, and the items that are void.
fn swept(file: File, field: Option<&str>) -> Result<Option<(usize, String)>, Diagnostic> {
    let items = |voids: Vec<SweptVoid>| voids.into_iter().map(|void| void.item).collect::<Vec<_>>().join(", ");
    Ok(sweep_file(&written(&[file]).1[0], field)?.map(|swept| (swept.judged, items(swept.voids))))
}

/// JSON as Python writes it.
fn with_nan(value: &Value) -> Vec<u8> {
    value.to_string().replace("\"<NaN>\"", "NaN").into_bytes()
}

fn inspect_json(task: &str, samples: &[Value]) -> Vec<u8> {
    let eval = json!({"task": task, "task_id": "t", "model": "m", "created": "2026-01-02T03:04:05+01:00"});
    with_nan(&json!({"eval": eval, "samples": samples}))
}

fn archive(members: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        zip.start_file(
            name,
            SimpleFileOptions::default().compression_method(zip::CompressionMethod::Zstd),
        )
        .unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn inspect_archive(header: &str, samples: &[Value]) -> Vec<u8> {
    let members = samples
        .iter()
        .rev()
        .map(|s| (format!("samples/{}_epoch_{}.json", s["id"], s["epoch"]), with_nan(s)));
    archive(
        &[(header.to_owned(), inspect_json("base", &[]))]
            .into_iter()
            .chain(members)
            .collect::<Vec<_>>(),
    )
}

fn graded(id: u32, epoch: u32, value: &str, explanation: &str) -> Value {
    let score = json!({"value": value, "explanation": explanation, "metadata": {"grading": []}});
    json!({"id": id, "epoch": epoch, "scores": {"qa": score}})
}

fn inspect_samples() -> [Value; 6] {
    let failed = |id: u32, origin: &str| {
        let events = json!([{"event": "model", "origin": origin, "error": "429"}]);
        json!({"id": id, "epoch": 1, "scores": {}, "error": {"message": "429"}, "events": events})
    };
    let mut retried = graded(1, 1, "C", "it is NaN");
    retried["events"] = json!([{"event": "model", "origin": "scorer", "error": "429"}]);
    let unread = graded(3, 1, "I", "Grade not found in model output: limit");
    [
        retried,
        graded(1, 2, "P", ""),
        graded(2, 1, "<NaN>", ""),
        unread,
        failed(4, "scorer"),
        failed(5, "agent"),
    ]
}

fn promptfoo_row(test: u32, prompt: u32, question: &str, success: bool, component: Value) -> Value {
    json!({"testIdx": test, "promptIdx": prompt, "success": success, "score": 0.25, "vars": {"q": question},
           "gradingResult": {"componentResults": [component]}})
}

fn promptfoo() -> Vec<u8> {
    let judged = || json!({"assertion": {"type": "llm-rubric"}, "reason": "Wrong sum."});
    let failed = json!({"assertion": {"type": "llm-rubric"}, "metadata": {"graderError": true}});
    let rows = json!([
        promptfoo_row(2, 1, "b", true, json!({"assertion": {"type": "equals"}})),
        promptfoo_row(0, 0, "a", true, judged()),
        promptfoo_row(0, 1, "a", false, judged()),
        promptfoo_row(1, 0, "a", false, json!({"componentResults": [judged(), failed, judged()]})),
        {"testIdx": 2, "promptIdx": 0, "success": false, "failureReason": 2, "vars": {"q": "b"}, "gradingResult": null},
    ]);
    let prompts = json!([{"label": "ask", "provider": "small"}, {"label": "ask", "provider": "large"}]);
    with_nan(&json!({"evalId": "e", "results": {"prompts": prompts, "results": rows}}))
}

fn lm_eval(hash: &str, filters: &[(&str, f64)]) -> Vec<u8> {
    let line = |(filter, score): &(&str, f64)| {
        format!(
            "{}\n",
            json!({"doc_id": 0, "doc_hash": hash, "filter": filter, "metrics": ["acc"], "acc": score})
        )
    };
    filters.iter().map(line).collect::<String>().into_bytes()
}

#[test]
fn two_logs_are_two_arms_however_alike_their_names() {
    let log = |task| inspect_json(task, &[graded(1, 1, "C", "")]);
    assert_eq!(
        scores(&[("a.json", &log("y")), ("b.json", &log("x"))], None).unwrap(),
        ["y 1 1", "x 1 1"]
    );
    assert_eq!(
        scores(&[("a.json", &log("x")), ("b.json", &log("x"))], None).unwrap(),
        ["a 1 1", "b 1 1"]
    );
    assert_eq!(
        scores(&[("a.json", &log("x")), ("a.log", &log("x"))], None).unwrap(),
        ["x#1 1 1", "x#2 1 1"]
    );
}

#[test]
fn among_several_metrics_one_must_be_named() {
    let log = lm_eval("h", &[("strict", 0.0), ("loose", 1.0)]);
    let files = [("a.jsonl", &log[..]), ("b.jsonl", &log)];
    assert_refused(&files, None, "`acc,strict`, `acc,loose`");
    assert_refused(&files, Some("acc,lose"), "did you mean `acc,loose`?");
    assert_eq!(scores(&files, Some("loose")).unwrap(), ["a 0 1", "b 0 1"]);
    let scorers = json!({"f": {"value": {"recall": 0.5, "words": [1, 2]}}, "g": {"value": true}});
    let log = inspect_json("t", &[json!({"id": "q", "scores": scorers})]);
    assert_eq!(scores(&[("a", &log)], Some("recall")).unwrap(), ["t q 0.5"]);
    assert_refused(&[("a", &log)], Some("words"), "`[1,2]` is not a finite number");
}

#[test]
fn a_scorer_that_always_failed_is_still_among_the_metrics() {
    let sample =
        |id: u32, parts: Value| json!({"id": id, "scores": {"judge": {"value": "<NaN>"}, "f": {"value": parts}}});
    let log = inspect_json("t", &[sample(1, json!({"recall": 1})), sample(2, json!("<NaN>"))]);
    assert_refused(&[("a", &log)], None, "metrics: `judge`, `f,recall`\n");
    assert_eq!(scores(&[("a", &log)], Some("f")).unwrap(), ["t 1 1", "t 2 void"]);
}

#[test]
fn logs_of_other_questions_or_other_tools_are_not_paired() {
    let one = lm_eval("h", &[("none", 1.0)]);
    assert_refused(
        &[("a", &one), ("b", &lm_eval("other", &[("none", 1.0)]))],
        None,
        "`doc_hash`",
    );
    assert_refused(&[("a", &one), ("b", &promptfoo())], None, "from promptfoo");
    assert_refused(
        &[("a", &one), ("b", &lm_eval("h", &[("strict", 1.0)]))],
        Some("acc"),
        "no scores for `acc`",
    );
    let asked = |input, target| inspect_json("t", &[json!({"id": 1, "input": input, "target": target})]);
    assert_refused(
        &[("a", &asked("2+2", "4")), ("b", &asked("3+3", "6"))],
        None,
        "another question",
    );
    let reworded = scores(&[("a", &asked("2+2", "4")), ("b", &asked("Add 2 and 2", "4"))], None);
    assert_eq!(reworded.unwrap(), ["a 1 void", "b 1 void"]);
}

#[test]
fn a_log_that_is_cut_short_is_an_error_and_an_unrelated_file_is_not() {
    for log in [
        promptfoo(),
        inspect_json("t", &inspect_samples()),
        inspect_archive("header.json", &inspect_samples()),
    ] {
        assert!(
            swept(("log", &log[..log.len() - 30]), None)
                .unwrap_err()
                .problem()
                .contains("cannot be read")
        );
    }
    let zip = archive(&[("header.json".into(), b"{}".into())]);
    for other in [
        &zip[..],
        b"{\"eval\": 1, \"prompts\": []}",
        b"{\"eval\"",
        b"\xff\x00",
        b"",
    ] {
        assert_eq!(swept(("other.jsonl", other), Some("verdict")), Ok(None));
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_log_with_any_bytes_changed_gives_finite_scores_or_a_message(
        kind in 0..5_usize,
        changes in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![any::<u8>(), b'0'..=b'9']), 1..4),
    ) {
        let mut log = match kind {
            0 => inspect_archive("header.json", &inspect_samples()),
            1 => inspect_json("t", &inspect_samples()),
            2 => promptfoo(),
            3 => lm_eval("h", &[("none", 1.0), ("none", 0.0)]),
            _ => b"item,arm,score,cluster\n1,a,1e300,x\n1,b,\"0,5\",x\n".into(),
        };
        for (at, byte) in changes {
            *at.get_mut(&mut log) = byte;
        }
        let (_folder, files) = written(&[("log.csv", &log)]);
        match read_scores(&files, None, None) {
            Ok(scores) => prop_assert!(scores.rows.iter().filter_map(|row| row.score).all(f64::is_finite)),
            Err(mistake) => prop_assert!(!mistake.fix().is_empty()),
        }
        if let Ok(Some(swept)) = sweep_file(&files[0], Some("score")) {
            prop_assert!(swept.voids.len() <= swept.judged);
        }
    }
}
