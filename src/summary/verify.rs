//! `bench verify`: every seal and journal is whole, and every stored summary follows from its journal.

use std::collections::BTreeSet;

use super::Summary;
use super::stored::WrittenBy;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::journal::Run;
use crate::ledger::{RunList, Seal, dev_runs, open_dev_run};
use crate::prereg::{Prereg, Root};

/// Each id that has anything stored, with the number of its runs or what is wrong.
pub fn verify(root: &Root) -> Vec<(String, Result<usize>)> {
    let locks = Root::list(&root.sealed())
        .into_iter()
        .filter_map(|name| Some(name.strip_suffix(".lock.json")?.to_owned()));
    let ids: BTreeSet<String> = RunList::ids(root)
        .into_iter()
        .chain(locks)
        .chain(root.ids_with_results())
        .collect();
    ids.into_iter()
        .map(|id| (id.clone(), check_prereg(root, &id)))
        .collect()
}

/// A prereg that was removed leaves its seal and runs to check.
fn check_prereg(root: &Root, id: &str) -> Result<usize> {
    let mut seal = Seal::read(root, id)?;
    if seal.is_some()
        && let Some((_, file)) = root.preregs().iter().find(|(known, _)| known == id)
    {
        seal = Seal::open(&Prereg::load_in(root, file).map_err(Error::Broken)?)?;
    }
    let sealed = seal
        .iter()
        .flat_map(|seal| seal.runs().into_iter().map(|name| seal.open_run(&name)));
    let dev = dev_runs(root, id).into_iter().map(|name| open_dev_run(root, id, &name));
    sealed
        .chain(dev)
        .try_fold(0, |runs, run| check_run(&run?).map(|()| runs + 1))
}

fn check_run(run: &Run) -> Result<()> {
    run.state.check_private_text()?;
    let file = run.summary_file();
    if !file.is_file() {
        return Ok(());
    }
    let bytes = std::fs::read(&file).map_err(|error| Error::unreadable(&file, &error))?;
    let problem = match serde_json::from_slice::<serde_json::Map<_, _>>(&bytes) {
        Err(error) => format!("this summary cannot be read: {error}"),
        Ok(stored) => {
            let written_by = if run.state.is_all_first_format() && !stored.contains_key("notices") {
                WrittenBy::FirstRelease
            } else {
                WrittenBy::ThisRelease
            };
            match Summary::of(run, &run.terms())?.first_difference(&stored.into(), written_by) {
                Some(field) => format!("this summary does not follow from its journal, at `{field}`"),
                None => return Ok(()),
            }
        }
    };
    let id = &run.plan.id;
    let fix =
        format!("restore it from git, or delete it: the journal is what counts, and `bench report {id}` reads that");
    Err(Error::Broken(Diagnostic::new(problem, fix).in_file(&file)))
}
