//! How fast an endpoint is called once it has refused calls for their rate. Times are in seconds.
//!
//! Each refusal lowers the pace to a little under what the endpoint has been taking. Answers then raise it: quickly at
//! first, slowly near the pace that was refused, and ever faster past that, in case the limit has risen. TCP CUBIC
//! (RFC 9438) shapes its recovery in the same way.

/// The slowest pace, in calls a second. Anything slower is an outage, which the queue deals with.
const SLOWEST: f64 = 0.2;

/// A pace this high limits nothing, so the throttle is lifted.
const FASTEST: f64 = 10_000.0;

/// The least and the most of the refused pace that a slowdown keeps.
const KEPT: (f64, f64) = (0.6, 0.93);

/// The fewest answers that it takes to get back to a pace that was refused.
const FEWEST_ANSWERS_TO_RECOVER: f64 = 3.0;

/// The least time that it takes, so that the pace changes little within one window of a limit.
const SHORTEST_RECOVERY: f64 = 3.0;

/// A refusal that pauses the endpoint is costly, so the next one is risked only after this many times that pause.
const PAUSES_TO_RECOVER: f64 = 25.0;

/// Most limits are counted over a second or more, so a shorter burst says nothing about the steady pace.
const SHORTEST_WINDOW: f64 = 1.0;

#[derive(Default)]
pub(super) struct Throttle {
    /// `None` until a call is refused.
    recovery: Option<Recovery>,
    /// The calls since the last slowdown.
    stretch: Stretch,
    /// The calls that led to the last slowdown. More of them may yet be refused.
    before: Stretch,
    /// An endpoint that has never answered is not slowed, so that a run against it fails soon.
    has_answered: bool,
}

#[derive(Clone, Copy, Default)]
struct Stretch {
    began: f64,
    /// The time of the refusal that ended it, or of the latest one so far.
    refused_at: Option<f64>,
    /// Calls that were started and have not been refused.
    admitted: u64,
    /// The throttle's pace when the stretch ended.
    pace: Option<f64>,
    /// The longest pause that a refusal of one of its calls asked for.
    pause: f64,
}

/// The way from a lowered pace back to the one that was refused, and beyond.
#[derive(Clone, Copy)]
struct Recovery {
    lowered: f64,
    refused: f64,
    /// How many answers it takes to reach the refused pace.
    answers_needed: f64,
    answers: f64,
}

impl Throttle {
    /// Calls a second. `None` if there is no limit.
    pub fn pace(&self) -> Option<f64> {
        self.recovery.map(Recovery::pace)
    }

    pub fn started(&mut self) {
        self.stretch.admitted += 1;
    }

    pub fn answered(&mut self, began: f64) {
        if !std::mem::replace(&mut self.has_answered, true)
            && let Some(refused_at) = self.stretch.refused_at
        {
            self.slow_down(refused_at);
        }
        if let Some(recovery) = &mut self.recovery
            && began > self.stretch.began
        {
            recovery.answers += 1.0;
        }
        self.recovery.take_if(|recovery| recovery.pace() > FASTEST);
    }

    /// Takes in that a call which `began` then was refused `now`, and that the endpoint asked for this `pause`.
    pub fn refused(&mut self, began: f64, now: f64, pause: f64) {
        let was_in_flight_at_slowdown = self.recovery.is_some() && began <= self.stretch.began;
        if was_in_flight_at_slowdown {
            self.before.count_refusal(pause);
            self.recovery = Some(Recovery::after(self.before));
            return;
        }
        self.stretch.count_refusal(pause);
        self.stretch.refused_at = Some(now);
        // If nothing got through since the last slowdown, the quota has not come back. That says nothing of its size.
        let is_news = self.stretch.admitted > 0 || self.recovery.is_none();
        if self.has_answered && is_news {
            self.slow_down(now);
        }
    }

    fn slow_down(&mut self, now: f64) {
        self.before = Stretch {
            pace: self.pace(),
            ..self.stretch
        };
        self.stretch = Stretch {
            began: now,
            ..Stretch::default()
        };
        self.recovery = Some(Recovery::after(self.before));
    }
}

impl Stretch {
    fn count_refusal(&mut self, pause: f64) {
        self.admitted = self.admitted.saturating_sub(1);
        self.pause = self.pause.max(pause);
    }

    /// Calls a second that got through.
    fn achieved(self) -> f64 {
        let seconds = self.refused_at.unwrap_or(self.began) - self.began;
        let shortest = self.pace.map_or(SHORTEST_WINDOW, f64::recip);
        self.admitted as f64 / seconds.max(shortest)
    }
}

impl Recovery {
    fn after(stretch: Stretch) -> Self {
        let achieved = stretch.achieved();
        let refused = stretch.pace.unwrap_or(achieved).max(SLOWEST);
        let lowered = (achieved * refused).sqrt().clamp(refused * KEPT.0, refused * KEPT.1);
        let seconds_needed = (PAUSES_TO_RECOVER * stretch.pause).max(SHORTEST_RECOVERY);
        Self {
            lowered: lowered.max(SLOWEST),
            refused,
            answers_needed: (seconds_needed * lowered).max(FEWEST_ANSWERS_TO_RECOVER),
            answers: 0.0,
        }
    }

    fn pace(self) -> f64 {
        let left = 1.0 - self.answers / self.answers_needed;
        if left > 0.0 {
            self.refused - (self.refused - self.lowered) * left * left
        } else {
            self.refused * (left * left).exp2()
        }
    }
}
