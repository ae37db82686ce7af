//! What a run that is not complete shows: counts, causes, and how to go on.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use indexmap::map::Entry;
use schemars::JsonSchema;
use serde::Serialize;

use super::judges::AuditProgress;
use crate::error::Result;
use crate::journal::{CallName, Failed, Kind, Mode, Offset, Run, SealContext, Shard, Status, Stop};
use crate::trial::{Cause, Trial};
use crate::words::{Prose, count, list, shorten};

/// How many of a group's items are named.
const MOST_NAMED_ITEMS: usize = 20;

#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub struct Counts {
    /// With looks, those up to the look that the run has reached.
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
    /// Trials; 0 for a failed canary or calibration.
    pub count: usize,
    /// What the first of them said. For a private run, where to find that.
    pub said: Prose,
    /// The ids of the first 20 items that these trials are of.
    #[schemars(default)]
    pub items: Vec<String>,
    #[serde(skip)]
    first: Offset,
}

/// Why a run has no result, and how to get one.
pub(super) struct Explanation {
    pub stopped: String,
    pub next: String,
}

impl Counts {
    pub(super) fn of(run: &Run) -> Self {
        let tracks = || run.state.tracks.iter();
        Self {
            planned: run.state.trials().count(),
            answered: tracks().map(|track| track.answered).sum(),
            scored: tracks().map(|track| track.scored).sum(),
        }
    }
}

impl VoidGroup {
    pub(super) fn all_in(run: &Run, status: Status) -> Result<Vec<Self>> {
        let mut groups = IndexMap::new();
        if status != Status::Complete
            && let Some(at) = run.state.failed_check()
        {
            Self::of_failure(run, at, &mut groups)?;
        }
        for (trial, track) in run.state.trials() {
            if let Some(at) = track.void(trial) {
                Self::of_failure(run, at, &mut groups)?.add(run, trial)?;
            }
        }
        Ok(groups.into_values().collect())
    }

    /// The group that the failure at `at` belongs to.
    fn of_failure<'g>(run: &Run, at: Offset, groups: &'g mut IndexMap<(String, Cause), Self>) -> Result<&'g mut Self> {
        let failed = run.state.failure(at)?;
        let new = match groups.entry((failed.endpoint.clone(), failed.cause)) {
            Entry::Occupied(known) => return Ok(known.into_mut()),
            Entry::Vacant(new) => new,
        };
        let said = if run.plan.private {
            "(its message is kept in the run's private folder)".to_owned()
        } else {
            run.state.void(at)?.1.detail
        };
        Ok(new.insert(Self {
            endpoint: failed.endpoint,
            cause: failed.cause,
            count: 0,
            said: said.into(),
            items: Vec::new(),
            first: at,
        }))
    }

    fn add(&mut self, run: &Run, trial: Trial) -> Result<()> {
        self.count += 1;
        if self.items.len() < MOST_NAMED_ITEMS {
            let id = shorten(&run.state.item_id(trial)?, 80);
            if !self.items.contains(&id) {
                self.items.push(id);
            }
        }
        Ok(())
    }

    /// What the first failure really said, for the terminal of whoever made a private run.
    pub fn private_message(&self, run: &Run) -> Result<String> {
        let (endpoint, void) = run.state.void(self.first)?;
        Ok(format!("`{endpoint}` {void}"))
    }

    /// Its items, to follow a description of the failure: " (item q13)". Empty for a canary.
    pub fn on_items(&self) -> String {
        match &self.items[..] {
            [] => String::new(),
            [only] => format!(" (item {only})"),
            few if few.len() <= 4 => format!(" (items {})", few.join(", ")),
            many => format!(" (items {} and others)", many[..3].join(", ")),
        }
    }
}

