//! The built-in judge. It is rule-based: it compares labels, numbers and words, and understands none of them.

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use regex::Regex;

use crate::causal::links::{fold, is_function_word, words};
use crate::suite::links::ANSWERS;

const NAME: &str = "Rule-based judge, not a model";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// The reply runs to the last closing tag, so that tags inside it stay part of it.
static BLOCKS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?msR)^<question>$.*?^</question>\s+((?:<reference>$.*?^</reference>\s+)+?)<reply>$(.*)^</reply>$")
});
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?msR)^<reference>$(.*?)^</reference>$"));
static CUE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\banswer[*_]*(?:\s*:|\s+is\b:?)[\s*_]*"));
static DECLINES: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:not an answer|(?:can['’]?t|cannot|don['’]?t|do not) (?:tell|say|know|answer))\b"));
static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:\B[-−][$€£]?)?(?:[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?|\B\.[0-9]+)(?:e-?[0-9]+)?"));
/// One group for each of [`ANSWERS`], in its order.
static DIRECTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:(forward)|(reversed?|backwards|other way a?round)|(none|no (?:recorded )?link|no link is recorded))\b",
    )
});
static DENIES: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:\bnot|n['’]t|\bnever|rather than)(?: the| an?)? $"));

/// Answers the default judge prompt. The reply under judgement is never quoted, as it might hold a verdict.
pub fn reply(prompt: &str) -> String {
    let Some(blocks) = BLOCKS.captures(prompt) else {
        return format!(
            "{NAME}: I can read only the default judge prompt, with its <question>, <reference> and <reply> blocks. \
             This prompt lacks them, so I give no verdict."
        );
    };
    let findings: Vec<_> = REFERENCE
        .captures_iter(&blocks[1])
        .map(|found| compare(&found[1], &blocks[2]))
        .collect();
    let (correct, what) = findings.iter().find(|(correct, _)| *correct).unwrap_or(&findings[0]);
    let (finding, verdict) = if *correct {
        ("matches", "CORRECT")
    } else {
        ("does not match", "INCORRECT")
    };
    format!("{NAME}: the reply's {what} {finding} the reference.\nVERDICT: {verdict}")
}

/// Whether the reply gives the reference, and what was compared.
fn compare(reference: &str, reply: &str) -> (bool, &'static str) {
    let wanted = fold(final_answer(reference));
    let given = fold(final_answer(reply));
    if wanted == given {
        return (true, "text");
    }
    if DECLINES.is_match(&given) && !DECLINES.is_match(&wanted) {
        return (false, "refusal");
    }
    if let Some(label) = ANSWERS.iter().position(|&label| label == reference.trim()) {
        return (direction(reply) == Some(label), "final direction");
    }
    if let Some(number) = number_wanted(&wanted) {
        return (last_number(&given) == Some(number), "last number");
    }
    (states(&given, &wanted), "wording")
}

/// The reference's number, if it is a worked solution that ends in one, or a number with at most a short unit.
fn number_wanted(reference: &str) -> Option<f64> {
    if let Some((_, result)) = reference.rsplit_once("####") {
        return last_number(result);
    }
    let without_currency = reference.trim_start_matches(['$', '€', '£']);
    let opens_with_number = without_currency.starts_with(|c: char| c.is_ascii_digit() || "-−.".contains(c));
    let rest_is_words = words(&NUMBER.replace(reference, "")).all(|word| word.chars().all(char::is_alphabetic));
    if opens_with_number && rest_is_words && words(reference).count() <= 4 {
        last_number(reference)
    } else {
        None
    }
}

/// The line after the last "answer:" or "answer is", or else the whole text.
fn final_answer(text: &str) -> &str {
    CUE.find_iter(text)
        .last()
        .and_then(|cue| text[cue.end()..].lines().next())
        .unwrap_or(text)
}

/// The one direction that the final answer names, or without such an answer the last sentence that names any.
fn direction(reply: &str) -> Option<usize> {
    let after_cues = CUE.find_iter(reply).filter_map(|cue| {
        let answer = &reply[cue.end()..reply.floor_char_boundary(cue.end() + 200)];
        directions_in(answer.split(['.', '\n', '(', ';']).next()?)
    });
    let in_last_sentence = || reply.rsplit(['.', '\n', '!', '?']).find_map(directions_in);
    match after_cues.last().or_else(in_last_sentence)?[..] {
        [label] => Some(label),
        _ => None,
    }
}

/// The directions that a sentence names and does not deny, as places in [`ANSWERS`]. `None` if there are none.
fn directions_in(sentence: &str) -> Option<Vec<usize>> {
    let sentence = fold(sentence);
    let mut labels = Vec::new();
    for found in DIRECTION.captures_iter(&sentence) {
        if !is_denied(&sentence, found.get_match().start()) {
            labels.extend(found.iter().skip(1).position(|group| group.is_some()));
        }
    }
    labels.dedup();
    if labels.is_empty() { None } else { Some(labels) }
}

fn last_number(text: &str) -> Option<f64> {
    NUMBER
        .find_iter(text)
        .last()?
        .as_str()
        .replace([',', '$', '€', '£'], "")
        .replace('−', "-")
        .parse()
        .ok()
}

/// Whether `given` contains `wanted` as whole words, with no "not" before it. A leading article may be left out.
fn states(given: &str, wanted: &str) -> bool {
    let wanted = wanted.trim_end_matches('.');
    let wanted = ["the ", "a ", "an "]
        .iter()
        .find_map(|article| wanted.strip_prefix(article))
        .unwrap_or(wanted);
    // A word such as "a" or "no" is in too many sentences to count anywhere but at the start.
    let is_common = is_function_word(wanted) || ["yes", "no"].contains(&wanted);
    if wanted.is_empty() {
        return false;
    }
    let continues_a_word = |c: char| c.is_ascii_alphanumeric() || "+#".contains(c);
    given.match_indices(wanted).any(|(at, _)| {
        let before = &given[..at];
        let after = &given[at + wanted.len()..];
        let is_whole = !before.ends_with(continues_a_word) && !after.starts_with(continues_a_word);
        let opens_alone = || words(before).next_back().is_none() && !after.starts_with(' ');
        is_whole && !is_denied(given, at) && (!is_common || opens_alone())
    })
}

fn is_denied(text: &str, at: usize) -> bool {
    DENIES.is_match(&text[text.floor_char_boundary(at.saturating_sub(24))..at])
}
