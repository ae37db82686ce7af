//! One sheet of an Excel workbook, read a row at a time.

use std::cmp::Reverse;
use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::Path;

use calamine::{Reader, Sheet, SheetType, SheetVisible, Xlsx};
use itertools::Itertools;
use serde_json::Value;
use zip::ZipArchive;

use super::header::{HEAD_ROWS, Header, Likeness};
use super::packed::{UnpackedSize, guarded};
use super::row::{Visit, check_size};
use super::text::open_regular;
use super::workbook_cell::Cell;
use crate::diagnostic::Diagnostic;
use crate::words::listed;

const FORMAT: &str = "an Excel workbook";

/// Excel's own limit.
const MOST_COLUMNS: usize = 16_384;

/// A row that is not empty.
struct SheetRow {
    /// As Excel shows it, from 1.
    number: usize,
    cells: Vec<Cell>,
}

/// `header` is given if the sheet has none.
pub(super) fn each_row(
    file: &Path,
    sheet: Option<&str>,
    header: Option<Header>,
    expected: &[&str],
    visit: Visit,
) -> Result<(), Diagnostic> {
    let mut opened = open_regular(file)?;
    check_archive(&opened)?;
    opened.rewind().map_err(|error| Diagnostic::unreadable(file, &error))?;
    let mut workbook = guarded(FORMAT, || Xlsx::new(BufReader::new(opened)))?;
    let chosen = choose_sheet(&workbook, sheet)?;
    let other_sheets = worksheets(&workbook).map(|sheet| sheet.name.clone());
    let other_sheets = other_sheets.filter(|name| *name != chosen).collect_vec();
    let mut rows = rows_of(&mut workbook, &chosen)?;

    let mut head: Vec<SheetRow> = rows.by_ref().take(HEAD_ROWS).try_collect()?;
    let has_given_header = header.is_some();
    let header = match header {
        Some(header) => Some(header),
        None => take_header(&mut head, expected)?,
    };
    // A first sheet that holds no table is often a cover or a page of notes.
    let is_table = header
        .as_ref()
        .is_some_and(|header| header.names().len() > 1 || header.has_any(expected));
    if !is_table && sheet.is_none() && !other_sheets.is_empty() {
        let problem = format!("the first sheet, `{chosen}`, holds no table");
        return Err(Diagnostic::new(problem, choose_among(&other_sheets)));
    }
    let Some(header) = header else { return Ok(()) };
    let may_be_wrong_sheet = sheet.is_none() && !other_sheets.is_empty() && !header.has_any(expected);

    for row in head.into_iter().map(Ok).chain(rows) {
        let row = row?;
        if header.is_filler(&row.texts()) {
            continue;
        }
        if has_given_header && row.cells.len() > header.names().len() {
            let problem = format!(
                "this row has {} cells, but `header` names {}",
                row.cells.len(),
                header.names().len()
            );
            return Err(Diagnostic::new(problem, "list a name for each column").at_line(row.number));
        }
        let number = row.number;
        let values = row.values(&header, expected).map_err(|e| e.at_line(number))?;
        visit(header.row(number, values)).map_err(|mistake| {
            if !may_be_wrong_sheet {
                return mistake;
            }
            let fix = format!("{}; {}", mistake.fix(), choose_among(&other_sheets));
            mistake.with_fix(fix)
        })?;
    }
    Ok(())
}

fn choose_among(other_sheets: &[String]) -> String {
    let names = listed(other_sheets);
    format!("if the rows are on another sheet, move it to the front or name it with `sheet`: the others are {names}")
}

/// The sheets that hold cells, and not a chart or macros.
fn worksheets(workbook: &Xlsx<BufReader<File>>) -> impl Iterator<Item = &Sheet> {
    let sheets = workbook.sheets_metadata().iter();
    sheets.filter(|sheet| sheet.typ == SheetType::WorkSheet)
}

/// A workbook is a zip archive. Refuses one that is damaged or unpacks past the limit, before any of it is parsed.
fn check_archive(mut file: &File) -> Result<(), Diagnostic> {
    const COMPOUND_FILE: [u8; 4] = [0xd0, 0xcf, 0x11, 0xe0];
    let mut start = [0; 4];
    if file.read_exact(&mut start).is_ok() && start == COMPOUND_FILE {
        let problem = "this workbook has a password, or is in the older `.xls` format";
        return Err(Diagnostic::new(problem, "save it as `.xlsx`, with no password"));
    }
    let mut archive = guarded(FORMAT, || ZipArchive::new(BufReader::new(file)))?;
    let claimed = archive.decompressed_size().unwrap_or_default();
    UnpackedSize::default().add(claimed.try_into().unwrap_or(u64::MAX))?;
    let mut unpacked = UnpackedSize::default();
    for index in 0..archive.len() {
        let archive = &mut archive;
        let member = guarded(FORMAT, move || ZipArchive::by_index(archive, index))?;
        unpacked.add_stream(member, FORMAT)?;
    }
    Ok(())
}

