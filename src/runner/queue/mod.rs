//! The calls that wait for one endpoint, and when each may start: concurrency, pace, retries and outages.
//!
//! This is a pure state machine. It is told the time, in seconds from any fixed moment, and knows nothing of what a
//! call asks.
//!
//! A failure alone does not show whether the item or the endpoint is at fault. So a call's last attempt is held back
//! until the endpoint has answered another call, or until nothing else is left to try. If other items fail meanwhile,
//! the endpoint is down, and attempts are free until it is back.

mod outage;
#[cfg(test)]
mod tests;
mod throttle;
mod ticket;

use std::collections::VecDeque;

pub use outage::ItemKey;
use outage::{Outage, Streak};
use throttle::Throttle;
pub use ticket::Ticket;

/// Timers fire up to a millisecond late. A queue may make up for that, so that a high pace is reached.
const SLACK: f64 = 0.002;

/// An endpoint's settings. Times are in seconds.
#[derive(Clone, Copy)]
pub struct Limits {
    pub concurrency: usize,
    /// The least time between two starts, from `rate`.
    pub gap: f64,
    pub retries: u32,
    /// How long to wait for an endpoint that is down.
    pub wait: f64,
}

/// A failure that may pass.
#[derive(Clone, Copy)]
pub struct Setback {
    pub is_rate_limit: bool,
    /// How long the endpoint asked to be left alone.
    pub pause: Option<f64>,
    /// A number from 0 to 1 that keeps calls from retrying in step.
    pub jitter: f64,
}

/// Why a queue is going slower than its settings allow. Times are in seconds from now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Delay {
    Down { gives_up_in: f64 },
    Paused { ends_in: f64 },
    Slowed { calls_per_second: f64 },
    Retrying { calls: usize, next_in: f64 },
}

pub struct Queue<T> {
    limits: Limits,
    /// Calls that go on with a trial which has begun. They start first.
    urgent: VecDeque<Ticket<T>>,
    /// Calls that begin a trial.
    new: VecDeque<Ticket<T>>,
    /// Each with the time of its next attempt. They count towards the concurrency, which eases an overloaded server.
    backing_off: Vec<(f64, Ticket<T>)>,
    /// Calls that wait for a sign of life from the endpoint.
    held: VecDeque<Ticket<T>>,
    /// Calls that are refused whenever they are tried. They wait until all others are done.
    set_aside: Vec<Ticket<T>>,
    in_flight: usize,
    last_start: f64,
    paused_until: f64,
    throttle: Throttle,
    last_answer: Option<Answer>,
    streak: Option<Streak>,
    outage: Option<Outage>,
    /// The endpoint has come back from an outage of 429s, so it has a quota that runs out and is renewed.
    has_quota: bool,
}

#[derive(Clone, Copy)]
struct Answer {
    at: f64,
    /// The latest start of any attempt that was answered.
    began: f64,
}

