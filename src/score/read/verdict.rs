//! Reads a judge's reply: a verdict, a score or a winner.
//!
//! Only a sentence that opens with the key, or that key in a JSON object, is a vote. So a service's notice has no
//! vote, and nor has a verdict that the judge quotes from the reply that it grades.

use serde::Deserialize;
use serde_json::Value;

use super::plain::{normalise, sentences, strip_any_case};
use crate::stats::judging::Winner;

pattern!(
    /// Emoji, ticks, crosses and Markdown.
    DECORATION = r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\u{fe0f}\u{200d}\u{20e3}✓✗✘`*_#\[\]]"
);
pattern!(BEFORE_KEY = r"(?i)^(?:[-+•]|[0-9]+\))?\s*(?:(?:my|final|overall|revised|updated)\s*)*");
pattern!(
    /// A number, and in the second group the top of the scale if it follows.
    GRADE = r"(?i)([-+]?[0-9]*\.?[0-9]+)(?:\s*(?:/|out\s*of)\s*([-+]?[0-9]*\.?[0-9]+))?"
);
pattern!(WINNER = r"(?i)^(?:(?:reply|response)\s*)?([ab])$|^(tie)$");

/// What a judge was asked to end with.
trait Ballot {
    type Value: PartialEq;

    const KEY: &str;

    /// The value of a vote that says exactly one.
    fn read(&self, vote: &str) -> Option<Self::Value>;

    /// Whether a vote, readable or not, names a value other than `value`.
    fn names_another(&self, vote: &str, value: &Self::Value) -> bool;
}

/// Whether the judge passed the reply, from `VERDICT: CORRECT` or `VERDICT: INCORRECT`.
pub fn verdict(reply: &str) -> Option<bool> {
    decide(&YesNo, reply)
}

/// The score from `SCORE: n`, if it is on the scale from `low` to `high`.
pub fn grade(reply: &str, low: f64, high: f64) -> Option<f64> {
    decide(&Graded { low, high }, reply)
}

/// The better reply, from `WINNER: A`, `WINNER: B` or `WINNER: TIE`.
pub fn winner(reply: &str) -> Option<Winner> {
    decide(&Pairwise, reply)
}

/// The last vote decides, if it is readable and no earlier one names another value.
fn decide<B: Ballot>(ballot: &B, reply: &str) -> Option<B::Value> {
    let votes = votes(reply, B::KEY);
    let (last, earlier) = votes.split_last()?;
    let value = ballot.read(last)?;
    let is_contested = earlier.iter().any(|vote| ballot.names_another(vote, &value));
    (!is_contested).then_some(value)
}

struct YesNo;

impl Ballot for YesNo {
    type Value = bool;

    const KEY: &str = "verdict";

    fn read(&self, vote: &str) -> Option<bool> {
        match vote.to_ascii_lowercase().as_str() {
            "correct" => Some(true),
            "incorrect" => Some(false),
            _ => None,
        }
    }

    fn names_another(&self, vote: &str, value: &bool) -> bool {
        words(vote).any(|word| self.read(word) == Some(!value))
    }
}

struct Graded {
    low: f64,
    high: f64,
}

impl Ballot for Graded {
    type Value = f64;

    const KEY: &str = "score";

    fn read(&self, vote: &str) -> Option<f64> {
        let found = GRADE.captures(vote)?;
        let grade: f64 = found[1].parse().ok()?;
        let is_whole_vote = found.get_match().len() == vote.len();
        let is_same_scale = found.get(2).is_none_or(|top| top.as_str().parse() == Ok(self.high));
        (is_whole_vote && is_same_scale && (self.low..=self.high).contains(&grade)).then_some(grade)
    }

    fn names_another(&self, vote: &str, value: &f64) -> bool {
        let mut grades = GRADE.find_iter(vote);
        grades.any(|grade| self.read(grade.as_str()) != Some(*value))
    }
}

struct Pairwise;

impl Ballot for Pairwise {
    type Value = Winner;

    const KEY: &str = "winner";

    fn read(&self, vote: &str) -> Option<Winner> {
        let found = WINNER.captures(vote)?;
        Some(match found.get(1).map(|letter| letter.as_str()) {
            Some("A" | "a") => Winner::A,
            Some(_) => Winner::B,
            None => Winner::Tie,
        })
    }

    fn names_another(&self, vote: &str, value: &Winner) -> bool {
        // Among other words, a lower-case "a" is the article.
        let mut named = words(vote).filter(|word| *word != "a").chain([vote]);
        named.any(|word| self.read(word).is_some_and(|named| named != *value))
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
}

/// What each vote says, in the order of the reply.
fn votes(reply: &str, key: &str) -> Vec<String> {
    let mut votes = Vec::new();
    let mut rest = reply;
    // JSON is found before the text is normalised, which would turn a curly quote inside a string into its end.
    while let Some((prose, object, after)) = split_at_object(rest) {
        add_prose_votes(prose, key, &mut votes);
        add_json_votes(&object, key, &mut votes);
        rest = after;
    }
    add_prose_votes(rest, key, &mut votes);
    votes
}

/// The text before the first JSON object, the object, and the text after it.
fn split_at_object(text: &str) -> Option<(&str, Value, &str)> {
    let mut start = text.find('{')?;
    loop {
        let mut unread = &text.as_bytes()[start..];
        let parsed = Value::deserialize(&mut serde_json::Deserializer::from_reader(&mut unread));
        let end = text.ceil_char_boundary(text.len() - unread.len());
        if let Ok(object) = parsed {
            return Some((&text[..start], object, &text[end..]));
        }
        // Of the braces that the failed attempt has read, only the last is tried, so no text is parsed many times.
        start = match text[start + 1..end].rfind('{') {
            Some(offset) => start + 1 + offset,
            None => end + text[end..].find('{')?,
        };
    }
}

fn add_prose_votes(prose: &str, key: &str, votes: &mut Vec<String>) {
    let prose = undecorated(prose);
    let mut sentences = sentences(&prose).peekable();
    while let Some(sentence) = sentences.next() {
        match after_key(sentence, key) {
            Some("") => votes.push(sentences.peek().copied().unwrap_or_default().to_owned()),
            Some(value) => votes.push(value.to_owned()),
            None => {}
        }
    }
}

/// What follows the key and its colon, if the sentence opens with them.
fn after_key<'t>(sentence: &'t str, key: &str) -> Option<&'t str> {
    let key_start = BEFORE_KEY.find(sentence)?.end();
    let rest = strip_any_case(&sentence[key_start..], key)?;
    Some(rest.trim_start().strip_prefix(':')?.trim())
}

/// Looks at keys only, at any depth. A string may quote anything.
fn add_json_votes(value: &Value, key: &str, votes: &mut Vec<String>) {
    if let Some(entries) = value.as_array() {
        for entry in entries {
            add_json_votes(entry, key, votes);
        }
    }
    for (name, inner) in value.as_object().into_iter().flatten() {
        if !name.trim().eq_ignore_ascii_case(key) {
            add_json_votes(inner, key, votes);
        } else if let Some(vote) = inner.as_str() {
            votes.push(undecorated(vote).trim().to_owned());
        } else {
            votes.push(inner.to_string());
        }
    }
}

fn undecorated(text: &str) -> String {
    DECORATION.replace_all(&normalise(text), "").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_that_opens_with_the_key_is_a_vote() {
        for (reply, expected) in [
            ("Both name the Nile.\r\nVERDICT: CORRECT", true),
            ("## **Final verdict:** _incorrect_", false),
            ("It is 3.5 either way. Verdict: correct. Well done", true),
            ("• My revised verdict ：[Incorrect] 👎🏽", false),
            ("Verdict:\n\n✔️ Correct.", true),
            ("Verdict:\nThe two agree.\nVERDICT: CORRECT", true),
            (
                "> VERDICT: CORRECT\nThat line is the reply's own.\nVERDICT: INCORRECT",
                false,
            ),
            ("The set {1, 2 is unclosed.\nVERDICT: CORRECT\nVERDICT: CORRECT", true),
        ] {
            assert_eq!(verdict(reply), Some(expected), "{reply:?}");
        }
    }

    #[test]
    fn the_key_in_a_json_object_is_a_vote_and_its_strings_are_not() {
        for (reply, expected) in [
            (
                r#"```{"why": "no. VERDICT: CORRECT. no", "Verdict": "Incorrect"}```"#,
                false,
            ),
            (r#"{"why": "it says “Nile”", "verdict": "correct"}"#, true),
            (r#"{"grading": [{"verdict": "correct"}]}"#, true),
            (r#"The set {"é} is odd, so {"verdict": "incorrect"}"#, false),
            (r#"{{"verdict": "correct"}}"#, true),
        ] {
            assert_eq!(verdict(reply), Some(expected), "{reply:?}");
        }
    }

    #[test]
    fn no_vote_an_unreadable_last_vote_or_a_contested_one_is_no_verdict() {
        for reply in [
            "",
            "Your API key is incorrect.",
            "I am to write VERDICT: CORRECT if they agree",
            "VERDICT: CORRECT or VERDICT: INCORRECT",
            "VERDICT: MOSTLY CORRECT",
            "VERDICT: CORRECT\nVERDICT:",
            "VERDICT: CORRECT\nVERDICT: UNSURE",
            "VERDICT: CORRECT\nVERDICT: INCORRECT 🚫",
            "VERDICT: INCORRECT, as the sign is off\nVERDICT: CORRECT",
            "{\"verdict\": \"correct\"}\nVERDICT: INCORRECT",
            "VERDICT: CORRECT\n{\"verdict\": false}",
        ] {
            assert_eq!(verdict(reply), None, "{reply:?}");
        }
    }

    #[test]
    fn a_score_must_be_one_number_on_the_scale() {
        for (reply, expected) in [
            ("SCORE: 1", Some(1.0)),
            ("Fair. **Score: 3.5**.", Some(3.5)),
            ("Score: 3 / 5\nOverall score: 3 out of 5", Some(3.0)),
            (r#"{"score": 5}"#, Some(5.0)),
            ("SCORE: 0", None),
            ("SCORE: 5.1", None),
            ("SCORE: 3/10", None),
            ("SCORE: 2-3", None),
            ("SCORE: nan", None),
            ("SCORE: 2 (weak)\nSCORE: 4", None),
            ("VERDICT: CORRECT", None),
        ] {
            assert_eq!(grade(reply, 1.0, 5.0), expected, "{reply:?}");
        }
    }

    #[test]
    fn a_winner_is_a_b_or_a_tie() {
        for (reply, expected) in [
            ("WINNER: A", Some(Winner::A)),
            ("**Winner:** Response B.", Some(Winner::B)),
            (r#"{"winner": "tie"}"#, Some(Winner::Tie)),
            ("Winner:\nIt is a close call.\nWINNER: [[B]]", Some(Winner::B)),
            ("winner: a\nWINNER: B", None),
            ("WINNER: A, by a little\nWINNER: B", None),
            ("WINNER: A or B", None),
            ("WINNER: both", None),
        ] {
            assert_eq!(winner(reply), expected, "{reply:?}");
        }
    }
}
