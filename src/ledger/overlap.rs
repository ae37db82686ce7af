//! Who else has seen a plan's held-out items, and putting that on record.

use itertools::Itertools;

use super::asked::StoredRun;
use super::draft::Draft;
use super::record::Ledger;
use super::reserved::held_out_identities;
use super::run_list::{Entry, HeldOut, RunList};
use super::sealed::Seal;
use crate::error::Result;
use crate::journal::Kind;
use crate::notice::{HistoryNotice, Overlap};
use crate::prereg::{Root, Snapshot};
use crate::seal::{IdentityIndex, Items};
use crate::store::now;

/// Records that someone was shown a draft's held-out items. Returns whether it has any.
pub fn record_look(root: &Root, draft: &Draft, how: String) -> Result<bool> {
    let held_out = HeldOut::all_in(&draft.snapshot);
    if held_out.is_empty() {
        return Ok(false);
    }
    let mut run_list = RunList::read(root, draft.snapshot.id())?;
    draft.list_identities(&mut run_list)?;
    run_list.add(Entry::Looked {
        at: now(),
        how,
        held_out,
    })?;
    Ok(true)
}

/// Puts this seal's [`prior_overlap`] on record, so that it outlives the runs that caused it.
pub fn record_overlap(seal: &mut Seal, items: &Items) -> Result<Vec<HistoryNotice>> {
    let snapshot = &seal.lock.snapshot;
    let found = overlaps(&seal.root, snapshot, items)?;
    for overlap in &found {
        let Some(held_out) = HeldOut::of(&snapshot.tracks[&overlap.track]) else {
            continue;
        };
        let is_listed = seal.run_list.entries.iter().any(|entry| {
            matches!(entry, Entry::Seen { held_out: of, overlap: listed, .. } if *of == held_out && listed == overlap)
        });
        if !is_listed {
            seal.run_list.add(Entry::Seen {
                at: now(),
                held_out,
                overlap: overlap.clone(),
            })?;
        }
    }
    Ok(found.into_iter().map(HistoryNotice::HeldOutSeen).collect())
}

/// A notice for each other run that has already asked some of these held-out items, and is not counted as a use.
///
/// That is a dev run, a run that was never finished, a run that held nothing out, or one that had only some of them.
pub fn prior_overlap(root: &Root, snapshot: &Snapshot, items: &Items) -> Result<Vec<HistoryNotice>> {
    let found = overlaps(root, snapshot, items)?;
    Ok(found.into_iter().map(HistoryNotice::HeldOutSeen).collect())
}

fn overlaps(root: &Root, snapshot: &Snapshot, items: &Items) -> Result<Vec<Overlap>> {
    if HeldOut::all_in(snapshot).is_empty() {
        return Ok(Vec::new());
    }
    let ledger = Ledger::new(root);
    let plan_hash = snapshot.plan_hash();
    let askers = ledger.askers(|run: &StoredRun| match run.stored.kind {
        Kind::Exploratory => true,
        Kind::Confirmatory => run.stored.snapshot.plan_hash() != plan_hash,
        Kind::Replication => false,
    })?;
    if askers.is_empty() {
        return Ok(Vec::new());
    }
    let plan = snapshot.read_plan()?;
    let identities = held_out_identities(snapshot, items)?;
    let mut found = Vec::new();
    for uses in ledger.uses(&plan, snapshot, "", &identities)? {
        let Some(own) = identities.get(&uses.track.name) else {
            continue;
        };
        let places: IdentityIndex<usize> = own.iter().zip(0..).collect();
        for asker in askers.iter().filter(|asker| !uses.counts(&asker.name)) {
            let theirs = asker.asked.iter().flat_map(|list| list.iter());
            let matched = theirs.flat_map(|item| places.matching(&item).copied().collect_vec());
            let asked = matched.unique().count();
            if asked > 0 {
                found.push(Overlap {
                    track: uses.track.name.clone(),
                    run: asker.name.clone(),
                    asked,
                    held_out: uses.items,
                });
            }
        }
    }
    Ok(found)
}
