//! Walks a run's items in order, and says which of their trials still need a call.

use std::rc::Rc;

use super::call::Asked;
use crate::error::Result;
use crate::journal::{AnswerState, Mode, RunState, Shard, Trial};
use crate::prereg::Plan;
use crate::seal::Items;
use crate::stats::Draw;
use crate::trial::Item;

type Stream = Box<dyn Iterator<Item = Result<Item>>>;

pub struct Feed<'a> {
    plan: &'a Plan,
    /// `None` where only the items in the journal are needed.
    items: Option<&'a Items>,
    dev: bool,
    shard: Option<Shard>,
    mode: Mode,
    track: usize,
    index: usize,
    stream: Option<Stream>,
}

/// One item, with its open trials in the order to ask them.
pub struct Batch {
    pub track: usize,
    pub index: usize,
    pub item: Rc<Item>,
    pub trials: Vec<Asked>,
}

impl<'a> Feed<'a> {
    pub fn new(plan: &'a Plan, items: Option<&'a Items>, dev: bool, shard: Option<Shard>, mode: Mode) -> Self {
        Self {
            plan,
            items,
            dev,
            shard,
            mode,
            track: 0,
            index: 0,
            stream: None,
        }
    }

    /// Whether this invocation has a call to make for `trial`.
    pub fn is_open(&self, log: &RunState, trial: Trial) -> bool {
        let track = &log.tracks[trial.track];
        self.shard.is_none_or(|shard| shard.takes(trial.item))
            && match (track.slot(trial), self.mode) {
                (AnswerState::Answered(_), mode) => {
                    let metrics = self.plan.tracks[trial.track].metrics.values().zip(track.marks(trial));
                    metrics
                        .filter(|(scorer, _)| mode != Mode::AskOnly || scorer.judge().is_none())
                        .any(|(_, mark)| mark.score().is_none())
                }
                (_, mode) => mode != Mode::JudgeOnly,
            }
    }

    /// A track's first item, for the canary.
    pub fn first_item(&self, log: &RunState, track: usize) -> Result<Option<Item>> {
        match self.items {
            Some(items) => items.read(&self.plan.tracks[track].name)?.next().transpose(),
            None => log.tracks[track]
                .items()
                .iter()
                .position(Option::is_some)
                .map_or(Ok(None), |index| log.item(track, index)),
        }
    }

    /// The next item that has open trials. An adaptive design is asked only when `idle`, as it needs every outcome.
    pub fn next(&mut self, log: &RunState, idle: bool) -> Result<Option<Batch>> {
        if self.plan.design.adaptive_limit().is_some() {
            return if idle && self.mode != Mode::JudgeOnly {
                self.next_step(log)
            } else {
                Ok(None)
            };
        }
        while let Some(track) = self.plan.tracks.get(self.track) {
            if self.index == log.tracks[self.track].items().len() {
                (self.track, self.index, self.stream) = (self.track + 1, 0, None);
                continue;
            }
            if let (Some(items), None) = (self.items, &self.stream) {
                self.stream = Some(Box::new(items.read(&track.name)?));
            }
            let (index, frozen) = (self.index, self.stream.as_mut().and_then(Iterator::next).transpose()?);
            self.index += 1;
            if log.tracks[self.track]
                .trials_of(self.track, index)
                .any(|trial| self.is_open(log, trial))
                && let Some(item) = frozen.map_or_else(|| log.item(self.track, index), |item| Ok(Some(item)))?
            {
                return Ok(Some(self.batch(index, item, |trial| self.is_open(log, trial))));
            }
        }
        Ok(None)
    }

    /// Only the last step is asked again: the later ones were chosen in the light of any earlier void.
    fn next_step(&mut self, log: &RunState) -> Result<Option<Batch>> {
        let stored = log.tracks[0].items().len();
        let last = stored.checked_sub(1).filter(|last| *last >= self.index);
        let unfinished = last.filter(|last| log.tracks[0].trials_of(0, *last).any(|trial| self.is_open(log, trial)));
        let (index, item) = match unfinished {
            Some(last) => (last, log.item(0, last)?),
            None => (
                stored,
                self.plan.design.next(&log.observations().collect::<Result<Vec<_>>>()?),
            ),
        };
        self.index = index + 1;
        Ok(item.map(|item| self.batch(index, item, |_| true)))
    }

    /// Each repeat's arms are adjacent, in a seeded order, so that no arm runs ahead of another or always goes first.
    fn batch(&self, index: usize, item: Item, is_open: impl Fn(Trial) -> bool) -> Batch {
        let track = &self.plan.tracks[self.track];
        let seed = track.cohort(self.dev).seed();
        let (item, mut trials) = (Rc::new(item), Vec::new());
        let purpose = format!("trial/{}/{}", track.name, item.id());
        for repeat in 0..track.repeats {
            let mut draw = Draw::new(&purpose, self.plan.design.seed().unwrap_or(seed), repeat as u64);
            // 31 bits, as servers differ on whether a seed is signed.
            let seed = (draw.word() >> 33) as u32;
            let mut arms: Vec<usize> = (0..track.arms.len()).collect();
            draw.shuffle(&mut arms);
            let ordered = arms.into_iter().map(|arm| Trial {
                track: self.track,
                item: index,
                arm,
                repeat,
            });
            trials.extend(ordered.filter(|trial| is_open(*trial)).map(|trial| Asked {
                trial,
                item: Rc::clone(&item),
                seed,
            }));
        }
        Batch {
            track: self.track,
            index,
            item,
            trials,
        }
    }
}
