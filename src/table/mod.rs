//! Users' files as rows: CSV, TSV, JSON, JSONL and YAML, each plain or gzipped, and Parquet and Excel.

mod advice;
mod cell;
mod delimited;
mod format;
mod header;
mod json_cursor;
mod json_rows;
mod packed;
mod parquet_rows;
mod row;
#[cfg(test)]
mod tests;
mod text;
mod workbook;
mod workbook_cell;
mod yaml_rows;

pub use advice::{column_advice, is_misspelling, quoted_columns};
pub use cell::{cell_text, column_name, is_blank, number};
pub use format::Table;
pub use json_cursor::nan_as_null;
pub use row::Row;
pub use text::read_text;
