//! A row for each task: its key, the item's columns, the reply or replies, and an empty label.

use std::io::{self, Write};

use indexmap::IndexSet;
use itertools::Itertools;
use serde_json::Value;

use crate::audit::{Assignment, KEY, Task};
use crate::report::csv::inert;
use crate::score::{LABEL, LabelKind};
use crate::trial::column::ATTACHMENTS;

/// Without it, Excel reads the file in the system's own encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The columns of an assignment's rows.
pub(super) struct Sheet<'a> {
    kind: LabelKind,
    item_columns: IndexSet<&'a String>,
    /// The names of the details that any reply has.
    details: IndexSet<&'a String>,
}

pub fn write(assignment: &Assignment, out: &mut dyn Write) -> io::Result<()> {
    let sheet = Sheet::of(assignment);
    write!(out, "{}\r\n", sheet.header()?)?;
    for task in &assignment.tasks {
        write!(out, "{}\r\n", sheet.row(task)?)?;
    }
    Ok(())
}

impl<'a> Sheet<'a> {
    pub fn of(assignment: &'a Assignment) -> Self {
        let tasks = || assignment.tasks.iter();
        let details = tasks().flat_map(|task| &task.replies).flat_map(|reply| &reply.details);
        Self {
            kind: assignment.kind,
            item_columns: tasks().flat_map(|task| task.item.columns.keys()).collect(),
            details: details.map(|(name, _)| name).collect(),
        }
    }

    pub fn header(&self) -> io::Result<String> {
        let mut own = Vec::new();
        for reply in self.kind.reply_columns() {
            own.push((*reply).to_owned());
            own.extend(self.details.iter().map(|detail| format!("{reply}.{detail}")));
        }
        own.push(LABEL.to_owned());

        let mut names = vec![KEY.to_owned()];
        for column in &self.item_columns {
            // A question file may well have a `label` of its own, or options named `a` and `b`.
            let is_taken = *column == KEY || own.contains(column);
            names.push(if is_taken {
                format!("item.{column}")
            } else {
                (*column).clone()
            });
        }
        names.extend(own);
        Ok(BYTE_ORDER_MARK.to_owned() + &line(&names)?)
    }

    /// It ends with the empty cell of the label, so that a label can be appended to it.
    pub fn row(&self, task: &Task) -> io::Result<String> {
        let mut cells = vec![task.key.clone()];
        for column in &self.item_columns {
            cells.push(match task.item.columns.get(*column) {
                Some(_) if *column == ATTACHMENTS => task.item.attachments().iter().map(|file| &file.path).join("\n"),
                Some(cell) => as_text(cell),
                None => String::new(),
            });
        }
        for reply in &task.replies {
            cells.push(reply.text.clone());
            for wanted in &self.details {
                let detail = reply.details.iter().find(|(name, _)| name == *wanted);
                cells.push(detail.map(|(_, text)| text.clone()).unwrap_or_default());
            }
        }
        cells.push(String::new());
        line(&cells)
    }
}

/// A cell for a person to read: a list has an entry on each line, and a chat a turn on each.
pub(super) fn as_text(cell: &Value) -> String {
    match (cell, cell["role"].as_str(), cell["content"].as_str()) {
        (Value::String(text), ..) => text.clone(),
        (Value::Null, ..) => String::new(),
        (Value::Array(entries), ..) => entries.iter().map(as_text).join("\n"),
        (_, Some(role), Some(content)) if cell["tool_calls"].is_null() => format!("{role}: {content}"),
        _ => cell.to_string(),
    }
}

/// One record of CSV, without its line end.
fn line(cells: &[String]) -> io::Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(cells.iter().map(|cell| inert(cell)))?;
    let bytes = writer.into_inner().map_err(csv::IntoInnerError::into_error)?;
    Ok(String::from_utf8_lossy(&bytes).trim_end_matches('\n').to_owned())
}
