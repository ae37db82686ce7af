//! Properties that are true of any reply.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

/// Any bytes, mixed with the pieces that the readers look for, and letters whose case changes their length.
pub(super) fn odd_text() -> impl Strategy<Value = String> {
    let pieces = [
        "VERDICT:",
        "SCORE: ",
        "WINNER: ",
        "Final ",
        "CORRECT",
        "{\"verdict\":",
        "answer is",
        "答案",
        "是",
        "####",
        "not ",
        "<think>",
        "</think>",
        "[THINK]",
        "\\boxed{",
        "\\frac{",
        "\\text{",
        "{,}",
        " or ",
        "e-",
        "İ",
        "ẞ",
        "−",
        "€",
        "。",
        "```",
        "'",
        "\u{200b}",
        "٣",
    ];
    let piece = prop_oneof![
        3 => prop::sample::select(pieces.to_vec()).prop_map(str::to_owned),
        2 => "[-0-9.,{}()=^\"*`$/ \n\rABI]{1,6}",
        1 => "[0-9]{0,25}",
        1 => prop::collection::vec(any::<u8>(), 0..6).prop_map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
        1 => "(?s).{0,3}",
    ];
    prop::collection::vec(piece, 0..14).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_judges_reply_is_a_score_on_its_scale_or_a_void(said in odd_text()) {
        prop_assert!(read("judge", &said).is_none_or(|score| score == 0.0 || score == 1.0));
        let grade = read("{kind: judge, scale: [1, 5]}", &said);
        prop_assert!(grade.is_none_or(|score| (1.0..=5.0).contains(&score)));
    }

    #[test]
    fn any_reply_gets_a_score_whatever_the_answer(reply in odd_text(), answer in odd_text()) {
        let context = ScoringContext { choices: vec![answer.clone(), "İ".into(), "A".into()], ..ScoringContext::default() };
        for yaml in ["exact", "contains", "{kind: number, tolerance: 0.5}", "choice", "json"] {
            let step = scorer(yaml).score(&item(answer.as_str()), &[Reply::from_text(&reply)], &context);
            prop_assert!(matches!(step, Ok(Step::Scored { score: 0.0 | 1.0, .. })), "no score");
        }
    }

    #[test]
    fn a_closing_answer_line_is_read_after_any_text(before in odd_text(), number in any::<i64>()) {
        // The text must not open a block of reasoning.
        let before = before.replace(['<', '['], "");
        let reply = |answer: &str| [Reply::from_text(&format!("{before}\nAnswer: {answer}."))];
        let item_with_number = item(number.to_string());
        prop_assert!(passes(&scorer("number"), &item_with_number, &reply(&number.to_string())));
        prop_assert!(!passes(&scorer("number"), &item_with_number, &reply(&(number ^ 1).to_string())));
        let letters = scorer("{kind: choice, choices: [A, B]}");
        prop_assert!(passes(&letters, &item("A"), &reply("A")) && !passes(&letters, &item("A"), &reply("B")));
    }
}
