//! Walks a run's items in order, and hands out the rounds that still need a call.

use std::collections::VecDeque;
use std::rc::Rc;

use indexmap::IndexMap;

use crate::error::Result;
use crate::journal::{Mode, Run, Shard};
use crate::looks::Schedule;
use crate::prereg::Plan;
use crate::protocol::advance;
use crate::seal::Items;
use crate::trial::{Item, Round};

type Stream = Box<dyn Iterator<Item = Result<Item>>>;

pub struct Feed<'a> {
    /// `None` where only the items in the journal are needed.
    frozen: Option<&'a Items>,
    shard: Option<Shard>,
    mode: Mode,
    /// The track that is being walked, and the place in it of the next item.
    track: usize,
    next_item: usize,
    /// The frozen items of that track, from the next one on.
    stream: Option<Stream>,
    /// The rounds of the last item that have not been handed out.
    rounds: VecDeque<(Round, Rc<Item>)>,
}

impl<'a> Feed<'a> {
    pub fn new(frozen: Option<&'a Items>, shard: Option<Shard>, mode: Mode) -> Self {
        Self {
            frozen,
            shard,
            mode,
            track: 0,
            next_item: 0,
            stream: None,
            rounds: VecDeque::new(),
        }
    }

    /// Starts again from the first item, as a new look has made more trials due.
    pub fn rewind(&mut self) {
        *self = Self::new(self.frozen, self.shard, self.mode);
    }

    /// How each track's items are shared among the plan's looks. `None` without the frozen items.
    pub fn schedules(&self, plan: &Plan) -> Result<Option<IndexMap<String, Schedule>>> {
        let Some(frozen) = self.frozen else { return Ok(None) };
        let mut schedules = IndexMap::new();
        for track in &plan.tracks {
            let seed = track.held_out_seed().unwrap_or_default();
            let schedule = Schedule::draw(seed, plan.last_look().planned, frozen.read(&track.name)?)?;
            schedules.insert(track.name.clone(), schedule);
        }
        Ok(Some(schedules))
    }

    /// The item on which to test a track's judges. `None` if this invocation has nothing to do on that track.
    pub fn item_for_canary(&self, run: &Run, track: usize) -> Result<Option<Item>> {
        let items = run.state.tracks[track].items();
        let has_work = (0..items.len()).any(|item| self.open_rounds(run, track, item).next().is_some());
        let may_ask_a_later_look = run.state.awaits_ruling() && self.mode != Mode::JudgeOnly;
        if !has_work && !may_ask_a_later_look {
            return Ok(None);
        }
        if let Some(frozen) = self.frozen {
            return frozen.read(&run.plan.tracks[track].name)?.next().transpose();
        }
        match items.iter().position(Option::is_some) {
            Some(first_stored) => run.state.item(track, first_stored),
            None => Ok(None),
        }
    }

    /// The next round that needs a call. `is_idle` says that every round before it has ended.
    pub fn next(&mut self, run: &Run, is_idle: bool) -> Result<Option<(Round, Rc<Item>)>> {
        if run.plan.design.adaptive_limit().is_some() {
            // Such a design chooses each item from the outcomes of all before it.
            let may_choose = is_idle && self.mode != Mode::JudgeOnly;
            return if may_choose { self.next_step(run) } else { Ok(None) };
        }
        while self.rounds.is_empty() && self.track < run.plan.tracks.len() {
            if self.next_item < run.state.tracks[self.track].items().len() {
                self.take_next_item(run)?;
            } else {
                self.track += 1;
                self.next_item = 0;
                self.stream = None;
            }
        }
        Ok(self.rounds.pop_front())
    }

    fn take_next_item(&mut self, run: &Run) -> Result<()> {
        let index = self.next_item;
        self.next_item += 1;
        let frozen_item = self.next_frozen_item(run)?;
        let open: Vec<Round> = self.open_rounds(run, self.track, index).collect();
        if open.is_empty() {
            return Ok(());
        }
        let item = match frozen_item {
            Some(item) => Some(item),
            None => run.state.item(self.track, index)?,
        };
        if let Some(item) = item.map(Rc::new) {
            self.rounds = open.into_iter().map(|round| (round, Rc::clone(&item))).collect();
        }
        Ok(())
    }

    fn next_frozen_item(&mut self, run: &Run) -> Result<Option<Item>> {
        let Some(frozen) = self.frozen else { return Ok(None) };
        if self.stream.is_none() {
            self.stream = Some(Box::new(frozen.read(&run.plan.tracks[self.track].name)?));
        }
        self.stream.as_mut().and_then(Iterator::next).transpose()
    }

    /// The rounds of one item for which this invocation has a call to make.
    fn open_rounds(&self, run: &Run, track: usize, item: usize) -> impl Iterator<Item = Round> {
        let plan = &run.plan.tracks[track];
        let is_own = self.shard.is_none_or(|shard| shard.takes(item));
        // If a resume asked the voids of a decided look again, the next look would depend on whether the run was killed.
        let is_ruled_on = run
            .state
            .looks
            .as_ref()
            .is_some_and(|looks| looks.is_ruled_on(track, item));
        let is_closed = is_ruled_on && self.mode != Mode::JudgeOnly;
        let repeats = if is_own && !is_closed { plan.repeats } else { 0 };
        let rounds = (0..repeats).map(move |repeat| Round { track, item, repeat });
        rounds.filter(move |round| !advance(plan, &run.state.tracks[track], *round, self.mode).is_empty())
    }

    /// The next step of an adaptive design.
    ///
    /// If an earlier invocation left its last step void or unfinished, that step is asked again. A void before that is
    /// left as it is, because the design chose the steps after it knowing that it was void.
    fn next_step(&mut self, run: &Run) -> Result<Option<(Round, Rc<Item>)>> {
        let stored = run.state.tracks[0].items().len();
        let is_last_unfinished = stored > self.next_item && self.open_rounds(run, 0, stored - 1).next().is_some();
        let index = if is_last_unfinished { stored - 1 } else { stored };
        let item = if is_last_unfinished {
            run.state.item(0, index)?
        } else {
            let seen: Vec<_> = run.state.observations().collect::<Result<_>>()?;
            run.plan.design.next(&seen)
        };
        self.next_item = index + 1;
        let round = Round {
            track: 0,
            item: index,
            repeat: 0,
        };
        Ok(item.map(|item| (round, Rc::new(item))))
    }
}
