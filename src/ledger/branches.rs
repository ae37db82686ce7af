//! Separates two runs that git has merged into one folder, because two branches each ran the same seal.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use jiff::Timestamp;

use super::run_folders::next_run_name;
use super::run_list::{Entry, RunList};
use super::sealed::Seal;
use super::write_lock::WriteLock;
use crate::error::{Error, Result};
use crate::journal::{JournalName, Kind, Run, StoredPlan, copy_private_text, text_file_of};
use crate::store::{copy_file, remove_file};

/// The journals of one branch's run, by their file names, in the order of writing.
type Lineage = Vec<String>;

/// Keeps the run that began first under its name, and makes each other one a replication.
///
/// Gives the runs that it touched, oldest first, without their summaries and reports.
pub fn separate_branches(seal: &mut Seal, _: &WriteLock) -> Result<Vec<Run>> {
    let mut touched = finish_moves(&seal.run_list)?;
    for name in seal.runs() {
        if seal.open_run(&name).is_ok() {
            continue;
        }
        let branches = seal.branches_of(&name);
        let Some((first, others)) = branches.split_first() else {
            continue;
        };
        let mut names = seal.all_runs();
        for other in others {
            let (shared, moved) = other.iter().cloned().partition(|journal| first.contains(journal));
            let to = next_run_name(&names, Kind::Replication);
            names.push(to.clone());
            // The list comes first, so that the next merge can finish a move that a crash has cut short.
            seal.run_list.add(Entry::Moved {
                run: name.clone(),
                to,
                moved,
                shared,
            })?;
        }
        touched.extend(finish_moves(&seal.run_list)?);
    }
    let mut runs = Vec::new();
    for name in seal.runs().iter().filter(|name| touched.contains(name)) {
        let run = seal.open_run(name)?;
        run.clear_derived()?;
        seal.run_list.register_run(&run, &run.extents)?;
        seal.mark_complete(&run)?;
        runs.push(run);
    }
    Ok(runs)
}

/// Carries out each listed move whose journals are still in their first folder. Gives the runs at both ends.
fn finish_moves(run_list: &RunList) -> Result<Vec<String>> {
    let mut touched = Vec::new();
    let mut left_over = Vec::new();
    for entry in &run_list.entries {
        let Entry::Moved { run, to, moved, shared } = entry else {
            continue;
        };
        let source = run_list.folder_of(run);
        let in_source = |journal: &String| Run::journal_folder(&source).join(journal);
        // In a clone that has pulled the move, only the private text is left behind, since git does not have it.
        let is_left = |journal: &PathBuf| journal.is_file() || text_file_of(journal).is_file();
        if !moved.iter().map(in_source).any(|journal| is_left(&journal)) {
            continue;
        }
        let target = run_list.folder_of(to);
        StoredPlan::read(&source)?.into_replication(to).write(&target)?;
        for journal in shared.iter().chain(moved) {
            copy_journal(&in_source(journal), &Run::journal_folder(&target).join(journal))?;
        }
        left_over.extend(moved.iter().map(in_source));
        touched.extend([run.clone(), to.clone()]);
    }
    // Several branches may share a journal, so none is removed before all have their copy.
    for journal in left_over {
        remove_file(&text_file_of(&journal))?;
        remove_file(&journal)?;
    }
    Ok(touched)
}

/// Copies whichever of a journal and its private text is here.
fn copy_journal(source: &Path, target: &Path) -> Result<()> {
    copy_private_text(source, target)?;
    if source.is_file() {
        copy_file(source, target)?;
    }
    Ok(())
}

impl Seal {
    /// The runs in one folder, starting with the one that keeps its name: the closed one, or else the first to begin.
    fn branches_of(&self, name: &str) -> Vec<Lineage> {
        let mut branches = self.run_list.branches_of(name);
        let Some(closed) = self.closed_journals_among_others(name) else {
            return branches;
        };
        if branches.is_empty() {
            branches.push(self.run_list.journals_of(name));
        }
        branches.retain(|branch| !branch.iter().all(|journal| closed.contains(journal)));
        branches.insert(0, closed.clone());
        branches
    }

