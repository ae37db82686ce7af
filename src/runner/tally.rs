//! Counts an invocation's trials for its progress line, without walking them at every frame.

use tokio::time::Instant;

use super::Progress;
use super::dispatch::Dispatcher;
use super::feed::Feed;
use crate::journal::{Mode, RunState, Shard};
use crate::prereg::Plan;

pub struct Tally<'a> {
    plan: &'a Plan,
    mode: Mode,
    tracks: Vec<AtStart>,
}

/// A track's trials when the invocation began.
struct AtStart {
    /// Those of this invocation's shard and mode.
    all: usize,
    open: usize,
    /// Those that had ended, in any shard.
    ended: usize,
}

impl<'a> Tally<'a> {
    pub fn new(plan: &'a Plan, log: &RunState, feed: &Feed<'_>, shard: Option<Shard>, mode: Mode) -> Self {
        let mut tracks: Vec<_> = (0..plan.tracks.len())
            .map(|track| AtStart {
                all: 0,
                open: 0,
                ended: ended(log, track, mode),
            })
            .collect();
        for (trial, _) in log
            .trials()
            .filter(|(trial, _)| shard.is_none_or(|shard| shard.takes(trial.item)))
        {
            let (track, is_open) = (&mut tracks[trial.track], feed.is_open(log, trial));
            track.all += usize::from(is_open || mode != Mode::JudgeOnly);
            track.open += usize::from(is_open);
        }
        if let (Some(steps), Some(track)) = (plan.design.adaptive_limit(), tracks.first_mut()) {
            (track.all, track.open) = (steps, steps.saturating_sub(track.ended));
        }
        Self { plan, mode, tracks }
    }

    pub fn progress<'d>(&'d self, dispatcher: &'d Dispatcher<'_>) -> Progress<'d> {
        let log = dispatcher.journal.log();
        let tracks = self.tracks.iter().enumerate().map(|(track, start)| {
            let done = start.all - start.open + ended(log, track, self.mode) - start.ended;
            (self.plan.tracks[track].name.as_str(), done, start.all)
        });
        let next_retry = dispatcher
            .resting
            .iter()
            .map(|(until, _)| until.duration_since(Instant::now()))
            .min();
        Progress {
            tracks: tracks.collect(),
            spent: [dispatcher.allowance.earlier, dispatcher.spent()].into_iter().sum(),
            waiting: next_retry.map(|wait| (dispatcher.resting.len(), wait, dispatcher.last_failure.as_str())),
        }
    }
}

fn ended(log: &RunState, track: usize, mode: Mode) -> usize {
    if mode == Mode::AskOnly {
        log.tracks[track].answered
    } else {
        log.tracks[track].scored
    }
}