/// The sheet that is asked for, or else the first that a person sees in Excel.
fn choose_sheet(workbook: &Xlsx<BufReader<File>>, asked: Option<&str>) -> Result<String, Diagnostic> {
    let sheets = worksheets(workbook).collect_vec();
    let chosen = sheets.iter().find(|sheet| match asked {
        // Excel itself does not tell names apart by case.
        Some(name) => sheet.name.trim().to_lowercase() == name.trim().to_lowercase(),
        None => sheet.visible == SheetVisible::Visible,
    });
    if let Some(sheet) = chosen {
        return Ok(sheet.name.clone());
    }
    let problem = match asked {
        Some(name) => format!("this workbook has no sheet named `{name}`"),
        None => "this workbook has no visible sheet of cells".to_owned(),
    };
    let names = listed(sheets.iter().map(|sheet| &sheet.name));
    Err(Diagnostic::new(problem, format!("name one of its sheets: {names}")))
}

fn rows_of<'a>(
    workbook: &'a mut Xlsx<BufReader<File>>,
    sheet: &str,
) -> Result<impl Iterator<Item = Result<SheetRow, Diagnostic>> + use<'a>, Diagnostic> {
    let mut reader = guarded(FORMAT, move || Xlsx::worksheet_cells_reader(workbook, sheet))?;
    // A text that many cells share is stored once, so what the cells really hold is counted too.
    let mut unpacked = UnpackedSize::default();
    let mut current: Option<SheetRow> = None;
    let mut row_bytes = 0;
    let mut is_finished = false;
    let mut next_row = move || -> Result<Option<SheetRow>, Diagnostic> {
        if is_finished {
            return Ok(None);
        }
        loop {
            let next = guarded(FORMAT, || {
                let record = reader.next_cell_with_formula_metadata()?;
                let placed = record.map(|record| (record.pos, Cell::of(record.value, record.formula.is_some())));
                Ok::<_, calamine::XlsxError>(placed)
            })?;
            let Some(((row, column), cell)) = next else { break };
            let Some(cell) = cell else { continue };
            let number = row as usize + 1;

            let finished_row = current.take_if(|current| current.number != number);
            if finished_row.is_some() {
                row_bytes = 0;
            }
            row_bytes += cell.text().len();
            check_size(number, row_bytes)?;
            unpacked.add(cell.text().len() as u64)?;
            let cells = Vec::new();
            current
                .get_or_insert(SheetRow { number, cells })
                .put(column as usize, cell);
            if finished_row.is_some() {
                return Ok(finished_row);
            }
        }
        is_finished = true;
        Ok(current.take())
    };
    Ok(std::iter::from_fn(move || next_row().transpose()))
}

/// Removes the row that looks most like the header, and any titles above it. `None` if the sheet is empty.
fn take_header(head: &mut Vec<SheetRow>, expected: &[&str]) -> Result<Option<Header>, Diagnostic> {
    let likeness = head.iter().map(|row| Reverse(Likeness::of(&row.texts(), expected)));
    let Some(place) = likeness.position_min() else {
        return Ok(None);
    };
    let header = Header::read(&head[place].texts(), head[place].number)?;
    head.drain(..=place);
    Ok(Some(header))
}

impl SheetRow {
    fn put(&mut self, column: usize, cell: Cell) {
        if column >= MOST_COLUMNS {
            return;
        }
        if self.cells.len() <= column {
            self.cells.resize(column + 1, Cell::Text(String::new()));
        }
        self.cells[column] = cell;
    }

    fn texts(&self) -> Vec<&str> {
        self.cells.iter().map(Cell::text).collect()
    }

    /// A value for each column. A cell that has none is refused in an `expected` column, and left out in any other.
    fn values(mut self, header: &Header, expected: &[&str]) -> Result<Vec<Option<Value>>, Diagnostic> {
        self.cells.resize(header.names().len(), Cell::Text(String::new()));
        let value = |(cell, name): (Cell, &String)| match cell {
            Cell::Text(text) => Ok(Some(text.into())),
            Cell::Flag(flag) => Ok(Some(flag.into())),
            Cell::Error(_) | Cell::NotCalculated if !expected.contains(&name.as_str()) => Ok(None),
            Cell::Error(error) => Err(Diagnostic::new(
                format!("this row's `{name}` is the error `{error}`"),
                "correct its formula, or clear the cell",
            )),
            Cell::NotCalculated => Err(Diagnostic::new(
                format!("this row's `{name}` is a formula with no stored value"),
                "open the workbook in a spreadsheet program and save it, which stores the values",
            )),
        };
        self.cells.into_iter().zip(header.names()).map(value).collect()
    }
}
