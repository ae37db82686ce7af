//! What became of a call: a score, or a void that has no number.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The scorer read the reply, which may be right or wrong.
    Score(f64),
    /// The call failed, so there is no number that could enter a mean.
    Void(Void),
}

/// A failure, with what the endpoint said about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Void {
    pub cause: Cause,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Connection,
    Timeout,
    /// Credit or a spend limit is used up.
    Money,
    /// An HTTP error, or an error inside a reply.
    Service,
    /// A command could not start, or exited with a failure.
    Command,
    /// The reply is not in the format that was asked for.
    Malformed,
    TooLarge,
    /// The reply matches the endpoint's `void_if`.
    VoidIf,
    /// A judge or a scoring command answered, but with no verdict that can be read.
    NoVerdict,
    /// The judge gave the canary the wrong verdict.
    Canary,
    /// The judge fell short of its `require` on the labelled rows.
    Calibration,
    /// The judge was not asked, as its prompt could not be made.
    Template,
}

impl Void {
    /// Longer details are cut: a failure may carry a whole web page.
    const DETAIL_CHARS: usize = 600;

    pub fn new(cause: Cause, detail: impl AsRef<str>) -> Self {
        Self {
            cause,
            detail: crate::words::shorten(detail.as_ref().trim(), Self::DETAIL_CHARS),
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Connection => "had a connection failure",
            Self::Timeout => "timed out",
            Self::Money => "is out of credit or at a spend limit",
            Self::Service => "answered with an error",
            Self::Command => "failed",
            Self::Malformed => "sent a reply that cannot be read",
            Self::TooLarge => "sent too much",
            Self::VoidIf => "sent a reply that matches `void_if`",
            Self::NoVerdict => "gave no readable verdict",
            Self::Template => "could not be asked",
            Self::Calibration => "fell short on the labelled rows",
            Self::Canary => "failed the canary",
        })
    }
}

impl fmt::Display for Void {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.cause, self.detail)
    }
}
