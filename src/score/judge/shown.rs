//! A reply and a rubric as a person who labels is shown them: all that the judge reads, and nothing that names an arm.

use serde_json::Value;

use super::asking::fields_read;
use super::judging::Judging;
use super::pairwise::{self, SIDES};
use super::prompt::earlier_turns;
use super::single::{self, SEAT};
use crate::score::seat::{Seat, calls_as_json};
use crate::trial::{Item, Reply};

/// The fields of a whole reply that are shown whether or not a template reads them, or never.
const BUILT_IN_FIELDS: [&str; 4] = ["text", "tool_calls", "transcript", "cut_off"];

/// Two replies that are shown alike are identical: they tie without a call, and share one label.
#[derive(Clone, Debug, PartialEq)]
pub struct ShownReply {
    pub text: String,
    /// By name: earlier turns, tool calls, and the other fields that the judge reads.
    pub details: Vec<(String, String)>,
}

impl ShownReply {
    /// `judging` is absent for a scorer that is not a judge.
    pub fn new(judging: Option<Judging<'_>>, item: &Item, replies: &[Reply]) -> Self {
        let seat = Seat::new(item, replies);
        let mut details = Vec::new();
        if replies.len() > 1 {
            details.push(("earlier_turns".to_owned(), earlier_turns(&seat)));
        }
        if !seat.last.tool_calls().is_empty() {
            let calls = calls_as_json(seat.last.tool_calls());
            details.push(("tool_calls".to_owned(), calls.to_string()));
        }
        if let Some(judging) = judging {
            details.extend(fields_that_judge_reads(judging, &seat));
        }
        Self {
            text: seat.last.answer().to_owned(),
            details,
        }
    }
}

fn fields_that_judge_reads(judging: Judging<'_>, seat: &Seat<'_>) -> Vec<(String, String)> {
    let Some(prompt) = judging.prompt() else {
        return Vec::new();
    };
    let names = [SEAT, SIDES[0].1, SIDES[1].1];
    let reads_every_field = prompt.variables().any(|variable| names.contains(&variable));
    let read: Vec<&str> = names.iter().flat_map(|name| fields_read(prompt, name)).collect();
    if read.is_empty() && !reads_every_field {
        return Vec::new();
    }
    let Value::Object(mut fields) = seat.to_json() else {
        return Vec::new();
    };
    fields.retain(|name, _| !BUILT_IN_FIELDS.contains(&name.as_str()));
    fields.retain(|name, _| reads_every_field || read.contains(&name.as_str()));
    // The order in which a seat wrote its fields could tell the arms apart.
    fields.sort_keys();
    let as_text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    fields.into_iter().map(|(name, value)| (name, as_text(value))).collect()
}

/// How to decide on a label for `metric`: its judge's own prompt, or else the standard of the default one.
pub fn rubric(metric: &str, judging: Option<Judging<'_>>, has_reference: bool) -> String {
    match (judging.and_then(Judging::prompt), judging) {
        (Some(prompt), _) => prompt.outline(),
        (None, Some(Judging::Pairwise(_))) => pairwise::STANDARD.to_owned(),
        (None, _) if has_reference => single::STANDARD.to_owned(),
        (None, _) => format!("The reply counts as correct if it passes the check called “{metric}”."),
    }
}
