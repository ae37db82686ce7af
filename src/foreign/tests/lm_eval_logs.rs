use super::*;

#[test]
fn the_files_of_one_run_are_one_arm() {
    let law = |score| lm_eval("law", &[("none", score)]);
    let math = |score| lm_eval("math", &[("none", score)]);
    let files: [File; 4] = [
        ("old/samples_mmlu_law_2026-01-02T03-04-05.678.jsonl", &law(0.0)),
        ("old/samples_mmlu_math_2026-01-02T03-04-05.678.jsonl", &math(1.0)),
        ("new/samples_mmlu_math_2026-01-03T03-04-05.678.jsonl", &math(0.0)),
        ("new/samples_mmlu_law_2026-01-03T03-04-05.678.jsonl", &law(1.0)),
    ];
    let expected = [
        "old mmlu_law/0 0",
        "old mmlu_math/0 1",
        "new mmlu_math/0 0",
        "new mmlu_law/0 1",
    ];
    assert_eq!(scores(&files, None).unwrap(), expected);
}

#[test]
fn two_runs_in_one_folder_go_by_their_times() {
    let log = lm_eval("h", &[("none", 1.0)]);
    let files: [File; 3] = [
        ("m/samples_a_2026-01-02T03-04-05.jsonl", &log),
        ("m/samples_b_2026-01-02T03-04-05.jsonl", &log),
        ("m/samples_a_2026-01-03T03-04-05.jsonl", &log),
    ];
    let expected = [
        "2026-01-02T03-04-05 a/0 1",
        "2026-01-02T03-04-05 b/0 1",
        "2026-01-03T03-04-05 a/0 1",
    ];
    assert_eq!(scores(&files, None).unwrap(), expected);
}

#[test]
fn a_task_that_lacks_the_metric_is_refused_and_not_counted_as_voids() {
    let files: [File; 2] = [
        ("m/samples_a_2026-01-02T03-04-05.jsonl", &lm_eval("a", &[("none", 1.0)])),
        (
            "m/samples_b_2026-01-02T03-04-05.jsonl",
            &lm_eval("b", &[("strict", 1.0)]),
        ),
    ];
    assert_refused(&files, Some("acc"), "samples_b_");
}
