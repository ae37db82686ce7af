//! The canary: replies whose verdicts are known, on which a judge is tested before the seat is paid.

use crate::stats::judging::Winner;
use crate::trial::{Cause, Outcome, Reply, Request, Void};

pub(super) const NOT_AN_ANSWER: &str = "This is not an answer.";

/// What a `pairwise` judge is shown beside it, if the item has no answer.
pub(super) const AN_ANSWER: &str = "This is an answer.";

pub(super) const CANARY_FIX: &str = "make it work for any reply, or set `canary: false`: the judge is first tested on \
    replies such as \"This is not an answer.\", in which the other fields of `seat` are empty";

/// A request whose verdict is known beforehand.
pub struct Canary {
    pub request: Request,
    /// `None` where any readable verdict will do: a prompt of the user's own may ask about anything.
    pub(super) expected: Option<Expected>,
}

#[derive(Clone, Copy)]
pub(super) enum Expected {
    Pass,
    Fail,
    Winner(Winner),
}

impl Canary {
    /// The void, if the judge's verdict on this canary is unreadable or wrong.
    pub fn failure(&self, outcome: Outcome, said: &Reply) -> Option<Void> {
        let score = match outcome {
            Outcome::Void(void) => return Some(void),
            Outcome::Score(score) => score,
        };
        let mistake = match self.expected? {
            Expected::Pass if score == 0.0 => "it failed the item's own answer".to_owned(),
            Expected::Fail if score != 0.0 => format!("it passed \"{NOT_AN_ANSWER}\""),
            Expected::Winner(winner) if score != winner.score() => {
                format!("it did not prefer the item's own answer to \"{NOT_AN_ANSWER}\"")
            }
            Expected::Pass | Expected::Fail | Expected::Winner(_) => return None,
        };
        Some(Void::new(Cause::Canary, format!("{mistake}; it said: {}", said.text)))
    }
}
