//! What a run's calls have cost.

use super::record::Meter;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spent {
    pub calls: u64,
    pub retries: u64,
    /// Replies that were taken from earlier dev runs. They cost nothing, and are not among `calls`.
    pub reused: u64,
    pub tokens: u64,
    pub usd: f64,
    /// Replies that did not say how many tokens they used.
    pub without_tokens: u64,
    /// Replies whose cost is unknown.
    pub without_usd: u64,
    /// Calls that were stopped at `per_item.time`. What they used is in neither total.
    pub overruns: u64,
    pub seconds: f64,
}

impl Spent {
    pub(super) fn count_reply(&mut self, meter: Option<&Meter>) {
        self.count_attempt(meter);
        if let Some(meter) = meter {
            self.without_tokens += u64::from(meter.usage.is_none());
            self.without_usd += u64::from(meter.usd.is_none());
        } else {
            self.overruns += 1;
        }
    }

    /// A failed attempt costs what it says it cost, and is not expected to say.
    pub(super) fn count_attempt(&mut self, meter: Option<&Meter>) {
        self.calls += 1;
        if let Some(meter) = meter {
            let tokens = meter.usage.map_or(0, |usage| usage.total());
            self.tokens = self.tokens.saturating_add(tokens);
            self.usd += meter.usd.unwrap_or_default();
        }
    }
}

impl std::ops::Add for Spent {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            calls: self.calls + other.calls,
            retries: self.retries + other.retries,
            reused: self.reused + other.reused,
            tokens: self.tokens.saturating_add(other.tokens),
            usd: self.usd + other.usd,
            without_tokens: self.without_tokens + other.without_tokens,
            without_usd: self.without_usd + other.without_usd,
            overruns: self.overruns + other.overruns,
            seconds: self.seconds + other.seconds,
        }
    }
}

impl std::iter::Sum for Spent {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), std::ops::Add::add)
    }
}
