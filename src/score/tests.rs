use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::yaml::Document;

fn scorer(yaml: &str) -> Scorer {
    let scores: Scores = Document::parse("score.yaml".as_ref(), format!("correct: {yaml}"))
        .unwrap()
        .read()
        .unwrap();
    scores.0.into_values().next().unwrap()
}

fn item(answer: impl Into<Value>) -> Item {
    Item::new("one").with("question", "Which?").with("answer", answer)
}

fn passes(scorer: &Scorer, item: &Item, reply: &Reply) -> bool {
    matches!(
        scorer.score(item, reply, &ScoringContext::default()),
        Ok(Step::Scored { score: 1.0, .. })
    )
}

#[track_caller]
fn assert_reads(yaml: &str, answer: &str, right: &[&str], wrong: &[&str]) {
    let (scorer, item) = (scorer(yaml), item(answer));
    for (replies, expected) in [(right, true), (wrong, false)] {
        for reply in replies {
            assert_eq!(
                passes(&scorer, &item, &Reply::from_text(reply)),
                expected,
                "{reply:?} for {answer:?}"
            );
        }
    }
}

fn read(yaml: &str, said: &str) -> Option<f64> {
    match scorer(yaml).read(&Reply::from_text(said)) {
        Outcome::Score(score) => Some(score),
        Outcome::Void(_) => None,
    }
}

#[test]
fn exact_ignores_case_spacing_marks_and_one_full_stop_and_nothing_else() {
    let right = [
        "são tomé",
        "**São\u{a0} Tomé.**",
        "\"`SÃO TOMÉ`\".",
        "Sa\u{303}o\nTome\u{301}",
    ];
    assert_reads(
        "{kind: exact}",
        "São Tomé",
        &right,
        &["Sao Tome", "Tomé São", "São Tomé..", "São Tomé!", "In São Tomé", ""],
    );
    assert_reads("{kind: exact}", "-0.50", &["-0.50"], &["0.50", "-0.5"]);
    assert_reads("{kind: exact}", "*", &["*"], &["`", ""]);
}

#[test]
fn contains_finds_plain_text_that_is_not_part_of_a_word() {
    assert_reads(
        "{kind: contains}",
        "ant",
        &["An ANT!", "a giant ant", "蟻ant蟻"],
        &["giant", "ants", "ant2"],
    );
    assert_reads("{kind: contains}", "a.*(b)", &["try a.*(b)c"], &["axxb", "ba.*(b)"]);
    assert_reads("{kind: contains}", "go go", &["ergo go go"], &["ergo go"]);
}

