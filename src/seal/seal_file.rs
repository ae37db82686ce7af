//! `sealed/ID.lock.json`: the sealed plan, with the hashes of its items and its amendments.

use std::fmt::Display;
use std::io::ErrorKind;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::prereg::{Root, Snapshot, digest};
use crate::store::{Stored, now, write_json};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SealFile {
    format: u64,
    pub id: String,
    pub sealed_at: Timestamp,
    /// The hash of the plan's values, its suites and its items.
    pub hash: String,
    #[serde(flatten)]
    pub snapshot: Snapshot,
    /// The amendments, oldest first.
    pub history: Vec<Amendment>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Amendment {
    pub at: Timestamp,
    pub reason: String,
    pub changes: Vec<String>,
    /// The hash of the seal that it replaced, if that could be read.
    pub replaced: Option<String>,
    /// The last run that had begun by then.
    pub after_run: Option<String>,
    /// Runs that were deleted or damaged, and no longer count.
    pub given_up: Vec<String>,
}

impl SealFile {
    pub fn new(id: &str, snapshot: Snapshot, history: Vec<Amendment>) -> Self {
        Self {
            format: Stored::Seal.latest_format(),
            id: id.to_owned(),
            sealed_at: now(),
            hash: snapshot.hash(),
            snapshot,
            history,
        }
    }

    pub fn path(root: &Root, id: &str) -> PathBuf {
        root.sealed().join(format!("{id}.lock.json"))
    }

    /// Reads the file without checking it against anything. Also gives the hash of all its values as they are stored.
    pub fn read(root: &Root, id: &str) -> Result<Option<(Self, String)>> {
        let file = Self::path(root, id);
        let damaged = |error: &dyn Display| Error::damaged(&file, format!("this seal cannot be read: {error}"));
        let bytes = match std::fs::read(&file) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(damaged(&error)),
        };
        let values: Value = serde_json::from_slice(&bytes).map_err(|error| damaged(&error))?;
        if let Some(format) = values["format"].as_u64() {
            Stored::Seal.check_format(&file, format)?;
        }
        let lock: Self = serde_json::from_slice(&bytes).map_err(|error| damaged(&error))?;
        Ok(Some((lock, digest(&values))))
    }

    /// The hash that [`read`](Self::read) will give once this is written.
    pub fn digest(&self) -> String {
        digest(&json!(self))
    }

    pub fn write(&self, root: &Root) -> Result<()> {
        write_json(&Self::path(root, &self.id), self)
    }

    pub fn has_given_up(&self, run: &str) -> bool {
        let mut given_up = self.history.iter().flat_map(|amendment| &amendment.given_up);
        given_up.any(|name| name == run)
    }
}
