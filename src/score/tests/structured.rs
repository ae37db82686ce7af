//! The scorers that read tool calls and JSON.

use super::*;

#[test]
fn tool_wants_the_named_call_in_any_turn_with_arguments_filled_in_from_the_item() {
    let scorer = scorer("{kind: tool, name: '{{ act }}', arguments: {seats: '{{ party.size }}', row: 'R{{ id }}'}}");
    let item = item("").with("act", "book").with("party", json!({"size": 2}));
    let calls = |name: &str, arguments: Value| {
        let first = reply(json!({"tool_calls": [{"name": "search"}, {"name": name, "arguments": arguments}]}));
        passes(&scorer, &item, &[first, Reply::from_text("Booked.")])
    };
    assert!(calls("book", json!({"row": "Rone", "seats": 2.0, "meal": true})));
    assert!(!calls("book", json!({"row": "Rone", "seats": "2"})));
    assert!(!calls("book", json!({"seats": 2})));
    assert!(!calls("cancel", json!({"row": "Rone", "seats": 2})));
    assert!(
        scorer
            .rehearse(&Item::new("bare"))
            .unwrap_err()
            .problem()
            .contains("`act`")
    );
}

#[test]
fn tools_gives_each_expected_call_a_call_of_its_own() {
    // A letter is a tool, and a digit after it is its argument.
    let calls = |calls: &str| -> Value {
        let call = |call: &str| match call.split_at(1) {
            (name, "") => json!({"name": name}),
            (name, n) => json!({"name": name, "arguments": {"n": n}}),
        };
        calls.split_whitespace().map(call).collect()
    };
    let options = ["", ", order: strict", ", extra: allow", ", order: strict, extra: allow"];
    for (expected, made, scores) in [
        ("a1 b", "a1 b2", [1, 1, 1, 1]),
        ("a1 b", "b a1", [1, 0, 1, 0]),
        ("a1 b", "a1 c b", [0, 0, 1, 1]),
        ("a a a1", "a1 a2 a3", [1, 0, 1, 0]),
        ("a1 a1", "a1 a2", [0, 0, 0, 0]),
        ("", "", [1, 1, 1, 1]),
        ("", "a", [0, 0, 0, 0]),
    ] {
        let item = item("").with("steps", calls(expected).to_string());
        let replies = [reply(json!({"tool_calls": calls(made)}))];
        let score = |keys| {
            u8::from(passes(
                &scorer(&format!("{{kind: tools, expect: steps{keys}}}")),
                &item,
                &replies,
            ))
        };
        assert_eq!(options.map(score), scores, "{made:?} for {expected:?}");
    }
}

#[test]
fn a_column_that_cannot_be_read_as_calls_or_fields_is_refused() {
    for (yaml, cell) in [
        ("{kind: tools, expect: wanted}", json!("find")),
        (
            "{kind: tools, expect: wanted}",
            json!([{"name": "find", "args": {"n": 1}}]),
        ),
        (
            "{kind: tools, expect: wanted}",
            json!([{"name": "find", "arguments": [1]}]),
        ),
        ("{kind: tools, expect: missing}", json!([])),
        ("{kind: json, equals: wanted}", json!([1])),
    ] {
        let checked = scorer(yaml).check_answers(&item("").with("wanted", cell.clone()), &ScoringContext::default());
        assert!(checked.is_err(), "{yaml} took {cell}");
    }
}

#[test]
fn json_wants_the_schema_and_the_listed_values() {
    let yaml = "{kind: json, equals: answer, schema: {required: [why], properties: {n: {type: number}}}}";
    let wrong = [
        r#"{"n": 2}"#,
        r#"{"n": 3, "why": ""}"#,
        r#"{"n": "2", "why": ""}"#,
        "n: 2",
    ];
    assert_reads(yaml, r#"{"n": 2}"#, &[r#"{"why": "", "n": 2.0}"#], &wrong);
}
