//! What each record does to a run's state. A live run and a replay both go through here, so they cannot differ.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::audit::AuditEvent;
use super::comparisons::Comparison;
use super::files::Offset;
use super::invocation::Invocation;
use super::mark::ScoreState;
use super::names::{CallName, find_arm, find_metric, find_track};
use super::record::{Calibrated, Failed, Record, Replied, Settled, StoredItem, Then};
use super::start::Start;
use super::state::RunState;
use super::trials::{Answer, Misfit};
use crate::looks::{Looks, Ruling, Schedule};
use crate::prereg::Plan;
use crate::trial::{CallId, Cause, Trial};

type Applied = Result<(), Misfit>;

const WRONG_KIND: Misfit = Misfit::Impossible("settles something that its call cannot settle");

impl RunState {
    pub(super) fn apply(&mut self, plan: &Plan, record: Record, at: Offset) -> Applied {
        match record {
            Record::Start(start) => self.start(*start),
            Record::Schedule { tracks } => self.scheduled(plan, tracks)?,
            Record::Look(ruling) => self.ruled(plan, &ruling)?,
            Record::Item(item) => self.item_stored(plan, item, at)?,
            Record::Sent {} => self.invocation()?.sent += 1,
            Record::Replied(replied) => self.replied(plan, &replied, at)?,
            Record::Failed(failed) => self.attempt_failed(plan, &failed, at)?,
            Record::Calibrated(outcome) => self.calibrated(plan, outcome)?,
            Record::Audit(event) => self.audited(plan, event)?,
            Record::Tick { seconds } => self.invocation()?.ended.seconds = seconds,
            Record::End(end) => {
                let invocation = self.invocation()?;
                invocation.ended.seconds = end.seconds;
                invocation.end = Some(end);
            }
        }
        Ok(())
    }

    /// An invocation that fills a file starts the next one with the same record.
    fn start(&mut self, start: Start) {
        let mut known = self.invocations.iter();
        self.current = known.position(|known| known.start.invocation == start.invocation);
        if self.current.is_none() {
            self.current = Some(self.invocations.len());
            self.invocations.push(Invocation::new(start));
        }
    }

    fn current(&self) -> Result<usize, Misfit> {
        self.current
            .ok_or(Misfit::Impossible("comes before the journal's start"))
    }

    fn invocation(&mut self) -> Result<&mut Invocation, Misfit> {
        let current = self.current()?;
        Ok(&mut self.invocations[current])
    }

    fn scheduled(&mut self, plan: &Plan, tracks: IndexMap<String, Schedule>) -> Applied {
        self.current()?;
        let is_for_each_track = tracks.keys().eq(plan.tracks.iter().map(|track| &track.name));
        let mut schedules = tracks.values().zip(&self.tracks);
        let fits = is_for_each_track && schedules.all(|(schedule, track)| schedule.fits(plan, track.items().len()));
        if !fits || !plan.may_stop_early() || self.looks.is_some() {
            return Err(Misfit::Impossible("schedules looks that the run does not have"));
        }
        self.looks = Some(Looks::new(plan, tracks.into_values().collect()));
        self.note_due_trials();
        Ok(())
    }

    fn ruled(&mut self, plan: &Plan, ruling: &Ruling) -> Applied {
        if !self.is_all_settled() {
            return Err(Misfit::Impossible("decides a look before its trials have ended"));
        }
        let looks = self.looks.as_mut();
        let looks = looks.ok_or(Misfit::Impossible("decides a look of a run that has none"))?;
        looks.apply(plan, ruling).map_err(Misfit::Impossible)?;
        self.note_due_trials();
        Ok(())
    }

    fn note_due_trials(&mut self) {
        let Some(looks) = &self.looks else { return };
        for (index, track) in self.tracks.iter_mut().enumerate() {
            track.set_due(|item, arm| looks.is_due(index, item, arm));
        }
    }

