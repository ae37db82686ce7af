//! What could tip a result without showing in its scores: uneven failures, cut-off replies and replies that were not read.

use indexmap::IndexMap;

use crate::journal::{Run, TrackState};
use crate::notice::{ArmCount, RunNotice, Uneven};
use crate::prereg::{Measure, Track};
use crate::stats::mcnemar;
use crate::trial::{Cause, Trial};

/// Two arms are uneven if exact McNemar gives a p-value below this.
const UNEVEN_BELOW: f64 = 0.05;

/// A scorer may find nothing to read in one reply of this many before that is worth a warning.
const REPLIES_FOR_EACH_UNREAD: usize = 5;

/// The seat's failed attempts on one track, by arm and by cause. `None` if the journal does not name their arms.
pub(super) fn failures(run: &Run, track: usize) -> Option<IndexMap<String, IndexMap<Cause, u64>>> {
    if run.state.has_first_format() {
        return None;
    }
    let arms = run.plan.tracks[track].arms.iter().zip(&run.state.tracks[track].arms);
    let by_arm = arms.map(|(arm, state)| (arm.name.clone(), state.failures.clone().into_iter().collect()));
    Some(by_arm.collect())
}

/// The notices about a complete run's tracks.
pub(super) fn of_tracks(run: &Run) -> Vec<RunNotice> {
    let mut found = Vec::new();
    for (index, (plan, state)) in run.plan.tracks.iter().zip(&run.state.tracks).enumerate() {
        let track = TrackView { index, plan, state };
        for pair in run.plan.pairs(plan) {
            if !run.state.has_first_format() {
                let has_failed = |trial| state.trouble(trial).seat_failed;
                found.extend(track.uneven(pair, has_failed).map(RunNotice::UnevenFailures));
            }
            let has_no_answer = |trial| state.value(trial, Measure::NoAnswer) == Some(1.0);
            found.extend(track.uneven(pair, has_no_answer).map(RunNotice::UnevenNoAnswer));
        }
        found.extend(track.cut_off());
        found.extend(track.nothing_read());
    }
    found
}

/// The `per_item` limits that could not be applied to some reply.
pub(super) fn limits_not_applied(run: &Run) -> Vec<RunNotice> {
    let limits = run.plan.budget.per_item;
    let is_unreported = |measure| {
        run.state.trials().any(|(trial, track)| {
            track.value(trial, Measure::NoAnswer) == Some(0.0) && track.value(trial, measure).is_none()
        })
    };
    let mut keys = Vec::new();
    if limits.tokens.is_some() && is_unreported(Measure::Tokens) {
        keys.push("tokens");
    }
    if limits.tool_calls.is_some() && is_unreported(Measure::ToolCalls) {
        keys.push("tool_calls");
    }
    let notices = keys
        .into_iter()
        .map(|key| RunNotice::LimitNotApplied { limit: key.to_owned() });
    notices.collect()
}

struct TrackView<'a> {
    index: usize,
    plan: &'a Track,
    state: &'a TrackState,
}

impl TrackView<'_> {
    fn trials_of_arm(&self, arm: usize) -> impl Iterator<Item = Trial> {
        let items = 0..self.state.items().len();
        let trials = items.flat_map(|item| self.state.trials_of(self.index, item));
        trials.filter(move |trial| trial.arm == arm)
    }

    fn count(&self, arm: usize, applies: impl Fn(Trial) -> bool) -> ArmCount {
        ArmCount {
            arm: self.plan.arms[arm].name.clone(),
            trials: self.trials_of_arm(arm).filter(|trial| applies(*trial)).count(),
        }
    }

    /// The two arms' counts, if something `applies` to one arm's trials more often than chance explains.
    fn uneven(&self, (arm, against): (usize, usize), applies: impl Fn(Trial) -> bool) -> Option<Uneven> {
        // An arm that left at an early look is compared only on the items that it was asked.
        let is_spared = |trial| self.state.is_due(trial) && !applies(trial);
        let only_in = |one, other| self.count(one, |trial| applies(trial) && is_spared(trial.round().trial(other)));
        let p = mcnemar(only_in(arm, against).trials as u64, only_in(against, arm).trials as u64);
        if p >= UNEVEN_BELOW {
            return None;
        }
        let mut counts = [self.count(arm, &applies), self.count(against, &applies)];
        counts.sort_by_key(|count| count.trials);
        let [fewer, more] = counts;
        let track = self.plan.name.clone();
        Some(Uneven { track, more, fewer })
    }

    fn cut_off(&self) -> Option<RunNotice> {
        let is_cut_off = |trial| self.state.value(trial, Measure::CutOff) == Some(1.0);
        let mut by_arm = vec![0; self.plan.arms.len()];
        for item in 0..self.state.items().len() {
            for trial in self.state.trials_of(self.index, item) {
                by_arm[trial.arm] += usize::from(is_cut_off(trial));
            }
        }
        if by_arm.iter().all(|trials| *trials == 0) {
            return None;
        }
        let arms = self.plan.arms.iter().zip(by_arm).map(|(arm, trials)| ArmCount {
            arm: arm.name.clone(),
            trials,
        });
        Some(RunNotice::CutOff {
            track: self.plan.name.clone(),
            arms: arms.collect(),
        })
    }

    fn nothing_read(&self) -> Vec<RunNotice> {
        let mut found = Vec::new();
        for (arm, state) in self.state.arms.iter().enumerate() {
            for (&metric, &unread) in &state.nothing_read {
                let has_reply = |trial| self.state.value(trial, Measure::NoAnswer) == Some(0.0);
                let replies = self.count(arm, has_reply);
                if unread * REPLIES_FOR_EACH_UNREAD > replies.trials {
                    found.push(RunNotice::NothingRead {
                        track: self.plan.name.clone(),
                        metric: self.plan.metrics.keys()[metric].clone(),
                        arm: replies.arm,
                        unread,
                        replies: replies.trials,
                    });
                }
            }
        }
        found
    }
}
