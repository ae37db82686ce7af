//! CSV and TSV, as spreadsheets save them and as people type them.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::rc::Rc;

use csv::{ReaderBuilder, StringRecord};

use super::rows::{Visit, check_size, named_twice};
use super::text::Lines;
use super::{Row, column_name};
use crate::diagnostic::Diagnostic;
use crate::words::shorten;

/// How far down the header is looked for.
const HEAD_ROWS: usize = 50;
const HEAD_BYTES: usize = 1 << 20;

const QUOTING: &str = "put double quotes around the whole cell, and write each quote inside it twice";

struct Record<'a> {
    offset: usize,
    /// The text from the record's start to its end, quotes included.
    written: &'a str,
    cells: StringRecord,
}

/// `usual` is the delimiter that the file's extension suggests.
pub(super) fn each_row(text: &str, usual: u8, expected: &[&str], visit: Visit) -> Result<(), Diagnostic> {
    // The `csv` crate would skip a second byte-order mark without saying so.
    let text = text.trim_start_matches('\u{feff}');
    let Some((delimiter, header)) = find_header(text, usual, expected) else {
        return Ok(());
    };
    let mut lines = Lines::new(text);
    let mut rows = records(text, delimiter).skip_while(|record| record.offset < header);
    let Some(header) = rows.next() else { return Ok(()) };
    let names = header.names(lines.at(header.offset))?;
    // Under a header typed as `id, question, answer`, the spaces around a cell are layout and not its text.
    let is_spaced = names.len() > 1
        && header
            .cells
            .iter()
            .take(names.len())
            .skip(1)
            .all(|name| name.starts_with(' '));
    let text_of = |cell: &str| with_line_feeds(if is_spaced { cell.trim_matches(' ') } else { cell });
    let spellings: Rc<[String]> = header.cells.iter().map(str::to_owned).collect();
    let mut first = None;
    for record in rows {
        // In a table of one column, `""` is a blank cell and not an empty row.
        if names.len() > 1 && (record.filled() == 0 || record.repeats(&names)) {
            continue;
        }
        let line = lines.at(record.offset);
        record.check_quotes(line)?;
        check_size(line, record.written.len())?;
        record
            .check_width(names.len(), *first.get_or_insert((line, record.cells.len())))
            .map_err(|problem| {
                let fix = format!(
                    "give each row one cell per column; if a cell holds `{}`, {QUOTING}",
                    delimiter.escape_ascii()
                );
                Diagnostic::new(problem, fix).at_line(line)
            })?;
        // A column with no name, such as a data frame's index, is one that nothing can read.
        let named = names.iter().zip(&record.cells).filter(|(name, _)| !name.is_empty());
        visit(Row {
            line,
            cells: named.map(|(name, cell)| (name.clone(), text_of(cell).into())).collect(),
            spellings: Rc::clone(&spellings),
        })?;
    }
    Ok(())
}

/// The delimiter and offset of the first row that names the most `expected` columns.
fn find_header(text: &str, usual: u8, expected: &[&str]) -> Option<(u8, usize)> {
    let start = text.len() - text.trim_start().len();
    let head = &text[..text.floor_char_boundary(start + HEAD_BYTES)];
    let candidates = [usual, b',', b';', b'\t', b'|'].into_iter().flat_map(|delimiter| {
        let rows = records(head, delimiter)
            .filter(|record| record.filled() > 0)
            .take(HEAD_ROWS);
        rows.map(move |record| (delimiter, record))
    });
    let best = candidates.min_by_key(|(delimiter, record)| {
        let names: HashSet<String> = record.cells.iter().map(column_name).collect();
        let known = expected.iter().filter(|name| names.contains(**name)).count();
        // A title fills one cell, and a row of empty cells holds nothing but some other delimiter.
        let is_words = record.cells.iter().any(|cell| cell.contains(|c| !",;\t| ".contains(c)));
        (
            Reverse((known, is_words, record.filled() > 1)),
            record.offset,
            *delimiter != usual,
        )
    });
    best.map(|(delimiter, record)| (delimiter, record.offset))
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Record<'_>> {
    let reader = ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut reader = reader.into_records();
    std::iter::from_fn(move || {
        let start = reader.reader().position().byte() as usize;
        let cells = reader
            .next()?
            .expect("text in memory, in rows of any width, always reads");
        let end = reader.reader().position().byte() as usize;
        let written = text[start..end].trim_start_matches(['\r', '\n']);
        Some(Record {
            offset: end - written.len(),
            written,
            cells,
        })
    })
}

impl Record<'_> {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.trim().is_empty()).count()
    }

    /// The header's names, up to the last that is not blank.
    fn names(&self, line: usize) -> Result<Vec<String>, Diagnostic> {
        self.check_quotes(line)?;
        let mut names: Vec<String> = self.cells.iter().map(column_name).collect();
        names.truncate(
            names
                .iter()
                .rposition(|name| !name.is_empty())
                .map_or(0, |last| last + 1),
        );
        let mut seen = HashSet::new();
        match names.iter().find(|name| !name.is_empty() && !seen.insert(*name)) {
            Some(name) => Err(named_twice(line, name)),
            None => Ok(names),
        }
    }

    /// Joining two files leaves the second one's header among the rows.
    fn repeats(&self, names: &[String]) -> bool {
        self.cells.len() >= names.len()
            && self
                .cells
                .iter()
                .zip(names)
                .all(|(cell, name)| column_name(cell) == *name)
    }

    /// The `csv` crate takes any quoting, so that one stray quote would drop characters or swallow the rows below.
    fn check_quotes(&self, line: usize) -> Result<(), Diagnostic> {
        let mut rest = self.written;
        for cell in &self.cells {
            let refuse = |problem: &str, fix: &str| {
                let start = shorten(rest.lines().next().unwrap_or_default(), 40);
                Diagnostic::new(format!("the cell that starts `{start}` {problem}"), fix).at_line(line)
            };
            let after = if rest.starts_with('"') {
                let quoted = format!("\"{}\"", cell.replace('"', "\"\""));
                rest.strip_prefix(&quoted)
                    .ok_or_else(|| refuse("has a quote that is not closed at its end", QUOTING))?
            } else if cell.trim_start_matches(' ').starts_with('"') {
                return Err(refuse(
                    "has a space before its opening quote",
                    "remove the spaces between cells",
                ));
            } else {
                rest.get(cell.len()..).unwrap_or_default()
            };
            rest = after.get(1..).unwrap_or_default();
        }
        Ok(())
    }

    /// Blank cells past the header are fine only if every row has them: in one row alone, they mean that cells moved.
    fn check_width(&self, columns: usize, (first_line, first_width): (usize, usize)) -> Result<(), String> {
        let width = self.cells.len();
        let cells = if width == 1 {
            "1 cell".to_owned()
        } else {
            format!("{width} cells")
        };
        if width < columns || self.cells.iter().skip(columns).any(|cell| !cell.trim().is_empty()) {
            Err(format!("this row has {cells}, but the header names {columns}"))
        } else if width != first_width {
            Err(format!(
                "this row has {cells}, but the one on line {first_line} has {first_width}"
            ))
        } else {
            Ok(())
        }
    }
}

fn with_line_feeds(cell: &str) -> String {
    if cell.contains('\r') {
        cell.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        cell.to_owned()
    }
}
