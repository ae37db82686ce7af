use super::answer;
use crate::suite::{Cohort, Scm};
use crate::trial::Item;

fn items(variables: [usize; 2], n: usize, seed: u64) -> Vec<Item> {
    Scm {
        variables,
        ..Scm::default()
    }
    .draw(n, Cohort::Open { seed })
    .unwrap()
}

fn said(question: &str, interventions: bool) -> String {
    answer(question, interventions)
        .unwrap()
        .rsplit_once("\nANSWER: ")
        .unwrap()
        .1
        .to_owned()
}

#[test]
fn the_prose_alone_determines_the_answer() {
    for (seed, variables) in (0..12).zip([[3, 3], [3, 6], [5, 9], [10, 30]].into_iter().cycle()) {
        for item in items(variables, 60, seed) {
            let question = item.text("question").unwrap();
            assert_eq!(said(question, true), item.text("answer").unwrap(), "{question}");
        }
    }
}

#[test]
fn the_naive_reader_is_right_only_on_seeing_d_separation_and_open_claims() {
    for item in items([3, 6], 120, 1) {
        let truth = item.text("answer").unwrap();
        let separation = item
            .columns
            .get("ask")
            .is_some_and(|ask| ask.get("separated").is_some());
        let within_reach = item.text("stratum") == Some("seeing") || separation || truth == "can't tell";
        assert_eq!(
            said(item.text("question").unwrap(), false) == truth,
            within_reach,
            "{}",
            item.id()
        );
    }
}

#[test]
fn a_prompt_around_the_question_changes_nothing() {
    for item in items([3, 6], 20, 2) {
        let prompt = format!("Rules:\n- be brief\nQ: {}\n- no jokes", item.text("question").unwrap());
        assert_eq!(said(&prompt.replace('\n', "\r\n"), true), item.text("answer").unwrap());
    }
}

#[test]
fn a_rule_in_other_words_is_not_guessed_at() {
    for item in items([3, 6], 8, 3) {
        let question = item
            .text("question")
            .unwrap()
            .replace("if and only if", "unless")
            .replace("directly", "never");
        assert_eq!(said(&question.replace("never causes", "prevents"), true), "can't tell");
    }
}

#[test]
fn other_questions_are_left_alone() {
    assert_eq!(answer("Does rain cause floods?", true), None);
}