impl<T> Queue<T> {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            urgent: VecDeque::new(),
            new: VecDeque::new(),
            backing_off: Vec::new(),
            held: VecDeque::new(),
            set_aside: Vec::new(),
            in_flight: 0,
            last_start: f64::NEG_INFINITY,
            paused_until: 0.0,
            throttle: Throttle::default(),
            last_answer: None,
            streak: None,
            outage: None,
            has_quota: false,
        }
    }

    /// Adds a call that begins a trial.
    pub fn push_new(&mut self, call: T, item: ItemKey) {
        self.new.push_back(Ticket::new(call, item));
    }

    /// Adds a call that goes on with a trial.
    pub fn push_urgent(&mut self, call: T, item: ItemKey) {
        self.urgent.push_back(Ticket::new(call, item));
    }

    /// Adds a call that gets one attempt only.
    pub fn push_last_try(&mut self, call: T, item: ItemKey) {
        let mut ticket = Ticket::new(call, item);
        ticket.retries_used = self.limits.retries;
        self.urgent.push_back(ticket);
    }

    /// The call to attempt now, if one may start. Its ticket must come back by `answered`, `failed` or `ended`.
    pub fn start(&mut self, now: f64) -> Option<Ticket<T>> {
        for (_, ticket) in self.backing_off.extract_if(.., |(until, _)| *until <= now) {
            self.urgent.push_front(ticket);
        }
        if self.next_start()? > now {
            return None;
        }
        let mut ticket = self.next_ticket()?;
        ticket.begin(now, self.outage.is_some());
        if let Some(outage) = &mut self.outage {
            outage.probe_started();
        }
        self.in_flight += 1;
        self.last_start = (self.last_start + self.gap()).max(now - SLACK);
        self.throttle.started();
        Some(ticket)
    }

    /// When to call `start` again. `None` if nothing can start before an attempt ends or a call is added.
    pub fn wake(&self) -> Option<f64> {
        let retries = self.backing_off.iter().map(|(until, _)| *until);
        retries.chain(self.next_start()).reduce(f64::min)
    }

    /// The attempt got a reply, whatever that reply was worth.
    pub fn answered(&mut self, ticket: Ticket<T>, now: f64) -> T {
        self.in_flight -= 1;
        self.throttle.answered(ticket.began);
        let began = self
            .last_answer
            .map_or(ticket.began, |last| last.began.max(ticket.began));
        self.last_answer = Some(Answer { at: now, began });
        self.streak = None;
        self.has_quota |= self.outage.take().is_some() && self.held.iter().any(|held| held.was_rate_limited);
        // An answer to an attempt that began before a failure does not show that the endpoint has worked since.
        self.release(|held| held.was_rate_limited || held.failed_at <= began);
        ticket.call
    }

    /// The attempt ended in a way that says nothing of the endpoint's health, and the call is not to be repeated.
    pub fn ended(&mut self, ticket: Ticket<T>) -> T {
        self.attempt_over(&ticket);
        ticket.call
    }

    /// The attempt failed in a way that may pass. Gives the call back if it is void, and keeps it if not.
    pub fn failed(&mut self, mut ticket: Ticket<T>, setback: Setback, now: f64) -> Option<T> {
        self.attempt_over(&ticket);
        let is_singled_out = ticket.has_failed && self.last_answer.is_some_and(|last| last.began >= ticket.failed_at);
        let is_free = setback.is_rate_limit && self.last_answer.is_some_and(|last| last.at >= ticket.began_before);
        ticket.fail(now, setback.is_rate_limit, is_singled_out);
        self.slow_down(&ticket, setback, now);
        let has_given_up = self.outage.as_ref().is_some_and(|outage| now >= outage.gives_up_at);
        if self.limits.retries == 0 || has_given_up {
            return Some(ticket.call);
        }
        if self.outage.is_none() {
            ticket.count_retry(is_free);
            self.check_for_outage(&ticket, now);
        }
        if self.outage.is_some() {
            self.held.push_back(ticket);
            return None;
        }
        if ticket.retries_used > self.limits.retries {
            return Some(ticket.call);
        }
        ticket.not_before = now + setback.pause.unwrap_or_else(|| ticket.backoff(is_free, setback.jitter));
        self.keep_for_retry(ticket, is_free);
        None
    }

    /// Lets the held calls make their last attempts, since no other call will come to show how the endpoint is.
    pub fn release_held(&mut self) {
        self.held.extend(self.set_aside.drain(..));
        if self.outage.is_none() {
            self.release(|_| true);
        }
    }

    /// Whether a call that begins a trial is still waiting. The next round must wait too, to keep the arms together.
    pub fn has_new_calls(&self) -> bool {
        !self.new.is_empty()
    }

    pub fn urgent_calls(&self) -> usize {
        self.urgent.len()
    }

    pub fn has_held_calls(&self) -> bool {
        !self.held.is_empty() || !self.set_aside.is_empty()
    }

    pub fn delay(&self, now: f64) -> Option<Delay> {
        if let Some(outage) = &self.outage {
            let gives_up_in = (outage.gives_up_at - now).max(0.0);
            return Some(Delay::Down { gives_up_in });
        }
        let pause_left = self.paused_until - now;
        if pause_left > 1.0 {
            return Some(Delay::Paused { ends_in: pause_left });
        }
        if let Some(calls_per_second) = self.throttle.pace() {
            return Some(Delay::Slowed { calls_per_second });
        }
        let next_retry = self.backing_off.iter().map(|(until, _)| *until).reduce(f64::min)?;
        Some(Delay::Retrying {
            calls: self.backing_off.len(),
            next_in: (next_retry - now).max(0.0),
        })
    }

    /// The earliest time at which a waiting call may start. `None` if none is waiting, or there is no room for one.
    fn next_start(&self) -> Option<f64> {
        let has_ready_call = !self.urgent.is_empty() || !self.new.is_empty();
        let mut taken = self.in_flight + self.backing_off.len();
        // Held calls make room for others only at an endpoint that is known to work.
        if self.last_answer.is_none() {
            taken += self.held.len();
        }
        if taken >= self.limits.concurrency {
            return None;
        }
        let paced = match &self.outage {
            Some(outage) if has_ready_call || !self.held.is_empty() => {
                outage.next_probe?.max(self.last_start + self.limits.gap)
            }
            None if has_ready_call => self.last_start + self.gap(),
            _ => return None,
        };
        Some(paced.max(self.paused_until))
    }

    fn next_ticket(&mut self) -> Option<Ticket<T>> {
        let wants_held_call = self.outage.as_ref().is_some_and(|outage| !outage.wants_untried_call);
        if wants_held_call && !self.held.is_empty() {
            return self.held.pop_front();
        }
        let ready = self.urgent.pop_front().or_else(|| self.new.pop_front());
        ready.or_else(|| self.held.pop_front())
    }

    fn gap(&self) -> f64 {
        self.throttle.pace().map_or(0.0, f64::recip).max(self.limits.gap)
    }

    fn attempt_over(&mut self, ticket: &Ticket<T>) {
        self.in_flight -= 1;
        if let Some(outage) = &mut self.outage
            && ticket.is_probe
        {
            outage.probe_ended(ticket.began);
        }
    }

    fn slow_down(&mut self, ticket: &Ticket<T>, setback: Setback, now: f64) {
        if let Some(pause) = setback.pause {
            self.paused_until = self.paused_until.max(now + pause);
        }
        if setback.is_rate_limit && !ticket.is_always_refused() {
            self.throttle
                .refused(ticket.began, now, setback.pause.unwrap_or_default());
        }
    }

    /// Counts a failure towards an outage, and declares the endpoint down if it now looks so.
    fn check_for_outage(&mut self, failed: &Ticket<T>, now: f64) {
        if failed.is_to_blame() {
            return;
        }
        let streak = self.streak.get_or_insert(Streak::new(failed.item, now));
        streak.add(failed.item);
        // A quota can run out on the last item of a run, when no second item is left to show it.
        streak.is_widespread |= self.has_quota && failed.was_rate_limited;
        let is_void_near = failed.retries_used >= self.limits.retries || !self.held.is_empty();
        if self.last_answer.is_some() && streak.is_outage(now, is_void_near) {
            self.outage = Some(Outage::new(now, streak.began + self.limits.wait));
            self.held.extend(self.backing_off.drain(..).map(|(_, ticket)| ticket));
        }
    }

    fn keep_for_retry(&mut self, ticket: Ticket<T>, is_free: bool) {
        let has_one_attempt_left = !is_free && ticket.retries_used == self.limits.retries;
        // An endpoint that has never answered may just be slow, if it refuses some calls while it works on others.
        let may_yet_answer = self.last_answer.is_some() || ticket.was_rate_limited;
        if is_free && ticket.is_always_refused() {
            self.set_aside.push(ticket);
        } else if has_one_attempt_left && may_yet_answer {
            self.held.push_back(ticket);
        } else {
            self.backing_off.push((ticket.not_before, ticket));
        }
    }

    fn release(&mut self, is_released: impl Fn(&Ticket<T>) -> bool) {
        for ticket in std::mem::take(&mut self.held) {
            if is_released(&ticket) {
                self.backing_off.push((ticket.not_before, ticket));
            } else {
                self.held.push_back(ticket);
            }
        }
    }
}
