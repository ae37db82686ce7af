//! Users' files: CSV, TSV, JSON, JSONL and YAML become rows.

mod cell;
mod delimited;
mod json_rows;
mod rows;
mod text;
mod yaml_rows;

pub use cell::{cell_text, column_name, is_blank, number};
pub use json_rows::nan_as_null;
pub use rows::{Row, Table};
pub use text::read_text;
