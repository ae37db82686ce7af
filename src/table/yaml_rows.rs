//! A YAML list of mappings as rows.

use std::path::Path;

use serde_json::Value;

use super::Row;
use super::row::Visit;
use super::text::{Text, line_ends};
use crate::diagnostic::Diagnostic;
use crate::yaml::{Document, Node, Shape};

const SHAPE: &str = "write each row as `- question: …`, with its other columns below";

/// Unlike the other formats, YAML is parsed whole, which takes many times the file's size in memory.
const LARGEST_FILE: usize = 128 << 20;

pub(super) fn each_entry(file: &Path, text: Text, visit: Visit) -> Result<(), Diagnostic> {
    let text = text.read_past(LARGEST_FILE)?;
    if text.len() > LARGEST_FILE {
        let problem = format!("this file is past the limit of {} MiB for YAML", LARGEST_FILE >> 20);
        return Err(Diagnostic::new(
            problem,
            "convert it to JSONL, which is read a row at a time",
        ));
    }
    let document = Document::parse(file, text)?;
    let nodes = match &document.root.shape {
        Shape::List(nodes) => nodes,
        Shape::Scalar { value: Value::Null, .. } => return Ok(()),
        _ => return Err(Diagnostic::new("this file is not a list of rows", SHAPE)),
    };
    let mut line = 1;
    let mut counted = 0;
    for node in nodes {
        // A row that is an alias starts where its anchor is, further up. It gets the line of the row before it.
        line += line_ends(&document.source, counted..node.span.start);
        counted = counted.max(node.span.start);
        match &node.shape {
            Shape::Map(entries) => {
                let cells = entries.iter().map(|entry| (&entry.key, cell(&entry.value)));
                visit(Row::keyed(line, bytes(node), cells)?)?;
            }
            Shape::Scalar { value: Value::Null, .. } => {}
            _ => return Err(Diagnostic::new("this row is not a mapping of columns", SHAPE).at_line(line)),
        }
    }
    Ok(())
}

fn cell(node: &Node) -> Value {
    match &node.shape {
        Shape::List(nodes) => nodes.iter().map(spelled).collect(),
        _ => spelled(node),
    }
}

fn spelled(node: &Node) -> Value {
    match &node.shape {
        Shape::Scalar {
            value: Value::Number(_),
            text,
            ..
        } => text.as_str().into(),
        _ => node.to_json(),
    }
}

/// The size with aliases expanded, which the place in the file does not give.
fn bytes(node: &Node) -> usize {
    match &node.shape {
        Shape::Scalar { text, .. } => text.len(),
        Shape::List(nodes) => nodes.iter().map(bytes).sum(),
        Shape::Map(entries) => entries.iter().map(|entry| entry.key.len() + bytes(&entry.value)).sum(),
    }
}
