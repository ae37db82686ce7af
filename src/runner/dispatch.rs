//! Decides which call starts next. The dispatcher alone owns the journal and the budget.

mod ending;

use std::collections::{HashSet, VecDeque};
use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use futures_util::stream::FuturesUnordered;
use tokio::time::Instant;

use super::allowance::Allowance;
use super::call::{Asked, Call, Purpose};
use super::feed::{Batch, Feed};
use super::lane::Lanes;
use super::outcome::wanted_fields;
use crate::endpoint::Failure;
use crate::error::Result;
use crate::journal::{AnswerState, Mode, Record, Spent, Stop, Trial, Writer};
use crate::prereg::Plan;
use crate::score::ScoringContext;
use crate::stats::Draw;
use crate::trial::{Cause, Reply, Request, Void};

/// An attempt that has ended, and how many seconds it took.
pub type Ended = (Box<Call>, std::result::Result<Reply, Failure>, f64);

pub struct Dispatcher<'a> {
    pub journal: Writer<'a>,
    /// Attempts are lazy: none is sent before the records that precede it are flushed.
    pub flying: FuturesUnordered<LocalBoxFuture<'static, Ended>>,
    /// Calls waiting to be tried again, each with its time.
    pub resting: Vec<(Instant, Box<Call>)>,
    pub last_failure: String,
    pub stop: Option<Stop>,
    pub allowance: Allowance,
    plan: &'a Plan,
    mode: Mode,
    lanes: Lanes,
    feed: Feed<'a>,
    backgrounds: Vec<ScoringContext>,
    /// The trials of the current item that have not started. One queue for all arms keeps them side by side.
    next_trials: VecDeque<Asked>,
    canaries_out: usize,
    /// The trials that went void in this invocation. Earlier voids are asked again, so they do not count.
    void_trials: HashSet<Trial>,
    tolerate_voids: usize,
    calls_started: u64,
    began: Instant,
    jitter: Draw,
}

pub struct Setup<'a> {
    pub plan: &'a Plan,
    pub mode: Mode,
    pub lanes: Lanes,
    pub feed: Feed<'a>,
    pub backgrounds: Vec<ScoringContext>,
    pub allowance: Allowance,
    pub tolerate_voids: usize,
}

impl<'a> Dispatcher<'a> {
    pub fn new(setup: Setup<'a>, journal: Writer<'a>) -> Result<Self> {
        let Setup {
            plan,
            mode,
            lanes,
            feed,
            backgrounds,
            allowance,
            tolerate_voids,
        } = setup;
        let mut this = Self {
            journal,
            flying: FuturesUnordered::new(),
            resting: Vec::new(),
            last_failure: String::new(),
            stop: None,
            allowance,
            plan,
            mode,
            lanes,
            feed,
            backgrounds,
            next_trials: VecDeque::new(),
            canaries_out: 0,
            void_trials: HashSet::new(),
            tolerate_voids,
            calls_started: 0,
            began: Instant::now(),
            jitter: Draw::new("backoff", std::process::id().into(), 0),
        };
        if mode != Mode::AskOnly {
            (0..plan.tracks.len()).try_for_each(|track| this.queue_canaries(track))?;
        }
        Ok(this)
    }

    fn queue_canaries(&mut self, track: usize) -> Result<()> {
        let log = self.journal.log();
        let has_work = log
            .trials()
            .any(|(trial, _)| trial.track == track && self.feed.is_open(log, trial));
        let Some(item) = self.feed.first_item(log, track)?.filter(|_| has_work) else {
            return Ok(());
        };
        for (metric, judge) in self.plan.tracks[track]
            .metrics
            .values()
            .enumerate()
            .filter_map(|(index, scorer)| Some((index, scorer.judge()?)))
        {
            for canary in judge.canaries(&item, &self.backgrounds[track])? {
                let (lane, request) = (self.lanes.of_metric(self.plan, track, metric), canary.request.clone());
                self.lanes.0[lane]
                    .queue
                    .push_back(Call::new(lane, request, Purpose::Canary { track, metric, canary }));
                self.canaries_out += 1;
            }
        }
        Ok(())
    }

    pub fn spent(&self) -> Spent {
        let recorded = self
            .journal
            .log()
            .invocations
            .last()
            .map(|own| own.spent())
            .unwrap_or_default();
        Spent {
            calls: self.calls_started,
            seconds: self.began.elapsed().as_secs_f64(),
            ..recorded
        }
    }

    /// Nothing new starts. A call that was waiting to be tried again is left unasked, not void.
    pub fn halt(&mut self, stop: Stop) {
        self.stop.get_or_insert(stop);
        self.resting.clear();
    }

    /// Stops a run whose time runs out while its calls are only waiting.
    pub fn check_time(&mut self) {
        if let Some(stop) = self.allowance.refusal(self.spent()).filter(|_| self.flying.is_empty()) {
            self.halt(stop);
        }
    }

