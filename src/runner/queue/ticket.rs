//! A call in a queue, with the history of its attempts. Times are in seconds.

use super::outage::ItemKey;

const FIRST_BACKOFF: f64 = 0.5;
const LONGEST_BACKOFF: f64 = 30.0;

/// A call that is refused more often than this may itself be the cause, as one too large for a token limit is.
const USUAL_REFUSALS: u32 = 3;

pub struct Ticket<T> {
    pub call: T,
    pub(super) item: ItemKey,
    pub(super) retries_used: u32,
    /// When its latest attempt began.
    pub(super) began: f64,
    /// When the attempt before that began. For a first attempt it is the same as `began`.
    pub(super) began_before: f64,
    /// Its latest attempt was made while the endpoint was down.
    pub(super) is_probe: bool,
    pub(super) has_failed: bool,
    pub(super) failed_at: f64,
    pub(super) was_rate_limited: bool,
    /// The end of its backoff.
    pub(super) not_before: f64,
    /// How many of its attempts met a rate limit.
    refusals: u32,
}

impl<T> Ticket<T> {
    pub(super) fn new(call: T, item: ItemKey) -> Self {
        Self {
            call,
            item,
            retries_used: 0,
            began: 0.0,
            began_before: 0.0,
            is_probe: false,
            has_failed: false,
            failed_at: 0.0,
            was_rate_limited: false,
            not_before: 0.0,
            refusals: 0,
        }
    }

    pub(super) fn begin(&mut self, now: f64, is_probe: bool) {
        self.began_before = if self.has_failed { self.began } else { now };
        self.began = now;
        self.is_probe = is_probe;
    }

    pub(super) fn fail(&mut self, now: f64, is_rate_limit: bool) {
        self.has_failed = true;
        self.failed_at = now;
        self.was_rate_limited = is_rate_limit;
        self.refusals += u32::from(is_rate_limit && !self.is_probe);
    }

    pub(super) fn is_always_refused(&self) -> bool {
        self.refusals > USUAL_REFUSALS
    }

    /// How long to wait before the next attempt. After a refusal that `is_free`, the endpoint's pace does the waiting.
    pub(super) fn backoff(&self, is_free: bool, jitter: f64) -> f64 {
        let excess_refusals = self.refusals.saturating_sub(USUAL_REFUSALS);
        let steps = if is_free {
            excess_refusals
        } else {
            self.retries_used.max(excess_refusals)
        };
        if steps == 0 {
            return 0.0;
        }
        let doubled = FIRST_BACKOFF * f64::from(steps - 1).exp2();
        doubled.min(LONGEST_BACKOFF) * (1.0 - jitter / 4.0)
    }
}
