//! What the rest of the root says about one run: amendments, looks at its items, and earlier uses of them.

use indexmap::IndexMap;
use itertools::Itertools;

use super::record::Ledger;
use super::repeats::repeated_comparisons;
use super::run_folders::number;
use super::run_list::HeldOut;
use super::sealed::Seal;
use super::uses::Uses;
use crate::error::Result;
use crate::journal::{Kind, Run, SealContext};
use crate::notice::{HistoryNotice, Notice, Overlap, Severity};
use crate::seal::{Closing, Items};

impl Seal {
    /// A run's context, brought up to date with what the root's record says today.
    pub fn terms(&self, run: &Run) -> Result<SealContext> {
        self.terms_in(&Ledger::new(&self.root), run)
    }

    /// The same for a command that asks about many runs.
    pub fn terms_in(&self, ledger: &Ledger, run: &Run) -> Result<SealContext> {
        let is_a_use = run.stored.kind == Kind::Confirmatory;
        let mut history = self.amendments();
        let mut held_out_uses = IndexMap::new();
        // Runs that were under way at once, or on two branches, can each have been allowed. So this is counted again.
        for uses in ledger.uses(&run.plan, &run.stored.snapshot, run.name(), &IndexMap::new())? {
            held_out_uses.insert(uses.track.name.clone(), uses.least + usize::from(is_a_use));
            history.extend(self.looks(ledger, &uses)?);
            history.extend(self.overlaps(ledger, run, &uses)?.map(HistoryNotice::HeldOutSeen));
            if is_a_use {
                history.extend(uses.used_up().map(HistoryNotice::HeldOutOverused));
            }
        }
        history.extend(self.closing_of(run).and_then(Closing::deviation));
        let mut notices: Vec<Notice> = history.into_iter().map(Notice::from).collect();
        notices.extend(known_only_to_its_journal(run).cloned());
        notices.extend(run.terms().with_severity(Severity::Warning).cloned());
        Ok(SealContext {
            tolerate_voids: self.tolerate_voids(run)?,
            held_out_uses,
            // Shards in separate copies may each have made the same amendment, a moment apart.
            notices: notices.into_iter().unique_by(Notice::to_string).collect(),
        })
    }

    /// The amendments that are deviations. One that replaced a sound seal before any run began is not.
    fn amendments(&self) -> Vec<HistoryNotice> {
        let history = self.lock.history.iter();
        history
            .filter(|amendment| amendment.after_run.is_some() || amendment.replaced.is_none())
            .map(|amendment| HistoryNotice::Amended {
                at: amendment.at,
                after_run: amendment.after_run.clone(),
                reason: amendment.reason.clone(),
                changes: amendment.changes.clone(),
            })
            .collect()
    }

    /// The recorded looks at any of a track's held-out items, under any prereg, until this one was closed.
    fn looks(&self, ledger: &Ledger, uses: &Uses<'_>) -> Result<Vec<HistoryNotice>> {
        let shares_items = |seen: &HeldOut| {
            uses.keys.contains(seen.key()) || uses.held_out.is_same_as(seen) || seen.is_same_as(&uses.held_out)
        };
        let mut found = Vec::new();
        for look in &ledger.record()?.looks {
            let is_after_closing = self.lock.closed.as_ref().is_some_and(|closing| closing.at < look.at);
            if !is_after_closing && look.held_out.iter().any(shares_items) {
                found.push(HistoryNotice::HeldOutLooked {
                    at: look.at,
                    how: look.how.clone(),
                });
            }
        }
        Ok(found)
    }

    /// The other runs that had asked some of a track's held-out items by the time that `run` was complete.
    fn overlaps(&self, ledger: &Ledger, run: &Run, uses: &Uses<'_>) -> Result<impl Iterator<Item = Overlap> + use<>> {
        let own_name = format!("{}/{}", self.lock.id, run.name());
        let completed = self.run_list.completed(run.name());
        let mut asked_by: IndexMap<String, usize> = IndexMap::new();
        for listed in &ledger.record()?.overlaps {
            let is_in_time = completed.is_none_or(|completed| listed.at <= completed);
            if is_in_time && uses.held_out.is_same_as(&listed.held_out) && listed.overlap.run != own_name {
                asked_by.insert(listed.overlap.run.clone(), listed.overlap.asked);
            }
        }
        for (other, used) in uses.runs.iter().filter(|(other, _)| !uses.counts(other)) {
            asked_by.insert(other.clone(), *used);
        }
        let track = uses.track.name.clone();
        let held_out = uses.items;
        Ok(asked_by.into_iter().map(move |(run, asked)| Overlap {
            track: track.clone(),
            run,
            asked,
            held_out,
        }))
    }

    /// Warnings if `run` is not the first try at its comparison, since each try is one more chance of a lucky result.
    pub fn earlier_tries(&self, run: &Run, items: &Items) -> Result<Vec<Notice>> {
        if run.stored.kind != Kind::Confirmatory {
            return Ok(Vec::new());
        }
        let mut warnings = repeated_comparisons(&self.root, &run.stored.snapshot, items)?;
        let mut earlier = self.runs_of_this_plan();
        earlier.retain(|name| number(name) < number(run.name()));
        if !earlier.is_empty() {
            let id = self.lock.id.clone();
            warnings.push(HistoryNotice::EarlierTries { id, runs: earlier });
        }
        Ok(warnings.into_iter().map(Notice::from).collect())
    }
}

/// Deviations that were found on the machine which made the run.
///
/// A shard may have run in a copy of the root, under amendments and looks that this seal never heard of. And only the
/// clone in which a run was thrown away knows of that run.
fn known_only_to_its_journal(run: &Run) -> impl Iterator<Item = &Notice> {
    run.state.invocations.iter().flat_map(|invocation| {
        let deviations = invocation.start.terms.with_severity(Severity::Deviation);
        let is_shard = invocation.start.shard.is_some();
        deviations.filter(move |notice| is_shard || matches!(notice, Notice::History(HistoryNotice::RunMissing { .. })))
    })
}
