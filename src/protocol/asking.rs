//! The request of each call.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use serde_json::json;

use super::order::Order;
use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::journal::{Mode, Run};
use crate::prereg::{Plan, Track, digest};
use crate::score::{Canary, JudgePrompt, ScoringContext};
use crate::trial::{CallId, Item, Reply, Request, Round, Trial};

/// What it takes, beyond a round's own text, to make a run's requests and to read their replies.
pub struct Protocol<'a> {
    pub(super) plan: &'a Plan,
    /// One for each track.
    pub(super) contexts: Vec<ScoringContext>,
    pub(super) canaries: HashMap<CallId, Canary>,
}

/// The text that a round's calls are made from. It is in memory only while the round has calls under way.
pub struct RoundText {
    pub item: Rc<Item>,
    pub order: Order,
    /// By arm: the seat's reply at each turn so far.
    pub replies: Vec<Vec<Reply>>,
}

impl RoundText {
    /// Reads back any replies that the journal has for the round.
    pub fn read(run: &Run, round: Round, item: Rc<Item>) -> Result<Self> {
        let arms = 0..run.plan.tracks[round.track].arms.len();
        let replies = arms.map(|arm| run.state.replies(round.trial(arm)));
        Ok(Self {
            replies: replies.collect::<Result<_>>()?,
            order: Order::of(run, round, &item),
            item,
        })
    }

    /// Keeps a reply that has been stored, if later calls of the round are made from it.
    pub fn add(&mut self, call: CallId, reply: Reply) {
        match call {
            CallId::Seat { trial, .. } => self.replies[trial.arm].push(reply),
            CallId::Grade { .. } | CallId::Compare { .. } | CallId::Calibrate { .. } | CallId::Canary { .. } => {}
        }
    }
}

impl<'a> Protocol<'a> {
    /// `plan` is the run's own. It is given apart because the run changes while the protocol is in use.
    pub fn new(root: &Path, plan: &'a Plan, run: &Run, mode: Mode) -> Result<Self> {
        let contexts = plan.tracks.iter().map(|track| scoring_context(root, run, track, mode));
        Ok(Self {
            plan,
            contexts: contexts.collect::<Result<_>>()?,
            canaries: HashMap::new(),
        })
    }

    /// Gives a track its default `choices`. A private plan keeps them with its items, and not in the run's plan.
    pub fn set_choices(&mut self, track: usize, choices: Vec<String>) {
        self.contexts[track].choices = choices;
    }

    /// The calls that test a track's judges on `item`. They must all pass before anything else is asked.
    pub fn canaries(&mut self, track: usize, item: &Item) -> Result<Vec<(CallId, Request)>> {
        let mut calls = Vec::new();
        for (metric, scorer) in self.plan.tracks[track].metrics.values().enumerate() {
            let Some(judge) = scorer.judge() else { continue };
            for (case, canary) in judge.canaries(item, &self.contexts[track])?.into_iter().enumerate() {
                let call = CallId::Canary { track, metric, case };
                calls.push((call, canary.request.clone()));
                self.canaries.insert(call, canary);
            }
        }
        Ok(calls)
    }

    /// The request of a call that [`advance`](super::advance) gave. Sealing tried each template on made-up replies,
    /// and it may still fail on a real one.
    pub fn request(&self, run: &Run, call: CallId, text: &RoundText) -> std::result::Result<Request, Diagnostic> {
        match call {
            CallId::Seat { trial, turn } => seat_request(run, trial, text, &text.replies[trial.arm][..turn]),
            CallId::Grade { trial, metric } => {
                let scorer = &self.plan.tracks[trial.track].metrics[metric];
                let request = scorer.request(&text.item, &text.replies[trial.arm], &self.contexts[trial.track])?;
                let seed = text.order.seed;
                Ok(Request { seed, ..request })
            }
            CallId::Compare { first, second, metric } => {
                let judge = self.plan.tracks[first.track].metrics[metric].pairwise();
                let judge = judge.expect("only a `pairwise` metric has comparisons");
                let request = judge.request(&text.item, &text.replies[first.arm], &text.replies[second.arm])?;
                let seed = text.order.seed;
                Ok(Request { seed, ..request })
            }
            CallId::Calibrate { .. } | CallId::Canary { .. } => unreachable!("a test of a judge is in no round"),
        }
    }

    /// The digest of each request that `trial` would make if every reply were empty. Two trials for which these are
    /// the same ask the same, at every turn.
    pub fn script(&self, run: &Run, trial: Trial, text: &RoundText) -> std::result::Result<Vec<String>, Diagnostic> {
        let turns = text.item.turns().len().max(1);
        let empty = vec![Reply::default(); turns];
        let digest_at = |turn| Ok(seat_request(run, trial, text, &empty[..turn])?.digest());
        (0..turns).map(digest_at).collect()
    }

    /// The request `first` again, with a reminder of the form, after a judge `said` something unreadable.
    pub fn reminder(&self, call: CallId, first: &Request, said: &Reply) -> Option<Request> {
        let scorer = &self.plan.tracks[call.track()].metrics[call.metric()?];
        scorer.judge()?.reminder(first, said)
    }
}

/// The request that follows the seat's `earlier` replies in `trial`.
pub(super) fn seat_request(
    run: &Run,
    trial: Trial,
    text: &RoundText,
    earlier: &[Reply],
) -> std::result::Result<Request, Diagnostic> {
    let arm = &run.plan.tracks[trial.track].arms[trial.arm];
    let mut request = run.plan.request(arm, &text.item, earlier, text.order.seed)?;
    if let Some(id) = &mut request.conversation {
        *id = conversation_id(run, trial);
    }
    Ok(request)
}

/// The id survives a resume, and differs between runs, so that an application never mixes up two conversations.
fn conversation_id(run: &Run, trial: Trial) -> String {
    let mut starts = run.state.invocations.iter().map(|invocation| &invocation.start);
    let first = starts.find(|start| start.shard.is_none_or(|shard| shard.takes(trial.item)));
    let first = first.map(|start| (&start.invocation, start.at));
    let Trial {
        track,
        item,
        arm,
        repeat,
    } = trial;
    digest(&json!([first, track, item, arm, repeat]))[..32].to_owned()
}

fn scoring_context(root: &Path, run: &Run, track: &Track, mode: Mode) -> Result<ScoringContext> {
    let scores_on_a_graph = track.is_lookup() && mode.asks_seat();
    let graph = match track.suite.as_ref().and_then(|suite| suite.graph()) {
        Some(source) if scores_on_a_graph => Some(source.load(root)?),
        _ => None,
    };
    let snapshot = &run.stored.snapshot;
    let judge_prompt = if snapshot.is_first_release() {
        JudgePrompt::Released
    } else {
        JudgePrompt::Current
    };
    Ok(ScoringContext {
        choices: snapshot.tracks[&track.name].choices.clone(),
        graph,
        judge_prompt,
    })
}
