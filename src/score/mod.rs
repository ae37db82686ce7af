//! Scorers: a reply becomes a score, or a request for a judge or a program and a way to read what it says.
//!
//! Nothing here makes a call. To add a scorer, implement [`Scoring`] for a new type and add a variant to [`Scorer`].

#![deny(clippy::wildcard_enum_match_arm)]

pub mod causal;
mod columns;
mod confidence;
mod json;
mod judge;
mod loss;
mod metrics;
mod program;
mod read;
mod scale;
mod scoring;
mod seat;
#[cfg(test)]
mod tests;
mod text;
mod tools;

use schemars::JsonSchema;
use serde::Deserialize;

pub use columns::render;
pub use json::canonical;
pub use judge::{Canary, Judge, Judging, LABEL, LabelKind, LabelledRow, Pairwise, ShownReply, rubric};
pub use metrics::{CORRECT, Scores};
pub use scale::Scale;
pub use scoring::{Figure, JudgePrompt, ScoringContext, Step};
pub use text::Choice;
pub use tools::{Tool, proposed};

use crate::diagnostic::Diagnostic;
use crate::endpoint::Endpoint;
use crate::trial::{Item, Outcome, Reply, Request, Void};
use confidence::Companion;
use scoring::{Grader, Scoring};
use seat::Seat;

/// How a reply is scored.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(tag = "kind")]
pub enum Scorer {
    /// The reply is the answer, ignoring case, spacing, marks around it and a final full stop.
    Exact(text::Exact),
    /// The answer occurs in the reply.
    Contains(text::Contains),
    /// The number that the reply gives is the answer.
    Number(text::Number),
    /// The reply picks the answer from a set of labels.
    Choice(Choice),
    /// The reply matches a pattern.
    Regex(text::Regex),
    /// The seat called a tool.
    Tool(Tool),
    /// The seat made the tool calls that the item lists.
    Tools(tools::Tools),
    /// The reply is JSON that fits a schema, or has the values that the item lists.
    Json(json::Json),
    /// A program reads `{"item", "reply", "seat"}` on its standard input and prints a score.
    Command(program::Command),
    /// A Python function takes `item`, `reply` and `seat`, and returns a score.
    Python(program::Python),
    /// A judge says whether the reply is correct, or grades it on a scale.
    Judge(Judge),
    /// A judge says which of two arms' replies is better. It is asked in both orders.
    Pairwise(Pairwise),
    /// The loss of the decision that the reply picks, given the answer. Lower is better.
    Loss(loss::Loss),
    /// How well a number in the reply ranks right replies, or positive items, above the rest.
    Auroc(confidence::Auroc),
    /// The error rate of the replies whose confidence reaches a threshold. It adds the metric `NAME_coverage`.
    Risk(confidence::Risk),
    /// The metrics that `auroc` and `risk` add to their track.
    #[serde(skip)]
    Companion(Companion),
    /// The scorers that the causal suites bring with them.
    #[serde(skip)]
    Causal(causal::Causal),
}

impl Scorer {
    fn scoring(&self) -> &dyn Scoring {
        match self {
            Self::Exact(scorer) => scorer,
            Self::Contains(scorer) => scorer,
            Self::Number(scorer) => scorer,
            Self::Choice(scorer) => scorer,
            Self::Regex(scorer) => scorer,
            Self::Tool(scorer) => scorer,
            Self::Tools(scorer) => scorer,
            Self::Json(scorer) => scorer,
            Self::Command(scorer) => scorer,
            Self::Python(scorer) => scorer,
            Self::Judge(scorer) => scorer,
            Self::Pairwise(scorer) => scorer,
            Self::Loss(scorer) => scorer,
            Self::Auroc(scorer) => scorer,
            Self::Risk(scorer) => scorer,
            Self::Companion(scorer) => scorer,
            Self::Causal(scorer) => scorer,
        }
    }

    /// `name` is that of this scorer's metric.
    pub fn figure(&self, name: &str) -> Figure {
        self.scoring().figure(name)
    }

    /// Whether a trial's value is the confidence that its reply states. That is no score, and need not be on the scale.
    /// A trial with no answer stores 0, and is ranked below every number.
    pub fn stores_confidence(&self) -> bool {
        matches!(self, Self::Auroc(_) | Self::Risk(_))
    }

