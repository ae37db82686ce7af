//! What calls have cost.

use crate::trial::Reply;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spent {
    pub calls: u64,
    pub retries: u64,
    pub tokens: u64,
    pub usd: f64,
    /// Replies that did not say how many tokens they used.
    pub without_tokens: u64,
    /// Replies whose cost is unknown.
    pub without_usd: u64,
    pub seconds: f64,
}

impl Spent {
    pub(super) fn count_reply(&mut self, reply: Option<&Reply>) {
        self.count_attempt(reply);
        self.without_tokens += u64::from(reply.is_some_and(|reply| reply.usage.is_none()));
        self.without_usd += u64::from(reply.is_some_and(|reply| reply.usd.is_none()));
    }

    /// A failed attempt costs what it says it cost, and is not expected to say.
    pub(super) fn count_attempt(&mut self, reply: Option<&Reply>) {
        self.calls += 1;
        self.tokens = self
            .tokens
            .saturating_add(reply.and_then(|reply| reply.usage).map_or(0, |usage| usage.total()));
        self.usd += reply.and_then(|reply| reply.usd).unwrap_or_default();
    }
}

impl std::iter::Sum for Spent {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self {
            calls: a.calls + b.calls,
            retries: a.retries + b.retries,
            tokens: a.tokens.saturating_add(b.tokens),
            usd: a.usd + b.usd,
            without_tokens: a.without_tokens + b.without_tokens,
            without_usd: a.without_usd + b.without_usd,
            seconds: a.seconds + b.seconds,
        })
    }
}
