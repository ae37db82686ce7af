//! What a new draw must leave alone: the items that seals hold out, and those that runs have asked.

use std::collections::HashSet;
use std::rc::Rc;

use indexmap::IndexMap;

use super::asked::{StoredRun, asked_on};
use super::record::Ledger;
use super::run_list::{Entry, HeldOut, RunList};
use crate::error::Result;
use crate::journal::{Kind, Run};
use crate::prereg::{Root, Snapshot};
use crate::seal::{Identities, IdentityIndex, Items, SealFile, Shown};

/// A run, and lists of the items that it has put to the seat.
pub(super) struct Asker {
    /// As `ID/RUN`.
    pub name: String,
    pub asked: Vec<Rc<Identities>>,
}

impl Ledger {
    /// What each run in the root has asked, of the stored runs that are `wanted` and the dev runs that are listed.
    ///
    /// A dev run is left out if earlier ones have asked all of its items, so a thousand of them cost little.
    pub(super) fn askers(&self, wanted: impl Fn(&StoredRun) -> bool) -> Result<Vec<Asker>> {
        let record = self.record()?;
        let mut by_name: IndexMap<String, Vec<Rc<Identities>>> = IndexMap::new();
        let mut asked_whole_in_dev = HashSet::new();
        for id in self.root.ids_with_results() {
            for run in StoredRun::all_of(&self.root, &id).filter(&wanted) {
                let tracks = &run.stored.snapshot.tracks;
                let is_dev = run.stored.kind == Kind::Exploratory;
                if is_dev && tracks.values().all(|drawn| asked_whole_in_dev.contains(&drawn.items)) {
                    continue;
                }
                let is_complete = record
                    .runs
                    .get(&run.name)
                    .is_some_and(|listed| listed.completed.is_some());
                let asked = self.asked_by(&run, is_complete)?;
                for (drawn, asked) in tracks.values().zip(&asked) {
                    if is_dev && asked.len() == drawn.n {
                        asked_whole_in_dev.insert(drawn.items.clone());
                    }
                }
                by_name.insert(run.name, asked);
            }
        }
        for (name, asked) in &record.asked_by_dev_runs {
            by_name.entry(name.clone()).or_default().push(asked.clone());
        }
        Ok(by_name.into_iter().map(|(name, asked)| Asker { name, asked }).collect())
    }

    /// A list for each track. A complete run counts with all its planned items, even if it stopped early.
    fn asked_by(&self, run: &StoredRun, is_complete: bool) -> Result<Vec<Rc<Identities>>> {
        let mut planned = Vec::new();
        for drawn in run.stored.snapshot.tracks.values() {
            planned.push(match &drawn.identities {
                Some(digest) => self.listed_identities(digest)?,
                None => None,
            });
        }
        let needs_journal = !is_complete || planned.iter().any(Option::is_none);
        let replayed = if needs_journal { run.replay() } else { None };
        let Some(replayed) = replayed else {
            return Ok(planned.into_iter().map(Option::unwrap_or_default).collect());
        };
        let tracks = planned.iter().take(replayed.plan.tracks.len()).enumerate();
        let asked = tracks.map(|(track, planned)| Rc::new(asked_on(&replayed, track, planned.as_deref())));
        Ok(asked.collect())
    }

    /// The items that today's seal of `id` holds out. If its lock is damaged, all that its list has ever named.
    fn held_out_by(&self, id: &str) -> Result<Vec<Rc<Identities>>> {
        let mut lists = Vec::new();
        match SealFile::read(&self.root, id) {
            Ok(Some((lock, _))) => {
                for held_out in HeldOut::all_in(&lock.snapshot) {
                    lists.extend(self.identities(id, &held_out)?);
                }
            }
            Ok(None) => {}
            Err(_) => {
                for entry in RunList::read(&self.root, id)?.entries {
                    if let Entry::Items { identities } = entry {
                        lists.push(Rc::new(identities));
                    }
                }
            }
        }
        Ok(lists)
    }
}

/// One index of all these lists. A list that is given twice is read once.
fn index_of(lists: impl IntoIterator<Item = Rc<Identities>>) -> IdentityIndex {
    let distinct: HashSet<Rc<Identities>> = lists.into_iter().collect();
    IdentityIndex::of(distinct.iter().flat_map(|list| list.iter()))
}

pub(super) fn held_out_by_seals(ledger: &Ledger) -> Result<IdentityIndex> {
    let mut lists = Vec::new();
    for id in &ledger.record()?.ids {
        lists.extend(ledger.held_out_by(id)?);
    }
    Ok(index_of(lists))
}

pub(super) fn asked_by_dev_runs(ledger: &Ledger) -> Result<IdentityIndex> {
    let askers = ledger.askers(|run| run.stored.kind == Kind::Exploratory)?;
    Ok(index_of(askers.into_iter().flat_map(|asker| asker.asked)))
}

/// The items that a `fresh` track of `own_id` cannot draw.
///
/// Its own seal does not count, because the draw is to replace that seal. Its own runs do.
pub(super) fn not_fresh(ledger: &Ledger, own_id: &str) -> Result<IdentityIndex> {
    let record = ledger.record()?;
    let askers = ledger.askers(|run| run.stored.kind != Kind::Replication)?;
    let mut lists: Vec<_> = askers.into_iter().flat_map(|asker| asker.asked).collect();
    for (id, held_out) in record.all_held_out() {
        lists.extend(ledger.identities(id, held_out)?);
    }
    for id in record.ids.iter().filter(|id| *id != own_id) {
        lists.extend(ledger.held_out_by(id)?);
    }
    Ok(index_of(lists))
}

/// Lists the items that a dev run is about to ask on its `fresh` tracks, unless they are listed already.
///
/// Dev runs are not in git. Without this, a colleague's clone would take their items for fresh ones.
pub fn record_dev_items(root: &Root, run: &Run, items: &Items) -> Result<()> {
    let fresh_tracks: Vec<_> = run.plan.tracks.iter().filter(|track| track.fresh).collect();
    if fresh_tracks.is_empty() {
        return Ok(());
    }
    let ledger = Ledger::new(root);
    let listed = ledger.record()?.asked_by_dev_runs.iter();
    let listed = index_of(listed.map(|(_, asked)| asked.clone()));
    let mut new = Identities::default();
    for track in fresh_tracks {
        let planned = Shown::on(&run.plan, track).identities(items, &track.name)?;
        new.extend(planned.iter().filter(|item| !listed.contains(item)));
    }
    if new.is_empty() {
        return Ok(());
    }
    RunList::read(root, &run.plan.id)?.add(Entry::Asked {
        run: run.name().to_owned(),
        identities: new,
    })
}

/// The identities of each held-out track's items.
pub(super) fn held_out_identities(snapshot: &Snapshot, items: &Items) -> Result<IndexMap<String, Rc<Identities>>> {
    let plan = snapshot.read_plan()?;
    let mut by_track = IndexMap::new();
    for track in plan.tracks.iter().filter(|track| track.held_out_seed().is_some()) {
        let identities = Shown::on(&plan, track).identities(items, &track.name)?;
        by_track.insert(track.name.clone(), Rc::new(identities));
    }
    Ok(by_track)
}
