//! What a run that is not complete shows: counts, causes, and how to go on.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::Summary;
use crate::error::Result;
use crate::journal::{AnswerState, Failed, Kind, Mode, Run, SealContext, Status, Stop};
use crate::trial::Cause;
use crate::words::{count, list, shorten};

#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub struct Counts {
    pub planned: usize,
    /// Trials whose reply is stored.
    pub answered: usize,
    /// Trials that have every score.
    pub scored: usize,
}

/// The voids of one endpoint that have one cause.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct VoidGroup {
    pub endpoint: String,
    #[schemars(with = "String")]
    pub cause: Cause,
    /// Trials; 0 for a failed canary.
    pub count: usize,
    /// What the first of them said.
    pub said: String,
}

impl Summary {
    /// In one sentence, why the run cannot be relied on, if it cannot.
    pub fn no_result(&self) -> Option<String> {
        let causes = self
            .causes
            .iter()
            .take(2)
            .map(|group| format!("; `{}` {}: {}", group.endpoint, group.cause, shorten(&group.said, 240)));
        let state = if self.status == Status::Void {
            "void"
        } else {
            "incomplete"
        };
        match &self.stopped {
            Some(stopped) => Some(format!(
                "the result is {state}: {stopped}{}",
                causes.collect::<String>()
            )),
            None => (!self.stale.is_empty()).then(|| {
                format!(
                    "run {} is stale: changed since it finished: {}",
                    self.run,
                    list(&self.stale, ", ")
                )
            }),
        }
    }
}

pub(super) fn explain(run: &Run, terms: &SealContext, summary: &mut Summary) -> Result<()> {
    let log = &run.state;
    summary.trials = Counts {
        planned: log.trials().count(),
        answered: log.tracks.iter().map(|track| track.answered).sum(),
        scored: log.tracks.iter().map(|track| track.scored).sum(),
    };
    let mut groups: IndexMap<(String, Cause), VoidGroup> = IndexMap::new();
    let mut add = |Failed { endpoint, void, .. }: &Failed, count| {
        let first = || VoidGroup {
            endpoint: endpoint.clone(),
            cause: void.cause,
            count: 0,
            said: void.detail.clone(),
        };
        groups.entry((endpoint.clone(), void.cause)).or_insert_with(first).count += count;
    };
    let canary = log.failed_canary().filter(|_| summary.status != Status::Complete);
    canary.into_iter().for_each(|failed| add(failed, 0));
    for at in log.trials().filter_map(|(trial, log)| log.void(trial)) {
        add(&log.failed(at)?, 1);
    }
    summary.causes = groups.into_values().collect();
    if summary.status != Status::Complete {
        let (stopped, next) = why(run, terms, summary, canary.is_some());
        (summary.stopped, summary.next) = (Some(stopped), Some(next));
    }
    Ok(())
}

fn why(run: &Run, terms: &SealContext, summary: &Summary, failed_canary: bool) -> (String, String) {
    let (id, log, is_dev) = (&summary.id, &run.state, summary.kind == Kind::Exploratory);
    let resume = match &stopped_shards(run)[..] {
        [] => format!("`bench run {id}{}`", if is_dev { " --dev" } else { "" }),
        [only] => format!("`bench run {id} --shard {only}`"),
        [first, others @ ..] => format!(
            "`bench run {id} --shard {first}`, and the same for {},",
            list(others, ", ")
        ),
    };
    let all_answered = log
        .trials()
        .all(|(trial, log)| matches!(log.slot(trial), AnswerState::Answered(_)))
        && run.plan.design.adaptive_limit().is_none();
    let rejudge = format!("`bench rejudge --voids {id}`");
    let go_on = if all_answered {
        format!("{rejudge} asks for the missing verdicts only")
    } else {
        format!("{resume} goes on from what is stored")
    };
    let amend = if is_dev {
        String::new()
    } else {
        format!(" and record that with `bench seal {id} --amend --reason TEXT`")
    };
    let last = log.latest(|_| true);
    let stop = last.and_then(|last| last.end.as_ref()).map(|end| &end.stop);
    let missing = missing_shards(run);
    let priced = if summary.cost.as_ref().is_some_and(|cost| cost.tokens.is_some()) {
        " Adding a `price` makes a new plan, which starts afresh."
    } else {
        ""
    };
    match stop {
        _ if failed_canary => (
            "the judge failed its canary, so its verdicts cannot be trusted".into(),
            format!("Mend the judge. Then {go_on}."),
        ),
        _ if summary.status == Status::Void => (
            format!(
                "{}, and the plan tolerates {}",
                count(summary.voids, "void trial|s"),
                terms.tolerate_voids
            ),
            format!("Mend the cause. Then {go_on}."),
        ),
        Some(Some(Stop::Budget(total))) => (
            format!("the `{total}` budget is spent"),
            format!("Raise `budget.{total}`{amend}. Then {go_on}."),
        ),
        Some(Some(Stop::Unmetered(total))) => (
            format!("a reply did not report its `{total}`, so that budget cannot be metered"),
            format!("Replace `budget.{total}` with `calls`{amend}. Then {go_on}.{priced}"),
        ),
        _ if !missing.is_empty() => (
            format!(
                "missing or unfinished: {} {}",
                if missing.len() == 1 { "shard" } else { "shards" },
                list(&missing, ", ")
            ),
            format!(
                "Run each, as in `bench run {id} --shard {}`. Then `bench merge {id} [DIR...]` joins them.",
                missing[0]
            ),
        ),
        Some(Some(_)) => ("it was interrupted".into(), format!("{go_on}.")),
        Some(None) if last.is_some_and(|last| last.start.mode == Mode::AskOnly) || all_answered => {
            ("its replies are stored, and not yet judged".into(), format!("{go_on}."))
        }
        Some(None) => ("some trials have not been asked".into(), format!("{go_on}.")),
        None => ("it was killed, or is still running".into(), format!("{go_on}.")),
    }
}

/// The shards that began and have work left. Going on without `--shard` would ask other machines' items again.
fn stopped_shards(run: &Run) -> Vec<String> {
    let began = run.state.shards();
    let Some(any) = began.first() else { return Vec::new() };
    let open = run.state.trials().filter(|(trial, log)| !log.is_scored(*trial));
    let open: BTreeSet<_> = open.map(|(trial, _)| any.taking(trial.item)).collect();
    open.intersection(&began).map(ToString::to_string).collect()
}

fn missing_shards(run: &Run) -> Vec<String> {
    let Some(any) = run.state.shards().pop_first() else {
        return Vec::new();
    };
    let unasked = run.state.trials().filter(|(trial, log)| !log.is_settled(*trial));
    let judged_later = |shard: &_| {
        run.state
            .latest(|one| one.start.shard == Some(*shard))
            .is_some_and(|one| {
                one.start.mode == Mode::AskOnly && one.end.as_ref().is_some_and(|end| end.stop.is_none())
            })
    };
    let shards: BTreeSet<_> = unasked.map(|(trial, _)| any.taking(trial.item)).collect();
    shards
        .iter()
        .filter(|shard| !judged_later(shard))
        .map(ToString::to_string)
        .collect()
}
