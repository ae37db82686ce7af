//! A preference between two replies.

use std::cmp::Ordering;

/// Which of two replies is the better one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Winner {
    A,
    B,
    Tie,
}

impl Winner {
    /// +1 for A, -1 for B and 0 for a tie.
    pub fn score(self) -> f64 {
        match self {
            Self::A => 1.0,
            Self::B => -1.0,
            Self::Tie => 0.0,
        }
    }

    /// The side that the sign of `score` favours.
    pub fn of_score(score: f64) -> Self {
        match score.partial_cmp(&0.0) {
            Some(Ordering::Greater) => Self::A,
            Some(Ordering::Less) => Self::B,
            Some(Ordering::Equal) | None => Self::Tie,
        }
    }

    /// The same preference, once the two replies have changed places.
    #[must_use]
    pub fn swapped(self) -> Self {
        Self::of_score(-self.score())
    }
}
