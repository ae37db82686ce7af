use super::*;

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
fn an_assertion_that_failed_to_run_is_void_and_one_that_the_reply_failed_scores_0() {
    for (kind, reason, expected) in [
        ("select-best", "Output not selected: Which is kinder?", "0"),
        ("select-best", "API error: 429 Too Many Requests", "void"),
        ("select-best", "Invalid select-best verdict: NaN", "void"),
        ("similar", "Similarity 0.00 is less than threshold 0.8", "0"),
        ("not-similar", "API call error: fetch failed", "void"),
        ("javascript", "Custom function returned false", "0"),
        ("javascript", "Custom function threw error: x is not defined", "void"),
        ("python", "Python code execution failed: NameError", "void"),
        ("llm-rubric", "No output was given for the second part.", "0"),
        ("llm-rubric", "No output", "void"),
        ("contains", "Expected output to contain \"API error: \"", "0"),
    ] {
        let component = json!({"pass": false, "score": 0, "reason": reason, "assertion": {"type": kind}});
        let rows = [promptfoo_row(0, 0, "a", false, component)];
        let log = with_nan(&json!({"results": {"prompts": [{"label": "p"}], "results": rows}}));
        assert_eq!(
            scores(&[("out.json", &log)], None).unwrap(),
            [format!("p 0 {expected}")],
            "{kind}: {reason}"
        );
    }
}