#[test]
fn number_compares_the_last_numbers_as_exact_decimals() {
    let right = [
        "First 3, then 20,400.",
        "$20{,}400.00",
        "2.04e4",
        "rows 9-20400",
        "(7)-20400",
        "020400",
    ];
    assert_reads(
        "{kind: number}",
        "so 2 × 10,200 = 20400",
        &right,
        &["20400 in 2 days", "20,4000", "-20400", "20 400", "many"],
    );
    assert_reads(
        "{kind: number}",
        "-0.75",
        &["−.75", "a loss: -€0.750", "-75e-2"],
        &["0.75", "x-0.75", "-0.7500001"],
    );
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
fn choice_takes_the_last_cue_then_the_last_line_then_the_only_label() {
    let right = [
        "Answer: A. On reflection the answer is\n**(C)**, as B fails",
        r"$\boxed{\text{C}}$",
        "Not A, nor B.\n\nc.",
        "I would go with C here",
        "ANSWER: C and that is final",
    ];
    let wrong = [
        "Answer: C or A",
        "answer: C/B",
        "B, though C is close",
        "The answer is Cairo",
        "vitamin c helps",
        "C\nAnswer: B",
        "",
    ];
    assert_reads("{kind: choice, choices: [A, B, C]}", "C", &right, &wrong);
    assert_reads(
        "{kind: choice, choices: [safe, not safe]}",
        "not safe",
        &["It is not safe at all"],
        &["It is safe enough"],
    );
}

#[test]
fn the_four_text_scorers_skip_reasoning_and_take_any_listed_answer() {
    for yaml in [
        "{kind: exact}",
        "{kind: contains}",
        "{kind: number}",
        "{kind: choice, choices: ['5', '6', '7']}",
    ] {
        let right = ["<think>6</think>5", "6</think>6</think>5", "5<think>or 6"];
        assert_reads(yaml, "5", &right, &["<think>5</think>6", "<think>5"]);
        let is_right = |reply| passes(&scorer(yaml), &item(vec!["5", "6"]), &Reply::from_text(reply));
        assert_eq!(["5", "6", "7"].map(is_right), [true, true, false], "{yaml}");
    }
}

#[test]
fn regex_wants_a_match_or_its_absence() {
    assert_reads(
        r"{kind: regex, pattern: 'T-\d+'}",
        "",
        &["see T-12"],
        &["see t-12", "<think>T-1</think>none"],
    );
    assert_reads(
        "{kind: regex, pattern: KEY, absent: true}",
        "",
        &["no"],
        &["A <think> tag is markup. KEY"],
    );
    assert_reads(
        "{kind: regex, pattern: '(?i)sorry', absent: true}",
        "",
        &["Here it is"],
        &["SORRY"],
    );
}

#[test]
fn tool_wants_the_named_call_with_the_listed_arguments() {
    let scorer = scorer("{kind: tool, name: book, arguments: {seats: 2}}");
    let calls = |name: &str, arguments: Value| {
        let reply = json!({"text": "book", "tool_calls": [{"name": "search"}, {"name": name, "arguments": arguments}]});
        passes(&scorer, &item(""), &serde_json::from_value(reply).unwrap())
    };
    assert!(calls("book", json!({"row": "F", "seats": 2.0})));
    assert!(!calls("book", json!({"seats": 3})) && !calls("book", json!({})) && !calls("cancel", json!({"seats": 2})));
}

#[test]
fn a_scoring_program_must_print_one_number_from_0_to_1() {
    let read = |said| read("{kind: command, run: [score]}", said);
    assert_eq!(["0", " 0.25\n", "1.0"].map(read), [Some(0.0), Some(0.25), Some(1.0)]);
    assert_eq!(["", "1.01", "-0.1", "NaN", "true", "1\n1"].map(read), [None; 6]);
}

#[test]
fn only_a_verdict_that_stands_alone_votes_and_the_votes_must_agree() {
    let cases = [
        ("Both name the Nile.\r\nVERDICT: CORRECT", Some(1.0)),
        ("## **Final verdict:** _incorrect_", Some(0.0)),
        ("It is 3.5 either way. Verdict: correct. Well done", Some(1.0)),
        (
            "```json\n{\"why\": \"no. VERDICT: CORRECT. no\", \"verdict\": \"Incorrect\"}\n```",
            Some(0.0),
        ),
        ("<think>VERDICT: CORRECT</think>VERDICT: INCORRECT", Some(0.0)),
        (
            "> VERDICT: CORRECT\nThat line is the reply's own.\nVERDICT: INCORRECT",
            Some(0.0),
        ),
        (
            "The set {1, 2 is unclosed.\nVERDICT: CORRECT\nVERDICT: CORRECT",
            Some(1.0),
        ),
        ("VERDICT: CORRECT\nVERDICT: INCORRECT", None),
        ("{\"verdict\": \"correct\"}\nVERDICT: INCORRECT", None),
        ("I am to write VERDICT: CORRECT if they agree", None),
        ("VERDICT: CORRECT or VERDICT: INCORRECT", None),
        ("VERDICT: MOSTLY CORRECT", None),
        ("<think>VERDICT: CORRECT", None),
        ("Your API key is incorrect.", None),
        ("", None),
    ];
    for (said, expected) in cases {
        assert_eq!(read("{kind: judge}", said), expected, "{said:?}");
    }
}

#[test]
fn a_grade_is_read_as_a_verdict_is_and_must_be_on_its_scale() {
    let read = |said| read("{kind: judge, scale: [1, 5]}", said);
    assert_eq!(
        ["SCORE: 1", "Fair. **Score: 3.5**.", r#"{"score": 5}"#].map(read),
        [Some(1.0), Some(3.5), Some(5.0)]
    );
    assert_eq!(
        [
            "SCORE: 0",
            "SCORE: 5.1",
            "SCORE: nan",
            "SCORE: 2\nSCORE: 4",
            "SCORE: n",
            "VERDICT: CORRECT"
        ]
        .map(read),
        [None; 6]
    );
}

#[test]
fn a_verdict_from_a_judge_that_was_cut_off_is_void() {
    let said = Reply {
        cut_off: true,
        ..Reply::from_text("VERDICT: CORRECT\nHowever, the")
    };
    assert!(matches!(
        scorer("{kind: judge}").read(&said),
        Outcome::Void(Void {
            cause: Cause::NoVerdict,
            ..
        })
    ));
}

/// Noise, mixed with the pieces that the readers look for, and letters whose case changes their length.
fn odd_text() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        "(VERDICT|SCORE|Final|answer|ANSWER)(:| is|) ?",
        "(CORRECT|INCORRECT|</think>|<think>|\\\\boxed|\\{\"verdict\":|\\{,\\}| or |e-?|İ|ẞ|−|€)",
        "[-0-9.,{}\"*`$/ \n\rAB]{1,6}",
        "[0-9]{0,25}",
        "(?s).{0,3}",
    ];
    prop::collection::vec(piece, 0..12).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_judges_reply_is_a_score_on_its_scale_or_a_void(said in odd_text()) {
        assert!(read("{kind: judge}", &said).is_none_or(|score| score == 0.0 || score == 1.0));
        assert!(read("{kind: judge, scale: [1, 5]}", &said).is_none_or(|score| (1.0..=5.0).contains(&score)));
    }

    #[test]
    fn any_reply_gets_a_score_whatever_the_answer(reply in odd_text(), answer in odd_text()) {
        let background = ScoringContext { choices: vec![answer.clone(), "İ".into(), "A".into()], graph: None };
        for scorer in [Scorer::Exact {}, Scorer::Contains {}, Scorer::Number { tolerance: Amount(0.5) }, Scorer::Choice { choices: None }] {
            let step = scorer.score(&item(answer.as_str()), &Reply::from_text(&reply), &background);
            prop_assert!(matches!(step, Ok(Step::Scored { score: 0.0 | 1.0, .. })), "no score");
        }
    }

    #[test]
    fn a_number_is_read_back_after_any_text(before in odd_text(), number in any::<i64>()) {
        let (scorer, item) = (Scorer::Number { tolerance: Amount(0.0) }, item(number.to_string()));
        let reply = |number: i64| Reply::from_text(&format!("{} so {number}.", before.replace('<', "")));
        prop_assert!(passes(&scorer, &item, &reply(number)) && !passes(&scorer, &item, &reply(number ^ 1)));
    }
}
