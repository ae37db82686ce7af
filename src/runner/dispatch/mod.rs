//! Decides which call starts next. The dispatcher alone owns the journal and the budget.
//!
//! Its cycle is short: a reply arrives, it is journalled, the protocol says what the round needs now, and that is queued.

mod checking;
mod ending;
mod looks;
mod queueing;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::rc::Rc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use futures_util::stream::FuturesUnordered;
use tokio::time::Instant;

use super::allowance::Allowance;
use super::call::Call;
use super::feed::Feed;
use super::lane::Lanes;
use super::progress::{Progress, Waiting};
use super::queue::Ticket;
use super::reuse::ReplyIndex;
use super::tally::Tally;
use crate::endpoint::Attempt;
use crate::error::Result;
use crate::journal::{Mode, Record, Spent, Stop, Writer};
use crate::looks::Looks;
use crate::prereg::Plan;
use crate::protocol::{Calibrating, Protocol, RoundText, expected};
use crate::stats::Draw;
use crate::trial::{CallId, Reply, Round, Trial};

/// An attempt that has ended.
pub type Ended = (Ticket<Box<Call>>, Attempt);

/// What a dispatcher works with.
pub struct Setup<'a> {
    pub plan: &'a Plan,
    pub mode: Mode,
    pub tolerate_voids: usize,
    pub protocol: Protocol<'a>,
    /// The judges that are yet to be checked on their labelled rows.
    pub calibrating: Vec<Calibrating>,
    pub feed: Feed<'a>,
    pub lanes: Lanes,
    pub allowance: Allowance,
    pub tally: Tally,
    /// Only a dev run has one.
    pub replies: Option<ReplyIndex>,
}

pub struct Dispatcher<'a> {
    pub journal: Writer<'a>,
    /// Attempts are lazy: none is sent before the records that precede it are flushed.
    pub in_flight: FuturesUnordered<LocalBoxFuture<'static, Ended>>,
    pub setup: Setup<'a>,
    stop: Option<Stop>,
    rounds: BTreeMap<Round, OpenRound>,
    /// The calls that test the judges and have not passed yet. No round begins before they have.
    pending_checks: usize,
    /// Calls whose replies were found in an earlier run, and are yet to be journalled.
    reused: VecDeque<(Box<Call>, Reply)>,
    voids: Voids,
    calls_started: u64,
    began: Instant,
    jitter: Draw,
}

/// A round that has calls under way, or voids to try again.
struct OpenRound {
    text: RoundText,
    /// The calls that this invocation has taken up. None is taken up twice, whatever became of it.
    taken: BTreeSet<CallId>,
    /// How many of them the round is still waiting for.
    unfinished: usize,
    /// By arm: the replies of a reused conversation's later turns.
    reused_turns: HashMap<usize, VecDeque<Reply>>,
}

/// The voids of this invocation. Those of earlier ones are asked again, so they count only if their look is decided.
#[derive(Default)]
struct Voids {
    trials: HashSet<Trial>,
    /// The calls that failed in a way that may pass. Each gets one more attempt when all else is done.
    to_try_again: Vec<Call>,
    tried_again: HashSet<CallId>,
}

impl<'a> Dispatcher<'a> {
    pub fn new(setup: Setup<'a>, journal: Writer<'a>) -> Self {
        Self {
            journal,
            in_flight: FuturesUnordered::new(),
            setup,
            stop: None,
            rounds: BTreeMap::new(),
            pending_checks: 0,
            reused: VecDeque::new(),
            voids: Voids::default(),
            calls_started: 0,
            began: Instant::now(),
            jitter: Draw::new("backoff", std::process::id().into(), 0),
        }
    }

    /// What this invocation has spent, the calls in flight included.
    pub fn spent(&self) -> Spent {
        let own = self.journal.run().state.invocations.last();
        Spent {
            calls: self.calls_started,
            seconds: self.now(),
            ..own.map(|own| own.spent()).unwrap_or_default()
        }
    }

    pub fn stop(&self) -> Option<Stop> {
        self.stop
    }

    /// Nothing new starts. A call that was waiting to be tried again is left unasked, and is not void.
    pub fn halt(&mut self, stop: Stop) {
        self.stop.get_or_insert(stop);
    }

