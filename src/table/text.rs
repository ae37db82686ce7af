//! A user's file as text, read a piece at a time so that memory does not grow with the file.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use flate2::read::MultiGzDecoder;

use super::packed::UnpackedSize;
use super::row::check_size;
use crate::diagnostic::Diagnostic;

pub(super) const PIECE: usize = 1 << 20;

const COMMON_ENCODINGS: [&str; 8] = [
    "utf-8",
    "utf-16le",
    "utf-16be",
    "windows-1252",
    "latin1",
    "macintosh",
    "shift_jis",
    "gbk",
];

/// The whole text of `file`: a byte-order mark decides, then `encoding`, and otherwise it is UTF-8.
pub fn read_text(file: &Path, encoding: Option<&str>) -> Result<String, Diagnostic> {
    let text = Text::open(file, encoding_named(encoding)?, false)?;
    text.read_past(usize::MAX).map_err(|e| e.in_file(file))
}

pub(super) fn encoding_named(label: Option<&str>) -> Result<&'static Encoding, Diagnostic> {
    let Some(label) = label else { return Ok(UTF_8) };
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| Diagnostic::unknown("encoding", label, COMMON_ENCODINGS).under(["encoding"]))
}

pub(super) fn open_regular(file: &Path) -> Result<File, Diagnostic> {
    // A pipe or a device may never end.
    if file.metadata().is_ok_and(|found| !found.is_file()) {
        return Err(Diagnostic::new("this is not a regular file", "name a file, not a folder or a pipe").in_file(file));
    }
    File::open(file).map_err(|error| Diagnostic::unreadable(file, &error))
}

/// A window that moves through a file's text.
pub(super) struct Text {
    source: Box<dyn Read>,
    decoder: Decoder,
    window: String,
    /// How much of the window has been passed.
    passed: usize,
    /// The line on which the rest of the window starts.
    line: usize,
    reaches_end: bool,
}

impl Text {
    /// Opens the file, with its first piece in the window.
    pub fn open(file: &Path, encoding: &'static Encoding, is_gzipped: bool) -> Result<Self, Diagnostic> {
        let mut opened = open_regular(file)?;
        let source: Box<dyn Read> = if is_gzipped {
            // Unpacking is much quicker than reading rows, so a damaged or oversized file is refused first.
            let measured = UnpackedSize::default().add_stream(MultiGzDecoder::new(&opened), "a gzip file");
            measured.map_err(|e| e.in_file(file))?;
            opened.rewind().map_err(|error| Diagnostic::unreadable(file, &error))?;
            Box::new(MultiGzDecoder::new(opened))
        } else {
            Box::new(opened)
        };
        let mut text = Self {
            source,
            decoder: encoding.new_decoder(),
            window: String::new(),
            passed: 0,
            line: 1,
            reaches_end: false,
        };
        text.read_piece().map_err(|e| e.in_file(file))?;
        Ok(text)
    }

    /// What is in the window and has not been passed.
    pub fn rest(&self) -> &str {
        &self.window[self.passed..]
    }

    pub fn line(&self) -> usize {
        self.line
    }

    /// Whether the window holds all that is left of the file.
    pub fn reaches_end(&self) -> bool {
        self.reaches_end
    }

    pub fn advance(&mut self, bytes: usize) {
        self.line += line_ends(self.rest(), 0..bytes);
        self.passed += bytes;
    }

    /// Passes the characters that are `ignored`, however far they go on. The window is then empty only at the end.
    pub fn skip(&mut self, ignored: impl Fn(char) -> bool) -> Result<(), Diagnostic> {
        loop {
            let rest = self.rest();
            let length = rest.len() - rest.trim_start_matches(&ignored).len();
            if length < rest.len() || self.reaches_end {
                self.advance(length);
                return Ok(());
            }
            // A final CR waits for the next piece, which may begin with its LF.
            self.advance(rest.strip_suffix('\r').unwrap_or(rest).len());
            self.read_piece()?;
        }
    }

    /// Widens the window, because the row at its start goes on past its end.
    pub fn widen(&mut self) -> Result<(), Diagnostic> {
        if self.reaches_end {
            return Ok(());
        }
        check_size(self.line, self.rest().len())?;
        self.read_piece()
    }

    /// The whole text, or as much of it as shows that it has more than `bytes`.
    pub fn read_past(mut self, bytes: usize) -> Result<String, Diagnostic> {
        while !self.reaches_end && self.window.len() <= bytes {
            self.read_piece()?;
        }
        Ok(self.window)
    }

    fn read_piece(&mut self) -> Result<(), Diagnostic> {
        self.window.drain(..self.passed);
        self.passed = 0;

        let mut bytes = Vec::new();
        let read = self.source.by_ref().take(PIECE as u64).read_to_end(&mut bytes);
        read.map_err(|error| Diagnostic::new(format!("cannot read this file: {error}"), "check it, and try again"))?;
        self.reaches_end = bytes.len() < PIECE;

        let room = self.decoder.max_utf8_buffer_length_without_replacement(bytes.len());
        let mut piece = String::with_capacity(room.expect("a piece is far smaller than the address space"));
        let (decoded, _) = self
            .decoder
            .decode_to_string_without_replacement(&bytes, &mut piece, self.reaches_end);
        let piece_start = self.window.len();
        self.window += &piece;

        let encoding = self.decoder.encoding().name();
        if decoded != DecoderResult::InputEmpty {
            let problem = format!("this file has bytes that are not {encoding}");
            return Err(self.wrong_encoding(problem, self.window.len(), "windows-1252"));
        }
        if let Some(offset) = piece.find('\0') {
            let problem = format!("this file has NUL bytes, so it is not {encoding} text");
            let mistake = self.wrong_encoding(problem, piece_start + offset, "utf-16le");
            let fix = format!("remove them if they are stray, or else {}", mistake.fix());
            return Err(mistake.with_fix(fix));
        }
        Ok(())
    }

    fn wrong_encoding(&self, problem: String, offset: usize, example: &str) -> Diagnostic {
        let fix = format!("save it as UTF-8; a question suite can instead name its `encoding`, such as `{example}`");
        Diagnostic::new(problem, fix).at_line(self.line + line_ends(&self.window, 0..offset))
    }
}

/// How many lines end within these bytes of `text`. LF, CRLF and a lone CR each end a line.
pub(super) fn line_ends(text: &str, bytes: std::ops::Range<usize>) -> usize {
    let text = text.as_bytes();
    let ends_line = |&at: &usize| match text[at] {
        b'\r' => text.get(at + 1) != Some(&b'\n'),
        byte => byte == b'\n',
    };
    (bytes.start..bytes.end.min(text.len())).filter(ends_line).count()
}
