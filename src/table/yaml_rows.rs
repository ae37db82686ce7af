//! A YAML list of mappings as rows.

use std::path::Path;

use serde_json::Value;

use super::Row;
use super::rows::Visit;
use super::text::Lines;
use crate::diagnostic::Diagnostic;
use crate::yaml::{Document, Node, Shape};

const SHAPE: &str = "write each row as `- question: …`, with its other columns below";

pub(super) fn each_entry(file: &Path, text: String, visit: Visit) -> Result<(), Diagnostic> {
    let document = Document::parse(file, text)?;
    let nodes = match &document.root.shape {
        Shape::List(nodes) => nodes,
        Shape::Scalar { value: Value::Null, .. } => return Ok(()),
        _ => return Err(Diagnostic::new("this file is not a list of rows", SHAPE)),
    };
    let mut lines = Lines::new(&document.source);
    for node in nodes {
        let line = lines.at(node.span.start);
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
