//! Makes a complete run's decision final, so that later work on the project no longer touches it.

use super::history::Standing;
use super::sealed::{Seal, never_run};
use super::write_lock::WriteLock;
use crate::error::{Error, Result};
use crate::prereg::{Prereg, changes};
use crate::seal::Closing;
use crate::store::now;

/// Closes a prereg that is not closed yet. Files that have already changed go on record.
pub fn close(prereg: &Prereg, _: &WriteLock, reason: &str) -> Result<Closing> {
    let id = &prereg.plan.id;
    let mut seal = Seal::read(&prereg.root, id)?.ok_or_else(|| never_run(id))?;
    let own_edits = prereg.own_changes_since(&seal.lock.snapshot);
    if !own_edits.is_empty() {
        return Err(seal.broken_by(prereg, &own_edits));
    }
    seal.check_frozen_items()?;
    let run = match seal.history()?.standing {
        Standing::Complete(run) | Standing::Stale(run) => run,
        Standing::NotRun | Standing::Unfinished(_) => {
            let problem = format!("`{id}` has no complete run under its seal, so there is no decision to close");
            return Err(Error::unfinished(problem, format!("run it first: bench run {id}")));
        }
    };
    // The prereg's own file is as it was sealed, so any change to the plan was made in a suite's file.
    let mut changed = changes(&seal.lock.snapshot.plan, &prereg.plan.values);
    changed.extend(seal.edited_files(prereg)?);
    changed.extend(seal.changed_since(&run)?);

    seal.run_list.register_run(&run, &run.extents)?;
    seal.mark_complete(&run)?;
    let closing = Closing {
        at: now(),
        run: run.name().to_owned(),
        reason: reason.to_owned(),
        changed,
        journals: run.extents.iter().map(|extent| extent.file.clone()).collect(),
    };
    Seal::write(&prereg.root, seal.lock.with_closing(closing.clone()), seal.run_list)?;
    Ok(closing)
}
