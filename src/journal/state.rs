//! A run's state, which is built by applying its records in order.

use std::collections::{BTreeMap, BTreeSet};

use super::audit::AuditState;
use super::calibration::JudgeChecks;
use super::files::{Files, Offset};
use super::invocation::Invocation;
use super::line::Format;
use super::shard::Shard;
use super::spent::Spent;
use super::start::{Fingerprint, Mode};
use super::trials::TrackState;
use crate::looks::Looks;
use crate::prereg::{Plan, Snapshot};
use crate::trial::Trial;

pub struct RunState {
    pub tracks: Vec<TrackState>,
    pub invocations: Vec<Invocation>,
    /// `None` unless the run may stop early.
    pub looks: Option<Looks>,
    /// The checks of judges on labelled rows.
    pub checks: JudgeChecks,
    pub audit: AuditState,
    /// The models that were reported for each arm, by the places of its track and of the arm.
    pub seat_models: BTreeMap<(usize, usize), BTreeSet<String>>,
    /// The same for each judge, by its endpoint.
    pub judge_models: BTreeMap<String, BTreeSet<String>>,
    /// How many replies had a secret struck from them.
    pub redacted_replies: usize,
    /// The place of the invocation whose file is being read or written.
    pub(super) current: Option<usize>,
    pub(super) files: Files,
}

impl RunState {
    pub(super) fn new(plan: &Plan, snapshot: &Snapshot) -> Self {
        let tracks = plan.tracks.iter().map(|track| {
            let items = snapshot.tracks.get(&track.name).map_or(0, |drawn| drawn.n);
            TrackState::new(plan, track, items)
        });
        Self {
            tracks: tracks.collect(),
            invocations: Vec::new(),
            looks: None,
            checks: JudgeChecks::default(),
            audit: AuditState::default(),
            seat_models: BTreeMap::new(),
            judge_models: BTreeMap::new(),
            redacted_replies: 0,
            current: None,
            files: Files::default(),
        }
    }

    /// Whether the first release wrote any of the journals. Those do not say which arm a failed attempt was for.
    pub fn has_first_format(&self) -> bool {
        self.files.formats().any(|format| format == Format::First)
    }

    /// Whether the first release wrote all of the journals.
    pub fn is_all_first_format(&self) -> bool {
        self.files.formats().all(|format| format == Format::First)
    }

    /// Every trial that is due, with the state of its track, by track, item, arm and repeat.
    pub fn trials(&self) -> impl Iterator<Item = (Trial, &TrackState)> {
        self.tracks.iter().enumerate().flat_map(|(track, state)| {
            let items = 0..state.items().len();
            let trials = items.flat_map(move |item| state.trials_of(track, item));
            trials
                .filter(|&trial| state.is_due(trial))
                .map(move |trial| (trial, state))
        })
    }

    /// Whether every trial that is due has ended, well or not.
    pub fn is_all_settled(&self) -> bool {
        self.trials().all(|(trial, track)| track.is_settled(trial))
    }

    /// Whether the run is at an early look that has not been decided, so that more trials may become due.
    pub fn awaits_ruling(&self) -> bool {
        self.looks.as_ref().is_some_and(Looks::awaits_ruling)
    }

    /// The invocation that began last, among those that `filter` keeps.
    pub fn latest(&self, filter: impl Fn(&Invocation) -> bool) -> Option<&Invocation> {
        self.invocations.iter().rfind(|invocation| filter(invocation))
    }

    /// What the invocations of one shard have spent, or those of no shard.
    pub fn spent_by(&self, shard: Option<Shard>) -> Spent {
        let of_shard = self.invocations.iter().filter(|one| one.start.shard == shard);
        of_shard.map(Invocation::spent).sum()
    }

    /// The files under test as a shard last saw them.
    pub fn fingerprint_of(&self, shard: Shard) -> Option<&Fingerprint> {
        let last = self.latest(|one| one.start.shard == Some(shard))?;
        Some(last.last_fingerprint())
    }

    pub fn shards(&self) -> BTreeSet<Shard> {
        self.invocations.iter().filter_map(|one| one.start.shard).collect()
    }

    /// What the run has spent. Shards run at the same time, so only the slowest one's time counts.
    pub fn spent(&self) -> Spent {
        let shards = self.shards().into_iter();
        let slowest = shards
            .map(|shard| self.spent_by(Some(shard)).seconds)
            .fold(0.0, f64::max);
        Spent {
            seconds: self.spent_by(None).seconds + slowest,
            ..self.invocations.iter().map(Invocation::spent).sum()
        }
    }

    /// The record of a canary or a calibration that failed, unless a later invocation has taken that work up again.
    pub fn failed_check(&self) -> Option<Offset> {
        self.invocations.iter().enumerate().find_map(|(index, invocation)| {
            let failure = invocation.failed_check?;
            let mut later = self.invocations[index + 1..].iter();
            let is_taken_up = later.any(|later| judges_in_place_of(later, invocation));
            (!is_taken_up).then_some(failure)
        })
    }
}

fn judges_in_place_of(later: &Invocation, earlier: &Invocation) -> bool {
    let has_same_items = match (later.start.shard, earlier.start.shard) {
        (Some(one), Some(other)) => one == other,
        _ => true,
    };
    has_same_items && later.start.mode != Mode::AskOnly
}
