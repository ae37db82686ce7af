//! A trial as labelled texts, in the order in which a person reads them.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::daily::{Exchange, ShownItem};
use crate::trial::Part;
use crate::trial::column::{ANSWER, ATTACHMENTS, HISTORY, ID, STRATUM, TURNS};

const SYSTEM: &str = "system";

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub label: String,
    pub text: String,
}

impl Row {
    fn new(label: &str, text: impl Into<String>) -> Self {
        Self {
            label: label.to_owned(),
            text: text.into(),
        }
    }

    pub fn is_system_prompt(&self) -> bool {
        self.label == SYSTEM
    }
}

/// What a request holds besides its messages. Only a `whole` view has what is the same for every item.
pub fn setup_rows(exchange: &Exchange, whole: bool) -> Vec<Row> {
    let Some(request) = &exchange.request else {
        return Vec::new();
    };
    let mut rows = Vec::new();
    if whole {
        rows.extend(request.model.iter().map(|model| Row::new("model", model)));
        if !request.params.is_empty() {
            rows.push(Row::new("params", json!(request.params).to_string()));
        }
        if !request.switches.is_empty() {
            let mut switches = request.switches.iter().map(|(name, value)| format!("{name}={value}"));
            rows.push(Row::new("switches", switches.join(" ")));
        }
        if !request.tools().is_empty() {
            rows.push(Row::new(
                "tools",
                request.tools().iter().map(|tool| &tool.name).join(", "),
            ));
        }
    }
    rows.extend(request.system.iter().map(|system| Row::new(SYSTEM, system)));
    rows
}

/// The request's messages. In a conversation, those include the seat's earlier replies.
pub fn message_rows(exchange: &Exchange) -> Vec<Row> {
    let mut rows = Vec::new();
    for (message, parts) in exchange.request.iter().flat_map(|request| request.turns()) {
        rows.extend(parts.into_iter().map(|part| match part {
            Part::Text(text) => Row::new(&message.role, text),
            Part::Block(block) => Row::new(&message.role, as_text(block.get("text").unwrap_or(block))),
            Part::Attachment(attachment) => Row::new("attached", &attachment.path),
            Part::ToolCall { name, arguments, .. } => tool_call(name, arguments),
            Part::ToolResult { content, .. } => Row::new("tool", as_text(content)),
        }));
    }
    rows
}

/// The item's answer and stratum. A `whole` view also has each other column that is not among the `messages`.
pub fn column_rows(item: &ShownItem, messages: &[Row], whole: bool) -> Vec<Row> {
    let mut rows = Vec::new();
    for (name, cell) in &item.columns {
        let text = as_text(cell);
        let is_wanted = match name.as_str() {
            ANSWER | STRATUM => true,
            ID | HISTORY | TURNS | ATTACHMENTS => false,
            _ if item.columns.get(TURNS) == Some(cell) => false,
            _ => whole && !cell.is_null() && !text.is_empty() && !messages.iter().any(|row| row.text == text),
        };
        if is_wanted {
            rows.push(Row::new(name, text));
        }
    }
    rows
}

/// The reply, and what became of it.
pub fn outcome_rows(exchange: &Exchange, whole: bool) -> Vec<Row> {
    let mut rows = Vec::new();
    if let Some(reply) = &exchange.reply {
        if whole && !reply.reasoning.is_empty() {
            rows.push(Row::new("reasoning", &reply.reasoning));
        }
        rows.extend(
            reply
                .tool_calls()
                .iter()
                .map(|call| tool_call(&call.name, &call.arguments)),
        );
        if !reply.text.is_empty() {
            rows.push(Row::new("reply", format!("{}{}", reply.indent, reply.text)));
        }
        if reply.cut_off {
            rows.push(Row::new("cut off", "the reply ended at its token limit"));
        }
        if !reply.fields.is_empty() && (whole || reply.text.is_empty()) {
            rows.push(Row::new("fields", json!(reply.fields).to_string()));
        }
    }
    rows.extend(exchange.no_answer.iter().map(|why| Row::new("no answer", why)));
    rows.extend(exchange.note.iter().map(|note| Row::new("scorer", note)));
    for (metric, reasons) in &exchange.reasons {
        let label = if exchange.scores.keys().eq([metric]) {
            "judge".to_owned()
        } else {
            format!("judge of {metric}")
        };
        rows.push(Row::new(&label, reasons));
    }
    rows.extend(exchange.void.iter().map(|said| Row::new("void", said)));
    rows
}

fn tool_call(name: &str, arguments: &Value) -> Row {
    Row::new("tool call", format!("{name} {}", as_text(arguments)))
}

fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
