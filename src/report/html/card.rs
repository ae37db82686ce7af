//! One item with its trials, as the page shows it.

use std::rc::Rc;

use serde::Serialize;

use super::scores::Scores;
use super::side::Side;
use super::texts::{TextId, Texts};
use super::turn::Turn;
use crate::error::Result;
use crate::journal::Run;
use crate::report::printable;
use crate::trial::column::{ATTACHMENTS, HISTORY, ID, QUESTION, TURNS};
use crate::trial::{Attachment, Item, Message};

/// `items.csv` has the others.
pub const MOST_TRIALS_OF_AN_ITEM: usize = 200;

/// These are shown in places of their own, and not among an item's other columns.
const SHOWN_APART: [&str; 5] = [ID, QUESTION, HISTORY, TURNS, ATTACHMENTS];

#[derive(Serialize)]
pub struct Card {
    /// What stands for the item in the list.
    title: TextId,
    question: Option<TextId>,
    history: Vec<Turn>,
    columns: Vec<(String, TextId)>,
    attachments: Vec<Attachment>,
    trials: Vec<Side>,
    trials_left_out: usize,
}

impl Card {
    pub fn new(
        run: &Run,
        (track, place): (usize, usize),
        item: &Rc<Item>,
        scores: Option<&Scores<'_>>,
        texts: &mut Texts,
    ) -> Result<Self> {
        let history = item.history().unwrap_or_default();
        let is_conversation = !item.turns().is_empty();
        // A conversation's turns are shown between each arm's replies.
        let question = if is_conversation {
            None
        } else {
            item.columns.get(QUESTION)
        };
        let columns = item
            .columns
            .iter()
            .filter(|(name, _)| !SHOWN_APART.contains(&name.as_str()));

        let mut trials: Vec<_> = run.state.tracks[track].trials_of(track, place).collect();
        trials.sort_by_key(|trial| trial.repeat);
        let trials_left_out = trials.len().saturating_sub(MOST_TRIALS_OF_AN_ITEM);
        trials.truncate(MOST_TRIALS_OF_AN_ITEM);
        let sides = trials
            .into_iter()
            .map(|trial| Side::new(run, trial, item, scores, texts));
        let trials = sides.collect::<Result<_>>()?;

        Ok(Self {
            title: texts.plain(&title(item, &history)),
            question: question.map(|question| texts.value(question)),
            history: history
                .iter()
                .map(|message| Turn::of_parts(&message.role, message.parts(), texts))
                .collect(),
            columns: columns
                .map(|(name, value)| (printable(name), texts.value(value)))
                .collect(),
            attachments: item.attachments(),
            trials,
            trials_left_out,
        })
    }
}

fn title(item: &Item, history: &[Message]) -> String {
    if let Some(opening) = item.turns().first() {
        return (*opening).to_owned();
    }
    match item.shown_question() {
        Some(question) => question.into_owned(),
        None => history.last().map(Message::text).unwrap_or_default(),
    }
}
