use std::io::{Cursor, Write};
use std::path::PathBuf;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use super::*;
use crate::diagnostic::Diagnostic;

type File<'a> = (&'a str, &'a [u8]);

fn written(files: &[File]) -> (TempDir, Vec<PathBuf>) {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<PathBuf> = files.iter().map(|(name, _)| folder.path().join(name)).collect();
    paths
        .iter()
        .zip(files)
        .for_each(|(path, (_, content))| std::fs::write(path, content).unwrap());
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
    Ok(read_scores(&written(files).1, metric)?.into_iter().map(show).collect())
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
fn inspects_failed_calls_and_unread_verdicts_are_voids_in_every_form_of_its_log() {
    let samples = inspect_samples();
    let archives = ["header.json", "_journal/start.json"].map(|header| inspect_archive(header, &samples));
    for log in archives.iter().chain([&inspect_json("base", &samples)]) {
        let expected = [
            "base 1 1",
            "base 1 0.5",
            "base 2 void",
            "base 3 void",
            "base 4 void",
            "base 5 void",
        ];
        assert_eq!(scores(&[("log.bin", log)], None).unwrap(), expected);
        // Sample 5 never reached the judge.
        assert_eq!(swept(("log.bin", log), None).unwrap(), Some((5, "2, 3, 4".into())));
        let started = sweep_file(&written(&[("log", log)]).1[0], None)
            .unwrap()
            .unwrap()
            .started;
        assert_eq!(started.unwrap().to_string(), "2026-01-02T02:04:05Z");
    }
}

#[test]
fn of_two_members_with_one_name_the_last_counts() {
    let mut log = archive(&[
        ("header.json".into(), inspect_json("base", &[])),
        ("samples/1_epoch_1.json".into(), with_nan(&graded(1, 1, "<NaN>", ""))),
        ("samples/X_epoch_1.json".into(), with_nan(&graded(1, 1, "C", ""))),
    ]);
    // The writer refuses a repeated name.
    while let Some(at) = log.windows(7).position(|bytes| bytes == b"X_epoch") {
        log[at] = b'1';
    }
    assert_eq!(scores(&[("a.eval", &log)], None).unwrap(), ["base 1 1"]);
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
fn promptfoos_repeats_are_one_item_and_its_failed_calls_are_voids() {
    let expected = ["small 0 1", "small 0 void", "small 1 void", "large 0 0", "large 1 1"];
    assert_eq!(scores(&[("out", &promptfoo())], None).unwrap(), expected);
    assert_eq!(
        scores(&[("out", &promptfoo())], Some("score")).unwrap()[..2],
        ["small 0 0.25", "small 0 void"]
    );
    assert_eq!(swept(("out", &promptfoo()), None).unwrap(), Some((3, "0".into())));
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

#[test]
fn a_null_or_blank_verdict_is_void_and_a_row_without_one_needs_no_judge() {
    let rows = b"{\"tool\": 1}\n{\"verdict\": false}\n{\"verdict\": null}\n{\"id\": 7, \"verdict\": \" \"}\n";
    assert_eq!(
        swept(("a.jsonl", rows), Some("verdict")).unwrap(),
        Some((3, "line 3, 7".into()))
    );
    assert_eq!(swept(("a.jsonl", rows), Some("grade")).unwrap(), None);
    assert_eq!(swept(("a.jsonl", rows), None).unwrap(), None);
    assert_eq!(
        swept(("a.csv", b"ID;My Verdict\nq1;ok\nq2;\n;\n"), Some("My verdict")).unwrap(),
        Some((2, "q2".into()))
    );
    assert_eq!(
        swept(("a.csv", b"verdict\nok\n\"\"\n"), Some("verdict")).unwrap(),
        Some((2, "line 3".into()))
    );
    assert!(swept(("a.csv", b"id,verdict\n1,ok,2\n"), Some("verdict")).is_err());
}

#[test]
fn a_score_table_may_have_decimal_commas_booleans_and_blanks() {
    let table = b"Item;Arm;Score;Time\r\n1;old;0,5;3\r\n1 ; new;TRUE;4\r\n2;old;;5\r\n";
    assert_eq!(
        scores(&[("s.csv", table)], None).unwrap(),
        ["old 1 0.5", "new 1 1", "old 2 void"]
    );
    assert_eq!(
        scores(&[("s.csv", table)], Some("time")).unwrap(),
        ["old 1 3", "new 1 4", "old 2 5"]
    );
    let lines = br#"{"item": 1, "arm": "old", "score": null, "cluster": 4, "stratum": "rare"}"#;
    let (cluster, stratum) = (Some("4".into()), Some("rare".into()));
    let expected = ScoreRow {
        item: "1".into(),
        arm: "old".into(),
        score: None,
        cluster,
        stratum,
    };
    assert_eq!(
        read_scores(&written(&[("s.jsonl", lines)]).1, None).unwrap(),
        [expected]
    );
}

#[test]
fn a_score_table_that_is_ambiguous_is_refused() {
    for (table, cause) in [
        ("item;arm;score\n1;a;1,234", "write `1.234` or `1234`"),
        ("item;arm;score\n1;a;1.234\n1;b;0,5", "may mark thousands"),
        ("item,arm,score\n1,a,inf", "`inf` is not a finite number"),
        ("item,arm,score\n1,,1", "empty `arm`"),
        ("id,arm,score\n1,a,1", "no column is named `item`"),
        ("item,arm,points\n1,a,1", "`--metric NAME`"),
        (
            "item,arm,score,cluster\n1,a,1,x\n1,b,1,y",
            "the cluster `y` here, but `x` above",
        ),
        ("item,arm,score,stratum\n1,a,1,x\n2,a,1,", "every row its `stratum`"),
        ("item,arm,score\n", "no scores"),
    ] {
        assert_refused(&[("s.csv", table.as_bytes())], None, cause);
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
        changes.iter().for_each(|(at, byte)| *at.get_mut(&mut log) = *byte);
        let (_folder, files) = written(&[("log.csv", &log)]);
        match read_scores(&files, None) {
            Ok(rows) => prop_assert!(rows.iter().filter_map(|row| row.score).all(f64::is_finite)),
            Err(mistake) => prop_assert!(!mistake.fix().is_empty()),
        }
        if let Ok(Some(swept)) = sweep_file(&files[0], Some("score")) {
            prop_assert!(swept.voids.len() <= swept.judged);
        }
    }
}
