//! A call in a queue, with the history of its attempts. Times are in seconds.

use super::outage::ItemKey;

const FIRST_BACKOFF: f64 = 0.5;
const LONGEST_BACKOFF: f64 = 30.0;

/// A call that is refused this often while later calls get through is itself the cause, as one too large for a limit on
/// tokens is.
const MOST_TIMES_SINGLED_OUT: u32 = 3;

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
    /// It failed again, although a call that began after its last failure was answered.
    was_singled_out: bool,
    /// The end of its backoff.
    pub(super) not_before: f64,
    /// How often it met a rate limit again, after a call that began later had been answered.
    times_singled_out: u32,
    /// How many of `retries_used` went on rate limits since the last free refusal.
    retries_on_refusals: u32,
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
            was_singled_out: false,
            not_before: 0.0,
            times_singled_out: 0,
            retries_on_refusals: 0,
        }
    }

    pub(super) fn begin(&mut self, now: f64, is_probe: bool) {
        self.began_before = if self.has_failed { self.began } else { now };
        self.began = now;
        self.is_probe = is_probe;
    }

    pub(super) fn fail(&mut self, now: f64, is_rate_limit: bool, is_singled_out: bool) {
        self.has_failed = true;
        self.failed_at = now;
        self.was_rate_limited = is_rate_limit;
        self.was_singled_out = is_singled_out;
        self.times_singled_out += u32::from(is_rate_limit && is_singled_out);
    }

    /// A refusal `is_free` if the endpoint is answering other calls. That shows that the earlier refusals were no more
    /// than a rate limit either, so their retries are given back.
    pub(super) fn count_retry(&mut self, is_free: bool) {
        if is_free {
            self.retries_used -= std::mem::take(&mut self.retries_on_refusals);
        } else if !self.is_probe {
            self.retries_used += 1;
            self.retries_on_refusals += u32::from(self.was_rate_limited);
        }
    }

    /// Whether its last failure points at its own item, and not at the endpoint. A rate limit often refuses a call twice.
    pub(super) fn is_to_blame(&self) -> bool {
        if self.was_rate_limited {
            self.is_always_refused()
        } else {
            self.was_singled_out
        }
    }

    pub(super) fn is_always_refused(&self) -> bool {
        self.times_singled_out >= MOST_TIMES_SINGLED_OUT
    }

    /// How long to wait before the next attempt. After a refusal that `is_free`, the endpoint's pace does the waiting.
    pub(super) fn backoff(&self, is_free: bool, jitter: f64) -> f64 {
        if is_free {
            return 0.0;
        }
        let doubled = FIRST_BACKOFF * f64::from(self.retries_used.saturating_sub(1)).exp2();
        doubled.min(LONGEST_BACKOFF) * (1.0 - jitter / 4.0)
    }
}