    /// Starts every call that may start now. Gives the time at which a pace or a backoff lets another start.
    pub fn start_calls(&mut self) -> Result<Option<Instant>> {
        let now = Instant::now();
        for (_, call) in self.resting.extract_if(.., |(until, _)| *until <= now) {
            let lane = &mut self.lanes.0[call.lane];
            lane.busy -= 1;
            lane.queue.push_front(call);
        }
        while self.stop.is_none() {
            if let Some(call) = self.next_call(now)? {
                self.start(call, now)?;
            } else if !self.next_trials.is_empty()
                || self.canaries_out > 0
                || self.lanes.is_backed_up()
                || !self.queue_next_item()?
            {
                break;
            }
        }
        let head = self.next_trials.front().map(|asked| self.lane_of(asked));
        let wanted = self
            .lanes
            .0
            .iter()
            .enumerate()
            .filter(|(index, lane)| lane.has_room() && (!lane.queue.is_empty() || head == Some(*index)));
        let paced = wanted.filter_map(|(_, lane)| lane.paced_until(now));
        Ok(paced
            .chain(self.resting.iter().map(|(until, _)| *until))
            .min()
            .filter(|_| self.stop.is_none()))
    }

    fn lane_of(&self, asked: &Asked) -> usize {
        self.lanes
            .named(&self.plan.tracks[asked.trial.track].arms[asked.trial.arm].endpoint)
    }

    fn next_call(&mut self, now: Instant) -> Result<Option<Box<Call>>> {
        let is_free = |lane: &super::lane::Lane| lane.has_room() && lane.paced_until(now).is_none();
        if let Some(call) = self
            .lanes
            .0
            .iter_mut()
            .filter(|lane| is_free(lane))
            .find_map(|lane| lane.queue.pop_front())
        {
            return Ok(Some(call));
        }
        let lane = self
            .next_trials
            .front()
            .map(|asked| self.lane_of(asked))
            .filter(|lane| is_free(&self.lanes.0[*lane]));
        let Some((lane, asked)) = lane.and_then(|lane| Some((lane, self.next_trials.pop_front()?))) else {
            return Ok(None);
        };
        let arm = &self.plan.tracks[asked.trial.track].arms[asked.trial.arm].name;
        Ok(Some(Call::new(
            lane,
            self.plan.arms[arm].request(&asked.item, asked.seed)?,
            Purpose::Seat(asked),
        )))
    }

    fn queue_next_item(&mut self) -> Result<bool> {
        let idle = self.lanes.0.iter().all(|lane| lane.busy == 0 && lane.queue.is_empty());
        if idle {
            // The feed may read back what was just recorded.
            self.journal.flush()?;
        }
        let Some(Batch {
            track,
            index,
            item,
            trials,
        }) = self.feed.next(self.journal.log(), idle)?
        else {
            return Ok(false);
        };
        if self.journal.log().tracks[track]
            .items()
            .get(index)
            .is_none_or(Option::is_none)
        {
            self.journal.append(Record::Item {
                track: self.plan.tracks[track].name.clone(),
                index,
                columns: (*item).clone(),
            })?;
        }
        for asked in trials {
            let log = self.journal.log();
            match log.tracks[track].slot(asked.trial) {
                AnswerState::Answered(answer) => {
                    let reply = log.answered(&answer)?.reply.unwrap_or_default();
                    self.queue_verdicts(&asked, &reply)?;
                }
                AnswerState::Unasked | AnswerState::Void(_) => self.next_trials.push_back(asked),
            }
        }
        Ok(true)
    }

    fn queue_verdicts(&mut self, asked: &Asked, reply: &Reply) -> Result<()> {
        let Asked { trial, item, seed } = asked;
        for (metric, scorer) in self.plan.tracks[trial.track].metrics.values().enumerate() {
            let is_unscored = self.journal.log().tracks[trial.track].marks(*trial)[metric]
                .score()
                .is_none();
            if is_unscored && (self.mode != Mode::AskOnly || scorer.judge().is_none()) {
                let (lane, purpose) = (
                    self.lanes.of_metric(self.plan, trial.track, metric),
                    Purpose::Score { trial: *trial, metric },
                );
                match scorer.request(item, std::slice::from_ref(reply), &self.backgrounds[trial.track]) {
                    Ok(request) => {
                        let request = Request { seed: *seed, ..request };
                        self.lanes.0[lane].queue.push_back(Call::new(lane, request, purpose));
                    }
                    // Sealing tried the template on one reply, and it may still fail on another.
                    Err(mistake) => self.void(lane, &purpose, Void::new(Cause::Template, mistake.problem()), None)?,
                }
            }
        }
        Ok(())
    }

    fn start(&mut self, call: Box<Call>, now: Instant) -> Result<()> {
        if self.lanes.0[call.lane].is_metered {
            if let Some(stop) = self.allowance.refusal(self.spent()) {
                self.halt(stop);
                return Ok(());
            }
            self.calls_started += 1;
            if self.allowance.counts_calls() {
                self.journal.append(Record::Sent {})?;
            }
        }
        let lane = &mut self.lanes.0[call.lane];
        lane.begin(now);
        let (wanted, limit) = match &call.purpose {
            Purpose::Seat(asked) => (
                wanted_fields(self.plan, asked.trial.track),
                self.plan.budget.per_item.time,
            ),
            _ => (&["text"][..], None),
        };
        let (client, limit) = (Rc::clone(&lane.client), limit.unwrap_or(lane.endpoint.timeout).0);
        let attempt = async move {
            let began = Instant::now();
            let result = client.call(&call.request, wanted, limit).await;
            (call, result, began.elapsed().as_secs_f64())
        };
        self.flying.push(attempt.boxed_local());
        Ok(())
    }
}
