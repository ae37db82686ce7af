//! A run's folder: its copy of the plan and its journals, replayed.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Extent, Fingerprint, Kind, Mode, Record, RunState, SealContext, chain};
use crate::error::{Error, Result};
use crate::prereg::{Plan, Root, Snapshot};
use crate::store::{Stored, remove_file, write_json};

pub struct Run {
    pub folder: PathBuf,
    pub stored: StoredPlan,
    pub plan: Plan,
    pub state: RunState,
    /// How far each journal reached when it was replayed.
    pub extents: Vec<Extent>,
}

/// The content of a run's `plan.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredPlan {
    format: u64,
    pub run: String,
    pub kind: Kind,
    #[serde(flatten)]
    pub snapshot: Snapshot,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Every trial has ended, with no more voids than the plan tolerates.
    Complete,
    /// Too many calls failed, or the judge failed its canary. There is no result.
    Void,
    /// Trials are missing. There is no result yet.
    Incomplete,
}

impl StoredPlan {
    const FILE: &str = "plan.json";

    pub fn new(run: String, kind: Kind, snapshot: Snapshot) -> Self {
        Self {
            format: Stored::RunPlan.latest_format(),
            run,
            kind,
            snapshot,
        }
    }

    pub fn is_in(folder: &Path) -> bool {
        folder.join(Self::FILE).is_file()
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let file = folder.join(Self::FILE);
        let damaged = |error: &dyn std::fmt::Display| {
            Error::damaged(&file, format!("this run's copy of its plan cannot be read: {error}"))
        };
        let bytes = std::fs::read(&file).map_err(|error| damaged(&error))?;
        let stored: Self = serde_json::from_slice(&bytes).map_err(|error| damaged(&error))?;
        Stored::RunPlan.check_format(&file, stored.format)?;
        Ok(stored)
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        write_json(&folder.join(Self::FILE), self)
    }
}

impl Run {
    /// The files that are computed from the journal.
    pub const DERIVED: [&str; 3] = ["summary.json", "items.csv", "report.html"];

    pub fn journal_folder(run: &Path) -> PathBuf {
        run.join("journal")
    }

    pub fn journals(run: &Path) -> Vec<PathBuf> {
        let folder = Self::journal_folder(run);
        Root::list(&folder)
            .into_iter()
            .filter(|name| name.ends_with(".jsonl"))
            .map(|name| folder.join(name))
            .collect()
    }

    /// Begins a run in a prereg's results folder.
    pub fn create(results: &Path, stored: StoredPlan) -> Result<Self> {
        let folder = results.join(&stored.run);
        stored.write(&folder)?;
        Self::replay(&folder, stored, Vec::new(), &[])
    }

    /// Replays the run in `folder`. Each of `listed` must be there, whole.
    pub fn open(folder: &Path, listed: &[Extent]) -> Result<Self> {
        if let Some(lost) = listed
            .iter()
            .map(|extent| Self::journal_folder(folder).join(&extent.file))
            .find(|file| !file.is_file())
        {
            return Err(Error::damaged(&lost, "this journal was deleted, or never committed"));
        }
        Self::replay(folder, StoredPlan::read(folder)?, Self::journals(folder), listed)
    }

    /// Replays `journals`, wherever they are, as the run that `stored` describes.
    pub fn replay(folder: &Path, stored: StoredPlan, mut journals: Vec<PathBuf>, listed: &[Extent]) -> Result<Self> {
        let unsound = |problem: &str| {
            Error::damaged(
                &folder.join(StoredPlan::FILE),
                format!("this copy of the plan was changed: {problem}"),
            )
        };
        let plan = stored
            .snapshot
            .read_plan()
            .map_err(|mistake| unsound(mistake.problem()))?;
        let items = plan
            .tracks
            .iter()
            .map(|track| stored.snapshot.tracks.get(&track.name).map(|drawn| drawn.n));
        let items: Vec<usize> = items
            .collect::<Option<_>>()
            .ok_or_else(|| unsound("a track has no items"))?;
        plan.check_size(items).map_err(|mistake| unsound(mistake.problem()))?;
        let experiment = stored.snapshot.plan_hash();
        let mut log = RunState::new(&plan, &stored.snapshot);
        journals.sort_by_key(|path| (RunState::file_number(path), path.file_name().map(ToOwned::to_owned)));
        let mut extents = Vec::new();
        for path in journals {
            let listed = listed
                .iter()
                .filter(|extent| path.ends_with(&extent.file))
                .max_by_key(|extent| extent.records);
            let index = log.add_file(path.clone());
            extents.push(chain::replay(&path, index, listed, |record, at| match &record {
                Record::Start(start)
                    if (&start.experiment, &start.run, start.kind) != (&experiment, &stored.run, stored.kind) =>
                {
                    Err(format!(
                        "belongs to another plan or run than this run's {}",
                        StoredPlan::FILE
                    ))
                }
                _ => log.apply(&plan, record, at),
            })?);
        }
        Ok(Self {
            folder: folder.to_owned(),
            stored,
            plan,
            state: log,
            extents,
        })
    }

    pub fn name(&self) -> &str {
        &self.stored.run
    }

    /// The terms that its last invocation began with.
    pub fn terms(&self) -> SealContext {
        let unstarted = || SealContext {
            tolerate_voids: self.plan.analysis.tolerate_voids,
            ..SealContext::default()
        };
        self.state
            .latest(|_| true)
            .map_or_else(unstarted, |invocation| invocation.start.terms.clone())
    }

    pub fn voids(&self) -> usize {
        self.state
            .trials()
            .filter(|(trial, log)| log.void(*trial).is_some())
            .count()
    }

    pub fn status(&self, tolerate_voids: usize) -> Result<Status> {
        let adaptive = self.plan.design.adaptive_limit().is_some();
        let wants_more = || {
            Ok::<_, Error>(
                self.plan
                    .design
                    .next(&self.state.observations().collect::<Result<Vec<_>>>()?)
                    .is_some(),
            )
        };
        Ok(if self.voids() > tolerate_voids {
            Status::Void
        } else if self.state.trials().all(|(trial, log)| log.is_settled(trial)) && !(adaptive && wants_more()?) {
            Status::Complete
        } else if self.state.failed_canary().is_some() {
            Status::Void
        } else {
            Status::Incomplete
        })
    }

    /// The files under test as they were when the seat was last asked. Judging later does not move it.
    pub fn fingerprint(&self) -> Option<&Fingerprint> {
        let last = self
            .state
            .latest(|invocation| invocation.asked)
            .or_else(|| self.state.latest(|invocation| invocation.start.mode != Mode::JudgeOnly));
        last.map(|invocation| invocation.last_fingerprint())
    }

    /// Removes the derived files, so that a kill cannot leave ones that the journal has outgrown.
    pub fn clear_derived(&self) -> Result<()> {
        Self::DERIVED
            .iter()
            .try_for_each(|name| remove_file(&self.folder.join(name)))
    }
}
