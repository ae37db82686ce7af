//! Held-out discipline across the root: how often a set was used, and who has seen it.

use std::collections::HashSet;

use indexmap::IndexMap;
use jiff::Timestamp;
use sha2::{Digest, Sha256};

use super::run_list::{Entry, HeldOut, RunList};
use super::sealed::Seal;
use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::journal::{AnswerState, Kind, Run, StoredPlan};
use crate::notice::{HistoryNotice, Overlap, UsedUp};
use crate::prereg::{Plan, Prereg, Root, Snapshot, Track};
use crate::seal::Items;
use crate::store::now;
use crate::trial::Item;

fn sets(snapshot: &Snapshot) -> impl Iterator<Item = (&String, HeldOut)> {
    snapshot
        .tracks
        .iter()
        .filter_map(|(track, drawn)| Some((track, HeldOut::of(drawn)?)))
}

/// The ids whose lists could bear on this plan's held-out items: all of them, unless it has none.
fn listed_ids(root: &Root, snapshot: &Snapshot) -> Vec<String> {
    if sets(snapshot).next().is_some() {
        RunList::ids(root)
    } else {
        Vec::new()
    }
}

/// For each held-out track, the complete confirmatory runs on its set, as `ID/RUN`, in the order they were completed.
fn uses(root: &Root, snapshot: &Snapshot) -> Result<IndexMap<String, Vec<String>>> {
    let mut complete = Vec::new();
    for id in listed_ids(root, snapshot) {
        let run_list = RunList::read(root, &id)?;
        for entry in &run_list.entries {
            let Entry::Began {
                run,
                kind: Kind::Confirmatory,
                held_out,
                ..
            } = entry
            else {
                continue;
            };
            // A kill, or an amendment that tolerates its voids, can leave a run complete and not yet listed so.
            let unlisted = || {
                let seal = Seal::read(root, &id).ok()??;
                seal.is_complete(&seal.open_run(run).ok()?)
                    .ok()?
                    .then_some(Timestamp::MAX)
            };
            if sets(snapshot).any(|(_, set)| set.is_among(held_out)) {
                complete.extend(
                    run_list
                        .completed(run)
                        .or_else(unlisted)
                        .map(|at| (at, format!("{id}/{run}"), held_out.clone())),
                );
            }
        }
    }
    complete.sort_by_key(|(at, ..)| *at);
    let on_set = |set: HeldOut| {
        complete
            .iter()
            .filter(|(.., used)| set.is_among(used))
            .map(|(_, run, _)| run.clone())
            .collect()
    };
    Ok(sets(snapshot)
        .map(|(track, set)| (track.clone(), on_set(set)))
        .collect())
}

/// For each held-out track: its `max_uses`, and the uses that come before this run's.
fn earlier_uses<'a>(root: &Root, plan: &'a Plan, run: &StoredPlan) -> Result<Vec<(&'a Track, Vec<String>)>> {
    let (own, mut uses) = (format!("{}/{}", plan.id, run.run), uses(root, &run.snapshot)?);
    let before_own = |runs: Vec<String>| runs.into_iter().take_while(|other| *other != own).collect();
    Ok(plan
        .tracks
        .iter()
        .filter_map(|track| Some((track, before_own(uses.swap_remove(&track.name)?))))
        .collect())
}

/// The first track whose held-out items have given all the results that the plan allows, before `run`.
pub fn used_up(prereg: &Prereg, run: &StoredPlan) -> Result<Option<UsedUp>> {
    let earlier = earlier_uses(&prereg.root, &prereg.plan, run)?;
    Ok(overused(&earlier, run).into_iter().next())
}

fn overused(earlier: &[(&Track, Vec<String>)], run: &StoredPlan) -> Vec<UsedUp> {
    earlier
        .iter()
        .filter(|(track, runs)| run.kind == Kind::Confirmatory && runs.len() >= track.max_uses)
        .map(|(track, runs)| UsedUp {
            track: track.name.clone(),
            items: run.snapshot.tracks[&track.name].n,
            max_uses: track.max_uses,
            runs: runs.clone(),
        })
        .collect()
}

/// Refuses a confirmatory run on a held-out set that has given its `max_uses`.
pub fn check_uses(prereg: &Prereg, run: &StoredPlan) -> Result<()> {
    let Some(used) = used_up(prereg, run)? else {
        return Ok(());
    };
    let fix = format!(
        "use new questions, draw again with another `seeds.held_out` (any overlap goes on record), or use these again \
         with `max_uses: {}`; a sealed plan then needs `bench seal {} --amend --reason TEXT`",
        used.runs.len() + 1,
        prereg.plan.id
    );
    let refusal = Diagnostic::new(used.problem(), fix).under(["tracks", &used.track, "max_uses"]);
    Err(prereg.locate(refusal).into())
}

/// Which use of each held-out set a run is, and a notice for each that is one too many.
///
/// Runs that were under way at once can each pass [`check_uses`], so this is counted again whenever a run is read.
pub(super) fn use_counts(root: &Root, run: &Run) -> Result<(IndexMap<String, usize>, Vec<HistoryNotice>)> {
    let (earlier, counts) = (
        earlier_uses(root, &run.plan, &run.stored)?,
        run.stored.kind == Kind::Confirmatory,
    );
    let overuse = overused(&earlier, &run.stored)
        .into_iter()
        .map(HistoryNotice::HeldOutOverused);
    Ok((
        earlier
            .iter()
            .map(|(track, runs)| (track.name.clone(), runs.len() + usize::from(counts)))
            .collect(),
        overuse.collect(),
    ))
}

