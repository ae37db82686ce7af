//! Tests of whole scorers, as a plan writes them. Each reader has its own table of cases beside it.

mod any_text;
mod decisions;
mod graders;
mod long_replies;
mod manual;
mod structured;
mod text;

use serde_json::{Value, json};

use super::*;
use crate::trial::Cause;
use crate::trial::column::TURNS;
use crate::yaml::Document;

fn scorer(yaml: &str) -> Scorer {
    let document = Document::parse("score.yaml".as_ref(), format!("correct: {yaml}")).unwrap();
    let scores: Scores = document.read().unwrap();
    scores.metrics.into_values().next().unwrap()
}

fn item(answer: impl Into<Value>) -> Item {
    Item::new("one").with("question", "Which?").with("answer", answer)
}

fn reply(fields: Value) -> Reply {
    serde_json::from_value(fields).unwrap()
}

fn step(scorer: &Scorer, item: &Item, replies: &[Reply]) -> Step {
    scorer.score(item, replies, &ScoringContext::default()).unwrap()
}

fn passes(scorer: &Scorer, item: &Item, replies: &[Reply]) -> bool {
    matches!(step(scorer, item, replies), Step::Scored { score: 1.0, .. })
}

#[track_caller]
fn assert_reads(yaml: &str, answer: &str, right: &[&str], wrong: &[&str]) {
    let scorer = scorer(yaml);
    for (replies, expected) in [(right, true), (wrong, false)] {
        for reply in replies {
            let passed = passes(&scorer, &item(answer), &[Reply::from_text(reply)]);
            assert_eq!(passed, expected, "{reply:?} for {answer:?}");
        }
    }
}

fn read(yaml: &str, said: &str) -> Option<f64> {
    match scorer(yaml).read(&Reply::from_text(said)) {
        Outcome::Score(score) => Some(score),
        Outcome::Void(_) => None,
    }
}

fn prompt(yaml: &str, item: &Item, replies: &[Reply]) -> String {
    let request = scorer(yaml).request(item, replies, &ScoringContext::default());
    request.unwrap().prompt
}

/// A conversation of two turns, in each of which the seat calls a tool.
fn conversation() -> (Item, [Reply; 2]) {
    let item = item("Sent")
        .with("question", "Refund it.")
        .with(TURNS, json!(["Find A1.", "Refund it."]));
    let first = json!({"text": "Found.", "tool_calls": [{"name": "find", "arguments": {"order": "A1"}}]});
    let last = json!({
        "text": "<reasoning>Hm.</reasoning>Sent",
        "tool_calls": [{"name": "refund", "arguments": {}}],
        "model": "new-model",
        "fields": {"context": ["policy"], "system": "Be new.", "reasoning": "Hm."},
    });
    (item, [reply(first), reply(last)])
}
