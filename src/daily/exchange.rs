//! The items of a selection with their text, read back from the journal one at a time.

use std::cmp::Ordering;
use std::rc::Rc;

use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use super::selection::{ChosenTrack, Selection};
use crate::analysis::{Unit, best_value};
use crate::error::Result;
use crate::journal::{AnswerState, Trial};
use crate::prereg::Measure;
use crate::protocol::{Reason, Transcript};
use crate::trial::{Fields, Item, Reply, Request};

#[derive(Serialize)]
pub struct ShownItem {
    pub track: String,
    pub id: String,
    pub columns: Fields,
    /// Each arm's repeats.
    pub arms: IndexMap<String, Vec<Exchange>>,
}

/// One trial.
#[derive(Serialize)]
pub struct Exchange {
    /// Of the last turn, so its `messages` hold any earlier ones.
    pub request: Option<Request>,
    /// Null if the seat's call failed.
    pub reply: Option<Reply>,
    pub scores: IndexMap<String, Mark>,
    /// What each metric's judge said.
    pub reasons: IndexMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_answer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Which endpoint failed, and what it said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub void: Option<String>,
}

/// What one metric says of a trial. It serialises as a number.
pub enum Mark {
    Score {
        value: f64,
        unit: Unit,
        /// Whether it is the best that the metric can give, if there is such a value.
        is_best: Option<bool>,
    },
    /// How a `pairwise` judge ranked the reply against that of the track's first arm: 1, 0 or -1.
    Ranked(Ordering),
}

impl Serialize for Mark {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        match self {
            Self::Score { value, .. } => serializer.serialize_f64(*value),
            Self::Ranked(rank) => serializer.serialize_i8(*rank as i8),
        }
    }
}

impl Selection<'_> {
    pub fn items(&self) -> impl Iterator<Item = Result<ShownItem>> {
        let tracks = self.tracks.iter();
        tracks.flat_map(move |chosen| chosen.items.iter().map(move |place| self.item(chosen, *place)))
    }

    fn item(&self, chosen: &ChosenTrack, place: usize) -> Result<ShownItem> {
        let track = &self.run.plan.tracks[chosen.track];
        let state = &self.run.state.tracks[chosen.track];
        let item = self.run.state.item(chosen.track, place)?;
        let item = Rc::new(item.expect("an item is stored before it is asked"));
        let mut arms: IndexMap<String, Vec<Exchange>> = IndexMap::new();
        for trial in state.trials_of(chosen.track, place) {
            let is_shown = if self.hides_results {
                state.void(trial).is_some()
            } else {
                state.slot(trial) != AnswerState::Unasked
            };
            if is_shown && chosen.arms.contains(&trial.arm) {
                let repeats = arms.entry(track.arms[trial.arm].name.clone()).or_default();
                repeats.push(self.exchange(trial, &item)?);
            }
        }
        Ok(ShownItem {
            track: track.name.clone(),
            id: item.id().to_owned(),
            columns: item.columns.clone(),
            arms,
        })
    }

    fn exchange(&self, trial: Trial, item: &Rc<Item>) -> Result<Exchange> {
        let mut said = Transcript::of(self.run, trial, item)?;
        let is_answered = self.run.state.tracks[trial.track].answer(trial).is_some();
        let mut exchange = Exchange {
            request: said.request,
            reply: if is_answered { said.replies.pop() } else { None },
            scores: IndexMap::new(),
            reasons: IndexMap::new(),
            no_answer: said.no_answer.map(|why| why.to_string()),
            note: None,
            void: said.void.map(|(endpoint, void)| format!("`{endpoint}` {void}")),
        };
        if !self.hides_results {
            for Reason { metric, against, text } in said.reasons {
                if self.filter.metric.as_ref().is_none_or(|named| *named == metric) {
                    let title = match against {
                        Some(other) => format!("{metric}, with this reply as A and {other} as B"),
                        None => metric,
                    };
                    exchange.reasons.insert(title, text);
                }
            }
            exchange.scores = self.marks(trial);
            exchange.note = said.note;
        }
        Ok(exchange)
    }

    /// The metric that the filter names, or else all of the track's own.
    fn marks(&self, trial: Trial) -> IndexMap<String, Mark> {
        let track = &self.run.plan.tracks[trial.track];
        let mut marks = IndexMap::new();
        for (name, measure) in track.measures() {
            let is_wanted = match &self.filter.metric {
                Some(named) => named == name,
                None => matches!(measure, Measure::Score(metric) if track.metrics[metric].is_reported()),
            };
            if is_wanted && let Some(mark) = self.mark(trial, name, measure) {
                marks.insert(name.to_owned(), mark);
            }
        }
        marks
    }

    fn mark(&self, trial: Trial, name: &str, measure: Measure) -> Option<Mark> {
        let track = &self.run.plan.tracks[trial.track];
        let state = &self.run.state.tracks[trial.track];
        if let Measure::Score(metric) = measure
            && track.metrics[metric].pairwise().is_some()
        {
            let outcome = state.against_first_arm(trial, metric)?;
            return Some(Mark::Ranked(outcome.total_cmp(&0.0)));
        }
        let value = state.value(trial, measure)?;
        Some(Mark::Score {
            value,
            unit: Unit::of(name, track.scale(measure)),
            is_best: best_value(track, measure).map(|best| value == best),
        })
    }
}
