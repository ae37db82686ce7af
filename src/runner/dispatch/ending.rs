//! Records how an attempt ended: an answer, a verdict, a retry or a void.

use std::time::Duration;

use tokio::time::Instant;

use super::{Dispatcher, Ended};
use crate::endpoint::Failure;
use crate::error::Result;
use crate::journal::{Failed, Record, Stop, Trial};
use crate::runner::call::{Asked, Call, Purpose};
use crate::runner::outcome::answered;
use crate::trial::{Cause, Outcome, Reply, Void};

impl Dispatcher<'_> {
    pub fn record(&mut self, (mut call, mut result, seconds): Ended) -> Result<()> {
        let lane = &mut self.lanes.0[call.lane];
        let (price, may_overrun) = match &call.purpose {
            Purpose::Seat(Asked { trial, .. }) => (
                self.plan.tracks[trial.track].arms[trial.arm].price,
                self.plan.budget.per_item.time.is_some(),
            ),
            _ => (lane.endpoint.price, false),
        };
        if let Some(reply) = result
            .as_mut()
            .map_or_else(|failure| failure.reply.as_deref_mut(), Some)
        {
            reply.usd = reply.usd.or_else(|| Some(price?.of(reply.usage?)));
        }
        let ending = match result {
            Ok(reply) => Ok(Some(reply)),
            Err(failure) if may_overrun && failure.void.cause == Cause::Timeout => Ok(None),
            Err(failure) => {
                call.failures += 1;
                match call.wait(failure.retry, lane.endpoint.retries, &mut self.jitter) {
                    Some(wait) => return self.retry(call, wait, failure),
                    None => Err(failure),
                }
            }
        };
        lane.busy -= 1;
        match (ending, &call.purpose) {
            (Err(failure), purpose) => self.void(call.lane, purpose, failure.void, failure.reply),
            (Ok(reply), Purpose::Seat(asked)) => self.answer(&call, asked, reply, seconds),
            (Ok(reply), Purpose::Score { trial, metric }) => {
                self.verdict(&call, *trial, *metric, reply.unwrap_or_default())
            }
            (Ok(reply), Purpose::Canary { track, metric, canary }) => {
                let reply = reply.unwrap_or_default();
                if let Some(void) = canary.failure(self.plan.tracks[*track].metrics[*metric].read(&reply), &reply) {
                    return self.void(call.lane, &call.purpose, void, Some(Box::new(reply)));
                }
                self.canaries_out -= 1;
                self.journal.append(Record::CanaryPassed {
                    endpoint: self.lanes.0[call.lane].name.clone(),
                    reply,
                })
            }
        }
    }

    /// `reply` is `None` if the trial overran its time.
    fn answer(&mut self, call: &Call, asked: &Asked, reply: Option<Reply>, seconds: f64) -> Result<()> {
        let answered = match answered(self.plan, &self.backgrounds[asked.trial.track], asked, reply, seconds) {
            Ok(answered) => answered,
            Err((void, reply)) => return self.void(call.lane, &call.purpose, void, Some(reply)),
        };
        let is_scored = answered.scores.len() == self.plan.tracks[asked.trial.track].metrics.len();
        let to_judge = answered.reply.as_ref().filter(|_| !is_scored).map(|reply| Reply {
            text: reply.text.clone(),
            ..Reply::default()
        });
        self.journal.append(Record::Answer(answered))?;
        to_judge.map_or(Ok(()), |reply| self.queue_verdicts(asked, &reply))
    }

    fn verdict(&mut self, call: &Call, trial: Trial, metric: usize, reply: Reply) -> Result<()> {
        let metrics = &self.plan.tracks[trial.track].metrics;
        match metrics[metric].read(&reply) {
            Outcome::Score(score) => self.journal.append(Record::Verdict {
                trial: trial.place(self.plan),
                metric: metrics.keys()[metric].clone(),
                score,
                reply,
            }),
            Outcome::Void(void) => self.void(call.lane, &call.purpose, void, Some(Box::new(reply))),
        }
    }

    fn retry(&mut self, call: Box<Call>, wait: Duration, Failure { void, reply, .. }: Failure) -> Result<()> {
        let endpoint = self.lanes.0[call.lane].name.clone();
        self.last_failure = format!("{endpoint}: {}", void.detail);
        if self.stop.is_none() {
            self.resting.push((Instant::now() + wait, call));
        }
        self.journal.append(Record::Retry(Failed { endpoint, void, reply }))
    }

    pub(super) fn void(&mut self, lane: usize, purpose: &Purpose, void: Void, reply: Option<Box<Reply>>) -> Result<()> {
        let failed = Failed {
            endpoint: self.lanes.0[lane].name.clone(),
            void,
            reply,
        };
        let (trial, metric) = match purpose {
            Purpose::Seat(asked) => (asked.trial, None),
            Purpose::Score { trial, metric } => (
                *trial,
                Some(self.plan.tracks[trial.track].metrics.keys()[*metric].clone()),
            ),
            Purpose::Canary { .. } => {
                self.halt(Stop::Void);
                return self.journal.append(Record::CanaryFailed(failed));
            }
        };
        self.void_trials.insert(trial);
        if self.void_trials.len() > self.tolerate_voids {
            self.halt(Stop::Void);
        }
        self.journal.append(Record::Void {
            trial: trial.place(self.plan),
            metric,
            failed,
        })
    }
}
