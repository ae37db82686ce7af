//! JSON Lines, and a JSON list of objects, one row at a time.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::Row;
use super::rows::Visit;
use super::text::Lines;
use crate::diagnostic::Diagnostic;

const SHAPE: &str = r#"write each row as an object, such as `{"question": "2 + 2?", "answer": "4"}`"#;

pub(super) fn each_line(text: &str, visit: Visit) -> Result<(), Diagnostic> {
    let mut cursor = Cursor::new(text);
    if cursor.takes('[') {
        cursor.list(visit)
    } else {
        cursor.objects(visit)
    }
}

pub(super) fn each_entry(text: &str, visit: Visit) -> Result<(), Diagnostic> {
    let mut cursor = Cursor::new(text);
    if cursor.takes('[') {
        return cursor.list(visit);
    }
    if cursor.is_done() {
        return Ok(());
    }
    // Many tools name their JSON Lines `.json`.
    let first = cursor.row()?;
    if cursor.is_done() {
        return Err(Diagnostic::new(
            "this file holds one object, not a list of rows",
            "make the rows its outer list",
        ));
    }
    visit(first)?;
    cursor.objects(visit)
}

/// `text` with `null` for the bare `NaN` and `Infinity` that Python writes and JSON lacks. Strings stay as they are.
pub fn nan_as_null(text: String) -> String {
    static STRING_OR_TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"?|NaN|-?Infinity"#).expect("the pattern is valid"));
    if !text.contains("NaN") && !text.contains("Infinity") {
        return text;
    }
    let (mut clean, mut copied) = (String::new(), 0);
    for token in STRING_OR_TOKEN
        .find_iter(&text)
        .filter(|found| !found.as_str().starts_with('"'))
    {
        clean.extend([&text[copied..token.start()], "null"]);
        copied = token.end();
    }
    if copied == 0 { text } else { clean + &text[copied..] }
}

struct Cursor<'a> {
    text: &'a str,
    /// What is left to read. It never starts with white space.
    rest: &'a str,
    lines: Lines<'a>,
}

impl<'a> Cursor<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            rest: text.trim_start(),
            lines: Lines::new(text),
        }
    }

    fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    fn line(&mut self) -> usize {
        self.lines.at(self.text.len() - self.rest.len())
    }

    fn skip(&mut self, bytes: usize) {
        // Joining two files leaves the second one's byte-order mark between rows.
        self.rest = self.rest[bytes..].trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    }

    fn takes(&mut self, mark: char) -> bool {
        let found = self.rest.starts_with(mark);
        if found {
            self.skip(mark.len_utf8());
        }
        found
    }

    fn objects(&mut self, visit: Visit) -> Result<(), Diagnostic> {
        while !self.is_done() {
            visit(self.row()?)?;
        }
        Ok(())
    }

    fn list(&mut self, visit: Visit) -> Result<(), Diagnostic> {
        while !self.takes(']') {
            visit(self.row()?)?;
            if !self.takes(',') && !self.rest.starts_with(']') {
                let fix = "put `,` between rows and `]` after the last";
                return Err(Diagnostic::new("the list of rows breaks off here", fix).at_line(self.line()));
            }
        }
        if self.is_done() {
            return Ok(());
        }
        Err(Diagnostic::new("there is text after the list of rows", "keep all rows in one list").at_line(self.line()))
    }

    fn row(&mut self) -> Result<Row, Diagnostic> {
        let line = self.line();
        let mut stream = serde_json::Deserializer::from_str(self.rest).into_iter();
        let Some(entries) = stream.next() else {
            return Err(Diagnostic::new("the list of rows is not closed", "end it with `]`").at_line(line));
        };
        let Entries(entries) = entries.map_err(|error| invalid(&error).at_line(line))?;
        let bytes = stream.byte_offset();
        self.skip(bytes);
        let cells: Result<Vec<_>, _> = entries.into_iter().map(|(key, raw)| Ok((key, cell(raw)?))).collect();
        Row::keyed(line, bytes, cells.map_err(|error| invalid(&error).at_line(line))?)
    }
}

fn invalid(error: &serde_json::Error) -> Diagnostic {
    // The parser counts lines from the row's start, which would contradict the line that is shown.
    let message = error.to_string();
    let cause = message
        .rsplit_once(" at line ")
        .map_or(message.as_str(), |(cause, _)| cause);
    Diagnostic::new(
        format!("the row that starts here is not a valid JSON object: {cause}"),
        SHAPE,
    )
}

fn cell(raw: &RawValue) -> serde_json::Result<Value> {
    if !raw.get().starts_with('[') {
        return spelled(raw);
    }
    serde_json::from_str::<Vec<&RawValue>>(raw.get())?
        .into_iter()
        .map(spelled)
        .collect()
}

fn spelled(raw: &RawValue) -> serde_json::Result<Value> {
    let is_number = raw.get().starts_with(|c: char| c == '-' || c.is_ascii_digit());
    if is_number {
        Ok(raw.get().into())
    } else {
        serde_json::from_str(raw.get())
    }
}

/// An object's keys and the text of its values. A map would hide a repeated key.
struct Entries<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Entries<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
