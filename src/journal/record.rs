//! The events of a journal. Their JSON is a stored format: fields may be added, and never changed.
//!
//! No [`Record`] holds the text of an item, a reply or an error. All of that is in its [`Text`], which a private plan
//! keeps out of the journal.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Not;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::audit::AuditEvent;
use super::names::CallName;
use super::start::{End, Start};
use crate::looks::{Ruling, Schedule};
use crate::stats::judging::GradedRow;
use crate::trial::{Cause, Item, Reply, Usage};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    /// Opens every file.
    Start(Box<Start>),
    /// Which look each item belongs to, by track. Written once, before the first call of a run that may stop early.
    Schedule {
        tracks: IndexMap<String, Schedule>,
    },
    /// What an early look decided.
    Look(Ruling),
    /// An item, stored before it is first asked.
    Item(StoredItem),
    /// A call is about to be made. Written only under a budget of calls, which must hold across a kill.
    Sent {},
    Replied(Replied),
    Failed(Failed),
    Calibrated(Calibrated),
    Audit(AuditEvent),
    /// Time since the invocation began, so that a budget of time holds across a kill.
    Tick {
        seconds: f64,
    },
    End(End),
}

/// What people and models wrote, for one record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Text {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns: Option<Item>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply: Option<Reply>,
    /// What a scorer saw in the reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// What a failure said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredItem {
    pub track: String,
    pub index: usize,
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stratum: Option<String>,
    /// What a private run's design needs of the item, which holds no text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outline: Option<Item>,
}

/// A call that ended with something to go on with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replied {
    pub call: CallName,
    /// The digest of the request. Format 1 has none.
    pub request: Option<String>,
    /// The reply was taken from an earlier dev run, and no call was made.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub reused: bool,
    /// This attempt alone, without queueing or backoff.
    pub seconds: f64,
    /// `None` if the seat overran `per_item.time`, so that no reply came.
    pub meter: Option<Meter>,
    pub settled: Settled,
}

/// What a reply settles. It shares the reply's record, so that no kill can store one without the other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Settled {
    /// One turn of a conversation that goes on.
    Turn,
    /// The seat's part in the trial has ended.
    Answer {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        no_answer: Option<NoAnswer>,
        /// The scores that needed no further call.
        scores: BTreeMap<String, f64>,
        /// The metrics whose scorers found nothing to read in the reply.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        nothing_read: Vec<String>,
        /// By `pairwise` metric: the arms whose replies came earlier and are identical, so that they tie without a call.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        identical: BTreeMap<String, Vec<String>>,
    },
    /// What a judge or a scoring program gave.
    Score(f64),
    /// The judge got a canary right.
    Passed,
}

/// Why a trial counts as having no answer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoAnswer {
    OverranTime,
    OverranTokens,
    OverranToolCalls,
    Filtered,
    CutOff,
    Empty,
}

/// A check of a judge that has ended. It repeats the verdicts beside the labels, so that its figures need no other file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibrated {
    pub track: String,
    pub metric: String,
    pub rows: Vec<GradedRow>,
    /// Whether the judge met all of `require`.
    pub passed: bool,
}

/// An attempt that failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failed {
    pub call: CallName,
    pub endpoint: String,
    pub cause: Cause,
    /// It was a 429 that is not about money, which says nothing of the arm that met it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub rate_limited: bool,
    pub seconds: f64,
    /// Of a reply that came all the same, and was paid for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meter: Option<Meter>,
    pub then: Then,
}

/// What followed a failed attempt.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Then {
    /// The call was left open, to be tried again.
    Retry,
    /// The call was given up. A later reply to the same call repairs it.
    Void,
}

/// What can be counted of a reply without reading it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Meter {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usd: Option<f64>,
    /// `None` where the endpoint does not report tool calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_calls: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Not::not")]
    pub cut_off: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub redacted: bool,
}

impl StoredItem {
    pub fn new(track: &str, index: usize, item: &Item) -> Self {
        Self {
            track: track.to_owned(),
            index,
            id: item.id().to_owned(),
            cluster: item.cluster().map(str::to_owned),
            stratum: item.stratum().map(str::to_owned),
            outline: None,
        }
    }
}

impl Meter {
    pub fn of(reply: &Reply) -> Self {
        Self {
            usage: reply.usage,
            usd: reply.usd,
            tool_calls: reply.tool_calls.as_ref().map(|calls| calls.len() as u64),
            model: reply.model.clone(),
            cut_off: reply.cut_off,
            redacted: reply.redacted,
        }
    }
}

impl fmt::Display for NoAnswer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OverranTime => "it overran `per_item.time`",
            Self::OverranTokens => "it overran `per_item.tokens`",
            Self::OverranToolCalls => "it overran `per_item.tool_calls`",
            Self::Filtered => "the provider filtered the prompt or the reply",
            Self::CutOff => "it reached its token limit before any text",
            Self::Empty => "it gave no text and no tool call",
        })
    }
}
