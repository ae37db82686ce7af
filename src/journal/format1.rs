//! Reads the records of format 1, which the first release wrote, as those of today. Such files are never rewritten.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::names::{CallName, TrialName};
use super::record::{Failed, Meter, NoAnswer, Record, Replied, Settled, StoredItem, Text, Then};
use super::start::{End, Start};
use crate::trial::{Item, Reply, Void};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum OldRecord {
    Start(Box<Start>),
    Item {
        track: String,
        index: usize,
        columns: Item,
    },
    Sent {},
    Answer(OldAnswer),
    Verdict {
        trial: TrialName,
        metric: String,
        score: f64,
        reply: Reply,
    },
    /// With a `metric` the failure is the scorer's, and otherwise the seat's.
    Void {
        trial: TrialName,
        metric: Option<String>,
        failed: OldFailure,
    },
    Retry(OldFailure),
    CanaryPassed {
        reply: Reply,
    },
    CanaryFailed(OldFailure),
    Tick {
        seconds: f64,
    },
    End(End),
}

#[derive(Deserialize)]
struct OldAnswer {
    trial: TrialName,
    seconds: f64,
    /// One of five fixed sentences.
    no_answer: Option<String>,
    scores: BTreeMap<String, f64>,
    note: Option<String>,
    reply: Option<Reply>,
}

#[derive(Deserialize)]
struct OldFailure {
    endpoint: String,
    void: Void,
    reply: Option<Reply>,
}

pub(super) fn read(json: &[u8]) -> serde_json::Result<(Record, Text)> {
    let without_text = |record| (record, Text::default());
    Ok(match serde_json::from_slice(json)? {
        OldRecord::Start(start) => without_text(Record::Start(start)),
        OldRecord::Item { track, index, columns } => item(&track, index, columns),
        OldRecord::Sent {} => without_text(Record::Sent {}),
        OldRecord::Answer(old) => answer(old),
        OldRecord::Verdict {
            trial,
            metric,
            score,
            reply,
        } => verdict(CallName::Grade { trial, metric }, Settled::Score(score), reply),
        OldRecord::Void { trial, metric, failed } => {
            let call = match metric {
                Some(metric) => CallName::Grade { trial, metric },
                None => CallName::Seat { trial, turn: 0 },
            };
            failure(call, Then::Void, failed)
        }
        OldRecord::Retry(failed) => failure(CallName::Unnamed, Then::Retry, failed),
        OldRecord::CanaryPassed { reply } => verdict(CallName::Unnamed, Settled::Passed, reply),
        OldRecord::CanaryFailed(failed) => failure(CallName::Unnamed, Then::Void, failed),
        OldRecord::Tick { seconds } => without_text(Record::Tick { seconds }),
        OldRecord::End(end) => without_text(Record::End(end)),
    })
}

fn item(track: &str, index: usize, columns: Item) -> (Record, Text) {
    let record = Record::Item(StoredItem::new(track, index, &columns));
    let text = Text {
        columns: Some(columns),
        ..Text::default()
    };
    (record, text)
}

fn answer(old: OldAnswer) -> (Record, Text) {
    let replied = Replied {
        call: CallName::Seat {
            trial: old.trial,
            turn: 0,
        },
        request: None,
        reused: false,
        seconds: old.seconds,
        meter: old.reply.as_ref().map(Meter::of),
        settled: Settled::Answer {
            no_answer: old.no_answer.as_deref().map(no_answer),
            scores: old.scores,
            nothing_read: Vec::new(),
            identical: BTreeMap::new(),
        },
    };
    let text = Text {
        reply: old.reply,
        note: old.note,
        ..Text::default()
    };
    (Record::Replied(replied), text)
}

/// These sentences are values of format 1, so they stay as they are however the reasons are worded today.
fn no_answer(stored: &str) -> NoAnswer {
    match stored {
        "it overran `per_item.time`" => NoAnswer::OverranTime,
        "it overran `per_item.tokens`" => NoAnswer::OverranTokens,
        "it overran `per_item.tool_calls`" => NoAnswer::OverranToolCalls,
        "it reached its token limit before any text" => NoAnswer::CutOff,
        _ => NoAnswer::Empty,
    }
}

fn verdict(call: CallName, settled: Settled, reply: Reply) -> (Record, Text) {
    let replied = Replied {
        call,
        request: None,
        reused: false,
        seconds: 0.0,
        meter: Some(Meter::of(&reply)),
        settled,
    };
    let text = Text {
        reply: Some(reply),
        ..Text::default()
    };
    (Record::Replied(replied), text)
}

fn failure(call: CallName, then: Then, old: OldFailure) -> (Record, Text) {
    let failed = Failed {
        call,
        endpoint: old.endpoint,
        cause: old.void.cause,
        rate_limited: false,
        seconds: 0.0,
        meter: old.reply.as_ref().map(Meter::of),
        then,
    };
    let text = Text {
        reply: old.reply,
        detail: Some(old.void.detail),
        ..Text::default()
    };
    (Record::Failed(failed), text)
}
