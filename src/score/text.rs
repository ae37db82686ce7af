//! The scorers that read the text of the last reply: `exact`, `contains`, `number`, `choice` and `regex`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::read::{choice, number, text};
use super::scale::Scale;
use super::scoring::{Scoring, ScoringContext, Step};
use super::seat::Seat;
use crate::diagnostic::Diagnostic;
use crate::setting::{Amount, Pattern};
use crate::trial::column::ANSWER;
use crate::trial::{Item, Void};
use crate::words::{list, shorten};

/// A regular expression. Only its last match in the reply is read, or that match's first group.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Extract(Option<Pattern>);

impl Extract {
    /// The part of the last reply that is to be read, if there is one.
    pub(super) fn part_of<'a>(&self, seat: &Seat<'a>) -> Option<&'a str> {
        let answer = seat.last.answer();
        let Some(Pattern(pattern)) = &self.0 else {
            return Some(answer);
        };
        // A pattern such as `\d*` also matches the empty text at the end of every reply.
        let last = pattern.find_iter(answer).filter(|found| !found.is_empty()).last()?;
        let has_groups = pattern.captures_len() > 1;
        if !has_groups {
            return Some(last.as_str());
        }
        // In `(a)|(b)` only one group takes part in a match.
        let groups = pattern.captures_at(answer, last.start())?;
        groups.iter().skip(1).flatten().next().map(|group| group.as_str())
    }
}

/// Gives 1 if what was `read` from the reply matches any of the item's answers.
fn compare<T>(read: Option<T>, item: &Item, matches: impl Fn(&T, &str) -> bool) -> Step {
    match read {
        Some(read) => Step::scored(item.answers().into_iter().any(|answer| matches(&read, answer))),
        None => Step::nothing_read(0.0),
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Exact {
    #[serde(default)]
    extract: Extract,
}

impl Scoring for Exact {
    fn scale(&self) -> Scale {
        Scale::YesNo
    }

    fn reads(&self, column: &str) -> bool {
        column == ANSWER
    }

    fn score(&self, seat: &Seat<'_>, _: &ScoringContext) -> Result<Step, Void> {
        let reply = self.extract.part_of(seat);
        Ok(compare(reply, seat.item, |reply, answer| {
            text::is_exactly(reply, answer)
        }))
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Contains {
    #[serde(default)]
    extract: Extract,
}

impl Scoring for Contains {
    fn scale(&self) -> Scale {
        Scale::YesNo
    }

    fn reads(&self, column: &str) -> bool {
        column == ANSWER
    }

    fn score(&self, seat: &Seat<'_>, _: &ScoringContext) -> Result<Step, Void> {
        let reply = self.extract.part_of(seat);
        Ok(compare(reply, seat.item, |reply, answer| text::contains(reply, answer)))
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Number {
    /// How far the reply's number may be from the answer.
    #[serde(default)]
    tolerance: Amount,
    #[serde(default)]
    extract: Extract,
}

impl Scoring for Number {
    fn scale(&self) -> Scale {
        Scale::YesNo
    }

    fn reads(&self, column: &str) -> bool {
        column == ANSWER
    }

    fn check_answers(&self, item: &Item, _: &ScoringContext) -> Result<(), Diagnostic> {
        let mut answers = item.answers().into_iter();
        let Some(answer) = answers.find(|answer| number::in_answer(answer).is_none()) else {
            return Ok(());
        };
        let shown = shorten(answer, 80);
        if !answer.contains(char::is_numeric) {
            let problem = format!("the answer `{shown}` has no number for the `number` scorer");
            return Err(Diagnostic::new(problem, "write it in digits, or use another scorer"));
        }
        Err(Diagnostic::new(
            format!("the answer `{shown}` is not one plain number, so the `number` scorer could misread it"),
            "write it as one number with a decimal point, such as -1234.5. \
             For fractions and algebra, use `exact` with `extract`, or a `python` scorer",
        ))
    }

    fn score(&self, seat: &Seat<'_>, _: &ScoringContext) -> Result<Step, Void> {
        let given = self.extract.part_of(seat).and_then(number::in_reply);
        Ok(compare(given, seat.item, |given, answer| {
            // An earlier release sealed answers that would be refused today. They are read as a reply is.
            let expected = number::in_answer(answer).or_else(|| number::in_reply(answer));
            expected.is_some_and(|expected| given.is_within(self.tolerance.0, &expected))
        }))
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Choice {
    /// The labels; the file's distinct answers unless given.
    pub(super) choices: Option<Vec<String>>,
    #[serde(default)]
    extract: Extract,
}

impl Choice {
    fn labels<'a>(&'a self, context: &'a ScoringContext) -> &'a [String] {
        self.choices.as_ref().unwrap_or(&context.choices)
    }
}

impl Scoring for Choice {
    fn scale(&self) -> Scale {
        Scale::YesNo
    }

    fn reads(&self, column: &str) -> bool {
        column == ANSWER
    }

    fn check(&self) -> Result<(), Diagnostic> {
        if self.choices.as_ref().is_some_and(|choices| choices.len() < 2) {
            let mistake = Diagnostic::new("there is nothing to choose between", "list two or more labels");
            return Err(mistake.under(["choices"]));
        }
        Ok(())
    }

    fn check_answers(&self, item: &Item, context: &ScoringContext) -> Result<(), Diagnostic> {
        let labels = self.labels(context);
        for answer in item.answers() {
            if !labels.iter().any(|label| label == answer.trim()) {
                return Err(Diagnostic::new(
                    format!("the answer `{}` is not one of the `choices`", shorten(answer, 80)),
                    format!("add it to them, or use one of: {}", list(labels, ", ")),
                ));
            }
        }
        Ok(())
    }

    fn score(&self, seat: &Seat<'_>, context: &ScoringContext) -> Result<Step, Void> {
        let reply = self.extract.part_of(seat);
        let pick = reply.and_then(|reply| choice::pick(reply, self.labels(context)));
        Ok(compare(pick, seat.item, |pick, answer| *pick == answer.trim()))
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Regex {
    pattern: Pattern,
    /// Score 1 when it does not match.
    #[serde(default)]
    absent: bool,
}

impl Scoring for Regex {
    fn scale(&self) -> Scale {
        Scale::YesNo
    }

    fn reads(&self, _: &str) -> bool {
        false
    }

    fn score(&self, seat: &Seat<'_>, _: &ScoringContext) -> Result<Step, Void> {
        // It reads the whole text. Otherwise a reply that only mentions `<think>` could hide what must be absent.
        let is_match = self.pattern.0.is_match(&seat.last.text);
        Ok(Step::scored(is_match != self.absent))
    }
}
