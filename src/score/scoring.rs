//! What every kind of scorer provides, and what it is given.

use super::scale::Scale;
use super::seat::Seat;
use crate::causal::LinkGraph;
use crate::diagnostic::Diagnostic;
use crate::endpoint::Endpoint;
use crate::stats::ConfidenceStatistic;
use crate::trial::{Item, Outcome, Reply, Request, Void};

/// What a track's scorers know beyond one item.
#[derive(Default)]
pub struct ScoringContext {
    /// The labels of a `choice` scorer that lists none.
    pub choices: Vec<String>,
    /// The graph of a `lookup` suite, as it is when the run starts.
    pub graph: Option<LinkGraph>,
    pub judge_prompt: JudgePrompt,
}

/// Which default prompt a judge gets. A seal keeps the one that it was made with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum JudgePrompt {
    #[default]
    Current,
    /// That of the first release, which shows no tool calls, and shows earlier turns as JSON.
    Released,
}

/// What a scorer makes of a reply.
#[derive(Debug, PartialEq)]
pub enum Step {
    Scored {
        score: f64,
        /// What the scorer saw, where the reply does not make that plain.
        note: Option<String>,
        /// The scorer found no number, no label or no match of `extract`, and gave the worst score for that.
        nothing_read: bool,
    },
    /// A judge or a program must be asked.
    Ask,
}

impl Step {
    pub(super) fn scored(score: impl Into<f64>) -> Self {
        Self::Scored {
            score: score.into(),
            note: None,
            nothing_read: false,
        }
    }

    pub(super) fn noted(score: impl Into<f64>, note: String) -> Self {
        Self::Scored {
            score: score.into(),
            note: Some(note),
            nothing_read: false,
        }
    }

    pub(super) fn nothing_read(worst_score: f64) -> Self {
        Self::Scored {
            score: worst_score,
            note: None,
            nothing_read: true,
        }
    }
}

/// How the values of an arm's trials become the arm's figure.
pub enum Figure {
    Mean,
    /// A mean, of values that differ by at most this much between two replies to one item.
    MeanLoss {
        widest_gap: f64,
    },
    /// The values are confidences, which should be high where the yes/no metric `positives` is 1.
    Confidence {
        statistic: ConfidenceStatistic,
        positives: String,
    },
}

/// One kind of scorer. The methods of the same names on [`Scorer`](super::Scorer) say what each is for.
pub(super) trait Scoring {
    fn scale(&self) -> Scale;

    fn score(&self, seat: &Seat<'_>, context: &ScoringContext) -> Result<Step, Void>;

    fn reads(&self, column: &str) -> bool;

    fn score_of_no_answer(&self, _item: &Item) -> f64 {
        self.scale().limits().map_or(0.0, |(lowest, _)| lowest)
    }

    fn figure(&self, _name: &str) -> Figure {
        Figure::Mean
    }

    fn counts_faults(&self) -> bool {
        false
    }

    fn needs_json_reply(&self) -> bool {
        false
    }

    fn check(&self) -> Result<(), Diagnostic> {
        Ok(())
    }

    fn check_answers(&self, _item: &Item, _context: &ScoringContext) -> Result<(), Diagnostic> {
        Ok(())
    }

    fn rehearse(&self, _item: &Item) -> Result<(), Diagnostic> {
        Ok(())
    }

    /// Who is asked when [`score`](Self::score) gives [`Step::Ask`].
    fn grader(&self) -> Option<&dyn Grader> {
        None
    }
}

/// A judge or a program, which takes a call to give a score.
pub(super) trait Grader {
    fn request(&self, seat: &Seat<'_>, context: &ScoringContext) -> Result<Request, Diagnostic>;

    fn read(&self, said: &Reply) -> Outcome;

    /// The endpoint that runs a program. A judge's endpoint is one of the plan's.
    fn program(&self) -> Option<Endpoint>;
}