    /// Whether each reply gets 1 for a pass and 0 for a failure.
    pub fn passes_or_fails_a_reply(&self) -> bool {
        self.scale() == Scale::YesNo && !self.counts_faults() && self.pairwise().is_none()
    }

    /// Whether a summary has its numbers. The marks of an AUROC's positive items are stored, and say nothing of an arm.
    pub fn is_reported(&self) -> bool {
        !matches!(self, Self::Companion(Companion::Positive(_)))
    }

    /// The metric that this one, called `name`, adds to its track.
    fn companion(&self, name: &str) -> Option<(String, Self)> {
        let (name, companion) = if let Self::Auroc(auroc) = self {
            auroc.companion(name)?
        } else if let Self::Risk(risk) = self {
            risk.companion(name)
        } else {
            return None;
        };
        Some((name, Self::Companion(companion)))
    }

    /// The values that an arm's figure can take.
    pub fn scale(&self) -> Scale {
        self.scoring().scale()
    }

    /// Whether it counts mistakes, so that less is better.
    pub fn counts_faults(&self) -> bool {
        self.scoring().counts_faults()
    }

    /// Whether it reads this column of an item.
    pub fn reads(&self, column: &str) -> bool {
        self.scoring().reads(column)
    }

    /// Whether it reads more of a reply than a command that prints plain text can give.
    pub fn needs_json_reply(&self) -> bool {
        self.scoring().needs_json_reply()
    }

    /// Whether it needs the question file's distinct answers: as the labels of a `choice`, or to check a `positive`.
    pub fn needs_default_choices(&self) -> bool {
        matches!(
            self,
            Self::Choice(Choice { choices: None, .. }) | Self::Companion(Companion::Positive(_))
        )
    }

    /// The judge that it asks, of either kind.
    pub fn judge(&self) -> Option<Judging<'_>> {
        if let Self::Judge(judge) = self {
            Some(Judging::Single(judge))
        } else {
            self.pairwise().map(Judging::Pairwise)
        }
    }

    /// A `pairwise` scorer gives a trial no score of its own.
    pub fn pairwise(&self) -> Option<&Pairwise> {
        if let Self::Pairwise(judge) = self {
            Some(judge)
        } else {
            None
        }
    }

    /// The endpoint that runs a scoring program.
    pub fn program(&self) -> Option<Endpoint> {
        self.scoring().grader()?.program()
    }

    /// Checks the scorer's own keys.
    pub fn check(&self) -> Result<(), Diagnostic> {
        self.scoring().check()
    }

    /// Refuses an item whose answer no reply could match.
    pub fn check_answers(&self, item: &Item, context: &ScoringContext) -> Result<(), Diagnostic> {
        self.scoring().check_answers(item, context)
    }

    /// Fills in the scorer's templates for an item, so that none fails once money is being spent.
    pub fn rehearse(&self, item: &Item) -> Result<(), Diagnostic> {
        self.scoring().rehearse(item)
    }

    /// Scores the seat's replies of all turns, or says that a judge or a program must be asked.
    ///
    /// A void here is the seat's: its reply is not in the form that the scorer reads.
    pub fn score(&self, item: &Item, replies: &[Reply], context: &ScoringContext) -> Result<Step, Void> {
        self.scoring().score(&Seat::new(item, replies), context)
    }

    /// The score of a trial that ended with no answer.
    pub fn score_of_no_answer(&self, item: &Item) -> f64 {
        self.scoring().score_of_no_answer(item)
    }

    /// What to send the judge or the program after [`Step::Ask`].
    pub fn request(&self, item: &Item, replies: &[Reply], context: &ScoringContext) -> Result<Request, Diagnostic> {
        self.grader().request(&Seat::new(item, replies), context)
    }

    /// Reads what the judge or the program said.
    pub fn read(&self, said: &Reply) -> Outcome {
        match self.judge() {
            Some(judge) => judge.read(said),
            None => self.grader().read(said),
        }
    }

    fn grader(&self) -> &dyn Grader {
        let grader = self.scoring().grader();
        grader.expect("only a scorer with a grader gives `Step::Ask`")
    }
}
