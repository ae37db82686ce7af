//! Tells a table's format from its file's name, and reads it one row at a time.

use std::path::Path;

use super::header::Header;
use super::row::check_count;
use super::text::{Text, encoding_named};
use super::{Row, delimited, is_blank, json_rows, parquet_rows, workbook, yaml_rows};
use crate::diagnostic::Diagnostic;

pub struct Table<'a> {
    pub file: &'a Path,
    /// Column names that the caller knows. They tell the header from title rows, and decide the delimiter.
    pub expected: &'a [&'a str],
    pub encoding: Option<&'a str>,
    /// The names of the columns, for a file that has no header row.
    pub header: Option<&'a [String]>,
    /// The sheet of a workbook, if not the first.
    pub sheet: Option<&'a str>,
    /// A JSON pointer to the list of rows in a JSON file.
    pub rows: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    /// With the delimiter that the file's name suggests.
    Delimited(u8),
    JsonLines,
    Json,
    Yaml,
    Parquet,
    Workbook,
}

impl<'a> Table<'a> {
    pub fn new(file: &'a Path, expected: &'a [&'a str]) -> Self {
        Self {
            file,
            expected,
            encoding: None,
            header: None,
            sheet: None,
            rows: None,
        }
    }

    /// Visits the rows that are not empty, without their null cells. An error from `visit` is placed at its row.
    pub fn each_row(&self, mut visit: impl FnMut(Row) -> Result<(), Diagnostic>) -> Result<(), Diagnostic> {
        self.each_row_with_nulls(|mut row| {
            row.cells.retain(|_, cell| !cell.is_null());
            if row.cells.values().all(is_blank) {
                return Ok(());
            }
            visit(row)
        })
    }

    /// The same for a caller to whom a null differs from a missing cell, even in a row that holds nothing else.
    ///
    /// A mistake in `encoding`, `header`, `sheet` or `rows` has that key, and no file yet.
    pub fn each_row_with_nulls(&self, mut visit: impl FnMut(Row) -> Result<(), Diagnostic>) -> Result<(), Diagnostic> {
        let (format, is_gzipped) = format_of(self.file).map_err(|e| e.in_file(self.file))?;
        self.check_options(format)?;
        let encoding = encoding_named(self.encoding)?;
        let header = self.header.map(Header::given).transpose()?;

        let open = || Text::open(self.file, encoding, is_gzipped);
        let mut rows = 0;
        let visit = &mut |row: Row| {
            rows += 1;
            check_count(rows)?;
            let line = row.line;
            visit(row).map_err(|mistake| match mistake.keys() {
                Some(_) => mistake.at_line(line),
                // It already points into another file.
                None => mistake,
            })
        };
        let read = match format {
            Format::Delimited(usual) => delimited::each_row(open()?, usual, header, self.expected, visit),
            Format::JsonLines => json_rows::each_line(open()?, visit),
            Format::Json => json_rows::each_entry(&open, self.rows, visit),
            Format::Yaml => yaml_rows::each_entry(self.file, open()?, visit),
            Format::Parquet => parquet_rows::each_row(self.file, visit),
            Format::Workbook => workbook::each_row(self.file, self.sheet, header, self.expected, visit),
        };
        read.map_err(|mistake| mistake.in_file(self.file))
    }

    fn check_options(&self, format: Format) -> Result<(), Diagnostic> {
        let refuse = |key: &str, formats: &str| {
            Err(Diagnostic::new(format!("`{key}` is only for {formats}"), "remove it").under([key]))
        };
        if self.header.is_some() && !matches!(format, Format::Delimited(_) | Format::Workbook) {
            return refuse("header", "CSV, TSV and Excel files");
        }
        if self.sheet.is_some() && format != Format::Workbook {
            return refuse("sheet", "Excel files");
        }
        if self.rows.is_some() && format != Format::Json {
            return refuse("rows", "files that end in `.json`");
        }
        Ok(())
    }
}

/// The format that a file's name stands for, and whether it is gzipped.
fn format_of(file: &Path) -> Result<(Format, bool), Diagnostic> {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let unpacked_name = name.strip_suffix(".gz");
    let is_gzipped = unpacked_name.is_some();
    let (_, extension) = unpacked_name.unwrap_or(&name).rsplit_once('.').unwrap_or_default();
    let format = match extension {
        "csv" => Format::Delimited(b','),
        "tsv" => Format::Delimited(b'\t'),
        "jsonl" | "ndjson" => Format::JsonLines,
        "json" => Format::Json,
        "yaml" | "yml" => Format::Yaml,
        "parquet" | "xlsx" | "xlsm" if is_gzipped => {
            let problem = format!("a `.{extension}` file cannot be read while it is gzipped");
            return Err(Diagnostic::new(problem, "unpack it with `gunzip`"));
        }
        "parquet" => Format::Parquet,
        "xlsx" | "xlsm" => Format::Workbook,
        "xls" | "xlsb" | "ods" | "numbers" => {
            let problem = format!("a `.{extension}` workbook cannot be read");
            return Err(Diagnostic::new(
                problem,
                "save it as `.xlsx`, or save the sheet as CSV (UTF-8)",
            ));
        }
        _ => {
            let fix = "use a file that ends in `.csv`, `.tsv`, `.jsonl`, `.json` or `.yaml`, with or without `.gz` \
                       after it, or in `.parquet` or `.xlsx`";
            return Err(Diagnostic::new(
                "this file's extension does not say which kind of table it is",
                fix,
            ));
        }
    };
    Ok((format, is_gzipped))
}
