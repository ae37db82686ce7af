//! Joins the journals of shards that ran elsewhere into this root's run.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use walkdir::WalkDir;

use super::run_folders::number;
use super::sealed::Seal;
use super::uses::check_uses;
use super::write_lock::WriteLock;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::journal::{Kind, ReplayError, Run, StoredPlan, copy_private_text};
use crate::prereg::Prereg;
use crate::seal::changed_files;
use crate::store::copy_file;
use crate::words::list;

/// Nothing is copied until all the journals together have replayed as one run. A second merge finds them in place.
pub fn merge(prereg: &Prereg, seal: &mut Seal, _: &WriteLock, folders: &[PathBuf]) -> Result<Run> {
    if !folders.is_empty() {
        prereg.check_not_closed("given more shards")?;
    }
    seal.history()?;
    let (stored, sources) = shards_in(seal, folders)?;
    let folder = seal.results().join(&stored.run);
    let mut journals: BTreeMap<_, PathBuf> = BTreeMap::new();
    for journal in [&folder].into_iter().chain(&sources).flat_map(|run| Run::journals(run)) {
        let known = journals
            .entry(journal.file_name().map(ToOwned::to_owned))
            .or_insert(journal.clone());
        *known = longer(known, &journal)?;
    }
    let listed = seal.run_list.extents(&stored.run);
    let joined = Run::replay(&folder, stored.clone(), journals.values().cloned().collect(), &listed);
    let joined = joined.map_err(explain_misfit)?;
    check_fingerprints(&joined)?;
    if seal.run_list.completed(&stored.run).is_none() {
        check_uses(prereg, &stored)?;
    }

    joined.clear_derived()?;
    if !StoredPlan::is_in(&folder) {
        stored.write(&folder)?;
    }
    for journal in journals.values() {
        let target = Run::journal_folder(&folder).join(journal.file_name().unwrap_or_default());
        if *journal != target {
            copy_file(journal, &target)?;
        }
    }
    if joined.plan.private {
        for source in sources.iter().flat_map(|run| Run::journals(run)) {
            let target = Run::journal_folder(&folder).join(source.file_name().unwrap_or_default());
            copy_private_text(&source, &target)?;
        }
    }
    let joined = Run::open(&folder, &listed)?;
    seal.run_list.register_run(&joined, &joined.extents)?;
    seal.mark_complete(&joined)?;
    Ok(joined)
}

fn explain_misfit(error: ReplayError) -> Error {
    match error {
        ReplayError::Conflict(conflict) => {
            let fix = "a shard was run twice, in separate folders: merge only one of the two";
            conflict.diagnostic().clone().with_fix(fix).into()
        }
        ReplayError::Other(error) => error.with_fix("copy that shard's results again, or run the shard again"),
    }
}

/// A folder that holds some journals of a run.
struct Part {
    folder: PathBuf,
    stored: StoredPlan,
}

/// The latest run found under `folders`, or else in the root, and every other folder that holds a part of it.
fn shards_in(seal: &Seal, folders: &[PathBuf]) -> Result<(StoredPlan, Vec<PathBuf>)> {
    let id = &seal.lock.id;
    let mut parts = Vec::new();
    for folder in folders {
        parts.extend(latest_parts_under(seal, folder)?);
    }
    if folders.is_empty()
        && let Some(name) = seal.runs().last()
    {
        parts.push(Part::read(seal.results().join(name))?);
    }
    let Some(latest) = parts
        .iter()
        .map(|part| &part.stored)
        .max_by_key(|stored| number(&stored.run))
        .cloned()
    else {
        let fix = format!("run them: bench run {id} --shard I/N");
        return Err(Error::unfinished(format!("`{id}` has no shard to merge"), fix));
    };
    let name = format!("{:03}", number(&latest.run));
    if name != latest.run || seal.lock.has_given_up(&name) {
        let problem = format!("run {} was given up by an amendment", latest.run);
        return Err(Diagnostic::new(problem, "run the shards again under today's seal").into());
    }
    parts.retain(|part| part.stored.run == name);

    let own = seal.results().join(&name);
    // A run keeps the copy of the plan that it began with, whatever amendments have done to the budget since.
    let mut stored = StoredPlan::new(name, latest.kind, seal.lock.snapshot.clone());
    if StoredPlan::is_in(&own) {
        stored = StoredPlan::read(&own)?;
        parts.push(Part::read(own.clone())?);
    }
    if let Some(other) = parts
        .iter()
        .find(|part| part.stored.kind != latest.kind || !part.is_under(seal))
    {
        return Err(another_plan(&other.folder));
    }
    let is_elsewhere = |folder: &PathBuf| fs::canonicalize(folder).ok() != fs::canonicalize(&own).ok();
    let sources = parts.into_iter().map(|part| part.folder).filter(is_elsewhere);
    Ok((stored, sources.collect()))
}

