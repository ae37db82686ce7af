//! The scorers that read text.

use super::*;

#[test]
fn numbers_are_compared_as_exact_decimals() {
    assert_reads("{kind: number}", "0", &["-0.0", "0e99999999999"], &["1e-99999999999"]);
    // These two are the same `f64`.
    assert_reads(
        "{kind: number}",
        "18014398509481985",
        &["18,014,398,509,481,985"],
        &["18014398509481984"],
    );
}

#[test]
fn a_tolerance_includes_its_ends() {
    // In floats, 0.8 - 0.7 is more than 0.1.
    assert_reads(
        "{kind: number, tolerance: 0.1}",
        "0.7",
        &["0.8", "0.6"],
        &["0.80001", "-0.7", "1e999999999"],
    );
}

#[test]
fn the_four_text_scorers_skip_reasoning_and_take_any_listed_answer() {
    for yaml in [
        "exact",
        "contains",
        "number",
        "{kind: choice, choices: ['5', '6', '7']}",
    ] {
        assert_reads(
            yaml,
            "5",
            &["<think>6</think>5", "[THINK]6[/THINK]5"],
            &["<think>5</think>6", "<thinking>5"],
        );
        let is_right = |reply| passes(&scorer(yaml), &item(vec!["5", "6"]), &[Reply::from_text(reply)]);
        assert_eq!(["5", "6", "7"].map(is_right), [true, true, false], "{yaml}");
    }
}

#[test]
fn extract_gives_its_last_match_or_the_first_group_of_that() {
    assert_reads(
        r"{kind: number, extract: '\d+ kg'}",
        "8",
        &["7 kg or 8 kg in 2 bags"],
        &["8 kg or 7 kg", "8"],
    );
    assert_reads(
        r"{kind: exact, extract: 'City: (\w+), (\w+)'}",
        "Rome",
        &["City: Rome, Italy"],
        &["Rome"],
    );
    assert_reads(
        r"{kind: exact, extract: 'A=(\w+)|B=(\w+)'}",
        "x",
        &["A=y B=x"],
        &["B=x A=y"],
    );
    assert_reads(r"{kind: contains, extract: '[a-z]*'}", "ok", &["NOT ok."], &["ok, no."]);
}

#[test]
fn a_reply_with_nothing_to_read_is_told_from_a_wrong_one() {
    for (yaml, text, expected) in [
        ("number", "Hard to say", Step::nothing_read(0.0)),
        ("number", "6", Step::scored(0.0)),
        ("{kind: choice, choices: ['5', '6']}", "B", Step::nothing_read(0.0)),
        ("{kind: choice, choices: ['5', '6']}", "6", Step::scored(0.0)),
        ("{kind: exact, extract: 'is (.*)'}", "5", Step::nothing_read(0.0)),
        ("exact", "Hard to say", Step::scored(0.0)),
    ] {
        assert_eq!(
            step(&scorer(yaml), &item("5"), &[Reply::from_text(text)]),
            expected,
            "{yaml} on {text}"
        );
    }
}

#[test]
fn regex_wants_a_match_or_its_absence_in_all_but_the_first_think_block() {
    let right = ["see T-12", "<reasoning>T-1</reasoning>none"];
    assert_reads(
        r"{kind: regex, pattern: 'T-\d+'}",
        "",
        &right,
        &["see t-12", "<think>T-1</think>none"],
    );
    assert_reads("{kind: regex, pattern: '^x$'}", "", &["  x\n"], &[]);
    assert_reads(
        "{kind: regex, pattern: KEY, absent: true}",
        "",
        &["no"],
        &["A <think> tag is markup. KEY"],
    );
}
