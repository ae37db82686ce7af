//! CSV and TSV, as spreadsheets save them and as people type them.

use std::cmp::Reverse;

use csv::{ReaderBuilder, StringRecord};
use itertools::Itertools;

use super::cell::with_line_feeds;
use super::header::{HEAD_ROWS, Header, Likeness};
use super::row::{Visit, check_size};
use super::text::{Text, line_ends};
use crate::diagnostic::Diagnostic;
use crate::words::{count, shorten};

const DELIMITERS: [u8; 4] = *b",;\t|";

const QUOTING: &str = "put double quotes around the whole cell, and write each quote inside it twice";

struct Record<'a> {
    offset: usize,
    /// The text from the record's start to its end, quotes included.
    written: &'a str,
    cells: StringRecord,
}

struct Reader {
    delimiter: u8,
    /// `None` until the file's own header has been read.
    header: Option<Header>,
    /// Under a header typed as `id, question, answer`, the spaces around a cell are layout and not its text.
    trims_cells: bool,
    /// The line of the first row, and its number of cells.
    first_row: Option<(usize, usize)>,
}

/// `usual` is the delimiter that the file's extension suggests. `header` is given if the file has none.
pub(super) fn each_row(
    mut text: Text,
    usual: u8,
    header: Option<Header>,
    expected: &[&str],
    visit: Visit,
) -> Result<(), Diagnostic> {
    // The `csv` crate would skip a second byte-order mark without saying so.
    text.skip(|c| matches!(c, '\u{feff}' | '\r' | '\n'))?;
    let (delimiter, start) = match &header {
        Some(header) => stated_delimiter(text.rest()).unwrap_or_else(|| (delimiter_for(header, text.rest(), usual), 0)),
        None => match find_header(text.rest(), usual, expected) {
            Some(found) => found,
            None => return Ok(()),
        },
    };
    text.advance(start);

    let mut reader = Reader {
        delimiter,
        header,
        trims_cells: false,
        first_row: None,
    };
    loop {
        let read = reader.read_window(&text, visit)?;
        if text.reaches_end() {
            return Ok(());
        }
        text.advance(read);
        text.skip(|c| matches!(c, '\r' | '\n'))?;
        text.widen()?;
    }
}

/// The delimiter and offset of the row that looks most like the header.
fn find_header(head: &str, usual: u8, expected: &[&str]) -> Option<(u8, usize)> {
    let candidates = DELIMITERS.into_iter().flat_map(|delimiter| {
        let rows = records(head, delimiter).filter(|record| !record.is_empty());
        rows.take(HEAD_ROWS).map(move |record| (delimiter, record))
    });
    let (delimiter, header) = candidates.min_by_key(|(delimiter, record)| {
        let likeness = Likeness::of(&record.cells.iter().collect_vec(), expected);
        (Reverse(likeness), record.offset, *delimiter != usual)
    })?;
    Some((delimiter, header.offset))
}

/// The delimiter and length of a first line such as `sep=;`, which Excel obeys.
fn stated_delimiter(head: &str) -> Option<(u8, usize)> {
    match head.as_bytes() {
        [b's', b'e', b'p', b'=', delimiter, b'\r' | b'\n', ..] => Some((*delimiter, "sep=;".len())),
        _ => None,
    }
}

/// The delimiter that splits the first row into one cell for each name of the header.
fn delimiter_for(header: &Header, head: &str, usual: u8) -> u8 {
    let fits = |delimiter: &u8| {
        let first = records(head, *delimiter).next();
        first.is_some_and(|record| record.cells.len() == header.names().len())
    };
    if header.names().len() == 1 {
        return usual;
    }
    [usual].into_iter().chain(DELIMITERS).find(fits).unwrap_or(usual)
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

impl Reader {
    /// Reads the records that are wholly in the window, and returns the number of bytes that they take.
    fn read_window(&mut self, text: &Text, visit: Visit) -> Result<usize, Diagnostic> {
        let window = text.rest();
        let mut line = text.line();
        let mut read = 0;
        for record in records(window, self.delimiter) {
            let end = record.offset + record.written.len();
            if end == window.len() && !text.reaches_end() {
                break;
            }
            line += line_ends(window, read..record.offset);
            self.read_record(&record, line, visit)?;
            line += line_ends(window, record.offset..end);
            read = end;
        }
        Ok(read)
    }

    fn read_record(&mut self, record: &Record<'_>, line: usize, visit: Visit) -> Result<(), Diagnostic> {
        let cells = record.cells.iter().collect_vec();
        let Some(header) = &self.header else {
            record.check_quotes(line)?;
            let header = Header::read(&cells, line)?;
            let later_names = cells.get(1..header.names().len()).unwrap_or_default();
            self.trims_cells = !later_names.is_empty() && later_names.iter().all(|name| name.starts_with(' '));
            self.header = Some(header);
            return Ok(());
        };
        if header.is_filler(&cells) {
            return Ok(());
        }
        record.check_quotes(line)?;
        check_size(line, record.written.len())?;
        let first_row = *self.first_row.get_or_insert((line, cells.len()));
        if let Some(problem) = record.wrong_width(header.names().len(), first_row) {
            let delimiter = self.delimiter.escape_ascii();
            let fix = format!("give each row one cell per column; if a cell holds `{delimiter}`, {QUOTING}");
            return Err(Diagnostic::new(problem, fix).at_line(line));
        }
        let values = cells.into_iter().map(|cell| {
            let cell = if self.trims_cells { cell.trim_matches(' ') } else { cell };
            Some(with_line_feeds(cell).into())
        });
        visit(header.row(line, values))
    }
}

impl Record<'_> {
    fn is_empty(&self) -> bool {
        self.cells.iter().all(|cell| cell.trim().is_empty())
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
            // One more byte is the delimiter.
            rest = after.get(1..).unwrap_or_default();
        }
        Ok(())
    }

    /// Blank cells past the header are fine only if every row has them: in one row alone, they mean that cells moved.
    fn wrong_width(&self, columns: usize, (first_line, first_width): (usize, usize)) -> Option<String> {
        let width = self.cells.len();
        let has_text_past_header = self.cells.iter().skip(columns).any(|cell| !cell.trim().is_empty());
        let expected = if width < columns || has_text_past_header {
            format!("the header names {columns}")
        } else if width != first_width {
            format!("the one on line {first_line} has {first_width}")
        } else {
            return None;
        };
        Some(format!("this row has {}, but {expected}", count(width, "cell|s")))
    }
}
