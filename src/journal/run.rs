//! A run's folder: its copy of the plan and its journals, replayed.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use super::chain::{Extent, Reader};
use super::file_name::JournalName;
use super::files::Offset;
use super::names::TrialName;
use super::private;
use super::record::Record;
use super::start::{Fingerprint, Kind, SealContext, Start};
use super::state::RunState;
use super::stored_plan::StoredPlan;
use super::trials::Misfit;
use crate::error::{Error, Result};
use crate::prereg::{Audit, Plan, Root};
use crate::store::{create_ignored_folder, from_later_release, remove_file};

pub struct Run {
    pub folder: PathBuf,
    pub stored: StoredPlan,
    pub plan: Plan,
    pub state: RunState,
    /// How far each journal reached when it was replayed.
    pub extents: Vec<Extent>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Every trial that the plan calls for has ended, with no more voids than the plan tolerates.
    Complete,
    /// Too many calls failed, or the judge failed its canary or its calibration. There is no result.
    Void,
    /// Trials or an audit's labels are missing. There is no result yet.
    Incomplete,
}

/// Why a set of journals is not one run.
#[derive(Debug)]
pub enum ReplayError {
    /// Two records answer or score the same trial, as when one shard was run in two places.
    Conflict(Error),
    Other(Error),
}

impl From<Error> for ReplayError {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<ReplayError> for Error {
    fn from(error: ReplayError) -> Self {
        let (ReplayError::Conflict(error) | ReplayError::Other(error)) = error;
        error
    }
}

impl Run {
    pub fn journal_folder(run: &Path) -> PathBuf {
        run.join("journal")
    }

    pub fn journals(run: &Path) -> Vec<PathBuf> {
        let folder = Self::journal_folder(run);
        let names = Root::list(&folder).into_iter().filter(|name| name.ends_with(".jsonl"));
        names.map(|name| folder.join(name)).collect()
    }

    /// Begins a run in a prereg's results folder.
    pub fn create(results: &Path, stored: StoredPlan) -> Result<Self> {
        let folder = results.join(&stored.run);
        stored.write(&folder)?;
        Ok(Self::replay(&folder, stored, Vec::new(), &[])?)
    }

    /// Replays the run in `folder`. Each of `listed` must be there, whole.
    pub fn open(folder: &Path, listed: &[Extent]) -> Result<Self> {
        for extent in listed {
            let journal = Self::journal_folder(folder).join(&extent.file);
            if !journal.is_file() {
                return Err(Error::damaged(&journal, "this journal was deleted, or never committed"));
            }
        }
        let stored = StoredPlan::read(folder)?;
        Ok(Self::replay(folder, stored, Self::journals(folder), listed)?)
    }

    /// Replays `journals`, wherever they are, as the run that `stored` describes.
    pub fn replay(
        folder: &Path,
        stored: StoredPlan,
        mut journals: Vec<PathBuf>,
        listed: &[Extent],
    ) -> std::result::Result<Self, ReplayError> {
        let plan = stored.plan(folder)?;
        let mut run = Self {
            folder: folder.to_owned(),
            state: RunState::new(&plan, &stored.snapshot),
            stored,
            plan,
            extents: Vec::new(),
        };
        let plan_hash = run.stored.snapshot.plan_hash();
        journals.sort_by_key(|path| (JournalName::of(path).number, path.file_name().map(ToOwned::to_owned)));
        for path in journals {
            let of_this_file = listed.iter().filter(|extent| path.ends_with(&extent.file));
            let furthest = of_this_file.max_by_key(|extent| extent.records);
            let mut reader = Reader::open(&path, furthest)?;
            run.replay_file(&path, &mut reader, &plan_hash)?;
            run.extents.push(reader.finish()?);
        }
        Ok(run)
    }

    fn replay_file(
        &mut self,
        path: &Path,
        reader: &mut Reader<'_>,
        plan_hash: &str,
    ) -> std::result::Result<(), ReplayError> {
        let Some(format) = reader.format()? else { return Ok(()) };
        let file = self.state.files.add(path.to_owned(), format);
        self.state.current = None;
        while let Some(checked) = reader.next_line()? {
            // The hash is right, so the line is as it was written. Only a later release could have written it so.
            let line = format.read_record(checked.json).map_err(|error| {
                from_later_release(
                    path,
                    &format!("it holds a record that this release cannot read ({error})"),
                )
            })?;
            let at = Offset {
                file,
                start: checked.start,
                len: checked.len,
            };
            if let Record::Start(start) = &line.record
                && !self.is_started_by(start, plan_hash)
            {
                let problem = format!("belongs to another plan or run than this run's {}", StoredPlan::FILE);
                return Err(reader.damage(&problem).into());
            }
            if line.private.is_some() {
                self.state.files.note_private_text(file);
            }
            match self.state.apply(&self.plan, line.record, at) {
                Ok(()) => {}
                Err(Misfit::Impossible(problem)) => return Err(reader.damage(problem).into()),
                Err(Misfit::Conflict(trial)) => {
                    let TrialName { track, item, arm, .. } = TrialName::of(&self.plan, trial);
                    let trial = format!("item {} of `{track}`, arm `{arm}`", item + 1);
                    let problem = format!("conflicts with an earlier record of the same trial: {trial}");
                    return Err(ReplayError::Conflict(reader.damage(&problem)));
                }
            }
        }
        Ok(())
    }

