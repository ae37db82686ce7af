//! The cells of a row that hold a chat: its `history`, and the user's turns of a conversation.

use serde_json::Value;

use crate::diagnostic::Diagnostic;
use crate::table::{cell_text, is_blank};

const HISTORY_FORM: &str = r#"write it as `[{"role": "user", "content": "Hi"}, …]`, or leave it blank"#;
const TURNS_FORM: &str = r#"list only what the user says, as in `["Hi", "Where is my order?"]`"#;

const MOST_TURNS: usize = 1000;

/// The earlier turns in a `history` cell, with all their fields.
pub(super) fn history(cell: &Value) -> Result<Vec<Value>, Diagnostic> {
    let refuse = |problem: String| Diagnostic::new(problem, HISTORY_FORM);
    let turns = list_in(cell).map_err(|cause| refuse(format!("this row's `history` {cause}")))?;
    for (number, turn) in (1..).zip(&turns) {
        let has_role = turn["role"].is_string() && !is_blank(&turn["role"]);
        // A turn in which the assistant only calls tools has no content.
        let has_content = !turn["content"].is_null() || turn["tool_calls"].is_array();
        if !has_role || !has_content {
            let problem = format!("turn {number} of this row's `history` lacks a `role` or a `content`");
            return Err(refuse(problem));
        }
    }
    Ok(turns)
}

/// What the user says in each turn. There is at least one.
pub(super) fn user_turns(column: &str, cell: &Value) -> Result<Vec<String>, Diagnostic> {
    let refuse = |problem: String| Diagnostic::new(problem, TURNS_FORM);
    let entries = list_in(cell).map_err(|cause| refuse(format!("this row's `{column}` {cause}")))?;
    if entries.is_empty() {
        return Err(refuse(format!("this row's `{column}` has no turns")));
    }
    if entries.len() > MOST_TURNS {
        let problem = format!("this row's `{column}` is past the limit of {MOST_TURNS} turns");
        return Err(Diagnostic::new(problem, "shorten the conversation"));
    }
    let mut turns = Vec::new();
    for (number, entry) in (1..).zip(&entries) {
        match cell_text(entry) {
            Some(text) if !text.trim().is_empty() => turns.push(text),
            _ if entry["role"].is_string() => {
                let problem = format!("this row's `{column}` is a chat with roles, not a list of the user's turns");
                let fix = format!("{TURNS_FORM}; or send the chat as it is, with `columns: {{history: {column}}}`");
                return Err(Diagnostic::new(problem, fix));
            }
            _ => return Err(refuse(format!("turn {number} of this row's `{column}` has no text"))),
        }
    }
    Ok(turns)
}

/// A cell's list, which a CSV file or a workbook holds as JSON text. The error completes "this cell …".
pub(super) fn list_in(cell: &Value) -> Result<Vec<Value>, String> {
    let value = match cell {
        _ if is_blank(cell) => return Ok(Vec::new()),
        Value::String(text) => {
            serde_json::from_str(text).map_err(|error| format!("is not valid JSON: {error} of the cell"))?
        }
        other => other.clone(),
    };
    match value {
        Value::Array(entries) => Ok(entries),
        _ => Err("is not a list".to_owned()),
    }
}