/// The parts of the prereg's latest run under one folder, which may also hold the older runs that it was cloned with.
fn latest_parts_under(seal: &Seal, folder: &Path) -> Result<Vec<Part>> {
    const DEEPEST: usize = 6;
    let id = &seal.lock.id;
    let refuse = |problem: String| Diagnostic::new(problem, "name a shard's results folder").in_file(folder);
    folder
        .read_dir()
        .map_err(|error| refuse(format!("cannot read this folder: {error}")))?;
    let entries = WalkDir::new(folder).max_depth(DEEPEST).sort_by_file_name().into_iter();
    let mut parts = Vec::new();
    for entry in entries.filter_entry(|entry| entry.file_type().is_dir() || entry.depth() == 0) {
        let entry = entry.map_err(|error| Diagnostic::unreadable(folder, &error.into()))?;
        if StoredPlan::is_in(entry.path()) && Run::journal_folder(entry.path()).is_dir() {
            parts.push(Part::read(entry.into_path())?);
        }
    }
    parts.retain(|part| part.stored.snapshot.id() == id && part.stored.kind != Kind::Exploratory);
    let latest = parts.into_iter().max_set_by_key(|part| number(&part.stored.run));
    match latest.last() {
        None => Err(refuse(format!("there is no run of `{id}` in this folder")).into()),
        Some(part) if !part.is_under(seal) => Err(another_plan(&part.folder)),
        Some(_) => Ok(latest),
    }
}

impl Part {
    fn read(folder: PathBuf) -> Result<Self> {
        let stored = StoredPlan::read(&folder)?;
        Ok(Self { folder, stored })
    }

    fn is_under(&self, seal: &Seal) -> bool {
        self.stored.snapshot.plan_hash() == seal.lock.snapshot.plan_hash()
    }
}

fn another_plan(run: &Path) -> Error {
    Diagnostic::new(
        "this shard ran under another plan or seal",
        "run it again from a copy of this root's seal",
    )
    .in_file(run)
    .into()
}

/// Of two copies of one journal, the one that reaches further. A copy may have been taken while it was written.
fn longer(a: &Path, b: &Path) -> Result<PathBuf> {
    if a == b {
        return Ok(a.to_owned());
    }
    let read = |path: &Path| {
        let mut bytes = fs::read(path).map_err(|error| Diagnostic::unreadable(path, &error))?;
        bytes.retain(|byte| *byte != b'\r');
        Ok::<_, Diagnostic>(bytes)
    };
    match (read(a)?, read(b)?) {
        (first, second) if first.starts_with(&second) => Ok(a.to_owned()),
        (first, second) if second.starts_with(&first) => Ok(b.to_owned()),
        _ => Err(Error::Broken(
            Diagnostic::new(
                format!("this journal differs from its copy {}", a.display()),
                "copy that shard's results again",
            )
            .in_file(b),
        )),
    }
}

fn check_fingerprints(run: &Run) -> Result<()> {
    let mut shards = run
        .state
        .shards()
        .into_iter()
        .filter_map(|shard| Some((shard, run.state.fingerprint_of(shard)?)));
    let Some((first, expected)) = shards.next() else {
        return Ok(());
    };
    match shards.find(|(_, fingerprint)| *fingerprint != expected) {
        None => Ok(()),
        Some((other, fingerprint)) => {
            let files = list(&changed_files(expected, fingerprint), ", ");
            let problem = format!(
                "shards {first} and {other} have different fingerprints: they tested different versions of {files}"
            );
            Err(Diagnostic::new(problem, "run every shard from the same commit").into())
        }
    }
}
