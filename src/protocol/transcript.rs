//! Everything that was said in one trial, for people to read.

use std::rc::Rc;

use super::asking::{RoundText, seat_request};
use super::order::Order;
use crate::error::Result;
use crate::journal::{AnswerState, NoAnswer, Run, ScoreState};
use crate::trial::{Item, Reply, Request, Trial, Void};

pub struct Transcript {
    /// The request of the last turn that was asked, whose `messages` hold the earlier turns. The journal keeps only its
    /// digest, so it is made again from the run's plan. `None` if the trial was not asked.
    pub request: Option<Request>,
    /// The seat's reply at each turn. One that overran `per_item.time` is empty.
    pub replies: Vec<Reply>,
    pub no_answer: Option<NoAnswer>,
    /// What a scorer saw in the reply.
    pub note: Option<String>,
    /// A comparison goes with the trial that it showed first.
    pub reasons: Vec<Reason>,
    /// If the trial is void: the endpoint that failed, and what it said.
    pub void: Option<(String, Void)>,
}

/// What a judge said.
pub struct Reason {
    pub metric: String,
    /// For a comparison, the arm whose reply was shown second.
    pub against: Option<String>,
    pub text: String,
}

impl Transcript {
    /// `item` is the trial's, from `RunState::item`. A private run needs its private folder.
    pub fn of(run: &Run, trial: Trial, item: &Rc<Item>) -> Result<Self> {
        let state = &run.state.tracks[trial.track];
        let answer = state.answer(trial);
        let earlier = state.earlier_turns(trial).iter().map(|at| run.state.reply(*at));
        let mut replies: Vec<Reply> = earlier.collect::<Result<_>>()?;
        let text = RoundText {
            item: Rc::clone(item),
            order: Order::of(run, trial.round(), item),
            replies: Vec::new(),
        };
        let request = match state.slot(trial) {
            AnswerState::Unasked => None,
            AnswerState::Talking | AnswerState::Void(_) | AnswerState::Answered(_) => {
                seat_request(run, trial, &text, &replies).ok()
            }
        };
        let mut note = None;
        if let Some(answer) = answer {
            let last = run.state.text(answer.at)?;
            replies.push(last.reply.unwrap_or_default());
            note = last.note;
        }
        Ok(Self {
            request,
            replies,
            no_answer: answer.and_then(|answer| answer.no_answer),
            note,
            reasons: reasons(run, trial)?,
            void: state.void(trial).map(|at| run.state.void(at)).transpose()?,
        })
    }
}

fn reasons(run: &Run, trial: Trial) -> Result<Vec<Reason>> {
    let track = &run.plan.tracks[trial.track];
    let state = &run.state.tracks[trial.track];
    let mut reasons = Vec::new();
    for (metric, (name, scorer)) in track.metrics.iter().enumerate() {
        let reason = |at, against| -> Result<Reason> {
            let text = run.state.reply(at)?.text;
            let metric = name.clone();
            Ok(Reason { metric, against, text })
        };
        if let ScoreState::Judged(_, at) = state.marks(trial)[metric]
            && scorer.judge().is_some()
        {
            reasons.push(reason(at, None)?);
        }
        for (comparison, verdict) in state.comparisons_of(trial, metric) {
            if let ScoreState::Judged(_, at) = verdict {
                reasons.push(reason(at, Some(track.arms[comparison.second].name.clone()))?);
            }
        }
    }
    Ok(reasons)
}
