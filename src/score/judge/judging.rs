//! Either kind of judge, for the code that connects to it, tests it and reads its replies.

use std::path::Path;

use super::asking::with_reminder;
use super::canary::Canary;
use super::pairwise::{self, Pairwise};
use super::single::Judge;
use crate::diagnostic::Diagnostic;
use crate::score::scoring::{Grader, Scoring, ScoringContext};
use crate::trial::{Item, Outcome, Reply, Request, Template};

#[derive(Clone, Copy)]
pub enum Judging<'a> {
    /// It grades one reply at a time.
    Single(&'a Judge),
    Pairwise(&'a Pairwise),
}

impl<'a> Judging<'a> {
    /// The name of its endpoint.
    pub fn endpoint(self) -> &'a String {
        match self {
            Self::Single(judge) => &judge.endpoint,
            Self::Pairwise(judge) => &judge.endpoint,
        }
    }

    /// The file of labelled rows that it is checked on.
    pub fn labels(self) -> Option<&'a Path> {
        match self {
            Self::Single(judge) => judge.labels.as_deref(),
            Self::Pairwise(judge) => judge.labels.as_deref(),
        }
    }

    /// Its requirements, as they are written.
    pub fn require(self) -> &'a [String] {
        match self {
            Self::Single(judge) => &judge.require,
            Self::Pairwise(judge) => &judge.require,
        }
    }

    /// The requests that test it before the seat is paid.
    pub fn canaries(self, item: &Item, context: &ScoringContext) -> Result<Vec<Canary>, Diagnostic> {
        match self {
            Self::Single(judge) => judge.canaries(item, context),
            Self::Pairwise(judge) => judge.canaries(item),
        }
    }

    pub fn read(self, said: &Reply) -> Outcome {
        match self {
            Self::Single(judge) => judge.read(said),
            Self::Pairwise(_) => Pairwise::read(said),
        }
    }

    /// The request `first` again, with a reminder of the form, after the judge `said` something unreadable.
    ///
    /// There is none for a reply that was cut off, since the same limit would cut off the next.
    pub fn reminder(self, first: &Request, said: &Reply) -> Option<Request> {
        let last_line = match self {
            Self::Single(judge) => judge.last_line(),
            Self::Pairwise(_) => pairwise::LAST_LINE.to_owned(),
        };
        (!said.cut_off).then(|| with_reminder(first, &last_line))
    }

    pub(super) fn prompt(self) -> Option<&'a Template> {
        match self {
            Self::Single(judge) => judge.prompt.as_ref(),
            Self::Pairwise(judge) => judge.prompt.as_ref(),
        }
    }

    pub(super) fn reads(self, column: &str) -> bool {
        match self {
            Self::Single(judge) => judge.reads(column),
            Self::Pairwise(judge) => judge.reads(column),
        }
    }
}
