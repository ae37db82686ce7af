//! Tests the judges before any round begins: on the canary, and on labelled rows.

use itertools::Itertools;

use super::Dispatcher;
use crate::analysis::CalibrationSummary;
use crate::error::Result;
use crate::journal::{Calibrated, JudgeCheck, Mode, Record};
use crate::prereg::Calibration;
use crate::protocol::Calibrating;
use crate::runner::call::Call;
use crate::trial::{CallId, Cause, Request, Void};

impl Dispatcher<'_> {
    /// Queues the calls that test each judge which this invocation will need.
    pub fn queue_checks(&mut self) -> Result<()> {
        if self.setup.mode == Mode::AskOnly {
            return Ok(());
        }
        let mut busy_tracks = Vec::new();
        for track in 0..self.setup.plan.tracks.len() {
            let Some(item) = self.setup.feed.item_for_canary(self.journal.run(), track)? else {
                continue;
            };
            busy_tracks.push(track);
            for (id, request) in self.setup.protocol.canaries(track, &item)? {
                self.queue_check(id, request)?;
            }
        }
        for judge in std::mem::take(&mut self.setup.calibrating) {
            let check = self.check_of(&judge.calibration);
            let is_needed = self.setup.mode == Mode::Calibrate || busy_tracks.contains(&judge.calibration.track);
            if !is_needed || check.is_some_and(JudgeCheck::has_passed) {
                continue;
            }
            for (id, request) in judge.calls(check) {
                self.queue_check(id, request)?;
            }
            self.setup.calibrating.push(judge);
        }
        Ok(())
    }

    fn queue_check(&mut self, id: CallId, request: Request) -> Result<()> {
        let lane = self.setup.lanes.of(self.setup.plan, id);
        let mut call = Call::new(id, lane, request);
        self.pending_checks += 1;
        if let Some(index) = &self.setup.replies {
            call.reuse_key = index.key(self.setup.plan, id, lane, &[call.request.digest()]);
            let earlier = call.reuse_key.as_ref().map(|key| index.find(key)).transpose()?;
            if let Some(reply) = earlier.flatten().and_then(|mut replies| replies.pop_front()) {
                self.reused.push_back((call, reply));
                return Ok(());
            }
        }
        self.queue(call);
        Ok(())
    }

    /// Journals how each judge did, once all its verdicts are in. One that falls short of `require` halts the run.
    pub(super) fn conclude_checks(&mut self) -> Result<()> {
        for judge in std::mem::take(&mut self.setup.calibrating) {
            self.conclude_check(&judge)?;
        }
        Ok(())
    }

    fn conclude_check(&mut self, judge: &Calibrating) -> Result<()> {
        let plan = self.setup.plan;
        let Calibration { track, metric, .. } = judge.calibration;
        let rows = self.check_of(&judge.calibration).and_then(|check| judge.graded(check));
        let rows = rows.expect("no check is pending, so every row has its verdicts");
        let summary = CalibrationSummary::of(&judge.calibration, &rows, plan.analysis.level);
        let summary = summary.expect("a file of labels has at least one row");
        let unmet = summary.unmet().map(|one| format!("{}: {}", one.text, one.reason));
        let unmet = unmet.collect_vec();
        self.journal.append(Record::Calibrated(Calibrated {
            track: plan.tracks[track].name.clone(),
            metric: plan.tracks[track].metrics.keys()[metric].clone(),
            rows,
            passed: unmet.is_empty(),
        }))?;
        if unmet.is_empty() {
            return Ok(());
        }
        // A failure is journaled under a call's name, and this one is the whole check's.
        let id = CallId::Calibrate {
            track,
            metric,
            row: 0,
            order: 0,
        };
        let lane = self.setup.lanes.of(plan, id);
        self.record_unaskable(id, lane, Void::new(Cause::Calibration, unmet.join("; ")))
    }

    fn check_of(&self, calibration: &Calibration) -> Option<&JudgeCheck> {
        let state = &self.journal.run().state;
        let own = &state.invocations.last()?.start;
        state.checks.current(calibration.track, calibration.metric, own)
    }
}
