//! Finds the same comparison under another id. Whoever renames a plan and runs it again gets another chance to be lucky.

use std::collections::HashSet;

use super::asked::{StoredRun, asked_on};
use super::record::Ledger;
use crate::error::Result;
use crate::journal::Kind;
use crate::notice::HistoryNotice;
use crate::prereg::{Plan, Root, Snapshot, Track};
use crate::seal::{IdentityIndex, Items, Shown};

/// A warning for each track whose arms a confirmatory run of another prereg has compared on all of these items.
pub fn repeated_comparisons(root: &Root, snapshot: &Snapshot, items: &Items) -> Result<Vec<HistoryNotice>> {
    let plan = snapshot.read_plan()?;
    if !plan.design.is_paired() {
        return Ok(Vec::new());
    }
    let mut others = Vec::new();
    for id in root.ids_with_results().iter().filter(|id| **id != plan.id) {
        for run in StoredRun::all_of(root, id).filter(|run| run.stored.kind == Kind::Confirmatory) {
            if let Ok(their_plan) = run.stored.snapshot.read_plan() {
                others.push((run, their_plan));
            }
        }
    }
    let ledger = Ledger::new(root);
    let mut warnings = Vec::new();
    for track in &plan.tracks {
        let own = Comparison::of(&plan, snapshot, track, items);
        let mut runs = Vec::new();
        for (run, their_plan) in &others {
            if own.was_made_by(&ledger, run, their_plan)? {
                runs.push(run.name.clone());
            }
        }
        if !runs.is_empty() {
            let track = track.name.clone();
            warnings.push(HistoryNotice::RepeatedComparison { track, runs });
        }
    }
    Ok(warnings)
}

struct Comparison<'a> {
    plan: &'a Plan,
    track: &'a Track,
    items: &'a Items,
    items_hash: Option<&'a String>,
    arms: HashSet<String>,
}

impl<'a> Comparison<'a> {
    fn of(plan: &'a Plan, snapshot: &'a Snapshot, track: &'a Track, items: &'a Items) -> Self {
        Self {
            plan,
            track,
            items,
            items_hash: snapshot.tracks.get(&track.name).map(|drawn| &drawn.items),
            arms: arm_hashes(plan, track),
        }
    }

    fn was_made_by(&self, ledger: &Ledger, run: &StoredRun, their_plan: &Plan) -> Result<bool> {
        let their_tracks = their_plan.tracks.iter().zip(run.stored.snapshot.tracks.values());
        for (place, (their_track, drawn)) in their_tracks.enumerate() {
            let their_arms = arm_hashes(their_plan, their_track);
            if self.arms != their_arms && self.arms.intersection(&their_arms).count() < 2 {
                continue;
            }
            if self.items_hash == Some(&drawn.items) {
                return Ok(true);
            }
            let listed = ledger.listed_identities(drawn.identities.as_deref().unwrap_or_default())?;
            let theirs = listed.or_else(|| Some(asked_on(&run.replay()?, place, None).into()));
            let theirs = IdentityIndex::of(theirs.unwrap_or_default().iter());
            let shown = Shown::on(self.plan, self.track);
            // An item that they lack usually comes at once, so the rest are not read.
            let mut own = self.items.read(&self.track.name)?;
            if own.all(|item| item.is_ok_and(|item| theirs.contains(&shown.identity(&item)))) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn arm_hashes(plan: &Plan, track: &Track) -> HashSet<String> {
    track.arms.iter().map(|arm| plan.arm_hash(arm)).collect()
}
