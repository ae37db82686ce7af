//! A seal with its list of runs, and whether today's prereg and files still match it.

use std::path::PathBuf;

use super::run_list::{Entry, RunList};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::prereg::{Prereg, Root, changes};
use crate::seal::{Items, SealFile, restore_items};
use crate::store::{Stored, digest_file};

pub struct Seal {
    pub root: Root,
    pub lock: SealFile,
    pub run_list: RunList,
}

impl Seal {
    /// Stores a seal. The list comes first, so that a crash between the two writes leaves the old seal whole.
    pub(super) fn write(root: &Root, lock: SealFile, mut run_list: RunList) -> Result<Self> {
        run_list.add(Entry::Sealed {
            format: Stored::RunList.latest_format(),
            at: lock.sealed_at,
            lock: lock.digest(),
        })?;
        lock.write(root)?;
        Ok(Self {
            root: root.clone(),
            lock,
            run_list,
        })
    }

    /// Reads a seal, and checks that its lock and its list of runs agree. `None` if the prereg has never been sealed.
    pub fn read(root: &Root, id: &str) -> Result<Option<Self>> {
        let damaged = |problem: &str| Error::damaged(&SealFile::path(root, id), problem);
        let found = SealFile::read(root, id)?;
        let run_list = RunList::read(root, id)?;
        let Some((lock, digest)) = found else {
            return match run_list.with_stored_runs(root, id).first() {
                Some(run) => Err(damaged(&format!(
                    "this seal is missing, although run {run} was made under it"
                ))),
                None => Ok(None),
            };
        };
        if !run_list.file.is_file() {
            let problem = "this list of the seal's runs was deleted, or never committed";
            return Err(Error::damaged(&run_list.file, problem));
        }
        let is_this_lock = |entry: &Entry| matches!(entry, Entry::Sealed { lock, .. } if *lock == digest);
        let is_consistent = lock.hash == lock.snapshot.hash() && lock.id == id;
        let listed_at = match run_list.entries.iter().rposition(is_this_lock) {
            Some(position) if is_consistent => position,
            _ => {
                return Err(damaged(
                    "this seal does not match its list of runs: one of the two was edited",
                ));
            }
        };
        let plan_hash = lock.snapshot.plan_hash();
        let was_replaced = run_list.entries[listed_at + 1..]
            .iter()
            .skip_while(|entry| !matches!(entry, Entry::Sealed { .. }))
            .any(|entry| matches!(entry, Entry::Began { experiment, .. } if *experiment != plan_hash));
        if was_replaced {
            return Err(damaged("this seal was put back after a run under a later one"));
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
        seal.check_frozen_items()?;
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
        edits.extend(prereg.edited_texts.iter().map(|file| format!("the content of {file}")));
        edits.dedup();
        edits
    }

    /// Refuses frozen items that were edited. Missing ones are no fault: a fresh clone has none.
    pub(super) fn check_frozen_items(&self) -> Result<()> {
        let frozen = Items::frozen(&self.root, &self.lock.id);
        for (track, drawn) in &self.lock.snapshot.tracks {
            let file = frozen.file(track);
            if digest_file(&file).is_ok_and(|hash| hash != drawn.items) {
                let problem = "the seal is broken: these frozen items are not the ones that were sealed";
                let fix = "delete this file, and the next run draws the sealed items again";
                return Err(Error::Broken(Diagnostic::new(problem, fix).in_file(&file)));
            }
        }
        Ok(())
    }

    /// The frozen items. Any that are missing are drawn again first.
    pub fn items(&self) -> Result<Items> {
        restore_items(&self.root, &self.lock)
    }

    pub fn short_hash(&self) -> &str {
        &self.lock.hash[..12]
    }

    pub fn results(&self) -> PathBuf {
        self.root.results().join(&self.lock.id)
    }
}
