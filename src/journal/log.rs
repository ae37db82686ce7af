//! A run's state, built by applying its records in order.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::path::PathBuf;

use super::{
    Answer, AnswerState, Answered, End, Failed, Fingerprint, Mode, Offset, Place, Record, ScoreState, Shard, Spent,
    Start, TrackState, Trial,
};
use crate::prereg::{Plan, Snapshot};
use crate::trial::Cause;

pub struct RunState {
    pub tracks: Vec<TrackState>,
    pub invocations: Vec<Invocation>,
    /// The models that were reported for each arm, by the places of its track and seat.
    pub seat_models: BTreeMap<(usize, usize), BTreeSet<String>>,
    /// The same for each judge, by its endpoint.
    pub judge_models: BTreeMap<String, BTreeSet<String>>,
    /// The invocation whose file is being read or written.
    current: Option<usize>,
    pub(super) files: Vec<PathBuf>,
    /// The files that records were last read back from.
    pub(super) open: RefCell<HashMap<u32, File>>,
}

/// One execution of `bench run` or `bench rejudge`.
pub struct Invocation {
    pub start: Start,
    /// `None` if it was killed, or is still going.
    pub end: Option<End>,
    pub failed_canary: Option<Failed>,
    /// Whether it stored an answer of the seat.
    pub asked: bool,
    ended: Spent,
    sent: u64,
}

impl Invocation {
    pub fn spent(&self) -> Spent {
        Spent {
            calls: self.ended.calls.max(self.sent),
            ..self.ended
        }
    }

    pub fn last_fingerprint(&self) -> &Fingerprint {
        self.end
            .as_ref()
            .and_then(|end| end.fingerprint.as_ref())
            .unwrap_or(&self.start.fingerprint)
    }
}

impl RunState {
    pub(super) fn new(plan: &Plan, snapshot: &Snapshot) -> Self {
        let items = |name: &String| snapshot.tracks.get(name).map_or(0, |drawn| drawn.n);
        Self {
            tracks: plan
                .tracks
                .iter()
                .map(|track| TrackState::new(track, items(&track.name)))
                .collect(),
            invocations: Vec::new(),
            seat_models: BTreeMap::new(),
            judge_models: BTreeMap::new(),
            current: None,
            files: Vec::new(),
            open: RefCell::default(),
        }
    }

    pub(super) fn add_file(&mut self, path: PathBuf) -> u32 {
        self.current = None;
        self.files.push(path);
        self.files.len() as u32 - 1
    }

    pub(super) fn file_number(path: &std::path::Path) -> u32 {
        path.file_name()
            .and_then(|name| name.to_str()?.split(['-', '.']).next()?.parse().ok())
            .unwrap_or_default()
    }

    pub(super) fn last_file_number(&self) -> u64 {
        self.files
            .iter()
            .map(|path| Self::file_number(path))
            .max()
            .unwrap_or_default()
            .into()
    }

    /// An error says what is wrong with the record, as in "line 7 of this journal …".
    pub(super) fn apply(&mut self, plan: &Plan, record: Record, at: Offset) -> std::result::Result<(), String> {
        if let Record::Start(start) = record {
            let known = self
                .invocations
                .iter()
                .position(|known| known.start.invocation == start.invocation);
            self.current = known.or(Some(self.invocations.len()));
            if known.is_none() {
                self.invocations.push(Invocation {
                    start: *start,
                    end: None,
                    failed_canary: None,
                    asked: false,
                    ended: Spent::default(),
                    sent: 0,
                });
            }
            return Ok(());
        }
        let current = self.current.ok_or("comes before the journal's start")?;
        let invocation = &mut self.invocations[current];
        match record {
            Record::Start(_) => {}
            Record::Item { track, index, columns } => {
                let log = &mut self.tracks[track_index(plan, &track)?];
                if index == log.items().len() && plan.design.adaptive_limit().is_some() {
                    log.grow_to(index + 1);
                }
                log.items()
                    .get(index)
                    .ok_or("holds an item that the plan does not have")?;
                log.store_item(index, &columns, at);
            }
            Record::Sent {} => invocation.sent += 1,
            Record::Answer(answered) => {
                invocation.ended.count_reply(answered.reply.as_ref());
                invocation.asked = true;
                self.answer(plan, &answered, at, current as u32)?;
            }
            Record::Verdict {
                trial,
                metric,
                score,
                reply,
            } => {
                let trial = find(&self.tracks, plan, &trial)?;
                let metric = metric_index(plan, trial, &metric)?;
                if let Some(judge) = plan.tracks[trial.track].metrics[metric].judge() {
                    invocation.ended.count_reply(Some(&reply));
                    self.judge_models
                        .entry(judge.endpoint.clone())
                        .or_default()
                        .extend(reply.model);
                }
                self.tracks[trial.track].set_mark(trial, metric, ScoreState::Judged(score, at))?;
            }
            Record::Void { trial, metric, failed } => {
                let trial = find(&self.tracks, plan, &trial)?;
                let metric = metric.map(|metric| metric_index(plan, trial, &metric)).transpose()?;
                let is_metered = metric.is_none_or(|metric| plan.tracks[trial.track].metrics[metric].judge().is_some());
                if is_metered && failed.void.cause != Cause::Template {
                    invocation.ended.count_attempt(failed.reply.as_deref());
                }
                match metric {
                    Some(metric) => self.tracks[trial.track].set_mark(trial, metric, ScoreState::Void(at))?,
                    None => self.tracks[trial.track].set_slot(trial, AnswerState::Void(at))?,
                }
            }
            Record::Retry(failed) => {
                invocation.ended.count_attempt(failed.reply.as_deref());
                invocation.ended.retries += 1;
            }
            Record::CanaryPassed { reply, .. } => invocation.ended.count_reply(Some(&reply)),
            Record::CanaryFailed(failed) => {
                invocation.ended.count_attempt(failed.reply.as_deref());
                invocation.failed_canary.get_or_insert(failed);
            }
            Record::Tick { seconds } => invocation.ended.seconds = seconds,
            Record::End(end) => {
                invocation.ended.seconds = end.seconds;
                invocation.end = Some(end);
            }
        }
        Ok(())
    }

