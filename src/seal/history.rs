//! The runs made under a seal, and which of them speaks for it today.

use std::path::Path;

use indexmap::IndexSet;

use super::held_out::{looks, use_counts};
use super::{Entry, RunList, Seal, changed_files, fingerprint};
use crate::error::{Error, Result};
use crate::journal::{Kind, Run, SealContext, Status, StoredPlan};
use crate::notice::{Notice, Severity};
use crate::prereg::Root;
use crate::store::now;
use crate::words::list;

const DEV: &str = "dev-";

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

impl RunList {
    /// The runs that it lists and those that are stored, oldest first.
    pub(super) fn with_stored_runs(&self, root: &Root, id: &str) -> Vec<String> {
        let mut runs: Vec<String> = self
            .runs()
            .map(str::to_owned)
            .chain(runs_in(&root.results().join(id), ""))
            .collect();
        runs.sort_by_key(|run| number(run));
        runs.dedup();
        runs
    }

    pub(super) fn open_run(&self, results: &Path, name: &str) -> Result<Run> {
        let folder = results.join(name);
        if !folder.is_dir() {
            return Err(Error::damaged(
                &folder,
                format!("run {name} is in the seal's list, and was deleted or never committed"),
            ));
        }
        let run = Run::open(&folder, &self.extents(name))?;
        let is_another = |entry: &Entry| match entry {
            Entry::Began {
                run: listed,
                kind,
                experiment,
                ..
            } if listed == name => *kind != run.stored.kind || *experiment != run.stored.snapshot.plan_hash(),
            _ => false,
        };
        if run.name() != name || self.entries.iter().any(is_another) {
            return Err(Error::damaged(
                &folder,
                format!("this is not the run {name} that the seal's list holds"),
            ));
        }
        Ok(run)
    }
}

impl Seal {
    /// Its runs, oldest first, without those that an amendment gave up.
    ///
    /// A run that is stored but not listed counts too: more evidence never makes room for another run.
    pub fn runs(&self) -> Vec<String> {
        let mut runs = self.all_runs();
        runs.retain(|run| {
            !self
                .lock
                .history
                .iter()
                .any(|amendment| amendment.given_up.contains(run))
        });
        runs
    }

    pub fn all_runs(&self) -> Vec<String> {
        self.run_list.with_stored_runs(&self.root, &self.lock.id)
    }

    pub fn open_run(&self, name: &str) -> Result<Run> {
        self.run_list.open_run(&self.results(), name)
    }

    pub fn covers(&self, run: &Run) -> bool {
        run.stored.snapshot.plan_hash() == self.lock.snapshot.plan_hash()
    }

    /// Today's plan decides for its own runs, as an amendment may have changed this and nothing else.
    fn tolerate_voids(&self, run: &Run) -> Result<usize> {
        Ok(if self.covers(run) {
            self.lock.snapshot.read_plan()?.analysis.tolerate_voids
        } else {
            run.terms().tolerate_voids
        })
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
                history.standing = match is_complete {
                    false => Standing::Unfinished(run),
                    true if self.changed_since(&run)?.is_empty() => Standing::Complete(run),
                    true => Standing::Stale(run),
                };
            }
        }
        Ok(history)
    }

    /// The files under test that differ today from those that `run` stands for.
    pub fn changed_since(&self, run: &Run) -> Result<Vec<String>> {
        let today = fingerprint(&self.root, &run.plan.fingerprint)?;
        Ok(run
            .fingerprint()
            .map(|then| changed_files(then, &today))
            .unwrap_or_default())
    }

    /// A run's terms, brought up to date with what the seal's history says today.
    pub fn terms(&self, run: &Run) -> Result<SealContext> {
        let (held_out_uses, overuse) = use_counts(&self.root, run)?;
        let amendments = self.lock.history.iter().filter_map(|amendment| {
            let when = match (&amendment.after_run, &amendment.replaced) {
                (Some(run), _) => format!("after run {run} began"),
                (None, None) => "when the record of any earlier runs was lost".to_owned(),
                (None, Some(_)) => return None,
            };
            Some(format!(
                "amended on {}, {when} (\"{}\"): {}",
                amendment.at.strftime("%F"),
                amendment.reason,
                list(&amendment.changes, "; ")
            ))
        });
        // A shard may have run in a copy of the root, under amendments and looks that this seal never heard of.
        let of_shards = run.state.invocations.iter().filter(|one| one.start.shard.is_some());
        let elsewhere = of_shards.flat_map(|one| one.start.terms.with_severity(Severity::Deviation).cloned());
        let deviations: IndexSet<Notice> = amendments
            .chain(looks(&self.root, &run.stored.snapshot)?)
            .chain(overuse)
            .map(|text| Notice::from_earlier_release(Severity::Deviation, text))
            .chain(elsewhere)
            .collect();
        Ok(SealContext {
            tolerate_voids: self.tolerate_voids(run)?,
            held_out_uses,
            notices: deviations
                .into_iter()
                .chain(run.terms().with_severity(Severity::Warning).cloned())
                .collect(),
        })
    }

    /// Says so if `run` is not the first confirmatory run of its plan, since each is one more chance of a lucky result.
    pub fn earlier_tries(&self, run: &Run) -> Option<String> {
        let (id, own) = (&self.lock.id, run.stored.snapshot.plan_hash());
        let earlier = self.run_list.entries.iter().filter_map(|entry| match entry {
            Entry::Began {
                run: name,
                kind: Kind::Confirmatory,
                experiment,
                ..
            } if *experiment == own && number(name) < number(run.name()) => Some(name.clone()),
            _ => None,
        });
        let earlier: Vec<String> = earlier.filter(|name| self.runs().contains(name)).collect();
        let last = earlier.last().filter(|_| run.stored.kind == Kind::Confirmatory)?;
        Some(format!(
            "this is confirmatory run {} of the same plan: the files under test changed after {}; see `bench report {id} --run {last}`",
            earlier.len() + 1,
            list(&earlier, ", "),
        ))
    }
}

pub(super) fn number(run: &str) -> u64 {
    run.trim_start_matches(DEV).parse().unwrap_or_default()
}

fn runs_in(results: &Path, prefix: &str) -> Vec<String> {
    let is_run = |name: &String| {
        name.strip_prefix(prefix)
            .is_some_and(|number| number.parse::<u32>().is_ok())
    };
    // A folder with nothing stored is what a kill leaves before a run has begun.
    let has_begun =
        |name: &String| StoredPlan::is_in(&results.join(name)) || !Run::journals(&results.join(name)).is_empty();
    let mut runs: Vec<String> = Root::list(results)
        .into_iter()
        .filter(is_run)
        .filter(has_begun)
        .collect();
    runs.sort_by_key(|run| number(run));
    runs
}

pub fn dev_runs(root: &Root, id: &str) -> Vec<String> {
    runs_in(&root.results().join(id), DEV)
}

pub fn open_dev_run(root: &Root, id: &str, name: &str) -> Result<Run> {
    Run::open(&root.results().join(id).join(name), &[]).map_err(|error| error.with_fix("delete this dev run's folder"))
}

/// The name that follows `runs`, which are in order.
pub fn next_run_name(runs: &[String], kind: Kind) -> String {
    let prefix = if kind == Kind::Exploratory { DEV } else { "" };
    format!("{prefix}{:03}", runs.last().map_or(0, |last| number(last)) + 1)
}
