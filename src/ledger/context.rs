//! What the rest of the root says about one run: amendments, looks at its items, and earlier uses of them.

use indexmap::IndexSet;

use super::held_out::{looks, use_counts};
use super::run_folders::number;
use super::run_list::Entry;
use super::sealed::Seal;
use crate::error::Result;
use crate::journal::{Kind, Run, SealContext};
use crate::notice::{HistoryNotice, Notice, Severity};

impl Seal {
    /// A run's context, brought up to date with what the seal's history says today.
    pub fn terms(&self, run: &Run) -> Result<SealContext> {
        let (held_out_uses, overuse) = use_counts(&self.root, run)?;
        let mut notices: IndexSet<Notice> = self.amendments().map(Notice::from).collect();
        notices.extend(looks(&self.root, &run.stored.snapshot)?.into_iter().map(Notice::from));
        notices.extend(overuse.into_iter().map(Notice::from));
        // A shard may have run in a copy of the root, under amendments and looks that this seal never heard of.
        for invocation in &run.state.invocations {
            if invocation.start.shard.is_some() {
                notices.extend(invocation.start.terms.with_severity(Severity::Deviation).cloned());
            }
        }
        notices.extend(run.terms().with_severity(Severity::Warning).cloned());
        Ok(SealContext {
            tolerate_voids: self.tolerate_voids(run)?,
            held_out_uses,
            notices: notices.into_iter().collect(),
        })
    }

    /// The amendments that are deviations. One that replaced a sound seal before any run began is not.
    fn amendments(&self) -> impl Iterator<Item = HistoryNotice> {
        self.lock
            .history
            .iter()
            .filter(|amendment| amendment.after_run.is_some() || amendment.replaced.is_none())
            .map(|amendment| HistoryNotice::Amended {
                at: amendment.at,
                after_run: amendment.after_run.clone(),
                reason: amendment.reason.clone(),
                changes: amendment.changes.clone(),
            })
    }

    /// A warning if `run` is not the first confirmatory run of its plan, since each is one more chance of a lucky result.
    pub fn earlier_tries(&self, run: &Run) -> Option<Notice> {
        if run.stored.kind != Kind::Confirmatory {
            return None;
        }
        let plan_hash = run.stored.snapshot.plan_hash();
        let mut earlier = Vec::new();
        for entry in &self.run_list.entries {
            if let Entry::Began {
                run: name,
                kind: Kind::Confirmatory,
                experiment,
                ..
            } = entry
                && *experiment == plan_hash
                && number(name) < number(run.name())
                && !self.lock.has_given_up(name)
            {
                earlier.push(name.clone());
            }
        }
        if earlier.is_empty() {
            return None;
        }
        let id = self.lock.id.clone();
        Some(HistoryNotice::EarlierTries { id, runs: earlier }.into())
    }
}
