//! One execution of `bench run` or `bench rejudge`, as its records show it.

use std::collections::BTreeSet;

use super::files::Offset;
use super::spent::Spent;
use super::start::{End, Fingerprint, Start};

pub struct Invocation {
    pub start: Start,
    /// `None` if it was killed, or is still going.
    pub end: Option<End>,
    /// The record of the first test of a judge that failed: a canary, or a calibration.
    pub failed_check: Option<Offset>,
    /// Whether it stored a reply of the seat.
    pub asked: bool,
    /// The endpoints that gave it a reply for some trial.
    pub answered_by: BTreeSet<String>,
    /// What the attempts that ended have cost.
    pub(super) ended: Spent,
    /// How many attempts it announced. Some of them may have been cut short by a kill.
    pub(super) sent: u64,
}

impl Invocation {
    pub(super) fn new(start: Start) -> Self {
        Self {
            start,
            end: None,
            failed_check: None,
            asked: false,
            answered_by: BTreeSet::new(),
            ended: Spent::default(),
            sent: 0,
        }
    }

    pub fn spent(&self) -> Spent {
        Spent {
            calls: self.ended.calls.max(self.sent),
            ..self.ended
        }
    }

    pub fn last_fingerprint(&self) -> &Fingerprint {
        let at_end = self.end.as_ref().and_then(|end| end.fingerprint.as_ref());
        at_end.unwrap_or(&self.start.fingerprint)
    }
}
