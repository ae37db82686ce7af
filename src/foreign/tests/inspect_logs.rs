use super::*;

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
fn epochs_are_joined_by_the_reducer_that_the_log_names() {
    let samples = [
        graded(1, 1, "I", ""),
        graded(1, 2, "C", ""),
        graded(2, 1, "C", ""),
        graded(2, 2, "<NaN>", ""),
    ];
    let reduced_by = |reducer: &str| {
        let eval = json!({"task": "t", "model": "m", "config": {"epochs_reducer": [reducer]}});
        scores(
            &[("a.json", &with_nan(&json!({"eval": eval, "samples": samples})))],
            None,
        )
    };
    assert_eq!(reduced_by("max").unwrap(), ["t 1 1", "t 2 void"]);
    assert_eq!(reduced_by("at_least_2").unwrap(), ["t 1 0", "t 2 void"]);
    assert_eq!(reduced_by("mean").unwrap(), ["t 1 0", "t 1 1", "t 2 1", "t 2 void"]);
    assert!(reduced_by("my_own").unwrap_err().problem().contains("`my_own`"));
}

#[test]
fn an_invalidated_sample_is_void() {
    let mut invalidated = graded(2, 1, "C", "");
    invalidated["invalidation"] = json!({"author": "a", "reason": "the sandbox was down"});
    let mut valid = graded(1, 1, "C", "");
    valid["invalidation"] = Value::Null;
    let log = inspect_json("t", &[valid, invalidated]);
    assert_eq!(scores(&[("a.json", &log)], None).unwrap(), ["t 1 1", "t 2 void"]);
    assert_eq!(swept(("a.json", &log), None).unwrap(), Some((2, "2".into())));
}

#[test]
fn words_are_read_as_inspect_reads_them() {
    for (word, score) in [
        ("Yes", "1"),
        ("NO", "0"),
        ("True", "1"),
        ("false", "0"),
        ("N", "0"),
        ("0.25", "0.25"),
    ] {
        let log = inspect_json("t", &[graded(1, 1, word, "")]);
        assert_eq!(scores(&[("a.json", &log)], None).unwrap(), [format!("t 1 {score}")]);
    }
}
