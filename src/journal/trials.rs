//! Where each trial of a track stands: scores and offsets, never text.

mod pairwise;

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexSet;
use itertools::Itertools;

use super::comparisons::Comparisons;
use super::files::Offset;
use super::mark::ScoreState;
use super::record::{Failed, NoAnswer, StoredItem, Then};
use super::totals::Totals;
use crate::prereg::{Measure, Plan, Track};
use crate::trial::{Cause, Trial};

/// The seat's part in a trial.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum AnswerState {
    #[default]
    Unasked,
    /// A conversation has begun, and has turns left.
    Talking,
    /// The record of the seat's failure.
    Void(Offset),
    Answered(Answer),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Answer {
    /// The record of the last turn.
    pub at: Offset,
    /// The place among the run's invocations of the one that stored the last turn.
    pub invocation: u32,
    pub no_answer: Option<NoAnswer>,
    pub totals: Totals,
}

#[derive(Clone, Copy, Debug)]
pub struct ItemState {
    pub at: Offset,
    pub cluster: Option<u32>,
    /// Its place in [`TrackState::strata`].
    pub stratum: Option<u32>,
}

/// What has gone wrong in one trial, over all invocations.
#[derive(Clone, Copy, Debug, Default)]
pub struct Trouble {
    /// An attempt of the seat failed, and not for a rate limit.
    pub seat_failed: bool,
    /// How often one of its calls was given up.
    pub voids: u32,
    /// How long the seat's attempts that timed out took.
    lost_seconds: f64,
}

/// What is counted for one arm of a track.
#[derive(Clone, Debug, Default)]
pub struct ArmState {
    /// The seat's failed attempts, without those that met a rate limit.
    pub failures: BTreeMap<Cause, u64>,
    /// By metric: the replies in which its scorer found nothing to read.
    pub nothing_read: BTreeMap<usize, usize>,
}

/// The turns of a conversation before its last.
struct EarlierTurns {
    records: Vec<Offset>,
    totals: Totals,
}

/// Why a record does not fit the records before it.
#[derive(Debug, PartialEq)]
pub(super) enum Misfit {
    /// It answers or scores this trial a second time.
    Conflict(Trial),
    /// Goes on from the subject "line 7 of this journal".
    Impossible(&'static str),
}

pub struct TrackState {
    repeats: usize,
    metrics: usize,
    items: Vec<Option<ItemState>>,
    slots: Vec<AnswerState>,
    marks: Vec<ScoreState>,
    comparisons: Comparisons,
    /// By item and arm: whether the looks so far call for it. `None` if the run has no looks.
    due: Option<Vec<bool>>,
    /// Most trials have no entry in these two maps.
    earlier_turns: HashMap<usize, EarlierTurns>,
    troubles: HashMap<usize, Trouble>,
    clusters: IndexSet<String>,
    /// Each spelling of a stratum.
    pub strata: IndexSet<String>,
    pub arms: Vec<ArmState>,
    /// Trials with a stored reply.
    pub answered: usize,
    /// Trials with every score.
    pub scored: usize,
    /// Whether a reply of the seat came from an earlier run. The arms' times cannot be compared then.
    pub(super) has_reused_reply: bool,
}

impl TrackState {
    pub fn items(&self) -> &[Option<ItemState>] {
        &self.items
    }

    /// The trials of one item, by arm and then by repeat.
    pub fn trials_of(&self, track: usize, item: usize) -> impl Iterator<Item = Trial> + use<> {
        let repeats = self.repeats;
        (0..self.arms.len()).flat_map(move |arm| {
            (0..repeats).map(move |repeat| Trial {
                track,
                item,
                arm,
                repeat,
            })
        })
    }

    /// Whether the run is to ask this trial, as far as is known. Only a run with looks leaves any out.
    pub fn is_due(&self, trial: Trial) -> bool {
        self.due
            .as_ref()
            .is_none_or(|due| due[trial.item * self.arms.len() + trial.arm])
    }

