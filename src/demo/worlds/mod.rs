//! The rule-based seat's reader of `scm` questions. It sees only the prose, and rebuilds the world or diagram from it.

mod diagram;
mod events;
#[cfg(test)]
mod tests;

use serde_json::{Value, json};

use crate::causal;

/// A reply that ends in `ANSWER: …`, or `None` if `question` is not about a generated world.
///
/// Without `interventions` it reasons naively: it takes what is forced for what was seen, and knows only d-separation.
pub fn answer(question: &str, interventions: bool) -> Option<String> {
    let case = if let Some((_, text)) = question.split_once(events::OPENING) {
        events::read(text)
    } else {
        let (_, text) = question.split_once(diagram::OPENING)?;
        diagram::read(text)
    };
    let (method, case) = match case {
        None => ("I could not read all of this question.", None),
        case if interventions => (
            "I rebuilt the world from its description and put the question to it.",
            case,
        ),
        Some(case) => ("I went only by what goes together with what.", as_seeing(case)),
    };
    let answer = case.and_then(|case| causal::answer(&case).ok()).unwrap_or_default();
    Some(format!("{method}\nANSWER: {}", causal::in_words(&answer)))
}

/// The case as a naive reader takes it. `None` if that reader cannot answer it at all.
fn as_seeing(mut case: Value) -> Option<Value> {
    if let Some(ask) = case.get("ask") {
        return ask.get("separated").is_some().then_some(case);
    }
    let query = &mut case["query"];
    let mut given = query["given"].as_object()?.clone();
    given.extend(query["do"].as_object()?.clone());
    *query = json!({"target": query["target"], "given": given});
    Some(case)
}

/// What stands for each `*` of `pattern`, if `text` starts that way. The pattern must not end in `*`.
fn blanks<'a, const COUNT: usize>(text: &'a str, pattern: &str) -> Option<[&'a str; COUNT]> {
    let mut fixed = pattern.split('*');
    let mut rest = text.strip_prefix(fixed.next()?)?;
    let mut found = Vec::new();
    for words in fixed {
        let (blank, after) = rest.split_once(words)?;
        found.push(blank);
        rest = after;
    }
    found.try_into().ok()
}

/// The blanks of the first line that fits `pattern`.
fn line<'a, const COUNT: usize>(text: &'a str, pattern: &str) -> Option<[&'a str; COUNT]> {
    text.lines().find_map(|line| blanks(line.trim(), pattern))
}

/// The entries of the first list.
fn entries(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .map(|line| line.trim().strip_prefix("- "))
        .skip_while(Option::is_none)
        .map_while(|entry| entry)
}