    /// The journals that the run was closed with, if another branch has added more since.
    pub(super) fn closed_journals_among_others(&self, name: &str) -> Option<&Lineage> {
        let closing = self.lock.closed.as_ref().filter(|closing| closing.run == name)?;
        let has_others = self
            .run_list
            .journals_of(name)
            .iter()
            .any(|journal| !closing.journals.contains(journal));
        has_others.then_some(&closing.journals)
    }
}

impl RunList {
    fn journals_of(&self, name: &str) -> Lineage {
        self.extents(name)
            .into_iter()
            .map(|extent| extent.file)
            .unique()
            .collect()
    }

    /// If a run's folder holds several runs that are each sound, their journals, starting with the first to begin.
    pub(super) fn branches_of(&self, name: &str) -> Vec<Lineage> {
        let listed = self.extents(name);
        let lineages = lineages(listed.iter().map(|extent| extent.file.as_str()).unique());
        if lineages.len() < 2 {
            return Vec::new();
        }
        let folder = self.folder_of(name);
        let starts_of = |lineage: &Lineage| -> Result<Vec<Timestamp>> {
            let in_folder = |journal: &String| Run::journal_folder(&folder).join(journal);
            let journals: Vec<PathBuf> = lineage.iter().map(in_folder).collect();
            let run = Run::replay(&folder, StoredPlan::read(&folder)?, journals, &listed)?;
            let invocations = run.state.invocations.iter();
            Ok(invocations.map(|invocation| invocation.start.at).sorted().collect())
        };
        let Ok(starts) = lineages.iter().map(starts_of).collect::<Result<Vec<_>>>() else {
            return Vec::new();
        };
        // Branches that resumed one run have the same first starts, and are ordered by the first that differs.
        let in_order = starts.into_iter().zip(lineages).sorted();
        in_order.map(|(_, lineage)| lineage).collect()
    }

    /// The error for a run that cannot be opened, with other advice if it is really the runs of several branches.
    pub(super) fn explain_branches(&self, name: &str, damage: Error) -> Error {
        if !matches!(damage, Error::Broken(_)) || self.branches_of(name).is_empty() {
            return damage;
        }
        let id = &self.id;
        Error::unfinished(
            format!("two git branches each made run {name} of `{id}`, and its folder now holds both"),
            format!("`bench merge {id}` keeps the one that began first, and makes the other a replication"),
        )
    }
}

/// Sorts journals into the branches that wrote them, given the order in which the merged run list names them.
///
/// Git keeps each branch's lines together, and a branch numbers its journals upwards. So a number that does not rise
/// starts another branch, which shares the journals with lower numbers.
fn lineages<'a>(journals: impl Iterator<Item = &'a str>) -> Vec<Lineage> {
    let mut finished = Vec::new();
    let mut current = Lineage::new();
    for journal in journals {
        let JournalName { number, shard } = JournalName::of(journal);
        let competes = |earlier: &String| {
            let theirs = JournalName::of(earlier);
            theirs.number >= number && (shard.is_none() || theirs.shard.is_none() || shard == theirs.shard)
        };
        if current.iter().any(competes) {
            finished.push(current.clone());
            current.retain(|earlier| JournalName::of(earlier).number < number);
        }
        current.push(journal.to_owned());
    }
    finished.push(current);
    finished
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sorted_out(journals: &str) -> Vec<String> {
        let found = lineages(journals.split(' '));
        found.iter().map(|lineage| lineage.join(" ")).collect()
    }

    #[test]
    fn each_branch_keeps_its_own_resumes() {
        assert_eq!(sorted_out("1-a 2-b 1-c 2-d 3-e"), ["1-a 2-b", "1-c 2-d 3-e"]);
    }

    #[test]
    fn branches_that_resumed_one_run_share_its_start() {
        assert_eq!(sorted_out("1-a 2-b 3-c 2-d"), ["1-a 2-b 3-c", "1-a 2-d"]);
    }

    #[test]
    fn different_shards_are_one_run_and_the_same_shard_twice_is_two() {
        assert_eq!(sorted_out("1-shard-2-of-2-a 1-shard-1-of-2-b").len(), 1);
        assert_eq!(sorted_out("1-shard-1-of-2-a 1-shard-1-of-2-b").len(), 2);
        assert_eq!(sorted_out("1-shard-1-of-2-a 1-b").len(), 2);
    }
}
