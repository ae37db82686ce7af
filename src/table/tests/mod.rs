mod binary_formats;
mod streams;
mod text_formats;

use serde_json::Value;

use super::{Row, Table};
use crate::diagnostic::Diagnostic;

/// The rows of a file with this name and content, read with the `options` that are not the default ones.
fn read_with(name: &str, content: impl AsRef<[u8]>, options: Table<'_>) -> Result<Vec<Row>, Diagnostic> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join(name);
    std::fs::write(&file, content).unwrap();
    let mut rows = Vec::new();
    Table { file: &file, ..options }.each_row(|row| {
        rows.push(row);
        Ok(())
    })?;
    Ok(rows)
}

fn defaults() -> Table<'static> {
    Table::new("".as_ref(), &["id", "question", "answer"])
}

fn read_as(name: &str, content: impl AsRef<[u8]>, encoding: Option<&str>) -> Result<Vec<Row>, Diagnostic> {
    read_with(name, content, Table { encoding, ..defaults() })
}

fn cells_of(rows: Vec<Row>) -> Value {
    rows.into_iter().map(|row| Value::Object(row.cells)).collect()
}

fn cells(name: &str, content: impl AsRef<[u8]>) -> Value {
    cells_of(read_with(name, content, defaults()).unwrap())
}

#[track_caller]
fn assert_refused(read: Result<Vec<Row>, Diagnostic>, words: &[&str]) {
    let shown = read.unwrap_err().to_string();
    assert!(words.iter().all(|word| shown.contains(word)), "{words:?}: {shown}");
}
