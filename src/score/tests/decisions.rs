//! `loss`, `auroc` and `risk`.

use super::*;

const LOSS: &str = "{kind: loss, matrix: {fraud: {block: 1, allow: 9}, honest: {block: 2, allow: 0}}}";

#[test]
fn a_loss_is_that_of_the_decision_and_no_decision_takes_the_worst_of_its_row() {
    for (answer, text, expected) in [
        ("fraud", "I would not allow it. Answer: block", Step::scored(1.0)),
        ("fraud", "Allow.", Step::scored(9.0)),
        ("honest", "allow", Step::scored(0.0)),
        ("honest", "Answer: block or allow", Step::nothing_read(2.0)),
        ("fraud", "Hard to say", Step::nothing_read(9.0)),
    ] {
        assert_eq!(
            step(&scorer(LOSS), &item(answer), &[Reply::from_text(text)]),
            expected,
            "{text}"
        );
    }
    assert_eq!(scorer(LOSS).score_of_no_answer(&item("honest")), 2.0);
    assert_eq!(scorer(LOSS).scale(), Scale::Between(0.0, 9.0));
    assert!(matches!(
        scorer(LOSS).figure("harm"),
        Figure::MeanLoss { widest_gap: 8.0 }
    ));
}

#[test]
fn a_matrix_with_a_gap_or_with_nothing_at_stake_is_refused() {
    for (matrix, said) in [
        ("{a: {x: 0, y: 1}, b: {x: 1}}", "no loss for the decision `y`"),
        ("{a: {x: 1, y: 1}, b: {x: 2, y: 2}}", "no decision costs more"),
        ("{a: {}}", "no decision costs more"),
        ("{}", "no decision costs more"),
        ("{a: {x: 0, y: 1e300}}", "past the limit"),
    ] {
        let mistake = scorer(&format!("{{kind: loss, matrix: {matrix}}}"))
            .check()
            .unwrap_err();
        assert!(mistake.problem().contains(said), "{matrix}: {}", mistake.problem());
    }
}

#[test]
fn a_confidence_is_a_number_in_the_replys_fields_or_in_its_json_text() {
    let auroc = scorer("{kind: auroc, field: meta.p, of: right}");
    for (said, expected) in [
        (json!({"text": "x", "fields": {"meta": {"p": -2.5}}}), Some(-2.5)),
        (
            json!({"text": "x", "fields": {"meta": {"p": 1}, "meta.p": 3}}),
            Some(3.0),
        ),
        (json!({"text": "```json\n{\"meta\": {\"p\": 0.75}}\n```"}), Some(0.75)),
        (json!({"text": "x", "fields": {"meta": {"p": "high"}}}), None),
        (json!({"text": "x", "fields": {"meta": {"p": null}}}), None),
        (json!({"text": "0.9"}), None),
    ] {
        let found = auroc.score(&item("x"), &[reply(said.clone())], &ScoringContext::default());
        let expected = expected.map(Step::scored).ok_or(Cause::Malformed);
        assert_eq!(found.map_err(|void| void.cause), expected, "{said}");
    }
}
