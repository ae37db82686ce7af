//! Steps through JSON text one mark or one value at a time, so that a long list is never in memory whole.

use std::sync::LazyLock;

use regex::Regex;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::text::Text;
use crate::diagnostic::Diagnostic;

/// A string, a bracket, or one of the words that Python writes for a number that JSON lacks.
static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"?|[\[\]{}]|NaN|-?Infinity"#).expect("the pattern is valid"));

/// `text` with `null` for the bare `NaN` and `Infinity` that Python writes and JSON lacks. Strings stay as they are.
pub fn nan_as_null(text: String) -> String {
    if !text.contains("NaN") && !text.contains("Infinity") {
        return text;
    }
    let mut clean = String::new();
    let mut copied = 0;
    for token in TOKEN.find_iter(&text) {
        if token.as_str().starts_with(['N', 'I', '-']) {
            clean.extend([&text[copied..token.start()], "null"]);
            copied = token.end();
        }
    }
    if copied == 0 { text } else { clean + &text[copied..] }
}

/// It never rests on white space.
pub(super) struct Cursor(Text);

impl Cursor {
    pub fn new(text: Text) -> Result<Self, Diagnostic> {
        let mut cursor = Self(text);
        cursor.pass(0)?;
        Ok(cursor)
    }

    pub fn line(&self) -> usize {
        self.0.line()
    }

    pub fn is_done(&self) -> bool {
        self.0.rest().is_empty()
    }

    pub fn is_at(&self, mark: char) -> bool {
        self.0.rest().starts_with(mark)
    }

    /// Passes `mark`, if it comes next.
    pub fn takes(&mut self, mark: char) -> Result<bool, Diagnostic> {
        let is_next = self.is_at(mark);
        if is_next {
            self.pass(mark.len_utf8())?;
        }
        Ok(is_next)
    }

    /// Reads the next value, and gives the number of bytes that it took. `invalid` words a mistake from its cause.
    pub fn value<T: DeserializeOwned>(
        &mut self,
        invalid: impl Fn(&str) -> Diagnostic,
    ) -> Result<(T, usize), Diagnostic> {
        let (value, length) = loop {
            let rest = self.0.rest();
            let parsed = parse(rest);
            let may_go_on = match &parsed {
                Ok((_, length)) => *length == rest.len(),
                Err(_) => length_of_value(rest).is_none(),
            };
            if may_go_on && !self.0.reaches_end() {
                // An unclosed row runs into the limit on size, and its syntax says more about it than that does.
                match (self.0.widen(), parsed) {
                    (Ok(()), _) => continue,
                    (Err(_), Err(error)) if error.is_syntax() => return Err(self.mistake(&error, invalid)),
                    (Err(mistake), _) => return Err(mistake),
                }
            }
            break parsed.map_err(|error| self.mistake(&error, &invalid))?;
        };
        self.pass(length)?;
        Ok((value, length))
    }

    pub fn skip_value(&mut self, invalid: impl Fn(&str) -> Diagnostic) -> Result<(), Diagnostic> {
        self.value::<IgnoredAny>(invalid).map(drop)
    }

    fn mistake(&self, error: &serde_json::Error, invalid: impl Fn(&str) -> Diagnostic) -> Diagnostic {
        // The parser counts lines from the value's start, which would contradict the line that is shown.
        let message = error.to_string();
        let (cause, _) = message.rsplit_once(" at line ").unwrap_or((&message, ""));
        invalid(cause).at_line(self.line())
    }

    fn pass(&mut self, bytes: usize) -> Result<(), Diagnostic> {
        self.0.advance(bytes);
        // Joining two files leaves the second one's byte-order mark between rows.
        self.0.skip(|c| c.is_whitespace() || c == '\u{feff}')
    }
}

/// The value at the start of `text`, and its length.
fn parse<T: DeserializeOwned>(text: &str) -> serde_json::Result<(T, usize)> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter();
    let error = match stream.next() {
        Some(Ok(value)) => return Ok((value, stream.byte_offset())),
        Some(Err(error)) => error,
        None => return Err(serde::de::Error::custom("the file ends here")),
    };
    let Some(length) = length_of_value(text) else {
        return Err(error);
    };
    let value = serde_json::from_str(&nan_as_null(text[..length].to_owned()))?;
    Ok((value, length))
}

/// Where the value at the start of `text` ends, going by its brackets alone. `None` if it does not end in `text`.
fn length_of_value(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    for token in TOKEN.find_iter(text) {
        match token.as_str() {
            "[" | "{" => depth += 1,
            "]" | "}" => depth = depth.saturating_sub(1),
            // A string that reaches the end of the text may not be whole, even if it stops at a backslash.
            string if string.starts_with('"') && matches!(&text[token.end()..], "" | "\\") => return None,
            _ => {}
        }
        if depth == 0 {
            return Some(token.end());
        }
    }
    None
}
