//! Makes a seal, and amends one on record.

use super::draft::Draft;
use super::run_list::RunList;
use super::sealed::Seal;
use super::write_lock::WriteLock;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::prereg::{self, Drawn, Prereg, Snapshot};
use crate::seal::{Amendment, Items, SealFile, checked_fingerprint};
use crate::store::{now, remove_file};

pub struct Amended {
    pub seal: Seal,
    /// Empty if there was nothing to amend.
    pub changes: Vec<String>,
    /// Whether the last run, if there is one, is a run of the new plan.
    pub keeps_runs: bool,
}

/// Seals a prereg that has no seal. The caller holds the [`WriteLock`].
pub fn seal(prereg: &Prereg, _: &WriteLock, draft: &Draft) -> Result<Seal> {
    freeze(prereg, draft, Vec::new(), RunList::read(&prereg.root, &prereg.plan.id)?)
}

fn freeze(prereg: &Prereg, draft: &Draft, history: Vec<Amendment>, run_list: RunList) -> Result<Seal> {
    let (root, id) = (&prereg.root, &prereg.plan.id);
    checked_fingerprint(prereg)?;
    // Whenever a crash comes, no frozen file contradicts the seal on the disk: a missing one is drawn again.
    let frozen = Items::frozen(root, id);
    let changed: Vec<_> = draft
        .snapshot
        .tracks
        .iter()
        .filter(|(track, drawn)| !frozen.has(track, drawn))
        .collect();
    changed
        .iter()
        .try_for_each(|(track, _)| remove_file(&frozen.file(track)))?;
    let seal = Seal::write(root, SealFile::new(id, draft.snapshot.clone(), history), run_list)?;
    changed
        .iter()
        .try_for_each(|(track, _)| frozen.take(&draft.items, track))?;
    Ok(seal)
}

/// Seals today's plan in place of the old one, and gives up the runs that can no longer be read.
pub fn amend(prereg: &Prereg, _: &WriteLock, reason: &str) -> Result<Amended> {
    let prereg = &prereg.for_amendment()?;
    let (root, id) = (&prereg.root, &prereg.plan.id);
    let mut changes = Vec::new();
    let (old, history) = match Seal::read(root, id) {
        Ok(None) => {
            return Err(Diagnostic::new(
                format!("`{id}` has no seal to amend"),
                format!("seal it: bench seal {id}"),
            )
            .into());
        }
        Ok(Some(seal)) => {
            changes = seal.edits(prereg);
            let history = seal.lock.history.clone();
            (Some(seal), history)
        }
        Err(unknown @ Error::UnknownFormat(_)) => return Err(unknown),
        Err(damage) => {
            changes.push(format!("the seal itself ({})", damage.diagnostic().problem()));
            (
                None,
                SealFile::read(root, id)
                    .ok()
                    .flatten()
                    .map(|(lock, _)| lock.history)
                    .unwrap_or_default(),
            )
        }
    };
    // A list that cannot be read is not written over: it is the only record of the uses of held-out items.
    let mut run_list = RunList::read(root, id).map_err(|e| e.with_fix("mend or remove that line, then amend"))?;
    let sound = old.as_ref().filter(|old| old.check_frozen_items().is_ok());
    if old.is_some() && sound.is_none() {
        changes.push("the frozen items, which had been edited".to_owned());
    }
    let mut draft = Draft::after(prereg, sound)?;
    changes.extend(old.iter().flat_map(|old| redrawn(&old.lock.snapshot, &draft.snapshot)));

    let (mut runs, mut given_up) = (run_list.with_stored_runs(root, id), Vec::new());
    let mut last_plan = None;
    for run in runs
        .iter()
        .filter(|run| !history.iter().any(|earlier| earlier.given_up.contains(run)))
    {
        match run_list.open_run(&root.results().join(id), run) {
            Ok(run) => {
                // The list itself may have been lost, and with it the record of what these runs used.
                run_list.register_run(&run, &run.extents)?;
                last_plan = Some(run.stored.snapshot);
            }
            Err(Error::Broken(_)) => given_up.push(run.clone()),
            Err(other) => return Err(other),
        }
    }
    changes.extend(
        given_up
            .iter()
            .map(|run| format!("run {run}, which was deleted or damaged, is given up")),
    );

    if let (None, Some(last)) = (&old, &last_plan) {
        changes.extend(
            prereg::changes(&last.plan, &draft.snapshot.plan)
                .into_iter()
                .chain(redrawn(last, &draft.snapshot)),
        );
    }

    // An amendment that keeps a run keeps the rules that it began under.
    if let Some(last) = last_plan.as_ref().or(old.as_ref().map(|old| &old.lock.snapshot)) {
        let under_old_rules = Snapshot {
            edition: last.edition,
            ..draft.snapshot.clone()
        };
        if under_old_rules.plan_hash() == last.plan_hash() {
            draft.snapshot = under_old_rules;
        }
    }

    let keeps_runs = given_up.is_empty() && last_plan.is_none_or(|last| last.plan_hash() == draft.snapshot.plan_hash());
    let replaced = old.as_ref().map(|old| old.lock.hash.clone());
    let seal = match old {
        Some(seal) if changes.is_empty() => seal,
        _ => {
            let amendment = Amendment {
                at: now(),
                reason: reason.to_owned(),
                changes: changes.clone(),
                replaced,
                after_run: runs.pop(),
                given_up,
            };
            freeze(
                prereg,
                &draft,
                history.into_iter().chain([amendment]).collect(),
                run_list,
            )?
        }
    };
    Ok(Amended {
        seal,
        changes,
        keeps_runs,
    })
}

fn redrawn(old: &Snapshot, new: &Snapshot) -> Vec<String> {
    let change = |(track, new): (&String, &Drawn)| match old.tracks.get(track)? {
        old if old.items != new.items => Some(format!("the items of `{track}`")),
        old if old.suite != new.suite => Some(format!("the suite of `{track}`")),
        _ => None,
    };
    new.tracks.iter().filter_map(change).collect()
}
