//! A table in any of its formats, one row at a time.

use std::path::Path;
use std::rc::Rc;

use serde_json::Value;

use super::{column_name, delimited, is_blank, json_rows, nan_as_null, read_text, yaml_rows};
use crate::diagnostic::Diagnostic;
use crate::trial::Fields;
use crate::words::shorten;

const LARGEST_ROW: usize = 8 << 20;

/// Cells by [`column_name`]. A number is the text that spelled it; booleans and nested values are JSON.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub line: usize,
    pub cells: Fields,
    /// The names of the columns as the file spells them, for messages.
    pub spellings: Rc<[String]>,
}

pub struct Table<'a> {
    pub file: &'a Path,
    pub encoding: Option<&'a str>,
    /// Column names that the caller knows. They tell the header from title rows, and decide the delimiter.
    pub expected: &'a [&'a str],
}

pub(super) type Visit<'a> = &'a mut dyn FnMut(Row) -> Result<(), Diagnostic>;

impl Table<'_> {
    /// Visits the rows that are not empty, without their null cells. An error from `visit` is placed at its row.
    pub fn each_row(&self, mut visit: impl FnMut(Row) -> Result<(), Diagnostic>) -> Result<(), Diagnostic> {
        self.each_row_with_nulls(|mut row| {
            row.cells.retain(|_, cell| !cell.is_null());
            if row.cells.values().all(is_blank) {
                Ok(())
            } else {
                visit(row)
            }
        })
    }

    /// The same for a caller to whom a null differs from a missing cell, even in a row that holds nothing else.
    pub fn each_row_with_nulls(&self, mut visit: impl FnMut(Row) -> Result<(), Diagnostic>) -> Result<(), Diagnostic> {
        let visit = &mut |row: Row| {
            let line = row.line;
            let has_no_file = |mistake: &Diagnostic| mistake.keys().is_some();
            visit(row).map_err(|mistake| {
                if has_no_file(&mistake) {
                    mistake.at_line(line)
                } else {
                    mistake
                }
            })
        };
        let text = || read_text(self.file, self.encoding);
        let extension = self
            .file
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let read = match extension.as_str() {
            "csv" => delimited::each_row(&text()?, b',', self.expected, visit),
            "tsv" => delimited::each_row(&text()?, b'\t', self.expected, visit),
            "jsonl" | "ndjson" => json_rows::each_line(&nan_as_null(text()?), visit),
            "json" => json_rows::each_entry(&nan_as_null(text()?), visit),
            "yaml" | "yml" => yaml_rows::each_entry(self.file, text()?, visit),
            "xlsx" | "xlsm" | "xls" | "ods" | "numbers" => Err(Diagnostic::new(
                format!("a `.{extension}` workbook cannot be read"),
                "save the sheet as CSV (UTF-8), and name that file",
            )),
            _ => Err(Diagnostic::new(
                "this file's extension does not say which kind of table it is",
                "use a file that ends in `.csv`, `.tsv`, `.jsonl`, `.json` or `.yaml`",
            )),
        };
        read.map_err(|mistake| mistake.in_file(self.file))
    }
}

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
    Err(Diagnostic::new(problem, "shorten it, or give the seat a path to the long text").at_line(line))
}

pub(super) fn named_twice(line: usize, written: &str) -> Diagnostic {
    let problem = format!("the column `{}` is given twice", shorten(&column_name(written), 80));
    Diagnostic::new(
        problem,
        "remove or rename one of the two; case and spaces do not tell them apart",
    )
    .at_line(line)
}

#[cfg(test)]
mod tests;
