//! Reads back what a replay does not keep. Only what holds text needs a private run's folder.

use super::file_name::JournalName;
use super::files::{Address, Offset};
use super::line::Format;
use super::record::{Failed, Record, StoredItem, Text};
use super::shard::Shard;
use super::state::RunState;
use crate::design::{Measured, Observation};
use crate::error::Result;
use crate::trial::{Item, Reply, Trial, Void};

impl RunState {
    /// An error that names the missing folder, unless all of the run's text is on this machine.
    pub fn require_text(&self) -> Result<()> {
        self.files.require_text(|_| true)
    }

    /// The same for the text that one shard goes on from. It has no use for the other shards' text.
    pub fn require_text_of(&self, shard: Option<Shard>) -> Result<()> {
        let Some(shard) = shard else { return self.require_text() };
        self.files
            .require_text(|journal| JournalName::of(journal).shard.is_none_or(|theirs| theirs == shard))
    }

    /// Checks whatever private text is on this machine against the journals' digests.
    pub fn check_private_text(&self) -> Result<()> {
        self.files.check_private_text()
    }

    /// Whether the first release wrote the record at `at`.
    pub fn is_in_first_format(&self, at: Offset) -> bool {
        self.files.format_of(at) == Format::First
    }

    pub fn address(&self, at: Offset) -> Address {
        self.files.address(at)
    }

    /// The text of the record at `at`.
    pub fn text(&self, at: Offset) -> Result<Text> {
        self.files.text(at)
    }

    /// `None` if the item has not been asked.
    pub fn item(&self, track: usize, index: usize) -> Result<Option<Item>> {
        let Some(stored) = self.tracks[track].items()[index] else {
            return Ok(None);
        };
        let item = self.text(stored.at)?.columns;
        item.map(Some).ok_or_else(|| self.files.moved(stored.at))
    }

    /// The id of a trial's item, which is known without the private folder. Empty if the item has not been asked.
    pub fn item_id(&self, trial: Trial) -> Result<String> {
        Ok(self.stored_item(trial)?.map(|item| item.id).unwrap_or_default())
    }

    fn stored_item(&self, trial: Trial) -> Result<Option<StoredItem>> {
        let Some(stored) = self.tracks[trial.track].items()[trial.item] else {
            return Ok(None);
        };
        let Record::Item(item) = self.files.record(stored.at)? else {
            return Err(self.files.moved(stored.at));
        };
        Ok(Some(item))
    }

    /// The reply in the record at `at`. It is empty if the seat overran its time.
    pub fn reply(&self, at: Offset) -> Result<Reply> {
        Ok(self.text(at)?.reply.unwrap_or_default())
    }

    /// The seat's reply at each turn that it has reached.
    pub fn replies(&self, trial: Trial) -> Result<Vec<Reply>> {
        self.tracks[trial.track].turns(trial).map(|at| self.reply(at)).collect()
    }

    /// The failed attempt at `at`, without what it said.
    pub fn failure(&self, at: Offset) -> Result<Failed> {
        let Record::Failed(failed) = self.files.record(at)? else {
            return Err(self.files.moved(at));
        };
        Ok(failed)
    }

    /// The endpoint of the failed attempt at `at`, and what it said.
    pub fn void(&self, at: Offset) -> Result<(String, Void)> {
        let Failed { endpoint, cause, .. } = self.failure(at)?;
        let detail = self.text(at)?.detail.unwrap_or_default();
        Ok((endpoint, Void { cause, detail }))
    }

    /// The settled trials, as a design is told of them.
    pub fn observations(&self) -> impl Iterator<Item = Result<Observation>> {
        let settled = self.trials().filter(|(trial, track)| track.is_settled(*trial));
        settled.map(|(trial, _)| self.observation(trial))
    }

    /// A design that asked for an outline of its items is given that, and empty replies, so that it needs no text.
    fn observation(&self, trial: Trial) -> Result<Observation> {
        let track = &self.tracks[trial.track];
        let outline = self.stored_item(trial)?.and_then(|stored| stored.outline);
        let scores: Option<Vec<f64>> = track.marks(trial).iter().map(|mark| mark.score()).collect();
        let measured = match track.answer(trial).zip(scores) {
            Some((answer, scores)) => {
                let reply = if outline.is_some() {
                    Reply::default()
                } else {
                    self.reply(answer.at)?
                };
                Some(Measured { reply, scores })
            }
            None => None,
        };
        let item = match outline {
            Some(outline) => Some(outline),
            None => self.item(trial.track, trial.item)?,
        };
        Ok(Observation {
            item: item.expect("a replay refuses a trial whose item is not stored"),
            arm: trial.arm,
            measured,
        })
    }
}