    fn is_started_by(&self, start: &Start, plan_hash: &str) -> bool {
        let is_this_run = start.run == self.stored.run && start.kind == self.stored.kind;
        let was_moved_here = self.stored.began_as.as_ref() == Some(&start.run);
        start.experiment == plan_hash && (is_this_run || was_moved_here)
    }

    pub fn name(&self) -> &str {
        &self.stored.run
    }

    /// What its last invocation was told of the seal and its history.
    pub fn terms(&self) -> SealContext {
        match self.state.invocations.last() {
            Some(invocation) => invocation.start.terms.clone(),
            None => SealContext {
                tolerate_voids: self.plan.analysis.tolerate_voids,
                ..SealContext::default()
            },
        }
    }

    pub fn voids(&self) -> usize {
        let trials = self.state.trials();
        trials.filter(|(trial, track)| track.void(*trial).is_some()).count()
    }

    pub fn status(&self, tolerate_voids: usize) -> Result<Status> {
        if self.voids() > tolerate_voids {
            return Ok(Status::Void);
        }
        if self.has_all_verdicts(tolerate_voids)? {
            let waits_for_labels = self.open_audit().is_some();
            return Ok(if waits_for_labels {
                Status::Incomplete
            } else {
                Status::Complete
            });
        }
        if self.state.failed_check().is_some() {
            return Ok(Status::Void);
        }
        Ok(Status::Incomplete)
    }

    /// Whether it needs no more calls. Only an audit can then stand between it and its result.
    pub fn has_all_verdicts(&self, tolerate_voids: usize) -> Result<bool> {
        let has_ended = self.state.is_all_settled() && !self.state.awaits_ruling();
        Ok(has_ended && self.voids() <= tolerate_voids && !self.design_wants_more()?)
    }

    /// The audit that the run has still to draw, or to get labels for. A dev run is not audited.
    pub fn open_audit(&self) -> Option<Audit> {
        if self.stored.kind == Kind::Exploratory || self.state.audit.is_over() {
            return None;
        }
        self.plan.audit
    }

    fn design_wants_more(&self) -> Result<bool> {
        if self.plan.design.adaptive_limit().is_none() {
            return Ok(false);
        }
        let seen: Vec<_> = self.state.observations().collect::<Result<_>>()?;
        Ok(self.plan.design.next(&seen).is_some())
    }

    /// The files under test as they were when the seat was last asked. Judging later does not move it.
    pub fn fingerprint(&self) -> Option<&Fingerprint> {
        let last_to_ask = self.state.latest(|one| one.asked);
        let last = last_to_ask.or_else(|| self.state.latest(|one| one.start.mode.asks_seat()))?;
        // A worker goes on running the code that it started with, so an edit made meanwhile was never tested.
        let mut arms = self.plan.tracks.iter().flat_map(|track| &track.arms);
        if arms.any(|arm| self.plan.endpoints[&arm.endpoint].keeps_running()) {
            return Some(&last.start.fingerprint);
        }
        Some(last.last_fingerprint())
    }

    /// The folder for files that hold text. For a private run, git ignores it.
    pub fn text_folder(&self) -> PathBuf {
        if self.plan.private {
            self.folder.join(private::FOLDER)
        } else {
            self.folder.clone()
        }
    }

    /// Makes sure that git ignores a private run's folder, before anything is written there.
    pub fn create_text_folder(&self) -> Result<()> {
        if self.plan.private {
            create_ignored_folder(&self.text_folder())?;
        }
        Ok(())
    }

    pub fn summary_file(&self) -> PathBuf {
        self.folder.join("summary.json")
    }

    pub fn csv_file(&self) -> PathBuf {
        self.text_folder().join("items.csv")
    }

    pub fn page_file(&self) -> PathBuf {
        self.text_folder().join("report.html")
    }

    /// Removes the files that are computed from the journal, so that a kill cannot leave ones that it has outgrown.
    pub fn clear_derived(&self) -> Result<()> {
        remove_file(&self.summary_file())?;
        remove_file(&self.csv_file())?;
        remove_file(&self.page_file())
    }
}
