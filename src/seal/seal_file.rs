//! `sealed/ID.lock.json`: the sealed plan, with the hashes of its items and its amendments.

use std::fmt::Display;
use std::io::ErrorKind;

use indexmap::IndexMap;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::rows::FrozenRows;
use crate::error::{Error, Result};
use crate::notice::HistoryNotice;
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub closed: Option<Closing>,
    /// By track, the rows of its question file that are frozen. The first edition kept none.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub rows: IndexMap<String, FrozenRows>,
}

/// A decision that was made final.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Closing {
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// The run whose decision it is.
    pub run: String,
    pub reason: String,
    /// What had already changed since that run.
    pub changed: Vec<String>,
    /// The run's journals. A git merge may bring others into its folder, and those are no part of the decision.
    pub journals: Vec<String>,
}

impl Closing {
    pub fn deviation(&self) -> Option<HistoryNotice> {
        (!self.changed.is_empty()).then(|| HistoryNotice::ClosedStale {
            at: self.at,
            reason: self.reason.clone(),
            changed: self.changed.clone(),
        })
    }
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
    pub fn new(id: &str, snapshot: Snapshot, rows: IndexMap<String, FrozenRows>, history: Vec<Amendment>) -> Self {
        Self {
            format: Stored::Seal.latest_format(),
            id: id.to_owned(),
            sealed_at: now(),
            hash: snapshot.hash(),
            snapshot,
            history,
            closed: None,
            rows,
        }
    }

    #[must_use]
    pub fn with_closing(self, closing: Closing) -> Self {
        Self {
            format: Stored::Seal.latest_format(),
            closed: Some(closing),
            ..self
        }
    }

    /// Reads the file without checking it against anything. Also gives the hash of all its values as they are stored.
    pub fn read(root: &Root, id: &str) -> Result<Option<(Self, String)>> {
        let file = root.seal_file(id);
        let damaged = |error: &dyn Display| Error::damaged(&file, format!("this seal cannot be read: {error}"));
        let bytes = match std::fs::read(&file) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(Error::unreadable(&file, &error)),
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
        write_json(&root.seal_file(&self.id), self)
    }

    pub fn has_given_up(&self, run: &str) -> bool {
        let mut given_up = self.history.iter().flat_map(|amendment| &amendment.given_up);
        given_up.any(|name| name == run)
    }
}
