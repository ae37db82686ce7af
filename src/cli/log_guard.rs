//! Keeps printed text from being taken for a command to the CI system that reads the log.
//!
//! GitHub Actions obeys a line that starts with `::`, after any white space, and `##[` anywhere in a line. Azure
//! Pipelines obeys `##vso[`. `bench` prints text from servers, models and data files, so all its output passes through
//! here last, after any wrapping.

use std::borrow::Cow;
use std::io::{self, Write};

/// How to write the bracket of a command that may stand anywhere in a line.
#[derive(Clone, Copy)]
pub enum Reader {
    Person,
    /// In JSON such a command can only be inside a string, where this escape leaves the value as it was.
    Program,
}

/// Writes lines with any commands in them defused. It must be flushed.
pub struct LogGuard<W> {
    out: W,
    reader: Reader,
    /// The last line so far. A command could be split between two writes.
    unfinished: Vec<u8>,
}

impl<W: Write> LogGuard<W> {
    pub fn new(out: W, reader: Reader) -> Self {
        Self {
            out,
            reader,
            unfinished: Vec::new(),
        }
    }

    fn write_unfinished(&mut self) -> io::Result<()> {
        let text = String::from_utf8_lossy(&self.unfinished);
        self.out.write_all(defuse(&text, self.reader).as_bytes())?;
        self.unfinished.clear();
        Ok(())
    }
}

impl<W: Write> Write for LogGuard<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.unfinished.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                self.write_unfinished()?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.write_unfinished()?;
        self.out.flush()
    }
}

pub fn defuse(text: &str, reader: Reader) -> Cow<'_, str> {
    if !text.contains("::") && !text.contains("##") {
        return text.into();
    }
    let bracket = match reader {
        Reader::Person => r"\[",
        Reader::Program => r"\u005b",
    };
    let mut defused = String::with_capacity(text.len());
    for line in text.split_inclusive(['\n', '\r']) {
        if line.trim_start().starts_with("::") {
            defused += &line.replacen("::", r"\::", 1);
        } else {
            defused += line;
        }
    }
    for opening in ["##", "##vso"] {
        defused = defused.replace(&format!("{opening}["), &format!("{opening}{bracket}"));
    }
    defused.into()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn no_line_is_left_that_a_ci_system_would_obey() {
        let printed = "::error::a\n \u{a0}::stop-commands::b\r::c\nsaid ##[error]d ##vso[task.x]e";
        let expected = "\\::error::a\n \u{a0}\\::stop-commands::b\r\\::c\nsaid ##\\[error]d ##vso\\[task.x]e";
        assert_eq!(defuse(printed, Reader::Person), expected);
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        let printed = "## Results\nstd::fmt at http://[::1]:80\n";
        assert_eq!(defuse(printed, Reader::Person), printed);
    }

    #[test]
    fn json_keeps_its_values_even_when_it_is_written_a_byte_at_a_time() {
        let value = json!({"reply": "é\n::error::a ##[error]b"});
        let mut printed = Vec::new();
        let mut guard = LogGuard::new(&mut printed, Reader::Program);
        for byte in format!("{value:#}").bytes() {
            guard.write_all(&[byte]).unwrap();
        }
        guard.flush().unwrap();
        let printed = String::from_utf8(printed).unwrap();
        assert!(!printed.contains("##["));
        assert_eq!(printed.parse::<Value>().unwrap(), value);
    }
}