    /// Stops a run whose budget runs out while its calls are only waiting.
    pub fn check_budget(&mut self) {
        let is_only_waiting =
            self.in_flight.is_empty() && self.setup.lanes.iter().any(|lane| lane.queue.wake().is_some());
        if is_only_waiting && let Some(stop) = self.setup.allowance.refusal(self.spent()) {
            self.halt(stop);
        }
    }

    pub fn progress(&self) -> Progress<'_> {
        let now = self.now();
        let waiting = self.setup.lanes.iter().filter_map(|lane| {
            Some(Waiting {
                endpoint: &lane.name,
                delay: lane.queue.delay(now)?,
                said: &lane.last_failure,
            })
        });
        Progress {
            look: self.journal.run().state.looks.as_ref().map(Looks::current),
            tracks: if self.setup.mode == Mode::Calibrate {
                Vec::new()
            } else {
                self.setup.tally.tracks(self.journal.run())
            },
            unchecked: (!self.setup.calibrating.is_empty()).then_some(self.pending_checks),
            spent: self.setup.allowance.earlier + self.spent(),
            waiting: waiting.collect(),
        }
    }

    /// Starts every call that may start now, and gives the time at which another may.
    ///
    /// The invocation is over when there is no such time, and no call is in flight.
    pub fn start_calls(&mut self) -> Result<Option<Instant>> {
        // A run that reuses every reply never waits, and must still show progress and notice Ctrl-C.
        const MOST_STEPS: usize = 4096;
        for _ in 0..MOST_STEPS {
            if self.stop.is_some() {
                return Ok(None);
            }
            if !self.take_step()? {
                return Ok(self
                    .wake()
                    .map(|seconds| self.began + Duration::from_secs_f64(seconds.max(0.0))));
            }
        }
        Ok(Some(Instant::now()))
    }

    /// Does the most urgent thing that can be done without waiting, and says whether there was one.
    fn take_step(&mut self) -> Result<bool> {
        if let Some((call, reply)) = self.reused.pop_front() {
            self.record_reused(call, reply)?;
            return Ok(true);
        }
        let now = self.now();
        let ready = self.setup.lanes.iter_mut().find_map(|lane| lane.queue.start(now));
        if let Some(ticket) = ready {
            self.start(ticket)?;
            return Ok(true);
        }
        if self.pending_checks == 0 && !self.setup.calibrating.is_empty() {
            self.conclude_checks()?;
            return Ok(true);
        }
        if self.pending_checks == 0 && self.setup.lanes.have_room_for_a_round() && self.begin_round()? {
            return Ok(true);
        }
        if !self.is_idle() {
            return Ok(false);
        }
        Ok(self.release_held_calls() || self.try_voids_again() || self.rule_on_look()?)
    }

    fn start(&mut self, ticket: Ticket<Box<Call>>) -> Result<()> {
        if self.setup.lanes[ticket.call.lane].is_metered {
            if let Some(stop) = self.setup.allowance.refusal(self.spent()) {
                self.halt(stop);
                return Ok(());
            }
            self.calls_started += 1;
            if self.setup.allowance.counts_calls() {
                self.journal.append(Record::Sent {})?;
            }
        }
        let lane = &self.setup.lanes[ticket.call.lane];
        let expected = expected(self.journal.run(), ticket.call.id, &lane.endpoint);
        let client = Rc::clone(&lane.client);
        let attempt = async move {
            let attempt = client.attempt(ticket.call.sent_request(), expected).await;
            (ticket, attempt)
        };
        self.in_flight.push(attempt.boxed_local());
        Ok(())
    }

    /// Seconds since the invocation began.
    fn now(&self) -> f64 {
        self.began.elapsed().as_secs_f64()
    }

    fn wake(&self) -> Option<f64> {
        let wakes = self.setup.lanes.iter().filter_map(|lane| lane.queue.wake());
        wakes.reduce(f64::min)
    }

    /// Whether no call is in flight or waiting for its time.
    fn is_idle(&self) -> bool {
        self.in_flight.is_empty() && self.wake().is_none()
    }
}
