//! A user's file as text, and places in it as line numbers.

use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::diagnostic::Diagnostic;

/// The text of `file`: a byte-order mark decides, then `encoding`, and otherwise it is UTF-8.
pub fn read_text(file: &Path, encoding: Option<&str>) -> Result<String, Diagnostic> {
    let encoding = encoding.map_or(Ok(UTF_8), encoding_named)?;
    // A pipe or a device may never end.
    if file.metadata().is_ok_and(|found| !found.is_file()) {
        return Err(Diagnostic::new("this is not a regular file", "name a file, not a folder or a pipe").in_file(file));
    }
    let bytes = std::fs::read(file).map_err(|error| Diagnostic::unreadable(file, &error))?;
    let (text, used, malformed) = encoding.decode(&bytes);
    let refuse = |offset: usize, problem: String, example: &str| {
        let fix = format!("save it as UTF-8; a question suite can instead name its `encoding`, such as `{example}`");
        Diagnostic::new(problem, fix)
            .in_file(file)
            .at_line(Lines::new(&text).at(offset))
    };
    if malformed {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        return Err(refuse(
            offset,
            format!("this file has bytes that are not {}", used.name()),
            "windows-1252",
        ));
    }
    if let Some(offset) = text.find('\0') {
        return Err(refuse(
            offset,
            format!("this file has NUL bytes, so it is not {} text", used.name()),
            "utf-16le",
        ));
    }
    Ok(text.into_owned())
}

fn encoding_named(label: &str) -> Result<&'static Encoding, Diagnostic> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        let common = [
            "utf-8",
            "utf-16le",
            "utf-16be",
            "windows-1252",
            "latin1",
            "macintosh",
            "shift_jis",
            "gbk",
        ];
        Diagnostic::unknown("encoding", label, common).under(["encoding"])
    })
}

/// Counts lines from the last place asked for, so that a pass over a file reads it once.
pub(super) struct Lines<'a> {
    text: &'a [u8],
    offset: usize,
    line: usize,
}

impl<'a> Lines<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self {
            text: text.as_bytes(),
            offset: 0,
            line: 1,
        }
    }

    /// The line, from 1, of the byte at `offset`. LF, CRLF and a lone CR each end a line.
    pub(super) fn at(&mut self, offset: usize) -> usize {
        let offset = offset.min(self.text.len());
        let ends_line = |&at: &usize| match self.text[at] {
            b'\r' => self.text.get(at + 1) != Some(&b'\n'),
            byte => byte == b'\n',
        };
        self.line += (self.offset..offset).filter(ends_line).count();
        self.line -= (offset..self.offset).filter(ends_line).count();
        self.offset = offset;
        self.line
    }
}
