//! The lines of a journal file: `{"format":1}`, then `{"hash":"…","EVENT":{…}}` for each record.
//!
//! A hash is SHA-256 over the previous hash, as 32 bytes (zeros for the first), and the line from the comma after its
//! own hash to its closing brace. Line ends are not hashed.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Record;
use crate::diagnostic::Diagnostic;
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

/// Where a record's line is, so that replay need not keep its text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Offset {
    pub(super) file: u32,
    pub(super) start: u32,
    pub(super) len: u32,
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

    fn then(self, body: &[u8]) -> Self {
        Self {
            hash: Sha256::new()
                .chain_update(self.hash)
                .chain_update(body)
                .finalize()
                .into(),
            records: self.records + 1,
        }
    }

    fn hex(&self) -> [u8; 64] {
        let mut text = [0; 64];
        hex::encode_to_slice(self.hash, &mut text).expect("two digits a byte");
        text
    }

    /// Adds a record's line, with its line end, to `out`.
    pub fn write(&mut self, record: &Record, out: &mut Vec<u8>) {
        let start = out.len();
        out.extend_from_slice(OPENING);
        out.resize(start + BODY, b'"');
        serde_json::to_writer(&mut *out, record).expect("a record has only text keys");
        let line = &mut out[start..];
        line[BODY] = b',';
        *self = self.then(&line[BODY..]);
        line[HASH].copy_from_slice(&self.hex());
        out.push(b'\n');
    }

    /// The chain with `line` added, if the line's hash follows from it.
    fn follow(self, line: &[u8]) -> Option<Self> {
        let next = self.then(line.get(BODY..).filter(|body| body.starts_with(b","))?);
        (line.starts_with(OPENING) && line[HASH] == next.hex() && line[HASH.end] == b'"').then_some(next)
    }

    pub fn records(&self) -> u64 {
        self.records
    }

    pub fn extent(&self, file: &str) -> Extent {
        Extent {
            file: file.to_owned(),
            records: self.records,
            hash: hex::encode(self.hash),
        }
    }
}

/// Reads the record of a line without its line end.
pub(super) fn parse(line: &mut [u8]) -> serde_json::Result<Record> {
    let body = line.get_mut(BODY..).unwrap_or_default();
    if let Some(comma) = body.first_mut() {
        *comma = b'{';
    }
    serde_json::from_slice(body)
}

/// Checks a file's chain, and hands over each record. It must reach at least as far as `listed`.
pub(super) fn replay(
    path: &Path,
    index: u32,
    listed: Option<&Extent>,
    mut apply: impl FnMut(Record, Offset) -> std::result::Result<(), String>,
) -> Result<Extent> {
    let unreadable = |error| Error::from(Diagnostic::unreadable(path, &error));
    let mut reader = BufReader::with_capacity(1 << 18, File::open(path).map_err(unreadable)?);
    let (mut chain, mut buffer, mut start) = (Chain::default(), Vec::new(), 0);
    for number in 1.. {
        buffer.clear();
        let size = reader.read_until(b'\n', &mut buffer).map_err(unreadable)?;
        let changed = |problem: &str| Error::damaged(path, format!("line {number} of this journal {problem}"));
        // A writer that was killed leaves a last line without its end.
        let may_be_torn = !buffer.ends_with(b"\n");
        let len = buffer.trim_ascii_end().len();
        let line = &mut buffer[..len];
        if number == 1 {
            match serde_json::from_slice::<serde_json::Value>(line)
                .ok()
                .and_then(|first| first["format"].as_u64())
            {
                Some(format) => Stored::Journal.check_format(path, format)?,
                None if may_be_torn => break,
                None => return Err(changed("does not give its format")),
            }
        } else {
            chain = match chain.follow(line) {
                Some(next) => next,
                None if may_be_torn => break,
                None => return Err(changed("does not match its hash: the journal was changed")),
            };
            if listed.is_some_and(|listed| listed.records == chain.records && listed.hash.as_bytes() != chain.hex()) {
                return Err(changed("is not the one that the seal's list of runs holds"));
            }
            let record = parse(line).map_err(|error| changed(&format!("cannot be read: {error}")))?;
            let place = u32::try_from(start).ok().zip(u32::try_from(len).ok());
            let (start, len) = place.ok_or_else(|| changed("is past the size of any journal"))?;
            apply(
                record,
                Offset {
                    file: index,
                    start,
                    len,
                },
            )
            .map_err(|problem| changed(&problem))?;
        }
        start += size;
    }
    match listed {
        Some(listed) if chain.records < listed.records => Err(Error::damaged(
            path,
            format!(
                "this journal was shortened: it has {} of the {} records that it had",
                chain.records, listed.records
            ),
        )),
        _ => Ok(chain.extent(&path.file_name().unwrap_or_default().to_string_lossy())),
    }
}
