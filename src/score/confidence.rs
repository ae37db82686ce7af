//! The `auroc` and `risk` scorers, which judge the confidence that a reply states.
//!
//! What they store for a trial is that confidence. An arm's figure comes later, from the confidences of all its trials
//! and a yes/no metric that says which of them should have been high.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::json;
use super::scale::Scale;
use super::scoring::{Figure, Scoring, ScoringContext, Step};
use super::seat::Seat;
use crate::diagnostic::Diagnostic;
use crate::stats::ConfidenceStatistic;
use crate::trial::column::ANSWER;
use crate::trial::{Cause, Fields, Item, Void};
use crate::words::{list, shorten};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Auroc {
    field: Field,
    /// A yes/no metric of the track. The replies that pass it should have the higher numbers.
    of: Option<String>,
    /// An answer. The items that have it should have the higher numbers.
    positive: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Risk {
    field: Field,
    /// The yes/no metric that says whether a reply is right.
    of: String,
    /// A reply counts as answered if its number is at least this.
    threshold: f64,
}

/// The field of the JSON reply that holds the confidence, such as `confidence` or `meta.logprob`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(rename = "ConfidenceField")]
struct Field(String);

/// A yes/no metric that an `auroc` or a `risk` adds to its track.
#[derive(Clone, Debug)]
pub enum Companion {
    /// Whether the reply's confidence reaches the threshold.
    Coverage(Risk),
    /// Whether the item has this answer. Storing that lets an AUROC be computed without the items' text.
    Positive(String),
}

impl Field {
    fn read(&self, seat: &Seat<'_>) -> Result<f64, Void> {
        let name = &self.0;
        // A model's API has no fields of its own to offer, so a model states its confidence in JSON text.
        let in_text = || self.find_in(json::parse(seat.last.answer())?.as_object()?);
        let Some(value) = self.find_in(&seat.last.fields).or_else(in_text) else {
            let detail = format!("the reply has no field `{name}`, and is not JSON text that has one");
            return Err(Void::new(Cause::Malformed, detail));
        };
        value.as_f64().ok_or_else(|| {
            let shown = shorten(&value.to_string(), 80);
            Void::new(
                Cause::Malformed,
                format!("the reply's `{name}` is {shown}, which is not a number"),
            )
        })
    }

    /// A field whose own name has a dot in it comes before a nested one.
    fn find_in(&self, fields: &Fields) -> Option<Value> {
        let nested = || {
            let mut names = self.0.split('.');
            let outermost = fields.get(names.next()?)?;
            names.try_fold(outermost, |value, name| value.get(name))
        };
        fields.get(&self.0).or_else(nested).cloned()
    }
}

impl Auroc {
    /// The yes/no metric that marks the positives, where this scorer's own metric is called `name`.
    fn positives(&self, name: &str) -> String {
        self.of.clone().unwrap_or_else(|| format!("{name}_positive"))
    }

    pub(super) fn companion(&self, name: &str) -> Option<(String, Companion)> {
        match (&self.of, &self.positive) {
            (None, Some(answer)) => Some((self.positives(name), Companion::Positive(answer.trim().to_owned()))),
            _ => None,
        }
    }
}

impl Scoring for Auroc {
    fn scale(&self) -> Scale {
        Scale::Between(0.0, 1.0)
    }

    fn figure(&self, name: &str) -> Figure {
        Figure::Confidence {
            statistic: ConfidenceStatistic::Auroc,
            positives: self.positives(name),
        }
    }

    fn reads(&self, _: &str) -> bool {
        false
    }

    fn needs_json_reply(&self) -> bool {
        true
    }

    fn check(&self) -> Result<(), Diagnostic> {
        if self.of.is_some() == self.positive.is_some() {
            return Err(Diagnostic::new(
                "`auroc` needs exactly one of `of` and `positive`",
                "write `of: METRIC` to rank right replies above wrong ones, \
                 or `positive: ANSWER` to rank the items with that answer above the rest",
            ));
        }
        Ok(())
    }

    fn score(&self, seat: &Seat<'_>, _: &ScoringContext) -> Result<Step, Void> {
        self.field.read(seat).map(Step::scored)
    }
}

impl Risk {
    pub(super) fn companion(&self, name: &str) -> (String, Companion) {
        (format!("{name}_coverage"), Companion::Coverage(self.clone()))
    }
}

impl Scoring for Risk {
    /// A risk is the rate of a yes/no outcome, and is written as one.
    fn scale(&self) -> Scale {
        Scale::YesNo
    }

    fn figure(&self, _: &str) -> Figure {
        Figure::Confidence {
            statistic: ConfidenceStatistic::Risk {
                threshold: self.threshold,
            },
            positives: self.of.clone(),
        }
    }

    fn counts_faults(&self) -> bool {
        true
    }

    fn reads(&self, _: &str) -> bool {
        false
    }

    fn needs_json_reply(&self) -> bool {
        true
    }

    fn score(&self, seat: &Seat<'_>, _: &ScoringContext) -> Result<Step, Void> {
        self.field.read(seat).map(Step::scored)
    }
}

impl Scoring for Companion {
    fn scale(&self) -> Scale {
        Scale::YesNo
    }

    fn reads(&self, column: &str) -> bool {
        matches!(self, Self::Positive(_)) && column == ANSWER
    }

    fn check_answers(&self, _: &Item, context: &ScoringContext) -> Result<(), Diagnostic> {
        match self {
            Self::Positive(answer) if !context.choices.contains(answer) => Err(Diagnostic::new(
                format!("`positive` is `{answer}`, and no item has that answer"),
                format!("use one of: {}", list(&context.choices, ", ")),
            )),
            Self::Positive(_) | Self::Coverage(_) => Ok(()),
        }
    }

    fn score(&self, seat: &Seat<'_>, _: &ScoringContext) -> Result<Step, Void> {
        Ok(Step::scored(match self {
            Self::Coverage(risk) => risk.field.read(seat)? >= risk.threshold,
            Self::Positive(answer) => has_answer(seat.item, answer),
        }))
    }

    fn score_of_no_answer(&self, item: &Item) -> f64 {
        match self {
            Self::Coverage(_) => 0.0,
            Self::Positive(answer) => has_answer(item, answer).into(),
        }
    }
}

fn has_answer(item: &Item, wanted: &str) -> bool {
    item.answers().iter().any(|answer| answer.trim() == wanted)
}
