//! The default prompt of a judge: tagged blocks that show the question, the references and the reply.

use itertools::Itertools;
use serde_json::Value;

use crate::score::scoring::JudgePrompt;
use crate::score::seat::{Seat, calls_as_json};
use crate::trial::column::HISTORY;

/// `text` between an opening and a closing tag, each on a line of its own.
pub fn block(tag: &str, text: &str) -> String {
    format!("<{tag}>\n{text}\n</{tag}>\n")
}

/// The blocks of the default prompt.
pub fn blocks(seat: &Seat<'_>, version: JudgePrompt) -> String {
    let mut blocks = match version {
        JudgePrompt::Current => question_blocks(seat),
        JudgePrompt::Released => released_question_blocks(seat),
    };
    for answer in seat.item.answers() {
        blocks += &block("reference", answer);
    }
    blocks += &block("reply", seat.last.answer());
    if version == JudgePrompt::Current && !seat.last.tool_calls().is_empty() {
        blocks += &block("reply_tool_calls", &calls_as_json(seat.last.tool_calls()).to_string());
    }
    blocks
}

/// The user's last turn as the question, after any earlier turns.
pub fn question_blocks(seat: &Seat<'_>) -> String {
    let mut turns = seat.turns_before_last_reply();
    let question = turns.pop_if(|turn| turn["role"] == "user");
    let question = block("question", &question.map(|turn| content_of(&turn)).unwrap_or_default());
    if turns.is_empty() {
        return question;
    }
    block("history", &turns.iter().map(show_turn).join("\n")) + &question
}

/// The turns before the user's last, one a line.
pub fn earlier_turns(seat: &Seat<'_>) -> String {
    let mut turns = seat.turns_before_last_reply();
    turns.pop_if(|turn| turn["role"] == "user");
    turns.iter().map(show_turn).join("\n")
}

fn released_question_blocks(seat: &Seat<'_>) -> String {
    let history = seat.item.columns.get(HISTORY);
    let history = history.map(|history| block("history", &history.to_string()));
    history.unwrap_or_default() + &block("question", seat.item.question().unwrap_or_default())
}

fn show_turn(turn: &Value) -> String {
    let role = turn["role"].as_str().unwrap_or_default();
    let mut shown = match turn["name"].as_str() {
        Some(name) => format!("{role} ({name}): {}", content_of(turn)),
        None => format!("{role}: {}", content_of(turn)),
    };
    if !turn["tool_calls"].is_null() {
        shown += &format!("\n{role} called tools: {}", turn["tool_calls"]);
    }
    shown
}

/// A turn's text. Content with nested values is shown as JSON.
fn content_of(turn: &Value) -> String {
    let content = &turn["content"];
    match content.as_str() {
        Some(text) => text.to_owned(),
        None if content.is_null() => String::new(),
        None => content.to_string(),
    }
}
