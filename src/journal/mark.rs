//! Where one metric of an answered trial stands.

use super::files::Offset;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ScoreState {
    #[default]
    Unjudged,
    /// The record of the scorer's failure.
    Void(Offset),
    /// Scored from the reply alone.
    Scored(f64),
    /// Scored by a judge or a program, with the record of what it said.
    Judged(f64, Offset),
    /// Under `pairwise`: each of the trial's comparisons has its outcome.
    Compared,
    /// Under `pairwise`: a comparison has no outcome, and it is the other arm's trial that is missing or void.
    Unmatched,
}

impl ScoreState {
    pub fn score(self) -> Option<f64> {
        match self {
            Self::Scored(score) | Self::Judged(score, _) => Some(score),
            Self::Unjudged | Self::Void(_) | Self::Compared | Self::Unmatched => None,
        }
    }

    /// Whether it needs no further call.
    pub fn is_final(self) -> bool {
        self.score().is_some() || self == Self::Compared
    }

    pub(super) fn void(self) -> Option<Offset> {
        if let Self::Void(at) = self { Some(at) } else { None }
    }
}
