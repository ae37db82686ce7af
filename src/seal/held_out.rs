//! Held-out discipline across the root: how often a set was used, and who has seen it.

use std::collections::HashSet;

use indexmap::IndexMap;
use jiff::Timestamp;
use sha2::{Digest, Sha256};

use super::run_list::HeldOut;
use super::{Entry, Items, RunList, Seal};
use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::journal::{AnswerState, Kind, Run, StoredPlan};
use crate::prereg::{Drawn, Plan, Prereg, Root, Snapshot, Track};
use crate::store::now;
use crate::trial::Item;
use crate::words::list;

impl HeldOut {
    pub(super) fn of(drawn: &Drawn) -> Option<Self> {
        Some(Self {
            set: drawn.held_out_set.clone()?,
            items: drawn.items.clone(),
        })
    }

    fn is_among(&self, others: &[Self]) -> bool {
        others
            .iter()
            .any(|other| other.set == self.set || other.items == self.items)
    }
}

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

/// Refuses a confirmatory run on a held-out set that has given its `max_uses`.
pub fn check_uses(prereg: &Prereg, run: &StoredPlan) -> Result<()> {
    let earlier = earlier_uses(&prereg.root, &prereg.plan, run)?;
    match earlier
        .iter()
        .find(|(track, runs)| run.kind == Kind::Confirmatory && runs.len() >= track.max_uses)
    {
        None => Ok(()),
        Some((Track { name, max_uses, .. }, runs)) => {
            let problem = format!(
                "the held-out items of `{name}` are used up: `max_uses` is {max_uses}, and they gave {}",
                list(runs, ", ")
            );
            let fix = format!(
                "use new questions, draw again with another `seeds.held_out` (any overlap goes on record), or use these again with \
`max_uses: {}`; a sealed plan then needs `bench seal {} --amend --reason TEXT`",
                runs.len() + 1,
                prereg.plan.id
            );
            Err(prereg
                .locate(Diagnostic::new(problem, fix).under(["tracks", name, "max_uses"]))
                .into())
        }
    }
}

/// Which use of each held-out set a run is, and a sentence for each that is one too many.
///
/// Runs that were under way at once can each pass [`check_uses`], so this is counted again whenever a run is read.
pub(super) fn use_counts(root: &Root, run: &Run) -> Result<(IndexMap<String, usize>, Vec<String>)> {
    let (earlier, counts) = (
        earlier_uses(root, &run.plan, &run.stored)?,
        run.stored.kind == Kind::Confirmatory,
    );
    let overuse = earlier
        .iter()
        .filter(|(track, runs)| counts && runs.len() >= track.max_uses)
        .map(|(track, runs)| {
            format!(
                "the held-out items of `{}` were used past their `max_uses` of {}: they had already given {}",
                track.name,
                track.max_uses,
                list(runs, ", ")
            )
        });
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
pub(super) fn looks(root: &Root, snapshot: &Snapshot) -> Result<Vec<String>> {
    let mut looks = Vec::new();
    for id in listed_ids(root, snapshot) {
        for entry in RunList::read(root, &id)?.entries {
            let Entry::Looked { at, how, held_out } = entry else {
                continue;
            };
            let look = format!("a look at held-out items, recorded on {}: {how}", at.strftime("%F"));
            if sets(snapshot).any(|(_, set)| set.is_among(&held_out)) && !looks.contains(&look) {
                looks.push(look);
            }
        }
    }
    Ok(looks)
}

/// Puts this seal's [`exposure`] on record, so that it outlives the runs that caused it. Gives the sentences.
pub fn record_exposure(seal: &mut Seal, items: &Items) -> Result<Vec<String>> {
    let found = exposure(&seal.root, &seal.lock.snapshot, items)?;
    let known = looks(&seal.root, &seal.lock.snapshot)?;
    for sentence in found
        .iter()
        .filter(|sentence| !known.iter().any(|look| look.ends_with(*sentence)))
    {
        record_look(&mut seal.run_list, &seal.lock.snapshot, sentence.clone())?;
    }
    Ok(found)
}

/// A sentence for each other run that has already asked some of these held-out items, and is not counted as a use.
///
/// That is a dev run, a run that was never finished, or a run of another seed or file that drew the same questions.
pub fn exposure(root: &Root, snapshot: &Snapshot, items: &Items) -> Result<Vec<String>> {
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
            let what = match stored.kind {
                Kind::Exploratory => "dev run",
                Kind::Confirmatory if stored.snapshot.plan_hash() != snapshot.plan_hash() => "run",
                Kind::Confirmatory | Kind::Replication => continue,
            };
            let Ok(run) = Run::replay(&folder, stored, Run::journals(&folder), &[]) else {
                continue;
            };
            let (name, asked) = (format!("{id}/{}", run.name()), asked_in(&run)?);
            for (track, questions) in held_out.iter().filter(|(track, _)| !counted[**track].contains(&name)) {
                let (seen, all) = (questions.intersection(&asked).count(), questions.len());
                if seen > 0 {
                    found.push(format!(
                        "the {what} {name} has already asked {seen} of the {all} held-out items of `{track}`"
                    ));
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