    /// `is_due` takes an item and an arm.
    pub(super) fn set_due(&mut self, is_due: impl Fn(usize, usize) -> bool) {
        let cells = (0..self.items.len()).cartesian_product(0..self.arms.len());
        self.due = Some(cells.map(|(item, arm)| is_due(item, arm)).collect());
    }

    pub fn slot(&self, trial: Trial) -> AnswerState {
        self.slots[self.index(trial)]
    }

    pub fn answer(&self, trial: Trial) -> Option<Answer> {
        match self.slot(trial) {
            AnswerState::Answered(answer) => Some(answer),
            AnswerState::Unasked | AnswerState::Talking | AnswerState::Void(_) => None,
        }
    }

    /// The state of each of the trial's metrics.
    pub fn marks(&self, trial: Trial) -> &[ScoreState] {
        &self.marks[self.index(trial) * self.metrics..][..self.metrics]
    }

    /// The records of the turns after which a conversation went on.
    pub fn earlier_turns(&self, trial: Trial) -> &[Offset] {
        let turns = self.earlier_turns.get(&self.index(trial));
        turns.map_or(&[], |turns| &turns.records)
    }

    /// What the seat used in those turns.
    pub fn earlier_totals(&self, trial: Trial) -> Totals {
        let turns = self.earlier_turns.get(&self.index(trial));
        turns.map_or(Totals::NOTHING, |turns| turns.totals)
    }

    /// The record of each turn that the seat has replied to.
    pub fn turns(&self, trial: Trial) -> impl Iterator<Item = Offset> {
        let last = self.answer(trial).map(|answer| answer.at);
        self.earlier_turns(trial).iter().copied().chain(last)
    }

    pub fn trouble(&self, trial: Trial) -> Trouble {
        self.troubles.get(&self.index(trial)).copied().unwrap_or_default()
    }

    /// `None` if the trial has no answer, lacks that score, or did not report that.
    pub fn value(&self, trial: Trial, measure: Measure) -> Option<f64> {
        let Answer { no_answer, totals, .. } = self.answer(trial)?;
        match measure {
            Measure::Score(metric) => self.marks(trial)[metric].score(),
            Measure::NoAnswer => Some(no_answer.is_some().into()),
            Measure::CutOff => Some(totals.is_cut_off().into()),
            Measure::Seconds if self.has_reused_reply => None,
            Measure::Seconds => Some(totals.seconds() + self.trouble(trial).lost_seconds),
            Measure::Tokens => totals.tokens().map(f64::from),
            Measure::Usd => totals.usd(),
            Measure::ToolCalls => totals.tool_calls().map(f64::from),
        }
    }

    pub fn is_scored(&self, trial: Trial) -> bool {
        self.answer(trial).is_some() && self.marks(trial).iter().all(|mark| mark.is_final())
    }

    /// The record of the failure that makes this trial void, if one does.
    pub fn void(&self, trial: Trial) -> Option<Offset> {
        match self.slot(trial) {
            AnswerState::Unasked | AnswerState::Talking => None,
            AnswerState::Void(at) => Some(at),
            AnswerState::Answered(_) => self.marks(trial).iter().find_map(|mark| mark.void()),
        }
    }

    /// Whether every call of this trial has ended, well or not.
    pub fn is_settled(&self, trial: Trial) -> bool {
        match self.slot(trial) {
            AnswerState::Unasked | AnswerState::Talking => false,
            AnswerState::Void(_) => true,
            AnswerState::Answered(_) => !self.marks(trial).contains(&ScoreState::Unjudged),
        }
    }

    fn index(&self, trial: Trial) -> usize {
        (trial.item * self.arms.len() + trial.arm) * self.repeats + trial.repeat
    }
}

/// How records change the state.
impl TrackState {
    pub(super) fn new(plan: &Plan, track: &Track, items: usize) -> Self {
        let mut state = Self {
            repeats: track.repeats,
            metrics: track.metrics.len(),
            items: Vec::new(),
            slots: Vec::new(),
            marks: Vec::new(),
            comparisons: Comparisons::new(plan, track),
            due: None,
            earlier_turns: HashMap::new(),
            troubles: HashMap::new(),
            clusters: IndexSet::new(),
            strata: IndexSet::new(),
            arms: vec![ArmState::default(); track.arms.len()],
            answered: 0,
            scored: 0,
            has_reused_reply: false,
        };
        state.grow_to(items);
        state
    }

