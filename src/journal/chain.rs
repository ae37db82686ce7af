//! The hash chain of a journal file. Its first line is `{"format":2}`, and each later one is `{"hash":"…",…}`.
//!
//! A hash is SHA-256 over the previous hash, as 32 bytes (zeros for the first), and the line from the comma after its
//! own hash to its closing brace. Line ends are not hashed.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::line::Format;
use crate::error::{Error, Result};
use crate::store::Stored;

const OPENING: &[u8] = b"{\"hash\":\"";
const HASH: std::ops::Range<usize> = OPENING.len()..OPENING.len() + 64;
/// Where the hashed part starts: at the comma after the hash's closing quote.
const BODY: usize = HASH.end + 1;

/// How far a file reaches: its number of records, and the hash of the last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    pub file: String,
    pub records: u64,
    pub hash: String,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Chain {
    hash: [u8; 32],
    records: u64,
}

impl Chain {
    pub fn first_line() -> String {
        format!("{{\"format\":{}}}\n", Stored::Journal.latest_format())
    }

    /// Adds a line to `out`, with its hash and its line end. `write_object` writes the rest as one JSON object.
    pub fn write(&mut self, out: &mut Vec<u8>, write_object: impl FnOnce(&mut Vec<u8>)) {
        let start = out.len();
        out.extend_from_slice(OPENING);
        out.resize(start + BODY, b'"');
        write_object(out);
        let line = &mut out[start..];
        line[BODY] = b',';
        *self = self.followed_by(&line[BODY..]);
        line[HASH].copy_from_slice(&self.hex());
        out.push(b'\n');
    }

    pub fn extent(&self, file: &Path) -> Extent {
        Extent {
            file: file.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            records: self.records,
            hash: hex::encode(self.hash),
        }
    }

    /// The chain with `line` added, if the line's hash follows from it.
    fn check(self, line: &[u8]) -> Option<Self> {
        let body = line.get(BODY..)?;
        let next = self.followed_by(body);
        let is_framed = line.starts_with(OPENING) && line[HASH.end] == b'"' && body.starts_with(b",");
        (is_framed && line[HASH] == next.hex()).then_some(next)
    }

    fn followed_by(self, body: &[u8]) -> Self {
        let hash = Sha256::new().chain_update(self.hash).chain_update(body).finalize();
        Self {
            hash: hash.into(),
            records: self.records + 1,
        }
    }

    fn hex(&self) -> [u8; 64] {
        let mut text = [0; 64];
        hex::encode_to_slice(self.hash, &mut text).expect("two digits a byte");
        text
    }
}

/// Turns what follows a line's hash back into a JSON object.
pub(super) fn object_in(line: &mut [u8]) -> &[u8] {
    let body = line.get_mut(BODY..).unwrap_or_default();
    if let Some(comma) = body.first_mut() {
        *comma = b'{';
    }
    body
}

/// Reads a journal file line by line, and checks each line against its hash.
pub(super) struct Reader<'a> {
    path: &'a Path,
    /// How far the seal's list of runs says that the file reaches.
    listed: Option<&'a Extent>,
    file: BufReader<File>,
    chain: Chain,
    line: Vec<u8>,
    line_number: usize,
    /// Where the line that was read last starts in the file.
    line_start: usize,
}

/// A line whose hash is right.
pub(super) struct Checked<'a> {
    pub json: &'a [u8],
    pub start: u32,
    pub len: u32,
}

#[derive(Deserialize)]
struct FirstLine {
    format: u64,
}

impl<'a> Reader<'a> {
    pub fn open(path: &'a Path, listed: Option<&'a Extent>) -> Result<Self> {
        let file = File::open(path).map_err(|error| Error::unreadable(path, &error))?;
        Ok(Self {
            path,
            listed,
            file: BufReader::with_capacity(1 << 16, file),
            chain: Chain::default(),
            line: Vec::new(),
            line_number: 0,
            line_start: 0,
        })
    }

    /// Reads the first line. `None` if the writer was killed before it had written that.
    pub fn format(&mut self) -> Result<Option<Format>> {
        self.read_line()?;
        match serde_json::from_slice(&self.line) {
            Ok(FirstLine { format }) => {
                Stored::Journal.check_format(self.path, format)?;
                Ok(Some(Format::numbered(format)))
            }
            Err(_) if self.may_be_torn() => Ok(None),
            Err(_) => Err(self.damage("does not give its format")),
        }
    }

    pub fn next_line(&mut self) -> Result<Option<Checked<'_>>> {
        self.read_line()?;
        let len = self.line.trim_ascii_end().len();
        self.chain = match self.chain.check(&self.line[..len]) {
            Some(chain) => chain,
            None if self.may_be_torn() => return Ok(None),
            None => return Err(self.damage("does not match its hash: the journal was changed")),
        };
        if let Some(listed) = self.listed
            && listed.records == self.chain.records
            && listed.hash.as_bytes() != self.chain.hex()
        {
            return Err(self.damage("is not the one that the seal's list of runs holds"));
        }
        if u32::try_from(self.line_start + len).is_err() {
            return Err(self.damage("is past the size of any journal"));
        }
        Ok(Some(Checked {
            json: object_in(&mut self.line[..len]),
            start: self.line_start as u32,
            len: len as u32,
        }))
    }

    /// How far the file reached, which must be at least as far as it is listed.
    pub fn finish(self) -> Result<Extent> {
        let found = self.chain.records;
        match self.listed {
            Some(Extent { records, .. }) if found < *records => {
                let problem =
                    format!("this journal was shortened: it has {found} of the {records} records that it had");
                Err(Error::damaged(self.path, problem))
            }
            _ => Ok(self.chain.extent(self.path)),
        }
    }

    /// An error about the line that was read last. `problem` goes on from "line 7 of this journal".
    pub fn damage(&self, problem: &str) -> Error {
        let problem = format!("line {} of this journal {problem}", self.line_number);
        Error::damaged(self.path, problem)
    }

    fn read_line(&mut self) -> Result<()> {
        self.line_start += self.line.len();
        self.line_number += 1;
        self.line.clear();
        let read = self.file.read_until(b'\n', &mut self.line);
        read.map(drop).map_err(|error| Error::unreadable(self.path, &error))
    }

    /// A writer that was killed leaves a last line without its end.
    fn may_be_torn(&self) -> bool {
        !self.line.ends_with(b"\n")
    }
}
