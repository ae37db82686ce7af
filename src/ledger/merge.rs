//! Joins the journals of shards that ran elsewhere into this root's run.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::held_out::check_uses;
use super::run_folders::number;
use super::sealed::Seal;
use super::write_lock::WriteLock;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::journal::{Kind, ReplayError, Run, StoredPlan, text_file_of};
use crate::prereg::Prereg;
use crate::seal::changed_files;
use crate::store::write_file;
use crate::words::list;

/// Nothing is copied until all the journals together have replayed as one run. A second merge finds them in place.
pub fn merge(prereg: &Prereg, seal: &mut Seal, _: &WriteLock, folders: &[PathBuf]) -> Result<Run> {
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
            copy(journal, &target)?;
        }
    }
    for source in sources.iter().flat_map(|run| Run::journals(run)) {
        copy_private_text(&joined, &source)?;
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

/// Brings along the private text of a shard's `journal`, if that came with it and has more than the run's own copy.
fn copy_private_text(run: &Run, journal: &Path) -> Result<()> {
    let source = text_file_of(journal);
    let target = run.text_folder().join(source.file_name().unwrap_or_default());
    let size = |file: &Path| file.metadata().map_or(0, |found| found.len());
    if run.plan.private && size(&source) > size(&target) {
        run.create_text_folder()?;
        copy(&source, &target)?;
    }
    Ok(())
}

fn copy(source: &Path, target: &Path) -> Result<()> {
    write_file(target, 0o666, |out| {
        std::io::copy(&mut File::open(source)?, out).map(drop)
    })
}

/// The latest run found under `folders` or in the root, and every folder that holds a part of it.
fn shards_in(seal: &Seal, folders: &[PathBuf]) -> Result<(StoredPlan, Vec<PathBuf>)> {
    let id = &seal.lock.id;
    let mut found: Vec<(PathBuf, StoredPlan)> = Vec::new();
    for folder in folders {
        folder.read_dir().map_err(|error| {
            Diagnostic::new(
                format!("cannot read this folder: {error}"),
                "name a shard's results folder",
            )
            .in_file(folder)
        })?;
        let before = found.len();
        for entry in WalkDir::new(folder)
            .max_depth(6)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| entry.file_type().is_dir() || entry.depth() == 0)
        {
            let entry = entry.map_err(|error| Diagnostic::unreadable(folder, &error.into()))?;
            if StoredPlan::is_in(entry.path()) && Run::journal_folder(entry.path()).is_dir() {
                let stored = StoredPlan::read(entry.path())?;
                found.extend(
                    (stored.snapshot.id() == id.as_str() && stored.kind != Kind::Exploratory)
                        .then(|| (entry.into_path(), stored)),
                );
            }
        }
        // A machine's folder may also hold the older runs that it was cloned with.
        found[before..].sort_by_key(|(_, stored)| number(&stored.run));
        match found[before..].last() {
            None => {
                return Err(Diagnostic::new(
                    format!("there is no run of `{id}` in this folder"),
                    "name a shard's results folder",
                )
                .in_file(folder)
                .into());
            }
            Some((path, stored)) if stored.snapshot.plan_hash() != seal.lock.snapshot.plan_hash() => {
                return Err(another_plan(path));
            }
            Some(_) => {}
        }
    }
    if let Some(own) = seal
        .runs()
        .last()
        .filter(|_| folders.is_empty())
        .map(|name| seal.results().join(name))
    {
        found.push((own.clone(), StoredPlan::read(&own)?));
    }
    let latest = found
        .iter()
        .map(|(_, stored)| stored)
        .max_by_key(|stored| number(&stored.run))
        .cloned();
    let latest = latest.ok_or_else(|| {
        Error::unfinished(
            format!("`{id}` has no shard to merge"),
            format!("run them: bench run {id} --shard I/N"),
        )
    })?;
    found.retain(|(_, stored)| stored.run == latest.run);
    let own = seal.results().join(&latest.run);
    if StoredPlan::is_in(&own) {
        found.push((own.clone(), StoredPlan::read(&own)?));
    }
    if let Some((path, _)) = found
        .iter()
        .find(|(_, stored)| stored.kind != latest.kind || stored.snapshot.plan_hash() != seal.lock.snapshot.plan_hash())
    {
        return Err(another_plan(path));
    }
    let name = format!("{:03}", number(&latest.run));
    if name != latest.run || seal.all_runs().contains(&name) && !seal.runs().contains(&name) {
        return Err(Diagnostic::new(
            format!("run {} was given up by an amendment", latest.run),
            "run the shards again under today's seal",
        )
        .into());
    }
    let sources = found
        .into_iter()
        .map(|(path, _)| path)
        .filter(|path| fs::canonicalize(path).ok() != fs::canonicalize(&own).ok());
    // A run keeps the copy of the plan that it began with, whatever amendments have done to the budget since.
    let stored = if StoredPlan::is_in(&own) {
        StoredPlan::read(&own)?
    } else {
        StoredPlan::new(name, latest.kind, seal.lock.snapshot.clone())
    };
    Ok((stored, sources.collect()))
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
