//! How far a run came through its looks, and what stopping early saved.

use schemars::JsonSchema;
use serde::Serialize;

use crate::journal::{Run, Status};
use crate::score::{Judging, Scorer};
use crate::trial::Trial;

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct LooksSummary {
    pub planned: usize,
    /// How many times the rules have been read.
    pub taken: usize,
    /// About how many more seat and judge calls it would have taken to ask every arm every item. 0 until the run is
    /// complete.
    pub calls_saved: u64,
}

impl LooksSummary {
    /// None unless the run may stop early.
    pub(super) fn of(run: &Run, status: Status) -> Option<Self> {
        let look = run.state.looks.as_ref()?.current();
        let mut summary = Self {
            planned: look.planned,
            taken: look.number - 1,
            calls_saved: 0,
        };
        if status == Status::Complete {
            summary.taken = look.number;
            summary.calls_saved = (0..run.plan.tracks.len()).map(|track| calls_saved(run, track)).sum();
        }
        Some(summary)
    }
}

/// The trials that were never asked are taken to need as many calls as the others did.
fn calls_saved(run: &Run, track: usize) -> u64 {
    let state = &run.state.tracks[track];
    let trials = (0..state.items().len()).flat_map(|item| state.trials_of(track, item));
    let (asked, unasked): (Vec<Trial>, Vec<Trial>) = trials.partition(|&trial| state.is_due(trial));
    let later_turns: usize = asked.iter().map(|&trial| state.earlier_turns(trial).len()).sum();
    let turns_per_trial = 1.0 + later_turns as f64 / asked.len().max(1) as f64;
    let mut saved = (unasked.len() as f64 * turns_per_trial).round() as usize;
    let plan = &run.plan.tracks[track];
    for judge in plan.metrics.values().filter_map(Scorer::judge) {
        saved += match judge {
            Judging::Single(_) => unasked.len(),
            Judging::Pairwise(_) => {
                let missed_by = |arm: usize| unasked.iter().filter(|trial| trial.arm == arm).count();
                // A pair is compared, in both orders, until the first of its arms leaves.
                let pairs = run.plan.compared_arms(plan).into_iter();
                pairs.map(|[one, other]| 2 * missed_by(one).max(missed_by(other))).sum()
            }
        };
    }
    saved as u64
}
