//! What is left of the budget for one invocation.

use crate::journal::{RunState, Shard, Spent, Stop, Total};
use crate::prereg::Budget;

/// Ten calls of 0.10 add up to a hair under 1, and must still use up a budget of 1.
const ROUNDING: f64 = 1e-9;

pub struct Allowance {
    calls: Option<u64>,
    tokens: Option<u64>,
    usd: Option<f64>,
    seconds: Option<f64>,
    /// What counts against those limits from earlier invocations.
    pub earlier: Spent,
}

impl Allowance {
    pub fn new(budget: &Budget, state: &RunState, shard: Option<Shard>) -> Self {
        let whole = Self {
            calls: budget.calls,
            tokens: budget.tokens,
            usd: budget.usd.map(|usd| usd.0),
            seconds: budget.time.map(|time| time.0.as_secs_f64()),
            earlier: state.spent(),
        };
        match shard {
            Some(shard) => whole.share_of(shard, state.spent_by(None), state.spent_by(Some(shard))),
            None => whole,
        }
    }

    /// A shard gets its share of what unsharded invocations have left, and all of the time that they have left.
    /// It never gets more calls than the whole run has left.
    fn share_of(self, shard: Shard, unsharded: Spent, own: Spent) -> Self {
        let calls = self.calls.map(|calls| {
            let share = shard.share(calls.saturating_sub(unsharded.calls));
            let left_in_run = calls.saturating_sub(self.earlier.calls);
            share.min(own.calls + left_in_run)
        });
        Self {
            calls,
            tokens: self
                .tokens
                .map(|tokens| shard.share(tokens.saturating_sub(unsharded.tokens))),
            usd: self.usd.map(|usd| (usd - unsharded.usd) / f64::from(shard.count())),
            seconds: self.seconds.map(|seconds| seconds - unsharded.seconds),
            earlier: own,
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
        let spent = self.earlier + own;
        if self.tokens.is_some() && spent.without_tokens > 0 {
            return Some(Stop::Unmetered(Total::Tokens));
        }
        if self.usd.is_some() && spent.without_usd > 0 {
            return Some(Stop::Unmetered(Total::Usd));
        }
        let totals = [
            (Total::Calls, self.calls.map(|limit| spent.calls >= limit)),
            (Total::Tokens, self.tokens.map(|limit| spent.tokens >= limit)),
            (Total::Usd, self.usd.map(|limit| spent.usd >= limit * (1.0 - ROUNDING))),
            (Total::Time, self.seconds.map(|limit| spent.seconds >= limit)),
        ];
        let (total, _) = totals.into_iter().find(|(_, is_spent)| *is_spent == Some(true))?;
        Some(Stop::Budget(total))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowance(calls: Option<u64>, usd: Option<f64>, earlier: Spent) -> Allowance {
        Allowance {
            calls,
            tokens: None,
            usd,
            seconds: None,
            earlier,
        }
    }

    fn spent(calls: u64, usd: f64) -> Spent {
        Spent {
            calls,
            usd,
            ..Spent::default()
        }
    }

    #[test]
    fn ten_calls_of_a_tenth_use_up_a_budget_of_one() {
        let allowance = allowance(None, Some(1.0), Spent::default());
        let after = |calls| allowance.refusal(std::iter::repeat_n(spent(1, 0.1), calls).sum());
        assert_eq!(after(9), None);
        assert_eq!(after(10), Some(Stop::Budget(Total::Usd)));
    }

    #[test]
    fn a_shard_gets_its_share_of_what_is_left() {
        let before = spent(40, 0.0);
        let shard = "1/2".parse().unwrap();
        let allowance = allowance(Some(100), None, before).share_of(shard, before, Spent::default());
        assert_eq!(allowance.refusal(spent(29, 0.0)), None);
        assert_eq!(allowance.refusal(spent(30, 0.0)), Some(Stop::Budget(Total::Calls)));
    }
}
