//! Freezes a draft: its items, their identities and the lock.

use super::draft::Draft;
use super::run_list::RunList;
use super::sealed::Seal;
use super::write_lock::WriteLock;
use crate::error::Result;
use crate::prereg::Prereg;
use crate::seal::{Amendment, Items, SealFile, check_globs};
use crate::store::remove_file;

/// Seals a prereg that has no seal. The caller holds the [`WriteLock`].
pub fn seal(prereg: &Prereg, _: &WriteLock, draft: &Draft) -> Result<Seal> {
    let run_list = RunList::read(&prereg.root, &prereg.plan.id)?;
    freeze(prereg, draft, Vec::new(), run_list)
}

pub(super) fn freeze(prereg: &Prereg, draft: &Draft, history: Vec<Amendment>, mut run_list: RunList) -> Result<Seal> {
    let Prereg { root, plan, .. } = prereg;
    check_globs(prereg)?;
    let frozen = Items::frozen(root, &plan.id);
    if plan.private {
        frozen.keep_out_of_git()?;
    }
    // Whenever a crash comes, no frozen file contradicts the seal on the disk: a missing one is drawn again.
    let mut changed = Vec::new();
    for (track, drawn) in &draft.snapshot.tracks {
        if !frozen.has(track, drawn) {
            remove_file(&frozen.file(track))?;
            changed.push(track);
        }
    }
    draft.list_identities(&mut run_list)?;
    let lock = SealFile::new(&plan.id, draft.snapshot.clone(), draft.rows(), history);
    let seal = Seal::write(root, lock, run_list)?;
    for track in changed {
        frozen.take(&draft.items, track)?;
    }
    Ok(seal)
}
