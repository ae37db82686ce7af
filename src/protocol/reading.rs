//! What a reply settles: a turn, an answer with its scores, a verdict, or nothing, in which case the attempt failed.

use std::collections::BTreeMap;

use super::asking::{Protocol, RoundText};
use super::destination::wanted_fields;
use crate::journal::{Meter, NoAnswer, Run, Settled, Totals, TrackState};
use crate::score::{ShownReply, Step};
use crate::trial::{CallId, Item, Outcome, Reply, Trial, Void};

#[derive(Debug, PartialEq)]
pub struct Reading {
    pub settled: Settled,
    /// What a scorer saw in the reply.
    pub note: Option<String>,
}

impl From<Settled> for Reading {
    fn from(settled: Settled) -> Self {
        Self { settled, note: None }
    }
}

impl Protocol<'_> {
    /// Reads the reply to `call`. `text` is that of its round, if it has one. A void says why the reply is of no use.
    pub fn read(&self, run: &Run, call: CallId, text: Option<&RoundText>, reply: &Reply) -> Result<Reading, Void> {
        let outcome = |metric: usize| self.plan.tracks[call.track()].metrics[metric].read(reply);
        match call {
            CallId::Seat { trial, .. } => {
                let state = &run.state.tracks[trial.track];
                self.read_turn(state, trial, text.expect("a trial is in a round"), reply)
            }
            CallId::Grade { metric, .. } | CallId::Compare { metric, .. } | CallId::Calibrate { metric, .. } => {
                match outcome(metric) {
                    Outcome::Score(score) => Ok(Settled::Score(score).into()),
                    Outcome::Void(void) => Err(void),
                }
            }
            CallId::Canary { metric, .. } => match self.canaries[&call].failure(outcome(metric), reply) {
                None => Ok(Settled::Passed.into()),
                Some(void) => Err(void),
            },
        }
    }

    /// What it settles that an attempt at `call` timed out. `None` if that is a failure and not a slow answer.
    pub fn read_timeout(&self, call: CallId, text: Option<&RoundText>) -> Option<Reading> {
        self.plan.budget.per_item.time?;
        match call {
            CallId::Seat { trial, .. } => Some(self.without_answer(trial, &text?.item, NoAnswer::OverranTime)),
            CallId::Grade { .. } | CallId::Compare { .. } | CallId::Calibrate { .. } | CallId::Canary { .. } => None,
        }
    }

    fn read_turn(&self, state: &TrackState, trial: Trial, text: &RoundText, reply: &Reply) -> Result<Reading, Void> {
        let totals = state.earlier_totals(trial).with_turn(0.0, Some(&Meter::of(reply)));
        if let Some(why) = self.no_answer(trial, reply, totals) {
            return Ok(self.without_answer(trial, &text.item, why));
        }
        let earlier_replies = &text.replies[trial.arm];
        let has_turns_left = earlier_replies.len() + 1 < text.item.turns().len();
        if has_turns_left && !self.waits_for_a_tool(trial, reply) {
            return Ok(Settled::Turn.into());
        }
        if earlier_replies.is_empty() {
            return self.score(state, trial, text, std::slice::from_ref(reply));
        }
        let replies = [earlier_replies, std::slice::from_ref(reply)].concat();
        self.score(state, trial, text, &replies)
    }

    /// A bare model that only calls tools expects their results next, and `bench` runs no tools.
    fn waits_for_a_tool(&self, trial: Trial, reply: &Reply) -> bool {
        let arm = &self.plan.tracks[trial.track].arms[trial.arm];
        reply.text.is_empty() && self.plan.endpoints[&arm.endpoint].is_model_api()
    }

    /// `totals` are the trial's so far, this reply included.
    fn no_answer(&self, trial: Trial, reply: &Reply, totals: Totals) -> Option<NoAnswer> {
        let limits = self.plan.budget.per_item;
        let is_over = |used: Option<u32>, limit: Option<u64>| {
            used.zip(limit).is_some_and(|(used, limit)| u64::from(used) > limit)
        };
        if reply.filtered {
            return Some(NoAnswer::Filtered);
        }
        if is_over(totals.tokens(), limits.tokens) {
            return Some(NoAnswer::OverranTokens);
        }
        if is_over(totals.tool_calls(), limits.tool_calls) {
            return Some(NoAnswer::OverranToolCalls);
        }
        let has_field = |name: &&str| reply.fields.get(*name).is_some_and(|value| !value.is_null());
        let has_wanted_field = wanted_fields(self.plan, trial.track).iter().any(has_field);
        if !reply.text.is_empty() || !reply.tool_calls().is_empty() || has_wanted_field {
            return None;
        }
        Some(if reply.cut_off {
            NoAnswer::CutOff
        } else {
            NoAnswer::Empty
        })
    }

    /// Every metric gets its worst score, and no judge is asked.
    fn without_answer(&self, trial: Trial, item: &Item, why: NoAnswer) -> Reading {
        let metrics = self.plan.tracks[trial.track].metrics.iter();
        let scored_alone = metrics.filter(|(_, scorer)| scorer.pairwise().is_none());
        let scores = scored_alone.map(|(name, scorer)| (name.clone(), scorer.score_of_no_answer(item)));
        Reading::from(Settled::Answer {
            no_answer: Some(why),
            scores: scores.collect(),
            nothing_read: Vec::new(),
            identical: BTreeMap::new(),
        })
    }

    /// By `pairwise` metric: the arms that have already answered, and whose replies the judge could not tell from these.
    fn identical_arms(
        &self,
        state: &TrackState,
        trial: Trial,
        text: &RoundText,
        replies: &[Reply],
    ) -> BTreeMap<String, Vec<String>> {
        let track = &self.plan.tracks[trial.track];
        let mut identical: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for (name, scorer) in track.metrics.iter().filter(|(_, scorer)| scorer.pairwise().is_some()) {
            let shown = |replies| ShownReply::new(scorer.judge(), &text.item, replies);
            let own = shown(replies);
            for (place, arm) in track.arms.iter().enumerate() {
                let answer = state.answer(trial.round().trial(place));
                if answer.is_some_and(|answer| answer.no_answer.is_none()) && shown(&text.replies[place]) == own {
                    identical.entry(name.clone()).or_default().push(arm.name.clone());
                }
            }
        }
        identical
    }

    /// Gives every score that needs no further call.
    fn score(&self, state: &TrackState, trial: Trial, text: &RoundText, replies: &[Reply]) -> Result<Reading, Void> {
        let mut scores = BTreeMap::new();
        let mut unread = Vec::new();
        let mut first_note = None;
        for (name, scorer) in &self.plan.tracks[trial.track].metrics {
            match scorer.score(&text.item, replies, &self.contexts[trial.track])? {
                Step::Ask => {}
                Step::Scored {
                    score,
                    note,
                    nothing_read,
                } => {
                    scores.insert(name.clone(), score);
                    first_note = first_note.or(note);
                    if nothing_read {
                        unread.push(name.clone());
                    }
                }
            }
        }
        let settled = Settled::Answer {
            no_answer: None,
            scores,
            nothing_read: unread,
            identical: self.identical_arms(state, trial, text, replies),
        };
        Ok(Reading {
            settled,
            note: first_note,
        })
    }
}