impl Explanation {
    pub fn of(run: &Run, terms: &SealContext, status: Status) -> Result<Self> {
        let go_on = how_to_go_on(run);
        if run.has_all_verdicts(terms.tolerate_voids)? {
            return Ok(Self::of_open_audit(run));
        }
        if let Some(at) = run.state.failed_check() {
            return Ok(Self::of_failed_check(run, &run.state.failure(at)?, &go_on));
        }
        if status == Status::Void {
            let voids = count(run.voids(), "void trial|s");
            return Ok(Self {
                stopped: format!("{voids}, and the plan tolerates {}", terms.tolerate_voids),
                next: format!("Fix the problem above. Then {go_on}.{}", way_past_bad_item(run)?),
            });
        }
        Ok(Self::of_incomplete(run, &go_on))
    }

    fn of_failed_check(run: &Run, failure: &Failed, go_on: &str) -> Self {
        let stopped = if failure.cause == Cause::Calibration {
            "the judge does not agree with the labelled rows as well as `require` asks"
        } else if matches!(failure.call, CallName::Calibrate { .. }) {
            "the judge gave no verdict on a labelled row, so it could not be checked"
        } else {
            "the judge failed its canary, a test on made-up replies, so its verdicts cannot be trusted"
        };
        let mut next = format!("Fix the judge. Then {go_on}.");
        if failure.cause == Cause::Calibration {
            next = format!(
                "`bench calibrate {}` shows the rows on which it disagrees. {next}",
                run.plan.id
            );
        }
        Self {
            stopped: stopped.to_owned(),
            next,
        }
    }

    fn of_open_audit(run: &Run) -> Self {
        let id = &run.plan.id;
        let wanted = match AuditProgress::of(run) {
            Some(audit) if audit.missing < audit.labels => {
                format!("{} of its {}", count(audit.missing, ""), count(audit.labels, "label|s"))
            }
            Some(audit) => count(audit.labels, "label|s"),
            None => "labels".to_owned(),
        };
        Self {
            stopped: format!("the verdicts are in, and the audit is waiting for {wanted}"),
            next: format!(
                "`bench label {id} --out todo.html` writes a page on which a person can give them. \
                 Then `bench label {id} --import FILE --by NAME` takes them in."
            ),
        }
    }

    fn of_incomplete(run: &Run, go_on: &str) -> Self {
        let id = &run.plan.id;
        let amend = and_amend(run);
        let last = run.state.invocations.last();
        let end = last.and_then(|last| last.end.as_ref());
        let missing = missing_shards(run);
        let only_needs_resuming = |stopped: &str| Self {
            stopped: stopped.to_owned(),
            next: format!("{go_on}."),
        };
        match end.map(|end| end.stop) {
            Some(Some(Stop::Budget(total))) => Self {
                stopped: format!("the `{total}` budget is spent"),
                next: format!("Raise `budget.{total}`{amend}. Then {go_on}."),
            },
            Some(Some(Stop::Unmetered(total))) => {
                let mut next = format!("Replace `budget.{total}` with `calls`{amend}. Then {go_on}.");
                if run.state.spent().without_tokens == 0 {
                    next += " You can add a `price` instead, but that makes a new plan, and its run starts afresh.";
                }
                let stopped = format!("a reply did not report its `{total}`, so that budget cannot be metered");
                Self { stopped, next }
            }
            _ if !missing.is_empty() => {
                let noun = if missing.len() == 1 { "shard" } else { "shards" };
                let example = format!("bench run {id} --shard {}", missing[0]);
                Self {
                    stopped: format!("missing or unfinished: {noun} {}", list(&missing, ", ")),
                    next: format!("Run each, as in `{example}`. Then `bench merge {id} [DIR...]` joins them."),
                }
            }
            Some(Some(Stop::Interrupted | Stop::Void)) => only_needs_resuming("it was interrupted"),
            Some(None) if run.state.awaits_ruling() && run.state.is_all_settled() => {
                only_needs_resuming("it has reached a look, which `--ask-only` does not decide")
            }
            Some(None) if is_all_answered(run) || last.is_some_and(|last| last.start.mode == Mode::AskOnly) => {
                only_needs_resuming("its replies are stored, and not yet judged")
            }
            Some(None) => only_needs_resuming("some trials have not been asked"),
            None => only_needs_resuming("it was killed, or is still running"),
        }
    }
}

