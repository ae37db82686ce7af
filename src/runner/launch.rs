//! What dev runs and sealed runs share before their first call.

use super::lane::Lanes;
use super::progress::Watcher;
use crate::error::Result;
use crate::journal::{Mode, Run, SealContext, Shard, Status, Stop};
use crate::ledger::{Seal, WriteLock};
use crate::notice::Severity;
use crate::prereg::{Plan, Prereg};
use crate::seal;

/// A run as an invocation left it. Nobody else writes it until this is dropped.
pub struct Ran {
    pub run: Run,
    /// `None` for a dev run.
    pub seal: Option<Seal>,
    pub(super) _lock: WriteLock,
}

/// Finds what would stop a run before its first call, such as a key that is not set. Nothing is called.
pub fn preflight(prereg: &Prereg) -> Result<()> {
    connect(prereg, &prereg.plan, Mode::AskAndJudge).map(drop)
}

/// `plan` is the one that will run. Today's prereg gives only the endpoints, for the keys that are not sealed.
pub(super) fn connect(prereg: &Prereg, plan: &Plan, mode: Mode) -> Result<Lanes> {
    seal::check_globs(prereg)?;
    let lanes = Lanes::connect(&prereg.root, plan, &prereg.plan.endpoints, mode);
    Ok(lanes.map_err(|mistake| prereg.locate(mistake))?)
}

pub(super) fn show_warnings(terms: &SealContext, watcher: &mut dyn Watcher) {
    for warning in terms.with_severity(Severity::Warning) {
        watcher.warn(&warning.to_string());
    }
}

impl Ran {
    /// How a shard's own share stands, whatever the rest of the run does.
    pub fn status_of(&self, shard: Shard) -> Status {
        let state = &self.run.state;
        let last = state.latest(|one| one.start.shard == Some(shard));
        if last.and_then(|last| last.end.as_ref()?.stop) == Some(Stop::Void) {
            return Status::Void;
        }
        let mut own_trials = state.trials().filter(|(trial, _)| shard.takes(trial.item));
        if own_trials.all(|(trial, track)| track.is_settled(trial)) {
            Status::Complete
        } else {
            Status::Incomplete
        }
    }
}
