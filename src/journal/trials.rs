//! Where each trial of a track stands: scores and offsets, never text.

use indexmap::IndexSet;

use super::{Offset, Place};
use crate::prereg::{Measure, Plan, Track};
use crate::trial::Item;

/// How a record is refused that answers or scores a trial a second time.
pub const CONFLICT: &str = "conflicts with an earlier record of the same trial";

/// One item asked of one arm once, by places in the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Trial {
    pub track: usize,
    pub item: usize,
    pub arm: usize,
    pub repeat: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum AnswerState {
    #[default]
    Unasked,
    /// The record of the seat's failure.
    Void(Offset),
    Answered(Answer),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Answer {
    pub at: Offset,
    pub invocation: u32,
    pub no_answer: bool,
    pub seconds: f64,
    pub tokens: Option<u32>,
    pub tool_calls: Option<u32>,
    pub usd: Option<f64>,
}

/// One metric of an answered trial.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ScoreState {
    #[default]
    Unjudged,
    /// The record of the scorer's failure.
    Void(Offset),
    /// Scored from the reply alone.
    Scored(f64),
    /// Scored by a judge or a program, with the record of what it said.
    Judged(f64, Offset),
}

#[derive(Clone, Copy, Debug)]
pub struct StoredItem {
    pub at: Offset,
    pub cluster: Option<u32>,
    pub stratum: Option<u32>,
}

pub struct TrackState {
    arms: usize,
    repeats: usize,
    metrics: usize,
    items: Vec<Option<StoredItem>>,
    slots: Vec<AnswerState>,
    marks: Vec<ScoreState>,
    clusters: IndexSet<String>,
    pub strata: IndexSet<String>,
    /// Trials with a stored reply.
    pub answered: usize,
    /// Trials with every score.
    pub scored: usize,
}

impl Trial {
    pub fn place(self, plan: &Plan) -> Place {
        let track = &plan.tracks[self.track];
        Place {
            track: track.name.clone(),
            item: self.item,
            arm: track.arms[self.arm].name.clone(),
            repeat: self.repeat,
        }
    }
}

impl ScoreState {
    pub fn score(self) -> Option<f64> {
        match self {
            Self::Scored(score) | Self::Judged(score, _) => Some(score),
            Self::Unjudged | Self::Void(_) => None,
        }
    }
}

impl TrackState {
    pub(super) fn new(track: &Track, items: usize) -> Self {
        let (arms, repeats, metrics) = (track.arms.len(), track.repeats, track.metrics.len());
        let (clusters, strata) = Default::default();
        let (slots, marks) = Default::default();
        let mut log = Self {
            arms,
            repeats,
            metrics,
            items: Vec::new(),
            slots,
            marks,
            clusters,
            strata,
            answered: 0,
            scored: 0,
        };
        log.grow_to(items);
        log
    }

    pub(super) fn grow_to(&mut self, items: usize) {
        self.items.resize(items, None);
        self.slots
            .resize(items * self.arms * self.repeats, AnswerState::default());
        self.marks
            .resize(self.slots.len() * self.metrics, ScoreState::default());
    }

    pub fn items(&self) -> &[Option<StoredItem>] {
        &self.items
    }

    /// The trials of one item, by arm and then by repeat.
    pub fn trials_of(&self, track: usize, item: usize) -> impl Iterator<Item = Trial> + use<> {
        let repeats = self.repeats;
        (0..self.arms).flat_map(move |arm| {
            (0..repeats).map(move |repeat| Trial {
                track,
                item,
                arm,
                repeat,
            })
        })
    }

    pub fn slot(&self, trial: Trial) -> AnswerState {
        self.slots[self.index(trial)]
    }

    pub fn marks(&self, trial: Trial) -> &[ScoreState] {
        &self.marks[self.index(trial) * self.metrics..][..self.metrics]
    }

    /// `None` if the trial has no answer, lacks that score, or did not report that.
    pub fn value(&self, trial: Trial, measure: Measure) -> Option<f64> {
        let AnswerState::Answered(answer) = self.slot(trial) else {
            return None;
        };
        match measure {
            Measure::Score(metric) => self.marks(trial)[metric].score(),
            Measure::NoAnswer => Some(answer.no_answer.into()),
            Measure::Seconds => Some(answer.seconds),
            Measure::Tokens => answer.tokens.map(f64::from),
            Measure::Usd => answer.usd,
            Measure::ToolCalls => answer.tool_calls.map(f64::from),
        }
    }

    pub fn is_scored(&self, trial: Trial) -> bool {
        matches!(self.slot(trial), AnswerState::Answered(_))
            && self.marks(trial).iter().all(|mark| mark.score().is_some())
    }

    /// The record of the failure that makes this trial void, if one does.
    pub fn void(&self, trial: Trial) -> Option<Offset> {
        match self.slot(trial) {
            AnswerState::Void(at) => Some(at),
            _ => self.marks(trial).iter().find_map(|mark| {
                if let ScoreState::Void(at) = mark {
                    Some(*at)
                } else {
                    None
                }
            }),
        }
    }

    /// Whether every call of this trial has ended, well or not.
    pub fn is_settled(&self, trial: Trial) -> bool {
        match self.slot(trial) {
            AnswerState::Unasked => false,
            AnswerState::Void(_) => true,
            AnswerState::Answered(_) => !self.marks(trial).contains(&ScoreState::Unjudged),
        }
    }

    fn index(&self, trial: Trial) -> usize {
        (trial.item * self.arms + trial.arm) * self.repeats + trial.repeat
    }

    pub(super) fn store_item(&mut self, index: usize, item: &Item, at: Offset) {
        let number = |names: &mut IndexSet<String>, column| {
            item.text(column).map(|name| {
                names
                    .get_index_of(name)
                    .unwrap_or_else(|| names.insert_full(name.to_owned()).0) as u32
            })
        };
        self.items[index] = Some(StoredItem {
            at,
            cluster: number(&mut self.clusters, "cluster"),
            stratum: number(&mut self.strata, "stratum"),
        });
    }

    /// A void never replaces an answer: another machine's failure says nothing about it.
    pub(super) fn set_slot(&mut self, trial: Trial, new: AnswerState) -> Result<(), &'static str> {
        let index = self.index(trial);
        match (self.slots[index], new) {
            (AnswerState::Answered(_), AnswerState::Answered(_)) => return Err(CONFLICT),
            (AnswerState::Answered(_), _) => return Ok(()),
            _ => self.slots[index] = new,
        }
        self.answered += usize::from(matches!(new, AnswerState::Answered(_)));
        self.scored += usize::from(self.is_scored(trial));
        Ok(())
    }

    pub(super) fn set_mark(&mut self, trial: Trial, metric: usize, new: ScoreState) -> Result<(), &'static str> {
        let index = self.index(trial) * self.metrics + metric;
        match (self.slot(trial), self.marks[index].score(), new.score()) {
            (AnswerState::Unasked | AnswerState::Void(_), ..) => return Err("judges a trial that has no answer"),
            (_, Some(_), Some(_)) => return Err(CONFLICT),
            (_, Some(_), None) => return Ok(()),
            (_, None, _) => self.marks[index] = new,
        }
        self.scored += usize::from(self.is_scored(trial));
        Ok(())
    }
}
