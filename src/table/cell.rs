//! What a header or a cell means, whatever the file's format.

use serde_json::Value;

/// A column's name as code knows it: ` Source Text` is `source_text`.
pub fn column_name(written: &str) -> String {
    // Joining two files leaves the second one's byte-order mark before its header.
    written
        .trim_start_matches('\u{feff}')
        .split_whitespace()
        .collect::<Vec<_>>()
        .join("_")
        .to_lowercase()
}

/// A finite number with a decimal point or comma. `1,234` is none, as its comma may group thousands.
pub fn number(cell: &str) -> Option<f64> {
    let cell = cell.trim().replace('−', "-");
    if let Some((whole, fraction)) = cell.trim_start_matches(['-', '+']).split_once(',') {
        let three_digits = fraction.len() == 3 && fraction.bytes().all(|byte| byte.is_ascii_digit());
        if three_digits && (1..=3).contains(&whole.len()) && !whole.starts_with('0') {
            return None;
        }
    }
    cell.replace(',', ".")
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

/// Null, or nothing but white space.
pub fn is_blank(cell: &Value) -> bool {
    cell.is_null() || cell.as_str().is_some_and(|text| text.trim().is_empty())
}

/// The text of a cell that holds one value: `true` for a boolean. A list, a mapping and null have none.
pub fn cell_text(cell: &Value) -> Option<String> {
    match cell {
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(cell.to_string()),
        _ => None,
    }
}

/// A cell's text with LF for each line end, so that it is the same whichever system saved the file.
pub(super) fn with_line_feeds(cell: &str) -> String {
    if cell.contains('\r') {
        cell.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        cell.to_owned()
    }
}

/// A value as a cell: a number becomes text, also as an entry of a list. Deeper numbers stay numbers.
pub(super) fn with_numbers_as_text(value: Value) -> Value {
    let as_text = |value: Value| match value {
        Value::Number(number) => number.to_string().into(),
        other => other,
    };
    match value {
        Value::Array(entries) => entries.into_iter().map(as_text).collect(),
        single => as_text(single),
    }
}