fn is_all_answered(run: &Run) -> bool {
    let may_ask_more = run.plan.design.adaptive_limit().is_some() || run.state.awaits_ruling();
    !may_ask_more && run.state.trials().all(|(trial, track)| track.answer(trial).is_some())
}

/// A sentence without its full stop, which begins with the command to give.
fn how_to_go_on(run: &Run) -> String {
    let id = &run.plan.id;
    if is_all_answered(run) {
        return format!("`bench rejudge --voids {id}` asks for the missing verdicts only");
    }
    if let Some(narrowing) = &run.stored.narrowing {
        return format!("`bench run {id} --dev {narrowing} --reuse` asks these items again, in a new run");
    }
    let command = match &stopped_shards(run)[..] {
        [] if run.stored.kind == Kind::Exploratory => format!("`bench run {id} --dev`"),
        [] => format!("`bench run {id}`"),
        [only] => format!("`bench run {id} --shard {only}`"),
        [first, others @ ..] => format!(
            "`bench run {id} --shard {first}`, and the same for {},",
            list(others, ", ")
        ),
    };
    match Counts::of(run).answered {
        0 => format!("{command} tries again"),
        1 => format!("{command} goes on, and does not pay again for the 1 stored reply"),
        stored => format!(
            "{command} goes on, and does not pay again for the {} replies",
            count(stored, "stored")
        ),
    }
}

/// What must follow an edit of the budget's totals or of `tolerate_voids`, neither of which gives up the run.
fn and_amend(run: &Run) -> String {
    match run.stored.kind {
        Kind::Exploratory => String::new(),
        Kind::Confirmatory | Kind::Replication => {
            format!(
                " and record that with `bench seal {} --amend --reason TEXT`, which keeps this run",
                run.plan.id
            )
        }
    }
}

/// Advice for a run in which the same trial has gone void more than once. Empty otherwise.
fn way_past_bad_item(run: &Run) -> Result<String> {
    // If nothing works, the items are not to blame.
    let has_any_score = run.state.tracks.iter().any(|track| track.scored > 0);
    let mut trials = run.state.trials();
    let stuck = trials.find(|(trial, track)| track.void(*trial).is_some() && track.trouble(*trial).voids > 1);
    match stuck {
        Some((trial, _)) if has_any_score || run.voids() <= run.plan.tracks[trial.track].trials_per_item() => {
            Ok(format!(
                " Item {} has failed before. If it cannot be fixed, raise `analysis.tolerate_voids`{}. \
             The result then assumes the worst of each void.",
                shorten(&run.state.item_id(trial)?, 80),
                and_amend(run)
            ))
        }
        _ => Ok(String::new()),
    }
}

/// The shards that began and have work left. Going on without `--shard` would ask other machines' items again.
fn stopped_shards(run: &Run) -> Vec<String> {
    let began = run.state.shards();
    let Some(any) = began.first() else { return Vec::new() };
    let open = run.state.trials().filter(|(trial, track)| !track.is_scored(*trial));
    let open: BTreeSet<_> = open.map(|(trial, _)| any.taking(trial.item)).collect();
    open.intersection(&began).map(ToString::to_string).collect()
}

fn missing_shards(run: &Run) -> Vec<String> {
    let Some(any) = run.state.shards().pop_first() else {
        return Vec::new();
    };
    let unsettled = run.state.trials().filter(|(trial, track)| !track.is_settled(*trial));
    let shards: BTreeSet<_> = unsettled.map(|(trial, _)| any.taking(trial.item)).collect();
    let missing = shards.into_iter().filter(|shard| !only_lacks_verdicts(run, *shard));
    missing.map(|shard| shard.to_string()).collect()
}

fn only_lacks_verdicts(run: &Run, shard: Shard) -> bool {
    let Some(last) = run.state.latest(|one| one.start.shard == Some(shard)) else {
        return false;
    };
    last.start.mode == Mode::AskOnly && last.end.as_ref().is_some_and(|end| end.stop.is_none())
}
