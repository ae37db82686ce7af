//! One cell of an Excel workbook, as text.

use calamine::{DataRef, ExcelDateTime};

use super::cell::with_line_feeds;

#[derive(Clone)]
pub(super) enum Cell {
    Text(String),
    Flag(bool),
    /// Such as `#N/A`.
    Error(String),
    /// A formula that no spreadsheet has calculated, as when a program wrote the file.
    NotCalculated,
}

impl Cell {
    /// `None` for a cell that is empty.
    pub fn of(value: DataRef<'_>, has_formula: bool) -> Option<Self> {
        let text = match value {
            DataRef::Empty if has_formula => return Some(Self::NotCalculated),
            DataRef::Empty => return None,
            DataRef::Bool(flag) => return Some(Self::Flag(flag)),
            DataRef::Error(error) => return Some(Self::Error(error.to_string())),
            DataRef::Int(number) => number.to_string(),
            DataRef::Float(number) => as_excel_shows(number),
            DataRef::String(text) => with_line_feeds(&text),
            DataRef::SharedString(text) => with_line_feeds(text),
            DataRef::DateTime(time) => iso_time(time),
            DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text,
        };
        (!text.is_empty()).then_some(Self::Text(text))
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Text(text) | Self::Error(text) => text,
            Self::Flag(true) => "true",
            Self::Flag(false) => "false",
            Self::NotCalculated => "=",
        }
    }
}

/// Excel shows 15 digits, so that `=0.1+0.2` is 0.3 and not the 0.30000000000000004 that it stores.
fn as_excel_shows(number: f64) -> String {
    if number.fract() == 0.0 {
        return number.to_string();
    }
    format!("{number:.14e}").parse().unwrap_or(number).to_string()
}

/// A date, a time of day, or both. Excel stores each as a number of days, and so a duration too.
fn iso_time(time: ExcelDateTime) -> String {
    const SECONDS_IN_DAY: f64 = 86_400.0;
    let days = time.as_f64();
    if time.is_duration() || days < 1.0 {
        let sign = if days < 0.0 { "-" } else { "" };
        let seconds = (days.abs() * SECONDS_IN_DAY).round() as u64;
        return format!(
            "{sign}{:02}:{:02}:{:02}",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60
        );
    }
    let (year, month, day, hour, minute, second, millisecond) = time.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match (hour, minute, second, millisecond) {
        (0, 0, 0, 0) => date,
        (_, _, _, 0) => format!("{date}T{hour:02}:{minute:02}:{second:02}"),
        _ => format!("{date}T{hour:02}:{minute:02}:{second:02}.{millisecond:03}"),
    }
}
