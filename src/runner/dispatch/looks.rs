//! Takes a run from one look to the next. No call of a later look starts until the ruling on this one is journalled.

use super::Dispatcher;
use crate::analysis::take_look;
use crate::error::Result;
use crate::journal::{Kind, Mode, Record};
use crate::runner::tally::Tally;

impl Dispatcher<'_> {
    /// Journals which look each item belongs to, unless an earlier invocation has. A dev run asks all its items.
    pub fn begin_looks(&mut self) -> Result<()> {
        let run = self.journal.run();
        if let Some(looks) = &run.state.looks {
            // The voids of earlier looks are not asked again, so they use up part of what the plan tolerates.
            let ruled_on = run
                .state
                .trials()
                .filter(|(trial, _)| looks.is_ruled_on(trial.track, trial.item));
            let voids = ruled_on.filter(|(trial, track)| track.void(*trial).is_some());
            if self.setup.mode != Mode::JudgeOnly {
                self.voids.trials.extend(voids.map(|(trial, _)| trial));
            }
            return Ok(());
        }
        if !run.plan.may_stop_early() || run.stored.kind == Kind::Exploratory {
            return Ok(());
        }
        match self.setup.feed.schedules(&run.plan)? {
            Some(tracks) => self.move_on(Record::Schedule { tracks }),
            None => Ok(()),
        }
    }

    /// Rules on the current look if all its trials have ended, and says whether it did. No call may be under way.
    pub(super) fn rule_on_look(&mut self) -> Result<bool> {
        let run = self.journal.run();
        let Some(looks) = &run.state.looks else {
            return Ok(false);
        };
        let is_ready = looks.awaits_ruling()
            && self.setup.mode != Mode::AskOnly
            && run.state.is_all_settled()
            && run.voids() <= self.setup.tolerate_voids;
        if is_ready {
            self.move_on(Record::Look(take_look(&run.plan, looks, run)))?;
        }
        Ok(is_ready)
    }

    /// Journals a record that changes which trials are due, and walks the items again.
    fn move_on(&mut self, record: Record) -> Result<()> {
        self.journal.append(record)?;
        self.setup.feed.rewind();
        self.setup.tally = Tally::new(self.journal.run(), None, self.setup.mode);
        Ok(())
    }
}