    fn calibrated(&mut self, plan: &Plan, outcome: Calibrated) -> Applied {
        let start = &self.invocations[self.current()?].start;
        let track = find_track(plan, &outcome.track).map_err(Misfit::Impossible)?;
        let metric = find_metric(plan, track, &outcome.metric).map_err(Misfit::Impossible)?;
        self.checks.open(track, metric, start).outcome = Some(outcome);
        Ok(())
    }

    fn audited(&mut self, plan: &Plan, event: AuditEvent) -> Applied {
        let audit = plan
            .audit
            .ok_or(Misfit::Impossible("audits a plan that has no audit"))?;
        if let AuditEvent::Drawn(draw) = &event {
            let track = &self.tracks[audit.track];
            let in_tasks = draw.tasks.values().map(|task| &task.item);
            for &item in draw.items.iter().chain(in_tasks) {
                let has_replies = |trial| track.has(trial) && track.answer(trial).is_some();
                if !track.trials_of(audit.track, item).all(has_replies) {
                    return Err(Misfit::Impossible("draws an item that has no replies"));
                }
            }
            if draw.voids.iter().any(|&item| item >= track.items().len()) {
                return Err(Misfit::Impossible("names an item that the run does not have"));
            }
        }
        self.audit.apply(event);
        Ok(())
    }

    fn item_stored(&mut self, plan: &Plan, item: StoredItem, at: Offset) -> Applied {
        self.current()?;
        let track = find_track(plan, &item.track).map_err(Misfit::Impossible)?;
        let track = &mut self.tracks[track];
        if item.index == track.items().len() && plan.design.adaptive_limit().is_some() {
            track.grow_to(item.index + 1);
        }
        track.store_item(item, at)
    }

    fn find(&self, plan: &Plan, name: &CallName) -> Result<Option<CallId>, Misfit> {
        let call = name.find(plan).map_err(Misfit::Impossible)?;
        match call.and_then(CallId::trial) {
            Some(trial) if !self.tracks[trial.track].has(trial) => {
                Err(Misfit::Impossible("names a trial that the run does not have"))
            }
            _ => Ok(call),
        }
    }

    fn replied(&mut self, plan: &Plan, replied: &Replied, at: Offset) -> Applied {
        let call = self.find(plan, &replied.call)?;
        let spent = &mut self.invocation()?.ended;
        if replied.reused {
            spent.reused += 1;
        } else if is_paid_for(plan, call) {
            spent.count_reply(replied.meter.as_ref());
        }
        let Some(call) = call else { return Ok(()) };
        match call {
            CallId::Seat { trial, turn } => self.seat_replied(plan, trial, turn, replied, at)?,
            CallId::Grade { trial, metric } => {
                let mark = ScoreState::Judged(score_in(replied)?, at);
                self.tracks[trial.track].set_mark(trial, metric, mark)?;
            }
            CallId::Compare { first, second, metric } => {
                let verdict = ScoreState::Judged(score_in(replied)?, at);
                self.tracks[first.track].set_verdict(Comparison::new(first, second, metric), verdict)?;
            }
            // The model is noted for these too, since a check says nothing of a judge that has changed since.
            CallId::Calibrate {
                track,
                metric,
                row,
                order,
            } => {
                let start = &self.invocations[self.current()?].start;
                let check = self.checks.open(track, metric, start);
                check.verdicts.insert((row, order), (score_in(replied)?, at));
            }
            CallId::Canary { .. } => return Ok(()),
        }
        self.note_source(plan, call, replied)
    }