    fn answer(
        &mut self,
        plan: &Plan,
        answered: &Answered,
        at: Offset,
        invocation: u32,
    ) -> std::result::Result<(), String> {
        let trial = find(&self.tracks, plan, &answered.trial)?;
        let reply = answered.reply.as_ref();
        let narrow = |count: u64| u32::try_from(count).unwrap_or(u32::MAX);
        let answer = Answer {
            at,
            invocation,
            no_answer: answered.no_answer.is_some(),
            seconds: answered.seconds,
            tokens: reply.and_then(|reply| reply.usage).map(|usage| narrow(usage.total())),
            tool_calls: reply
                .and_then(|reply| reply.tool_calls.as_ref())
                .map(|calls| narrow(calls.len() as u64)),
            usd: reply.and_then(|reply| reply.usd),
        };
        let log = &mut self.tracks[trial.track];
        log.set_slot(trial, AnswerState::Answered(answer)).map_err(|problem| {
            format!(
                "{problem}: item {} of `{}`, arm `{}`",
                trial.item + 1,
                answered.trial.track,
                answered.trial.arm
            )
        })?;
        for (metric, score) in &answered.scores {
            log.set_mark(trial, metric_index(plan, trial, metric)?, ScoreState::Scored(*score))?;
        }
        if let Some(model) = reply.and_then(|reply| reply.model.as_ref()) {
            let models = self.seat_models.entry((trial.track, trial.arm)).or_default();
            if !models.contains(model) {
                models.insert(model.clone());
            }
        }
        Ok(())
    }

    /// Every trial, by track, item, arm and repeat.
    pub fn trials(&self) -> impl Iterator<Item = (Trial, &TrackState)> {
        self.tracks.iter().enumerate().flat_map(|(track, log)| {
            (0..log.items().len())
                .flat_map(move |item| log.trials_of(track, item))
                .map(move |trial| (trial, log))
        })
    }

    /// The invocation that began last, among those that `filter` keeps.
    pub fn latest(&self, filter: impl Fn(&Invocation) -> bool) -> Option<&Invocation> {
        self.invocations.iter().rfind(|invocation| filter(invocation))
    }

    /// What the invocations of one shard have spent, or those of no shard.
    pub fn spent_by(&self, shard: Option<Shard>) -> Spent {
        self.invocations
            .iter()
            .filter(|invocation| invocation.start.shard == shard)
            .map(Invocation::spent)
            .sum()
    }

    /// The files under test as a shard last saw them.
    pub fn fingerprint_of(&self, shard: Shard) -> Option<&Fingerprint> {
        self.latest(|one| one.start.shard == Some(shard))
            .map(Invocation::last_fingerprint)
    }

    pub fn shards(&self) -> BTreeSet<Shard> {
        self.invocations
            .iter()
            .filter_map(|invocation| invocation.start.shard)
            .collect()
    }

    /// What the run has spent. Shards run at the same time, so only the slowest one's time counts.
    pub fn spent(&self) -> Spent {
        let slowest = self
            .shards()
            .into_iter()
            .map(|shard| self.spent_by(Some(shard)).seconds)
            .fold(0.0, f64::max);
        Spent {
            seconds: self.spent_by(None).seconds + slowest,
            ..self.invocations.iter().map(Invocation::spent).sum()
        }
    }

    /// The canary that last failed, unless a later invocation has taken that work up again.
    pub fn failed_canary(&self) -> Option<&Failed> {
        let judging: Vec<_> = self
            .invocations
            .iter()
            .filter(|invocation| invocation.start.mode != Mode::AskOnly)
            .collect();
        judging.iter().enumerate().find_map(|(index, invocation)| {
            let takes_over = |later: &&Invocation| {
                later.start.shard.is_none()
                    || invocation
                        .start
                        .shard
                        .is_none_or(|shard| later.start.shard == Some(shard))
            };
            invocation
                .failed_canary
                .as_ref()
                .filter(|_| !judging[index + 1..].iter().any(takes_over))
        })
    }
}

fn track_index(plan: &Plan, name: &str) -> std::result::Result<usize, &'static str> {
    plan.tracks
        .iter()
        .position(|track| track.name == name)
        .ok_or("names a track that the plan does not have")
}

fn metric_index(plan: &Plan, trial: Trial, name: &str) -> std::result::Result<usize, &'static str> {
    plan.tracks[trial.track]
        .metrics
        .keys()
        .position(|metric| metric == name)
        .ok_or("names a metric that the plan does not have")
}

fn find(logs: &[TrackState], plan: &Plan, place: &Place) -> std::result::Result<Trial, &'static str> {
    let track = track_index(plan, &place.track)?;
    let stored = logs[track].items().get(place.item).is_some_and(Option::is_some);
    let arm = plan.tracks[track]
        .arm(&place.arm)
        .filter(|_| stored && place.repeat < plan.tracks[track].repeats);
    arm.map(|arm| Trial {
        track,
        item: place.item,
        arm,
        repeat: place.repeat,
    })
    .ok_or("names a trial that the run does not have")
}