pub fn record_look(run_list: &mut RunList, snapshot: &Snapshot, how: String) -> Result<()> {
    let held_out: Vec<HeldOut> = sets(snapshot).map(|(_, set)| set).collect();
    if held_out.is_empty() {
        Ok(())
    } else {
        run_list.add(Entry::Looked {
            at: now(),
            how,
            held_out,
        })
    }
}

/// The recorded looks at any of these held-out items, under any prereg.
pub(super) fn looks(root: &Root, snapshot: &Snapshot) -> Result<Vec<HistoryNotice>> {
    let is_ours = |held_out: &[HeldOut]| sets(snapshot).any(|(_, set)| set.is_among(held_out));
    let mut looks = Vec::new();
    for id in listed_ids(root, snapshot) {
        for entry in RunList::read(root, &id)?.entries {
            match entry {
                Entry::Looked { at, how, held_out } if is_ours(&held_out) => {
                    looks.push(HistoryNotice::HeldOutLooked { at, how });
                }
                Entry::Seen { held_out, overlap, .. } if is_ours(std::slice::from_ref(&held_out)) => {
                    looks.push(HistoryNotice::HeldOutSeen(overlap));
                }
                _ => {}
            }
        }
    }
    Ok(looks)
}

/// Puts this seal's [`prior_overlap`] on record, so that it outlives the runs that caused it.
pub fn record_overlap(seal: &mut Seal, items: &Items) -> Result<Vec<HistoryNotice>> {
    let snapshot = &seal.lock.snapshot;
    let found = prior_overlap(&seal.root, snapshot, items)?;
    let known = looks(&seal.root, snapshot)?;
    for notice in found.iter().filter(|notice| !known.contains(notice)) {
        if let HistoryNotice::HeldOutSeen(overlap) = notice
            && let Some(held_out) = HeldOut::of(&snapshot.tracks[&overlap.track])
        {
            seal.run_list.add(Entry::Seen {
                at: now(),
                held_out,
                overlap: overlap.clone(),
            })?;
        }
    }
    Ok(found)
}

/// A notice for each other run that has already asked some of these held-out items, and is not counted as a use.
///
/// That is a dev run, a run that was never finished, or a run of another seed or file that drew the same questions.
pub fn prior_overlap(root: &Root, snapshot: &Snapshot, items: &Items) -> Result<Vec<HistoryNotice>> {
    let mut held_out = IndexMap::new();
    for (track, _) in sets(snapshot) {
        held_out.insert(
            track,
            items
                .read(track)?
                .map(|item| Ok(identity(&item?)))
                .collect::<Result<HashSet<_>>>()?,
        );
    }
    if held_out.is_empty() {
        return Ok(Vec::new());
    }
    let (counted, mut found) = (uses(root, snapshot)?, Vec::new());
    for id in root.ids_with_results() {
        let results = root.results().join(&id);
        for folder in Root::list(&results).iter().map(|name| results.join(name)) {
            // A damaged run is reported under its own prereg, and does not stop this one.
            let Ok(stored) = StoredPlan::read(&folder) else {
                continue;
            };
            let is_this_plan = stored.kind == Kind::Confirmatory && stored.snapshot.plan_hash() == snapshot.plan_hash();
            if is_this_plan || stored.kind == Kind::Replication {
                continue;
            }
            let Ok(run) = Run::replay(&folder, stored, Run::journals(&folder), &[]) else {
                continue;
            };
            let (name, asked) = (format!("{id}/{}", run.name()), asked_in(&run)?);
            for (track, questions) in held_out.iter().filter(|(track, _)| !counted[**track].contains(&name)) {
                let (seen, all) = (questions.intersection(&asked).count(), questions.len());
                if seen > 0 {
                    found.push(HistoryNotice::HeldOutSeen(Overlap {
                        track: (*track).clone(),
                        run: name.clone(),
                        asked: seen,
                        held_out: all,
                    }));
                }
            }
        }
    }
    Ok(found)
}

fn asked_in(run: &Run) -> Result<HashSet<[u8; 32]>> {
    let mut asked = HashSet::new();
    for (track, log) in run.state.tracks.iter().enumerate() {
        let was_asked = |item: &usize| {
            log.trials_of(track, *item)
                .any(|trial| log.slot(trial) != AnswerState::Unasked)
        };
        for item in (0..log.items().len()).filter(was_asked) {
            asked.extend(run.state.item(track, item)?.as_ref().map(identity));
        }
    }
    Ok(asked)
}

/// What makes two items the same question, whatever their ids.
fn identity(item: &Item) -> [u8; 32] {
    let text = match (item.text("question"), item.columns.get("history")) {
        (Some(question), None) => question.to_owned(),
        _ => item
            .columns
            .iter()
            .filter(|(column, _)| *column != "id")
            .map(|(_, value)| value.to_string())
            .collect(),
    };
    Sha256::digest(text).into()
}
