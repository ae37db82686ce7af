//! Journals how an attempt ended, and decides what follows: the round's next calls, another attempt, or a void.

use super::{Dispatcher, Ended};
use crate::endpoint::{Attempt, Failure, Retry};
use crate::error::Result;
use crate::journal::{CallName, Failed, Meter, Offset, Record, Replied, Settled, Stop, Text, Then};
use crate::protocol::{Reading, RoundText, expected};
use crate::runner::call::Call;
use crate::runner::queue::{Setback, Ticket};
use crate::trial::{CallId, Cause, Reply, Void};

/// How often a judge is reminded of the form of a verdict, if its `retries` allow that many.
const MOST_REMINDERS: u32 = 2;

/// Where a reply came from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Endpoint { seconds: f64 },
    EarlierRun,
}

impl Dispatcher<'_> {
    pub fn record(&mut self, (ticket, attempt): Ended) -> Result<()> {
        let Attempt { result, seconds } = attempt;
        let seconds = (seconds * 1e6).round() / 1e6;
        let failure = match result {
            Ok(reply) => {
                let now = self.now();
                let call = self.setup.lanes[ticket.call.lane].queue.answered(ticket, now);
                return self.record_reply(call, reply, seconds);
            }
            Err(failure) => failure,
        };
        if failure.void.cause == Cause::Timeout
            && let Some(reading) = self
                .setup
                .protocol
                .read_timeout(ticket.call.id, self.text_of(ticket.call.id))
        {
            let call = self.setup.lanes[ticket.call.lane].queue.ended(ticket);
            return self.store(&call, reading, None, Source::Endpoint { seconds });
        }
        self.record_failure(ticket, failure, seconds)
    }

    /// A reply that today's plan cannot use is asked for anew.
    pub(super) fn record_reused(&mut self, call: Box<Call>, mut reply: Reply) -> Result<()> {
        let lane = &self.setup.lanes[call.lane];
        let price = expected(self.journal.run(), call.id, &lane.endpoint).price;
        lane.client.set_cost(&mut reply, price);
        match self.read(call.id, &reply) {
            Ok(reading) => self.store(&call, reading, Some(reply), Source::EarlierRun),
            Err(_) => {
                self.queue(call);
                Ok(())
            }
        }
    }

    /// Records a call whose request could not be made. Its round is not yet waiting for it.
    pub(super) fn record_unaskable(&mut self, id: CallId, lane: usize, void: Void) -> Result<()> {
        self.store_failure(id, lane, Failure::permanent(void.cause, void.detail), 0.0, Then::Void)?;
        self.count_void(id);
        Ok(())
    }

    fn record_reply(&mut self, mut call: Box<Call>, mut reply: Reply, seconds: f64) -> Result<()> {
        let void = match self.read_and_redact(&call, &mut reply) {
            Ok(reading) => return self.store(&call, reading, Some(reply), Source::Endpoint { seconds }),
            Err(void) => void,
        };
        let most_reminders = self.setup.lanes[call.lane].endpoint.retries.min(MOST_REMINDERS);
        let may_remind = void.cause == Cause::NoVerdict && !reply.filtered && call.reminders < most_reminders;
        call.reminder = if may_remind {
            self.setup.protocol.reminder(call.id, &call.request, &reply)
        } else {
            None
        };
        let mut failure = Failure::permanent(void.cause, void.detail);
        failure.reply = Some(Box::new(reply));
        if call.reminder.is_none() {
            self.store_failure(call.id, call.lane, failure, seconds, Then::Void)?;
            self.count_void(call.id);
            return self.finish(call.id);
        }
        self.store_failure(call.id, call.lane, failure, seconds, Then::Retry)?;
        call.reminders += 1;
        self.queue(call);
        Ok(())
    }

    /// Scores come from the reply as it was sent. Any text that quotes it comes from the reply without its secrets.
    fn read_and_redact(&self, call: &Call, reply: &mut Reply) -> std::result::Result<Reading, Void> {
        let as_sent = self.read(call.id, reply);
        self.setup.lanes[call.lane].client.redact(reply);
        if !reply.redacted {
            return as_sent;
        }
        let redacted = self.read(call.id, reply);
        match as_sent {
            Ok(Reading { settled, .. }) => {
                let note = redacted.ok().and_then(|reading| reading.note);
                Ok(Reading { settled, note })
            }
            Err(void) => Err(redacted.err().unwrap_or_else(|| Void::new(void.cause, &reply.text))),
        }
    }

    fn read(&self, id: CallId, reply: &Reply) -> std::result::Result<Reading, Void> {
        self.setup
            .protocol
            .read(self.journal.run(), id, self.text_of(id), reply)
    }

    fn text_of(&self, id: CallId) -> Option<&RoundText> {
        id.round().map(|round| &self.rounds[&round].text)
    }

    /// Journals what a call settled, and goes on with its round. There is no `reply` if the seat overran its time.
    fn store(&mut self, call: &Call, reading: Reading, reply: Option<Reply>, source: Source) -> Result<()> {
        let is_last_turn = reading.settled != Settled::Turn;
        let replied = Replied {
            call: CallName::of(self.setup.plan, call.id),
            request: Some(self.journal.storable_digest(call.sent_request().digest())),
            reused: source == Source::EarlierRun,
            seconds: match source {
                Source::Endpoint { seconds } => seconds,
                Source::EarlierRun => 0.0,
            },
            meter: reply.as_ref().map(Meter::of),
            settled: reading.settled,
        };
        let text = Text {
            reply,
            note: reading.note,
            ..Text::default()
        };
        let at = self.journal.append_with_text(Record::Replied(replied), &text)?;
        // A redacted reply could score differently the next time, so it is not offered.
        let is_whole = text.reply.as_ref().is_some_and(|reply| !reply.redacted);
        if is_last_turn && is_whole && source != Source::EarlierRun {
            self.offer_for_reuse(call, at)?;
        }
        match call.id.round() {
            Some(round) => self.open_round(round).text.add(call.id, text.reply.unwrap_or_default()),
            None => self.pending_checks -= 1,
        }
        if let Some(trial) = call.id.trial()
            && self.journal.run().state.tracks[trial.track].void(trial).is_none()
        {
            self.voids.trials.remove(&trial);
        }
        self.finish(call.id)
    }

    fn offer_for_reuse(&self, call: &Call, at: Offset) -> Result<()> {
        let Some((index, key)) = self.setup.replies.as_ref().zip(call.reuse_key.as_ref()) else {
            return Ok(());
        };
        let state = &self.journal.run().state;
        let records = match call.id {
            CallId::Seat { trial, .. } => state.tracks[trial.track].turns(trial).collect(),
            _ => vec![at],
        };
        let addresses: Vec<_> = records.into_iter().map(|at| state.address(at)).collect();
        index.note(key, &addresses)
    }

    fn record_failure(&mut self, ticket: Ticket<Box<Call>>, failure: Failure, seconds: f64) -> Result<()> {
        let id = ticket.call.id;
        let lane = ticket.call.lane;
        let may_pass = failure.is_transient();
        let now = self.now();
        let setback = self.setback(&failure);
        let queue = &mut self.setup.lanes[lane].queue;
        let given_up = if may_pass {
            queue.failed(ticket, setback, now)
        } else {
            Some(queue.ended(ticket))
        };
        let Some(call) = given_up else {
            return self.store_failure(id, lane, failure, seconds, Then::Retry);
        };
        self.store_failure(id, lane, failure, seconds, Then::Void)?;
        self.count_void(id);
        // An adaptive design chooses its next step knowing of the void, so that void must stand.
        let may_try_again = may_pass
            && self.setup.lanes[lane].endpoint.retries > 0
            && self.setup.plan.design.adaptive_limit().is_none()
            && !self.voids.tried_again.contains(&id);
        if may_try_again {
            self.voids.to_try_again.push(*call);
            return Ok(());
        }
        self.finish(id)
    }

    fn setback(&mut self, failure: &Failure) -> Setback {
        let pause = match failure.retry {
            Retry::After(pause) => Some(pause.as_secs_f64()),
            Retry::Never | Retry::WithBackoff => None,
        };
        Setback {
            is_rate_limit: failure.is_rate_limit,
            pause,
            jitter: self.jitter.below(1000) as f64 / 1000.0,
        }
    }

    fn store_failure(&mut self, id: CallId, lane: usize, failure: Failure, seconds: f64, then: Then) -> Result<()> {
        let lane = &mut self.setup.lanes[lane];
        lane.last_failure.clone_from(&failure.void.detail);
        let failed = Failed {
            call: CallName::of(self.setup.plan, id),
            endpoint: lane.name.clone(),
            cause: failure.void.cause,
            rate_limited: failure.is_rate_limit,
            seconds,
            meter: failure.reply.as_deref().map(Meter::of),
            then,
        };
        let text = Text {
            reply: failure.reply.map(|reply| *reply),
            detail: Some(failure.void.detail),
            ..Text::default()
        };
        self.journal.append_with_text(Record::Failed(failed), &text).map(drop)
    }

    /// Halts the run if a test of a judge has failed, or if it now has more voids than it tolerates.
    fn count_void(&mut self, id: CallId) {
        self.voids.trials.extend(id.trial());
        if id.trial().is_none() || self.voids.trials.len() > self.setup.tolerate_voids {
            self.halt(Stop::Void);
        }
    }

    /// The call's round has no more to wait for from it.
    fn finish(&mut self, id: CallId) -> Result<()> {
        let Some(round) = id.round() else { return Ok(()) };
        self.open_round(round).unfinished -= 1;
        self.advance(round)
    }
}
