//! `sealed/ID.lock.json`: the sealed plan, and whether today's files still match it.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Entry, Items, RunList};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::prereg::{Prereg, Root, Snapshot, changes, digest};
use crate::store::{Stored, digest_file, now, write_json};

pub struct Seal {
    pub root: Root,
    pub lock: SealFile,
    pub run_list: RunList,
}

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
    pub(super) fn file(root: &Root, id: &str) -> PathBuf {
        root.sealed().join(format!("{id}.lock.json"))
    }

    /// Reads the file without checking it against anything. Also gives the hash of its values.
    pub(super) fn read(root: &Root, id: &str) -> Result<Option<(Self, String)>> {
        let file = Self::file(root, id);
        let damaged =
            |error: &dyn std::fmt::Display| Error::damaged(&file, format!("this seal cannot be read: {error}"));
        let bytes = match std::fs::read(&file) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|error| damaged(&error))?,
        };
        let values: serde_json::Value = serde_json::from_slice(&bytes).map_err(|error| damaged(&error))?;
        values["format"]
            .as_u64()
            .map_or(Ok(()), |format| Stored::Seal.check_format(&file, format))?;
        let lock: Self = serde_json::from_slice(&bytes).map_err(|error| damaged(&error))?;
        Ok(Some((lock, digest(&values))))
    }
}

impl Seal {
    /// Stores a seal. The list comes first, so that a crash between the two writes leaves the old seal whole.
    pub(super) fn write(
        root: &Root,
        id: &str,
        snapshot: Snapshot,
        history: Vec<Amendment>,
        mut run_list: RunList,
    ) -> Result<Self> {
        let lock = SealFile {
            format: Stored::Seal.latest_format(),
            id: id.to_owned(),
            sealed_at: now(),
            hash: snapshot.hash(),
            snapshot,
            history,
        };
        run_list.add(Entry::Sealed {
            format: Stored::RunList.latest_format(),
            at: lock.sealed_at,
            lock: digest(&json!(lock)),
        })?;
        write_json(&SealFile::file(root, id), &lock)?;
        Ok(Self {
            root: root.clone(),
            lock,
            run_list,
        })
    }

    /// Reads a seal and checks it in itself. `None` if the prereg has never been sealed.
    pub fn read(root: &Root, id: &str) -> Result<Option<Self>> {
        let (file, found) = (SealFile::file(root, id), SealFile::read(root, id)?);
        let run_list = RunList::read(root, id)?;
        let Some((lock, values)) = found else {
            return match run_list.with_stored_runs(root, id).first() {
                Some(run) => Err(Error::damaged(
                    &file,
                    format!("this seal is missing, although run {run} was made under it"),
                )),
                None => Ok(None),
            };
        };
        if !run_list.file.is_file() {
            return Err(Error::damaged(
                &run_list.file,
                "this list of the seal's runs was deleted, or never committed",
            ));
        }
        let listed = run_list
            .entries
            .iter()
            .rposition(|entry| matches!(entry, Entry::Sealed { lock, .. } if *lock == values));
        let Some(listed) = listed.filter(|_| lock.hash == lock.snapshot.hash() && lock.id == id) else {
            return Err(Error::damaged(
                &file,
                "this seal is not one that its list of runs holds: one of the two was edited",
            ));
        };
        let mut under_later_seal = run_list.entries[listed + 1..]
            .iter()
            .skip_while(|entry| !matches!(entry, Entry::Sealed { .. }));
        if under_later_seal
            .any(|entry| matches!(entry, Entry::Began { experiment, .. } if *experiment != lock.snapshot.plan_hash()))
        {
            return Err(Error::damaged(
                &file,
                "this seal was put back after a run under a later one",
            ));
        }
        Ok(Some(Self {
            root: root.clone(),
            lock,
            run_list,
        }))
    }

    /// Reads a prereg's seal, and refuses it unless the plan, its files and its frozen items are as they were sealed.
    pub fn open(prereg: &Prereg) -> Result<Option<Self>> {
        let id = &prereg.plan.id;
        let Some(seal) = Self::read(&prereg.root, id)? else {
            return Ok(None);
        };
        let edits = seal.edits(prereg);
        if !edits.is_empty() {
            let fix = format!("undo the edit, or record it: bench seal {id} --amend --reason TEXT");
            let problem = format!("the seal is broken: changed since sealing: {}", edits.join("; "));
            return Err(Error::Broken(Diagnostic::new(problem, fix).in_file(prereg.file())));
        }
        Items::check(&seal)?;
        Ok(Some(seal))
    }

    /// The same for a command that has nothing to do without a seal.
    pub fn require(prereg: &Prereg) -> Result<Self> {
        let id = &prereg.plan.id;
        Self::open(prereg)?.ok_or_else(|| {
            Error::unfinished(
                format!("`{id}` has no sealed run yet"),
                format!("run it: bench run {id}"),
            )
        })
    }

    /// What differs between today's plan and the sealed one. A file that is not there does not differ.
    pub(super) fn edits(&self, prereg: &Prereg) -> Vec<String> {
        let mut edits = changes(&self.lock.snapshot.plan, &prereg.plan.values);
        for (file, sealed) in self.lock.snapshot.tracks.values().flat_map(|drawn| &drawn.files) {
            if digest_file(&self.root.path().join(file)).is_ok_and(|today| today != *sealed) {
                edits.push(format!("the content of {file}"));
            }
        }
        edits.dedup();
        edits
    }

    pub fn short_hash(&self) -> &str {
        &self.lock.hash[..12]
    }

    pub fn results(&self) -> PathBuf {
        self.root.results().join(&self.lock.id)
    }
}
