//! One row of a table, whatever the file's format.

use std::rc::Rc;

use serde_json::Value;

use super::column_name;
use crate::diagnostic::Diagnostic;
use crate::trial::Fields;
use crate::words::shorten;

const LARGEST_ROW: usize = 8 << 20;
/// A few compressed bytes can stand for any number of equal rows.
const MOST_ROWS: u64 = 10_000_000;

/// Cells by [`column_name`]. A number is the text that spelled it; booleans and nested values are JSON.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// The line on which it starts. In a workbook or a Parquet file, the number of the row.
    pub line: usize,
    pub cells: Fields,
    /// The names of the columns as the file spells them, for messages.
    pub spellings: Rc<[String]>,
}

/// Takes each row as it is read.
pub(super) type Visit<'a> = &'a mut dyn FnMut(Row) -> Result<(), Diagnostic>;

impl Row {
    /// A row of `bytes` bytes, from its keys as they were written.
    pub(super) fn keyed<K: Into<String>>(
        line: usize,
        bytes: usize,
        entries: impl IntoIterator<Item = (K, Value)>,
    ) -> Result<Self, Diagnostic> {
        check_size(line, bytes)?;
        let mut cells = Fields::new();
        let mut spellings = Vec::new();
        for (key, cell) in entries {
            let key = key.into();
            if cells.insert(column_name(&key), cell).is_some() {
                return Err(named_twice(line, &key));
            }
            spellings.push(key);
        }
        Ok(Self {
            line,
            cells,
            spellings: spellings.into(),
        })
    }
}

pub(super) fn check_size(line: usize, bytes: usize) -> Result<(), Diagnostic> {
    if bytes <= LARGEST_ROW {
        return Ok(());
    }
    let problem = format!("this row is over the limit of {} MiB for one item", LARGEST_ROW >> 20);
    let fix =
        "check that its quotes and brackets are closed; then shorten it, or give the seat a path to the long text";
    Err(Diagnostic::new(problem, fix).at_line(line))
}

pub(super) fn check_count(rows: u64) -> Result<(), Diagnostic> {
    if rows <= MOST_ROWS {
        return Ok(());
    }
    let problem = format!("this file is past the limit of {} million rows", MOST_ROWS / 1_000_000);
    Err(Diagnostic::new(problem, "keep a sample of its rows"))
}

pub(super) fn named_twice(line: usize, written: &str) -> Diagnostic {
    let problem = format!("the column `{}` is given twice", shorten(&column_name(written), 80));
    let fix = "remove or rename one of the two; case and spaces do not tell them apart";
    Diagnostic::new(problem, fix).at_line(line)
}
