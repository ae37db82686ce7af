//! What is left of the budget for one invocation.

use crate::journal::{RunState, Shard, Spent, Stop};
use crate::prereg::Budget;

pub struct Allowance {
    calls: Option<u64>,
    tokens: Option<u64>,
    usd: Option<f64>,
    seconds: Option<f64>,
    /// What counts against those limits from earlier invocations.
    pub earlier: Spent,
}

impl Allowance {
    /// A shard gets its share of what unsharded invocations have left, and all of the time.
    /// It never gets more calls than the whole run has left.
    pub fn new(budget: &Budget, log: &RunState, shard: Option<Shard>) -> Self {
        let (common, earlier) = if shard.is_some() {
            (log.spent_by(None), log.spent_by(shard))
        } else {
            (Spent::default(), log.spent())
        };
        let share = |total: u64| shard.map_or(total, |shard| shard.share(total));
        Self {
            calls: budget.calls.map(|calls| {
                share(calls.saturating_sub(common.calls)).min(earlier.calls + calls.saturating_sub(log.spent().calls))
            }),
            tokens: budget.tokens.map(|tokens| share(tokens.saturating_sub(common.tokens))),
            usd: budget
                .usd
                .map(|usd| (usd.0 - common.usd) / f64::from(shard.map_or(1, Shard::count))),
            seconds: budget.time.map(|time| time.0.as_secs_f64() - common.seconds),
            earlier,
        }
    }

    pub fn counts_calls(&self) -> bool {
        self.calls.is_some()
    }

    pub fn counts_time(&self) -> bool {
        self.seconds.is_some()
    }

    /// Why no further call may start, given what this invocation has spent.
    pub fn refusal(&self, own: Spent) -> Option<Stop> {
        let spent: Spent = [self.earlier, own].into_iter().sum();
        let unmetered = [
            ("tokens", self.tokens.is_some() && spent.without_tokens > 0),
            ("usd", self.usd.is_some() && spent.without_usd > 0),
        ];
        let used_up = [
            ("calls", self.calls.is_some_and(|limit| spent.calls >= limit)),
            ("tokens", self.tokens.is_some_and(|limit| spent.tokens >= limit)),
            // Ten calls of 0.10 add up to a hair under 1.
            ("usd", self.usd.is_some_and(|limit| spent.usd >= limit * (1.0 - 1e-9))),
            ("time", self.seconds.is_some_and(|limit| spent.seconds >= limit)),
        ];
        let first = |totals: &[(&str, bool)]| {
            totals
                .iter()
                .find(|(_, applies)| *applies)
                .map(|(name, _)| (*name).to_owned())
        };
        first(&unmetered)
            .map(Stop::Unmetered)
            .or_else(|| first(&used_up).map(Stop::Budget))
    }
}
