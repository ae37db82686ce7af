//! The scorers of the `lookup` and `scm` suites. A plan cannot name them.

pub mod lookup;
pub mod scm;

use super::scale::Scale;
use super::scoring::{Scoring, ScoringContext, Step};
use super::seat::Seat;
use crate::trial::Void;
use scm::Reading;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Causal {
    /// Whether a lookup tool answered rightly, and showed no false link.
    Lookup,
    /// How many links a lookup tool showed that the graph lacks.
    FalseLinks,
    /// Whether the reply about a generated world is read in this way.
    World(Reading),
}

impl Scoring for Causal {
    fn scale(&self) -> Scale {
        match self {
            Self::Lookup | Self::World(_) => Scale::YesNo,
            Self::FalseLinks => Scale::Unbounded,
        }
    }

    fn reads(&self, _: &str) -> bool {
        false
    }

    fn counts_faults(&self) -> bool {
        match self {
            Self::Lookup | Self::World(Reading::Right) => false,
            Self::FalseLinks | Self::World(Reading::Wrong | Reading::CantTell) => true,
        }
    }

    fn score(&self, seat: &Seat<'_>, context: &ScoringContext) -> Result<Step, Void> {
        Ok(match self {
            Self::World(reading) => Step::scored(scm::read(seat.item, seat.last.answer()) == *reading),
            Self::FalseLinks => Step::scored(lookup_case(seat, context)?.false_links as f64),
            Self::Lookup => {
                let case = lookup_case(seat, context)?;
                let shown = if case.shown.is_empty() {
                    "none".to_owned()
                } else {
                    case.shown.join("; ")
                };
                Step::noted(case.correct, format!("links shown: {shown}"))
            }
        })
    }
}

fn lookup_case(seat: &Seat<'_>, context: &ScoringContext) -> Result<lookup::Case, Void> {
    let graph = context.graph.as_ref();
    let graph = graph.expect("a lookup track's graph is loaded before its seat is asked");
    lookup::read(graph, seat.item, seat.last)
}
