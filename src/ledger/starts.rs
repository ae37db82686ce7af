//! A note of each journal that a confirmatory run begins, inside the git directory.
//!
//! `git stash` and `git clean` can remove a run, or the part of it since the last commit, together with its lines in the
//! run list. They leave these notes alone.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::run_list::{Entry, RunList};
use super::sealed::Seal;
use crate::error::Result;
use crate::journal::{Extent, JournalName, Kind, Run, Shard};
use crate::notice::{HistoryNotice, Notice};
use crate::store::{Line, Stored, append_line, git, now, read_lines};

#[derive(Serialize, Deserialize)]
struct StartNote {
    format: u64,
    at: Timestamp,
    run: String,
    /// The name of the journal's file.
    journal: String,
    /// The hashes of the plan, of each track's items, and of each held-out track's suite and seed. Two runs that share
    /// any of them are tries at the same thing, even if the plan was edited in between.
    subjects: Vec<String>,
}

impl Line for StartNote {
    const STORED: Stored = Stored::StartNote;
    const SKIPS_TORN_LINE: bool = true;
}

/// Puts the journals that one invocation writes on the seal's run list, and notes them in the git directory.
pub struct JournalRegister<'a> {
    run_list: &'a mut RunList,
    run: String,
    subjects: Vec<String>,
    /// `None` outside a git repository, and for a run that decides nothing.
    notes_file: Option<PathBuf>,
}

impl Seal {
    pub fn register_for(&mut self, run: &Run) -> JournalRegister<'_> {
        let notes_file = match run.stored.kind {
            Kind::Confirmatory => git::own_folder(self.root.path()),
            Kind::Replication | Kind::Exploratory => None,
        };
        let mut subjects = vec![run.stored.snapshot.plan_hash()];
        for drawn in run.stored.snapshot.tracks.values().filter(|drawn| drawn.n > 0) {
            subjects.push(drawn.items.clone());
            subjects.extend(drawn.held_out_set.clone());
        }
        JournalRegister {
            notes_file: notes_file.map(|folder| folder.join(format!("{}.starts.jsonl", self.lock.id))),
            run_list: &mut self.run_list,
            run: run.name().to_owned(),
            subjects,
        }
    }
}

impl JournalRegister<'_> {
    /// A deviation for each earlier try at the same thing that is no longer here. `shard` is this invocation's.
    pub fn missing_tries(&self, shard: Option<Shard>) -> Vec<Notice> {
        let Some(file) = &self.notes_file else {
            return Vec::new();
        };
        // A git directory that cannot be read or written, as in some containers, must not stop a run.
        let notes: Vec<StartNote> = read_lines(file).unwrap_or_default();
        let is_listed = |note: &StartNote| {
            let mut entries = self.run_list.entries.iter();
            entries.any(|entry| matches!(entry, Entry::Journal { extent, .. } if extent.file == note.journal))
        };
        let mut missing: Vec<StartNote> = notes.into_iter().filter(|note| !is_listed(note)).collect();
        missing.retain(|note| note.subjects.iter().any(|subject| self.subjects.contains(subject)));
        missing.retain(|note| !(note.run == self.run && are_siblings(JournalName::of(&note.journal).shard, shard)));
        let notices = first_of_each_try(&missing).map(|note| HistoryNotice::RunMissing {
            run: note.run.clone(),
            at: note.at,
        });
        notices.map(Notice::from).collect()
    }

    /// Takes a journal's extent, when the file is opened and when it is closed.
    pub fn list(&mut self, extent: Extent) -> Result<()> {
        let note = StartNote {
            format: Stored::StartNote.latest_format(),
            at: now(),
            run: self.run.clone(),
            journal: extent.file.clone(),
            subjects: self.subjects.clone(),
        };
        let has_just_begun = extent.records == 1;
        let run = self.run.clone();
        self.run_list.add(Entry::Journal { run, extent })?;
        if has_just_begun && let Some(file) = &self.notes_file {
            append_line(file, &note).ok();
        }
        Ok(())
    }
}

/// Worktrees share the notes, and each may run another shard of one run.
fn are_siblings(one: Option<Shard>, other: Option<Shard>) -> bool {
    one.zip(other)
        .is_some_and(|(one, other)| one != other && one.count() == other.count())
}

/// A run that was resumed has several journals, with rising numbers, and is still one try.
fn first_of_each_try(notes: &[StartNote]) -> impl Iterator<Item = &StartNote> {
    let number = |note: &StartNote| JournalName::of(&note.journal).number;
    let tries = notes.chunk_by(move |earlier, later| earlier.run == later.run && number(earlier) < number(later));
    tries.map(|journals| &journals[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_journal_whose_number_does_not_rise_begins_another_try() {
        let notes = ["0001-a", "0002-b", "0001-c", "0001-d", "0002-e"].map(|journal| StartNote {
            format: 1,
            at: Timestamp::UNIX_EPOCH,
            run: "001".to_owned(),
            journal: journal.to_owned(),
            subjects: Vec::new(),
        });
        let firsts: Vec<&str> = first_of_each_try(&notes).map(|note| note.journal.as_str()).collect();
        assert_eq!(firsts, ["0001-a", "0001-c", "0001-d"]);
    }

    #[test]
    fn only_another_shard_of_as_many_is_a_sibling() {
        let first = "1/2".parse().ok();
        let others = ["2/2", "1/2", "2/3", "none"].map(|other| are_siblings(first, other.parse().ok()));
        assert_eq!(others, [true, false, false, false]);
    }
}
