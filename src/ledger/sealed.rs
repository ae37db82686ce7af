//! A seal with its list of runs, and whether today's prereg and files still match it.

use std::path::PathBuf;

use itertools::Itertools;

use super::run_list::{Entry, RunList};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::journal::{Kind, Run};
use crate::prereg::{Prereg, Root, Snapshot, changes};
use crate::seal::{Items, SealFile, changed_rows, edited_files, restore_items};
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
        let found = SealFile::read(root, id)?;
        let run_list = RunList::read(root, id)?;
        let Some((lock, digest)) = found else {
            let Some(run) = run_list.with_stored_runs().into_iter().next() else {
                return Ok(None);
            };
            let problem = format!("this seal is missing, although run {run} was made under it");
            return Err(Error::damaged(&root.seal_file(id), problem));
        };
        if !run_list.file().is_file() {
            let problem = "this list of the seal's runs was deleted, or never committed";
            return Err(Error::damaged(&run_list.file(), problem));
        }
        let seal = Self {
            root: root.clone(),
            lock,
            run_list,
        };
        match seal.disagreement(id, &digest) {
            Some(problem) => Err(Error::damaged(&root.seal_file(id), problem)),
            None => Ok(Some(seal)),
        }
    }

    /// How the lock, whose values have this digest, disagrees with its list of runs.
    fn disagreement(&self, id: &str, digest: &str) -> Option<&'static str> {
        const EDITED: &str = "this seal does not match its list of runs: one of the two was edited";
        let entries = &self.run_list.entries;
        let is_this_lock = |entry: &Entry| matches!(entry, Entry::Sealed { lock, .. } if lock == digest);
        let Some(listed_at) = entries.iter().rposition(is_this_lock) else {
            return Some(EDITED);
        };
        if self.lock.hash != self.lock.snapshot.hash() || self.lock.id != id || !self.lists_its_items() {
            return Some(EDITED);
        }
        let plan_hash = self.lock.snapshot.plan_hash();
        let was_replaced = entries[listed_at + 1..]
            .iter()
            .skip_while(|entry| !matches!(entry, Entry::Sealed { .. }))
            .any(|entry| matches!(entry, Entry::Began { experiment, .. } if *experiment != plan_hash));
        was_replaced.then_some("this seal was put back after a run under a later one")
    }

    fn lists_its_items(&self) -> bool {
        let listed = self.run_list.entries.iter().filter_map(|entry| match entry {
            Entry::Items { identities } => Some(identities.digest()),
            _ => None,
        });
        let listed = listed.collect_vec();
        let mut needed = self.lock.snapshot.tracks.values().flat_map(|drawn| &drawn.identities);
        needed.all(|digest| listed.contains(digest))
    }

    /// Reads a prereg's seal, and refuses it unless the plan, its files and its frozen items are as they were sealed.
    pub fn open(prereg: &Prereg) -> Result<Option<Self>> {
        let Some(seal) = Self::read(&prereg.root, &prereg.plan.id)? else {
            return Ok(None);
        };
        let mut edits = changes(&seal.lock.snapshot.plan, &prereg.plan.values);
        if seal.lock.closed.is_none() {
            edits.extend(seal.edited_files(prereg)?);
        }
        if !edits.is_empty() {
            return Err(seal.broken_by(prereg, &edits));
        }
        seal.check_frozen_items()?;
        Ok(Some(seal))
    }

    /// The same for a command that has nothing to do without a seal.
    pub fn require(prereg: &Prereg) -> Result<Self> {
        Self::open(prereg)?.ok_or_else(|| never_run(&prereg.plan.id))
    }

    /// How the files that the seal covers differ today from what was sealed. A file that is not there does not differ.
    pub(super) fn edited_files(&self, prereg: &Prereg) -> Result<Vec<String>> {
        let tracks = self.lock.snapshot.tracks.values();
        let covered = tracks.flat_map(|drawn| edited_files(&self.root, drawn));
        let files = covered.chain(&prereg.edited_texts);
        let mut edits = files.map(|file| format!("the content of {file}")).collect_vec();
        edits.extend(changed_rows(&self.root, &self.lock)?.into_values());
        Ok(edits.into_iter().unique().collect())
    }

    /// Refuses to go on with `run` if a scoring program, or another file that was sealed for it, has been edited.
    pub fn check_files_of(&self, run: &Run) -> Result<()> {
        let tracks = run.stored.snapshot.tracks.values();
        let edited = tracks
            .flat_map(|drawn| edited_files(&self.root, drawn))
            .unique()
            .join(", ");
        // The first edition sealed no file that judging reads.
        if edited.is_empty() || run.stored.snapshot.is_first_release() {
            return Ok(());
        }
        let problem = format!("changed since run {} was sealed: {edited}", run.name());
        let fix = "undo the edit, so that every reply is scored in the same way";
        Err(Error::Broken(Diagnostic::new(problem, fix)))
    }

    pub(super) fn broken_by(&self, prereg: &Prereg, edits: &[String]) -> Error {
        let problem = format!("the seal is broken: changed since sealing: {}", edits.join("; "));
        Error::Broken(Diagnostic::new(problem, self.way_out(prereg)).in_file(prereg.file()))
    }

    /// What to do about a broken seal, and what that costs.
    fn way_out(&self, prereg: &Prereg) -> String {
        let id = &self.lock.id;
        if self.lock.closed.is_some() {
            return format!("undo the edit: `{id}` is closed, so a new plan needs a new `id`");
        }
        let amend = format!("`bench seal {id} --amend --reason TEXT`");
        let Some(run) = self.runs_of_this_plan().pop() else {
            return format!("undo the edit, or record it with {amend}");
        };
        let sealed = &self.lock.snapshot;
        let today = Snapshot {
            plan: prereg.plan.values.clone(),
            ..sealed.clone()
        };
        let files_are_as_sealed = self.edited_files(prereg).is_ok_and(|edits| edits.is_empty());
        if files_are_as_sealed && today.plan_hash() == sealed.plan_hash() {
            return format!("undo the edit, or record it with {amend}, which keeps run {run}");
        }
        if self.run_list.completed(&run).is_some() && prereg.own_changes_since(sealed).is_empty() {
            return format!(
                "undo the edit; or keep the decision of run {run} with `bench close {id} --reason TEXT`; \
                 or start again with {amend}, which gives up run {run}"
            );
        }
        format!("undo the edit, or start again with {amend}, which gives up run {run}")
    }

    /// The confirmatory runs that an amendment to another plan would give up, oldest first.
    pub fn runs_of_this_plan(&self) -> Vec<String> {
        let plan_hash = self.lock.snapshot.plan_hash();
        let mut runs = Vec::new();
        for (name, kind, experiment) in self.run_list.runs() {
            if kind == Kind::Confirmatory && experiment == plan_hash && !self.lock.has_given_up(name) {
                runs.push(name.to_owned());
            }
        }
        runs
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

pub(super) fn never_run(id: &str) -> Error {
    Error::unfinished(
        format!("`{id}` has no sealed run yet"),
        format!("run it: bench run {id}"),
    )
}