    pub(super) fn grow_to(&mut self, items: usize) {
        let trials = items * self.arms.len() * self.repeats;
        self.items.resize(items, None);
        self.slots.resize(trials, AnswerState::default());
        self.marks.resize(trials * self.metrics, ScoreState::default());
    }

    /// Whether the run has this trial, and has stored its item.
    pub(super) fn has(&self, trial: Trial) -> bool {
        trial.repeat < self.repeats && self.items.get(trial.item).is_some_and(Option::is_some)
    }

    pub(super) fn store_item(&mut self, item: StoredItem, at: Offset) -> Result<(), Misfit> {
        let place = self.items.get_mut(item.index);
        let place = place.ok_or(Misfit::Impossible("holds an item that the plan does not have"))?;
        *place = Some(ItemState {
            at,
            cluster: item.cluster.map(|name| self.clusters.insert_full(name).0 as u32),
            stratum: item.stratum.map(|name| self.strata.insert_full(name).0 as u32),
        });
        Ok(())
    }

    /// Refuses a reply to any turn but the one that the trial is waiting for.
    pub(super) fn check_turn(&self, trial: Trial, turn: usize) -> Result<(), Misfit> {
        let expected = self.earlier_turns(trial).len();
        if self.answer(trial).is_some() || turn < expected {
            return Err(Misfit::Conflict(trial));
        }
        if turn > expected {
            return Err(Misfit::Impossible("skips a turn of a conversation"));
        }
        Ok(())
    }

    /// `totals` include this turn.
    pub(super) fn add_turn(&mut self, trial: Trial, at: Offset, totals: Totals) {
        let index = self.index(trial);
        let records = Vec::new();
        let turns = self
            .earlier_turns
            .entry(index)
            .or_insert(EarlierTurns { records, totals });
        turns.records.push(at);
        turns.totals = totals;
        self.slots[index] = AnswerState::Talking;
    }

    pub(super) fn set_answer(&mut self, trial: Trial, answer: Answer) {
        let index = self.index(trial);
        self.slots[index] = AnswerState::Answered(answer);
        self.answered += 1;
        self.scored += usize::from(self.is_scored(trial));
    }

    /// A void never replaces an answer, since another machine's failure says nothing about it.
    pub(super) fn seat_failed(&mut self, trial: Trial, failed: &Failed, at: Offset) {
        let index = self.index(trial);
        if !failed.rate_limited {
            *self.arms[trial.arm].failures.entry(failed.cause).or_default() += 1;
            let trouble = self.troubles.entry(index).or_default();
            trouble.seat_failed = true;
            if failed.cause == Cause::Timeout {
                trouble.lost_seconds += failed.seconds;
            }
        }
        if failed.then == Then::Void && self.answer(trial).is_none() {
            self.slots[index] = AnswerState::Void(at);
            self.troubles.entry(index).or_default().voids += 1;
        }
    }

    /// A void never replaces a score.
    pub(super) fn set_mark(&mut self, trial: Trial, metric: usize, new: ScoreState) -> Result<(), Misfit> {
        if self.answer(trial).is_none() {
            return Err(Misfit::Impossible("judges a trial that has no answer"));
        }
        let index = self.index(trial);
        let mark = &mut self.marks[index * self.metrics + metric];
        match (mark.score(), new.score()) {
            (Some(_), Some(_)) => return Err(Misfit::Conflict(trial)),
            (Some(_), None) => return Ok(()),
            (None, Some(_)) => {}
            (None, None) => self.troubles.entry(index).or_default().voids += 1,
        }
        *mark = new;
        self.scored += usize::from(self.is_scored(trial));
        Ok(())
    }
}
