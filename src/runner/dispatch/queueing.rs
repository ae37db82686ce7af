//! Puts the calls that the protocol asks for into their endpoints' queues.

use std::collections::{BTreeSet, HashMap};

use super::{Dispatcher, OpenRound};
use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::journal::{Record, StoredItem, Text};
use crate::protocol::{RoundText, advance};
use crate::runner::call::{Call, ReuseKey};
use crate::trial::{CallId, Cause, Item, Reply, Request, Round, Void};

impl Dispatcher<'_> {
    /// Begins the feed's next round, and says whether it had one.
    pub(super) fn begin_round(&mut self) -> Result<bool> {
        let is_idle = self.rounds.is_empty();
        if is_idle {
            // The feed may read back what was just recorded.
            self.journal.flush()?;
        }
        let Some((round, item)) = self.setup.feed.next(self.journal.run(), is_idle)? else {
            return Ok(false);
        };
        self.store_item(round, &item)?;
        let open = OpenRound {
            text: RoundText::read(self.journal.run(), round, item)?,
            taken: BTreeSet::new(),
            unfinished: 0,
            reused_turns: HashMap::new(),
        };
        self.rounds.insert(round, open);
        self.advance(round)?;
        Ok(true)
    }

    fn store_item(&mut self, round: Round, item: &Item) -> Result<()> {
        let items = self.journal.run().state.tracks[round.track].items();
        if items.get(round.item).is_some_and(Option::is_some) {
            return Ok(());
        }
        let plan = self.setup.plan;
        let mut stored = StoredItem::new(&plan.tracks[round.track].name, round.item, item);
        if plan.private {
            stored.outline = plan.design.outline(item);
        }
        let text = Text {
            columns: Some(item.clone()),
            ..Text::default()
        };
        self.journal.append_with_text(Record::Item(stored), &text).map(drop)
    }

    /// Takes up the calls that `round` needs now, and closes it if it is waiting for none.
    pub(super) fn advance(&mut self, round: Round) -> Result<()> {
        let track = &self.setup.plan.tracks[round.track];
        let state = &self.journal.run().state.tracks[round.track];
        let mut calls = advance(track, state, round, self.setup.mode);
        let open = self.open_round(round);
        calls.retain(|call| open.taken.insert(*call));
        let place_of = |arm| open.text.order.arms.iter().position(|known| *known == arm);
        calls.sort_by_cached_key(|call| call.trial().and_then(|trial| place_of(trial.arm)));
        for id in calls {
            self.take_up(round, id)?;
        }
        if self.open_round(round).unfinished == 0 {
            self.rounds.remove(&round);
        }
        Ok(())
    }

    fn take_up(&mut self, round: Round, id: CallId) -> Result<()> {
        let lane = self.setup.lanes.of(self.setup.plan, id);
        let text = &self.rounds[&round].text;
        let request = match self.setup.protocol.request(self.journal.run(), id, text) {
            Ok(request) => request,
            Err(mistake) => return self.record_unaskable(id, lane, Void::new(Cause::Template, mistake.problem())),
        };
        let mut call = Call::new(id, lane, request);
        call.reuse_key = self.reuse_key(id, lane, &call.request, text)?;
        self.open_round(round).unfinished += 1;
        match self.reusable_reply(round, &call)? {
            Some(reply) => self.reused.push_back((call, reply)),
            None => self.queue(call),
        }
        Ok(())
    }

    pub(super) fn queue(&mut self, call: Box<Call>) {
        let item = call.item();
        let queue = &mut self.setup.lanes[call.lane].queue;
        if matches!(call.id, CallId::Seat { turn: 0, .. }) {
            queue.push_new(call, item);
        } else {
            queue.push_urgent(call, item);
        }
    }

    fn reuse_key(
        &self,
        id: CallId,
        lane: usize,
        request: &Request,
        text: &RoundText,
    ) -> std::result::Result<Option<ReuseKey>, Diagnostic> {
        let Some(index) = self.setup.replies.as_ref().filter(|index| index.covers(lane)) else {
            return Ok(None);
        };
        let requests = match id {
            CallId::Seat { trial, .. } if request.conversation.is_some() => {
                self.setup.protocol.script(self.journal.run(), trial, text)?
            }
            _ => vec![request.digest()],
        };
        Ok(index.key(self.setup.plan, id, lane, &requests))
    }

    /// A conversation is looked up at its first turn only, so it is reused whole or not at all.
    fn reusable_reply(&mut self, round: Round, call: &Call) -> Result<Option<Reply>> {
        if let CallId::Seat { trial, turn: 1.. } = call.id {
            let later_turns = self.open_round(round).reused_turns.get_mut(&trial.arm);
            return Ok(later_turns.and_then(|turns| turns.pop_front()));
        }
        let Some((index, key)) = self.setup.replies.as_ref().zip(call.reuse_key.as_ref()) else {
            return Ok(None);
        };
        let Some(mut replies) = index.find(key)? else {
            return Ok(None);
        };
        let first = replies.pop_front();
        if let CallId::Seat { trial, .. } = call.id {
            self.open_round(round).reused_turns.insert(trial.arm, replies);
        }
        Ok(first)
    }

    /// Lets held calls make their last attempts, and says whether there were any.
    pub(super) fn release_held_calls(&mut self) -> bool {
        let mut were_any = false;
        for lane in self.setup.lanes.iter_mut() {
            were_any |= lane.queue.has_held_calls();
            lane.queue.release_held();
        }
        were_any
    }

    /// Gives each void that may pass one more attempt, and says whether there were any.
    pub(super) fn try_voids_again(&mut self) -> bool {
        let calls = std::mem::take(&mut self.voids.to_try_again);
        let were_any = !calls.is_empty();
        for call in calls {
            self.voids.tried_again.insert(call.id);
            let item = call.item();
            self.setup.lanes[call.lane].queue.push_last_try(Box::new(call), item);
        }
        were_any
    }

    pub(super) fn open_round(&mut self, round: Round) -> &mut OpenRound {
        let open = self.rounds.get_mut(&round);
        open.expect("a round stays open while it waits for a call")
    }
}
