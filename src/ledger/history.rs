//! The runs made under a seal, and which of them speaks for it today.

use super::run_list::Entry;
use super::sealed::Seal;
use crate::error::{Error, Result};
use crate::journal::{Kind, Run, Status, StoredPlan};
use crate::seal::{Closing, changed_files, fingerprint};
use crate::store::now;

/// Where a sealed plan stands.
pub enum Standing {
    NotRun,
    /// Its confirmatory run is void or incomplete.
    Unfinished(Run),
    Complete(Run),
    /// Its last confirmatory run is complete, and the files under test have changed since.
    Stale(Run),
}

pub struct History {
    pub standing: Standing,
    /// The name of a replication of this plan that is not complete.
    pub open_replication: Option<String>,
}

impl Standing {
    pub fn run(self) -> Option<Run> {
        match self {
            Self::NotRun => None,
            Self::Unfinished(run) | Self::Complete(run) | Self::Stale(run) => Some(run),
        }
    }
}

impl Seal {
    /// Its runs, oldest first, without those that an amendment gave up.
    ///
    /// A run that is stored but not listed counts too: more evidence never makes room for another run.
    pub fn runs(&self) -> Vec<String> {
        let mut runs = self.all_runs();
        runs.retain(|run| !self.lock.has_given_up(run));
        runs
    }

    pub fn all_runs(&self) -> Vec<String> {
        self.run_list.with_stored_runs()
    }

    pub fn open_run(&self, name: &str) -> Result<Run> {
        if self.closed_journals_among_others(name).is_some() {
            let id = &self.lock.id;
            let problem =
                format!("run {name} of `{id}` is closed, and a git merge has brought more work into its folder");
            let fix = format!("`bench merge {id}` keeps the closed run as it was, and makes the rest a replication");
            return Err(Error::unfinished(problem, fix));
        }
        let opened = self.run_list.open_run(name);
        opened.map_err(|damage| self.run_list.explain_branches(name, damage))
    }

    pub fn covers(&self, run: &Run) -> bool {
        run.stored.snapshot.plan_hash() == self.lock.snapshot.plan_hash()
    }

    /// Today's plan decides for its own runs, as an amendment may have changed this and nothing else.
    pub(super) fn tolerate_voids(&self, run: &Run) -> Result<usize> {
        if self.covers(run) {
            return Ok(self.lock.snapshot.read_plan()?.analysis.tolerate_voids);
        }
        Ok(run.terms().tolerate_voids)
    }

    pub fn is_complete(&self, run: &Run) -> Result<bool> {
        Ok(run.status(self.tolerate_voids(run)?)? == Status::Complete)
    }

    /// Records that a run is complete, if it is, so that its use of held-out items outlives its folder.
    pub fn mark_complete(&mut self, run: &Run) -> Result<()> {
        if self.run_list.completed(run.name()).is_none() && self.is_complete(run)? {
            self.run_list.add(Entry::Completed {
                run: run.name().to_owned(),
                at: now(),
            })?;
        }
        Ok(())
    }

    /// Replays every run, so that damage to any of them is found.
    pub fn history(&self) -> Result<History> {
        let mut history = History {
            standing: Standing::NotRun,
            open_replication: None,
        };
        for name in self.runs() {
            let run = self.open_run(&name)?;
            if !self.covers(&run) {
                continue;
            }
            let is_complete = self.is_complete(&run)?;
            if run.stored.kind == Kind::Replication {
                history.open_replication = (!is_complete).then_some(name);
            } else if !matches!(history.standing, Standing::Complete(_)) {
                // The first run on today's files stands, so changing a file and changing it back gains nothing.
                history.open_replication = None;
                let is_passed_over = self.lock.closed.is_some() && self.closing_of(&run).is_none();
                history.standing = if !is_complete {
                    Standing::Unfinished(run)
                } else if is_passed_over || !self.changed_since(&run)?.is_empty() {
                    Standing::Stale(run)
                } else {
                    Standing::Complete(run)
                };
            }
        }
        Ok(history)
    }

    /// The closing that made this run's decision final, if one did.
    pub fn closing_of(&self, run: &Run) -> Option<&Closing> {
        self.lock.closed.as_ref().filter(|closing| closing.run == run.name())
    }

    /// The last confirmatory run that was completed under a ship rule, under this plan or an earlier one.
    pub fn last_decision(&self) -> Option<String> {
        let had_a_rule = |name: &str| match StoredPlan::read(&self.run_list.folder_of(name)) {
            Ok(stored) => stored.snapshot.read_plan().is_ok_and(|plan| !plan.rules.is_empty()),
            // A run that was deleted may have had one.
            Err(_) => true,
        };
        let decided = self.run_list.runs().filter(|(name, kind, _)| {
            *kind == Kind::Confirmatory && self.run_list.completed(name).is_some() && had_a_rule(name)
        });
        decided.last().map(|(name, ..)| name.to_owned())
    }

    /// The files under test that differ today from those that `run` stands for. A closed run no longer minds any.
    pub fn changed_since(&self, run: &Run) -> Result<Vec<String>> {
        match run.fingerprint() {
            Some(then) if self.closing_of(run).is_none() => {
                let today = fingerprint(&self.root, &run.plan.fingerprint, run.stored.snapshot.edition)?;
                Ok(changed_files(then, &today))
            }
            _ => Ok(Vec::new()),
        }
    }
}