    fn seat_replied(&mut self, plan: &Plan, trial: Trial, turn: usize, replied: &Replied, at: Offset) -> Applied {
        let invocation = self.current()?;
        self.invocations[invocation].asked = true;
        let track = &mut self.tracks[trial.track];
        track.check_turn(trial, turn)?;
        track.has_reused_reply |= replied.reused;
        let totals = track.earlier_totals(trial);
        let totals = totals.with_turn(replied.seconds, replied.meter.as_ref());
        match &replied.settled {
            Settled::Turn => track.add_turn(trial, at, totals),
            Settled::Answer {
                no_answer,
                scores,
                nothing_read,
                identical,
            } => {
                let answer = Answer {
                    at,
                    invocation: invocation as u32,
                    no_answer: *no_answer,
                    totals,
                };
                track.set_answer(trial, answer);
                let place_of = |metric| find_metric(plan, trial.track, metric).map_err(Misfit::Impossible);
                for (metric, score) in scores {
                    track.set_mark(trial, place_of(metric)?, ScoreState::Scored(*score))?;
                }
                for metric in nothing_read {
                    *track.arms[trial.arm].nothing_read.entry(place_of(metric)?).or_default() += 1;
                }
                for (metric, arms) in identical {
                    for arm in arms {
                        let arm = find_arm(plan, trial.track, arm).map_err(Misfit::Impossible)?;
                        let comparison = Comparison::new(trial, trial.round().trial(arm), place_of(metric)?);
                        track.set_verdict(comparison, ScoreState::Scored(0.0))?;
                        track.set_verdict(comparison.swapped(), ScoreState::Scored(0.0))?;
                    }
                }
                track.update_pairwise_marks(trial.round());
            }
            Settled::Score(_) | Settled::Passed => return Err(WRONG_KIND),
        }
        Ok(())
    }

    /// Notes the endpoint and the model that a reply came from, so that a change in either can be reported.
    fn note_source(&mut self, plan: &Plan, call: CallId, replied: &Replied) -> Applied {
        let Some(endpoint) = plan.endpoint_of(call) else {
            return Ok(());
        };
        add_name(&mut self.invocation()?.answered_by, endpoint);
        let Some(meter) = &replied.meter else { return Ok(()) };
        self.redacted_replies += usize::from(meter.redacted);
        let Some(model) = &meter.model else { return Ok(()) };
        let models = if let CallId::Seat { trial, .. } = call {
            self.seat_models.entry((trial.track, trial.arm)).or_default()
        } else {
            self.judge_models.entry(endpoint.to_owned()).or_default()
        };
        add_name(models, model);
        Ok(())
    }

    fn attempt_failed(&mut self, plan: &Plan, failed: &Failed, at: Offset) -> Applied {
        let call = self.find(plan, &failed.call)?;
        let invocation = self.invocation()?;
        let was_sent = !matches!(failed.cause, Cause::Template | Cause::Calibration);
        if was_sent && is_paid_for(plan, call) {
            invocation.ended.count_attempt(failed.meter.as_ref());
            invocation.ended.retries += u64::from(failed.then == Then::Retry);
        }
        match (call, failed.then) {
            (Some(CallId::Seat { trial, .. }), _) => self.tracks[trial.track].seat_failed(trial, failed, at),
            (_, Then::Retry) => {}
            (Some(CallId::Grade { trial, metric }), Then::Void) => {
                self.tracks[trial.track].set_mark(trial, metric, ScoreState::Void(at))?;
            }
            (Some(CallId::Compare { first, second, metric }), Then::Void) => {
                self.tracks[first.track].set_verdict(Comparison::new(first, second, metric), ScoreState::Void(at))?;
            }
            // The only unnamed void of format 1 is a canary's.
            (Some(CallId::Calibrate { .. } | CallId::Canary { .. }) | None, Then::Void) => {
                invocation.failed_check.get_or_insert(at);
            }
        }
        Ok(())
    }
}

fn score_in(replied: &Replied) -> Result<f64, Misfit> {
    let Settled::Score(score) = replied.settled else {
        return Err(WRONG_KIND);
    };
    Ok(score)
}

/// A scoring program is the user's own code, so no cost or budget counts it.
fn is_paid_for(plan: &Plan, call: Option<CallId>) -> bool {
    call.is_none_or(|call| plan.endpoint_of(call).is_some())
}

/// Copies the name only if it is new, since this runs for every reply.
fn add_name(names: &mut BTreeSet<String>, name: &str) {
    if !names.contains(name) {
        names.insert(name.to_owned());
    }
}
