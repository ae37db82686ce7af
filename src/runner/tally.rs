//! Counts an invocation's trials for its progress line, without walking them at every frame.

use super::progress::TrackProgress;
use crate::journal::{Mode, Run, Shard, TrackState};
use crate::protocol::has_work;

pub struct Tally {
    mode: Mode,
    tracks: Vec<AtStart>,
}

/// A track's trials when the invocation began.
struct AtStart {
    /// Those of this invocation's shard and mode.
    all: usize,
    /// Those among them that had a call to make.
    open: usize,
    /// Those that had ended, in any shard.
    ended: usize,
}

impl Tally {
    pub fn new(run: &Run, shard: Option<Shard>, mode: Mode) -> Self {
        let at_start = |state| AtStart {
            all: 0,
            open: 0,
            ended: ended(state, mode),
        };
        let mut tracks: Vec<AtStart> = run.state.tracks.iter().map(at_start).collect();
        for (trial, state) in run.state.trials() {
            if shard.is_none_or(|shard| shard.takes(trial.item)) {
                let is_open = has_work(&run.plan.tracks[trial.track], state, trial, mode);
                tracks[trial.track].all += usize::from(is_open || mode != Mode::JudgeOnly);
                tracks[trial.track].open += usize::from(is_open);
            }
        }
        if let Some(steps) = run.plan.design.adaptive_limit() {
            tracks[0].all = steps;
            tracks[0].open = steps.saturating_sub(tracks[0].ended);
        }
        Self { mode, tracks }
    }

    pub fn tracks<'a>(&self, run: &'a Run) -> Vec<TrackProgress<'a>> {
        let tracks = self.tracks.iter().enumerate().map(|(track, start)| {
            let ended_since = ended(&run.state.tracks[track], self.mode) - start.ended;
            TrackProgress {
                name: &run.plan.tracks[track].name,
                done: start.all - start.open + ended_since,
                all: start.all,
            }
        });
        tracks.collect()
    }
}

fn ended(state: &TrackState, mode: Mode) -> usize {
    match mode {
        Mode::AskOnly => state.answered,
        Mode::AskAndJudge | Mode::JudgeOnly | Mode::Calibrate | Mode::Label => state.scored,
    }
}
