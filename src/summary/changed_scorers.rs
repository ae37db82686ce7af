//! Whether a run that the first release began, and this one finished, holds scores that today's rules would not give.

use crate::error::Result;
use crate::journal::{Run, ScoreState};
use crate::notice::RunNotice;
use crate::score::{ScoringContext, Step};
use crate::trial::{Outcome, Trial};

/// A deviation for each metric on which some stored reply would now be read differently. The stored scores stand.
pub(super) fn notices(run: &Run) -> Result<Vec<RunNotice>> {
    let mut notices = Vec::new();
    if !run.state.has_first_format() || run.state.is_all_first_format() {
        return Ok(notices);
    }
    for (index, track) in run.plan.tracks.iter().enumerate() {
        // These scores depend on the graph as it was at the time, which the journal does not keep.
        if track.is_lookup() {
            continue;
        }
        let drawn = run.stored.snapshot.tracks.get(&track.name);
        let context = ScoringContext {
            choices: drawn.map(|drawn| drawn.choices.clone()).unwrap_or_default(),
            ..ScoringContext::default()
        };
        for (metric, name) in track.metrics.keys().enumerate() {
            let mut trials = 0;
            for (trial, _) in run.state.trials().filter(|(trial, _)| trial.track == index) {
                trials += usize::from(is_read_differently(run, trial, metric, &context)?);
            }
            if trials > 0 {
                notices.push(RunNotice::ScorersChanged {
                    track: track.name.clone(),
                    metric: name.clone(),
                    trials,
                });
            }
        }
    }
    Ok(notices)
}

fn is_read_differently(run: &Run, trial: Trial, metric: usize, context: &ScoringContext) -> Result<bool> {
    let state = &run.state;
    let scorer = &run.plan.tracks[trial.track].metrics[metric];
    let Some(answer) = state.tracks[trial.track].answer(trial) else {
        return Ok(false);
    };
    match state.tracks[trial.track].marks(trial)[metric] {
        ScoreState::Judged(stored, verdict) if state.is_in_first_format(verdict) => {
            Ok(scorer.read(&state.reply(verdict)?) != Outcome::Score(stored))
        }
        ScoreState::Scored(stored) if answer.no_answer.is_none() && state.is_in_first_format(answer.at) => {
            let Some(item) = state.item(trial.track, trial.item)? else {
                return Ok(false);
            };
            let today = scorer.score(&item, &state.replies(trial)?, context);
            Ok(!matches!(today, Ok(Step::Scored { score, .. }) if score == stored))
        }
        ScoreState::Judged(..)
        | ScoreState::Scored(_)
        | ScoreState::Unjudged
        | ScoreState::Void(_)
        | ScoreState::Compared
        | ScoreState::Unmatched => Ok(false),
    }
}
