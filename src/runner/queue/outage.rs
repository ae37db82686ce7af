//! Tells an endpoint that is down from one that fails on some items, and times the attempts that wait for its return.

/// How long calls must keep failing before the endpoint counts as down. Times are in seconds.
const SHORTEST_OUTAGE: f64 = 1.0;

const FIRST_GAP: f64 = 0.5;
const LONGEST_GAP: f64 = 4.0;

/// Tells items apart.
pub type ItemKey = (usize, usize);

/// The failures since the endpoint last answered.
pub(super) struct Streak {
    pub began: f64,
    first_item: ItemKey,
    /// It is not about one item alone.
    pub is_widespread: bool,
}

impl Streak {
    pub fn new(item: ItemKey, now: f64) -> Self {
        Self {
            began: now,
            first_item: item,
            is_widespread: false,
        }
    }

    pub fn add(&mut self, item: ItemKey) {
        self.is_widespread |= item != self.first_item;
    }

    /// A shorter streak is left to ordinary retries, unless some call has only its last attempt left.
    pub fn is_outage(&self, now: f64, is_void_near: bool) -> bool {
        self.is_widespread && (is_void_near || now - self.began >= SHORTEST_OUTAGE)
    }
}

/// An endpoint that is down is sent one call at a time, a probe, until it answers.
pub(super) struct Outage {
    pub gives_up_at: f64,
    /// `None` while a probe is in flight.
    pub next_probe: Option<f64>,
    /// Every other probe is a call that has not failed yet, in case those that have are only bad items.
    pub wants_untried_call: bool,
    gap: f64,
}

impl Outage {
    pub fn new(now: f64, gives_up_at: f64) -> Self {
        Self {
            gives_up_at,
            next_probe: Some((now + FIRST_GAP).min(gives_up_at)),
            wants_untried_call: true,
            gap: FIRST_GAP,
        }
    }

    pub fn probe_started(&mut self) {
        self.next_probe = None;
        self.wants_untried_call = !self.wants_untried_call;
    }

    /// The last probe is made at the moment of giving up.
    pub fn probe_ended(&mut self, began: f64) {
        self.gap = (self.gap * 2.0).min(LONGEST_GAP);
        self.next_probe = Some((began + self.gap).min(self.gives_up_at));
    }
}
