//! The canary: replies whose verdicts are known, on which a judge is tested before the seat is paid.

use crate::trial::{Cause, Outcome, Reply, Request, Void};

pub const NOT_AN_ANSWER: &str = "This is not an answer.";

/// A request whose verdict is known beforehand.
pub struct Canary {
    pub request: Request,
    /// `None` where any readable verdict will do: a prompt of the user's own may ask about anything.
    pub(super) should_pass: Option<bool>,
}

impl Canary {
    /// The void, if the judge's verdict on this canary is unreadable or wrong.
    pub fn failure(&self, outcome: Outcome, said: &Reply) -> Option<Void> {
        let passed = match outcome {
            Outcome::Void(void) => return Some(void),
            Outcome::Score(score) => score != 0.0,
        };
        if passed == self.should_pass? {
            return None;
        }
        let mistake = if passed {
            format!("it passed \"{NOT_AN_ANSWER}\"")
        } else {
            "it failed the item's own answer".to_owned()
        };
        Some(Void::new(Cause::Canary, format!("{mistake}; it said: {}", said.text)))
    }
}
