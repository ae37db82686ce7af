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
const KEPT: (f64, f64) = (0.25, 0.93);

/// The fewest answers that it takes to get back to a pace that was refused.
const FEWEST_ANSWERS_TO_RECOVER: f64 = 12.0;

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
}

#[derive(Clone, Copy, Default)]
struct Stretch {
    began: f64,
    ended: f64,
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
        if let Some(recovery) = &mut self.recovery
            && began > self.stretch.began
        {
            recovery.answers += 1.0;
        }
        self.recovery.take_if(|recovery| recovery.pace() > FASTEST);
    }

    /// Takes in that a call which `began` then was refused `now`, and that the endpoint asked for this `pause`.
    pub fn refused(&mut self, began: f64, now: f64, pause: f64) {
        let is_since_slowdown = began > self.stretch.began || self.recovery.is_none();
        if is_since_slowdown {
            self.stretch.admitted = self.stretch.admitted.saturating_sub(1);
            // The quota has not come back yet, and that says nothing new about its size.
            if self.stretch.admitted == 0 && self.recovery.is_some() {
                return;
            }
            self.before = Stretch {
                ended: now,
                pace: self.pace(),
                ..self.stretch
            };
            self.stretch = Stretch {
                began: now,
                ..Stretch::default()
            };
        } else {
            self.before.admitted = self.before.admitted.saturating_sub(1);
        }
        self.before.pause = self.before.pause.max(pause);
        self.recovery = Some(Recovery::after(self.before));
    }
}

impl Recovery {
    fn after(stretch: Stretch) -> Self {
        let window = (stretch.ended - stretch.began).max(SHORTEST_WINDOW);
        let achieved = stretch.admitted as f64 / window;
        let refused = stretch.pace.unwrap_or(achieved).max(SLOWEST);
        let lowered = (achieved * refused).sqrt().clamp(refused * KEPT.0, refused * KEPT.1);
        Self {
            lowered: lowered.max(SLOWEST),
            refused,
            answers_needed: (PAUSES_TO_RECOVER * stretch.pause * lowered).max(FEWEST_ANSWERS_TO_RECOVER),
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
