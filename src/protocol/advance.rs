//! The one place that decides what is still to be asked.

use crate::journal::{Mode, TrackState};
use crate::prereg::Track;
use crate::trial::{CallId, Round, Trial};

/// The calls that `round` needs now, given what the journal knows of it, in the order of the arms.
///
/// A void call is among them, since a void is never final. More calls may follow once these have been answered.
pub fn advance(track: &Track, state: &TrackState, round: Round, mode: Mode) -> Vec<CallId> {
    let mut calls = Vec::new();
    for arm in 0..track.arms.len() {
        add_calls_of_trial(track, state, round.trial(arm), mode, &mut calls);
    }
    calls
}

/// Whether an invocation in this mode has a call to make for `trial` now.
pub fn has_work(track: &Track, state: &TrackState, trial: Trial, mode: Mode) -> bool {
    let mut calls = Vec::new();
    add_calls_of_trial(track, state, trial, mode, &mut calls);
    !calls.is_empty()
}

fn add_calls_of_trial(track: &Track, state: &TrackState, trial: Trial, mode: Mode, calls: &mut Vec<CallId>) {
    if !state.is_due(trial) {
        return;
    }
    if state.answer(trial).is_none() {
        if mode.asks_seat() {
            let turn = state.earlier_turns(trial).len();
            calls.push(CallId::Seat { trial, turn });
        }
        return;
    }
    for (metric, mark) in state.marks(trial).iter().enumerate() {
        // A scoring program costs nothing, so it runs even when the judges are put off.
        let is_put_off = mode == Mode::AskOnly && track.judge_endpoint(metric).is_some();
        if mark.is_final() || is_put_off {
            continue;
        }
        if track.metrics[metric].pairwise().is_none() {
            calls.push(CallId::Grade { trial, metric });
            continue;
        }
        // Each order is a call of the trial that it shows first.
        for (comparison, verdict) in state.comparisons_of(trial, metric) {
            if !verdict.is_final() {
                calls.push(CallId::Compare {
                    first: trial,
                    second: comparison.other_trial(),
                    metric,
                });
            }
        }
    }
}
