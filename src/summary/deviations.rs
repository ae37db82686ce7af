//! What the journal shows of a run's departures from its plan.

use super::Summary;
use crate::journal::{AnswerState, Kind, Mode, Run, SealContext, Status, Trial};
use crate::notice::{ModelUser, RunNotice};
use crate::seal::changed_files;
use crate::words::shorten;

/// How many items, or repeats of one, have arms that were answered in different invocations.
pub(super) fn split_pairs(run: &Run) -> usize {
    let mut split = 0;
    for (track, (plan, log)) in run
        .plan
        .tracks
        .iter()
        .zip(&run.state.tracks)
        .enumerate()
        .filter(|_| run.state.invocations.len() > 1)
    {
        for (item, repeat) in
            (0..log.items().len()).flat_map(|item| (0..plan.repeats).map(move |repeat| (item, repeat)))
        {
            let mut asked_in = (0..plan.arms.len()).filter_map(|arm| {
                match log.slot(Trial {
                    track,
                    item,
                    arm,
                    repeat,
                }) {
                    AnswerState::Answered(answer) => Some(answer.invocation),
                    _ => None,
                }
            });
            split += usize::from(
                asked_in
                    .next()
                    .is_some_and(|first| asked_in.any(|other| other != first)),
            );
        }
    }
    split
}

pub(super) fn in_journal(run: &Run, summary: &Summary) -> Vec<RunNotice> {
    let (plan, log) = (&run.plan, &run.state);
    let mut found = indexmap::IndexSet::new();
    if summary.split_pairs > 0 {
        found.insert(RunNotice::SplitPairs {
            pairs: summary.split_pairs,
        });
    }
    if summary.voids > 0 && summary.status == Status::Complete {
        found.insert(RunNotice::ToleratedVoids { voids: summary.voids });
    }
    for judge in log
        .invocations
        .iter()
        .filter(|one| one.failed_canary.is_none())
        .filter_map(|one| one.start.judge.as_ref())
    {
        found.insert(RunNotice::JudgeReplaced {
            judge: shorten(&judge.to_string(), 200),
        });
    }
    if let Some(last) = run.fingerprint() {
        let asking = log
            .invocations
            .iter()
            .filter(|one| one.asked && one.start.mode != Mode::JudgeOnly);
        let seen = asking.flat_map(|one| [&one.start.fingerprint, one.last_fingerprint()]);
        let changed: std::collections::BTreeSet<String> = seen.flat_map(|then| changed_files(then, last)).collect();
        if !changed.is_empty() {
            found.insert(RunNotice::FingerprintChanged {
                files: Vec::from_iter(changed),
            });
        }
    }
    let arms = log
        .seat_models
        .iter()
        .map(|((track, arm), models)| (ModelUser::Arm(plan.tracks[*track].arms[*arm].name.clone()), models));
    let judges = log
        .judge_models
        .iter()
        .map(|(endpoint, models)| (ModelUser::Judge(endpoint.clone()), models));
    for (whose, models) in arms.chain(judges).filter(|(_, models)| models.len() > 1) {
        let models: Vec<String> = models.iter().map(|model| shorten(model, 80)).collect();
        found.insert(RunNotice::ModelChanged { of: whose, models });
    }
    found.into_iter().collect()
}

/// What weakens a result without being a departure from the plan.
pub(super) fn warnings(run: &Run, terms: &SealContext) -> Vec<RunNotice> {
    let reused = terms
        .held_out_uses
        .iter()
        .filter(|(_, uses)| **uses > 1 && run.stored.kind == Kind::Confirmatory);
    let mut found: Vec<RunNotice> = reused
        .map(|(track, uses)| RunNotice::HeldOutReused {
            track: track.clone(),
            uses: *uses,
        })
        .collect();
    let limits = run.plan.budget.per_item;
    let answers = || {
        run.state.trials().filter_map(|(trial, log)| {
            if let AnswerState::Answered(answer) = log.slot(trial) {
                Some(answer)
            } else {
                None
            }
        })
    };
    let unchecked = [
        (
            "tokens",
            limits.tokens.is_some() && answers().any(|answer| !answer.no_answer && answer.tokens.is_none()),
        ),
        (
            "tool_calls",
            limits.tool_calls.is_some() && answers().any(|answer| !answer.no_answer && answer.tool_calls.is_none()),
        ),
    ];
    let unchecked = unchecked.into_iter().filter(|(_, is_unchecked)| *is_unchecked);
    found.extend(unchecked.map(|(key, _)| RunNotice::LimitNotApplied { limit: key.to_owned() }));
    found
}
