//! What the journal shows of a run's departures from its plan.

use super::Summary;
use crate::journal::{AnswerState, Kind, Mode, Run, SealContext, Status, Trial};
use crate::seal::changed_files;
use crate::words::{count, list, shorten};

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

pub(super) fn in_journal(run: &Run, summary: &Summary) -> Vec<String> {
    let (plan, log) = (&run.plan, &run.state);
    let mut found = indexmap::IndexSet::new();
    if summary.split_pairs > 0 {
        found.insert(format!(
            "{}: the arms were asked in different invocations, not side by side",
            count(summary.split_pairs, "split pair|s")
        ));
    }
    if summary.voids > 0 && summary.status == Status::Complete {
        found.insert(format!(
            "{}: means use what was measured, and intervals and conditions take the worst case",
            count(summary.voids, "tolerated void|s")
        ));
    }
    for judge in log
        .invocations
        .iter()
        .filter(|one| one.failed_canary.is_none())
        .filter_map(|one| one.start.judge.as_ref())
    {
        found.insert(format!(
            "the judge was replaced for some verdicts by {}",
            shorten(&judge.to_string(), 200)
        ));
    }
    if let Some(last) = run.fingerprint() {
        let asking = log
            .invocations
            .iter()
            .filter(|one| one.asked && one.start.mode != Mode::JudgeOnly);
        let seen = asking.flat_map(|one| [&one.start.fingerprint, one.last_fingerprint()]);
        let changed: std::collections::BTreeSet<String> = seen.flat_map(|then| changed_files(then, last)).collect();
        if !changed.is_empty() {
            found.insert(format!(
                "the fingerprint changed during the run: {}",
                list(&Vec::from_iter(changed), ", ")
            ));
        }
    }
    let arms = log
        .seat_models
        .iter()
        .map(|((track, arm), models)| (format!("the arm `{}`", plan.tracks[*track].arms[*arm].name), models));
    let judges = log
        .judge_models
        .iter()
        .map(|(endpoint, models)| (format!("the judge `{endpoint}`"), models));
    for (whose, models) in arms.chain(judges).filter(|(_, models)| models.len() > 1) {
        let models: Vec<String> = models.iter().map(|model| shorten(model, 80)).collect();
        found.insert(format!(
            "the model reported for {whose} changed: {}",
            list(&models, ", ")
        ));
    }
    found.into_iter().collect()
}

/// What weakens a result without being a departure from the plan.
pub(super) fn warnings(run: &Run, terms: &SealContext) -> Vec<String> {
    let reused = terms
        .held_out_uses
        .iter()
        .filter(|(_, uses)| **uses > 1 && run.stored.kind == Kind::Confirmatory);
    let mut found: Vec<String> = reused
        .map(|(track, uses)| {
            format!("this is use {uses} of the held-out items of `{track}`, and each use makes a lucky result likelier")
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
    found
        .extend(unchecked.map(|(key, _)| {
            format!("`per_item.{key}` could not be applied to replies that do not report their {key}")
        }));
    found
}
