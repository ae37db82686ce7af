//! Reads records back by their offsets, for the text that replay does not keep.

use std::fs::File;
use std::os::unix::fs::FileExt;

use super::{Answer, AnswerState, Answered, Failed, Offset, Record, RunState, chain};
use crate::design::{Measured, Observation};
use crate::error::{Error, Result};
use crate::trial::{Item, Reply};

/// A run of many shards has more files than a process may keep open.
const MOST_OPEN_FILES: usize = 64;

impl RunState {
    fn record(&self, at: Offset) -> Result<Record> {
        let path = &self.files[at.file as usize];
        let read = || -> std::io::Result<Record> {
            let mut open = self.open.borrow_mut();
            if !open.contains_key(&at.file) {
                if open.len() >= MOST_OPEN_FILES {
                    open.clear();
                }
                open.insert(at.file, File::open(path)?);
            }
            let mut line = vec![0; at.len as usize];
            open[&at.file].read_exact_at(&mut line, at.start.into())?;
            Ok(chain::parse(&mut line)?)
        };
        read().map_err(|error| Error::damaged(path, format!("this journal changed while it was read: {error}")))
    }

    fn moved(&self, at: Offset) -> Error {
        Error::damaged(&self.files[at.file as usize], "this journal changed while it was read")
    }

    pub fn item(&self, track: usize, index: usize) -> Result<Option<Item>> {
        let Some(stored) = self.tracks[track].items()[index] else {
            return Ok(None);
        };
        match self.record(stored.at)? {
            Record::Item { columns, .. } => Ok(Some(columns)),
            _ => Err(self.moved(stored.at)),
        }
    }

    pub fn answered(&self, answer: &Answer) -> Result<Answered> {
        match self.record(answer.at)? {
            Record::Answer(answered) => Ok(answered),
            _ => Err(self.moved(answer.at)),
        }
    }

    pub fn verdict(&self, at: Offset) -> Result<Reply> {
        match self.record(at)? {
            Record::Verdict { reply, .. } => Ok(reply),
            _ => Err(self.moved(at)),
        }
    }

    pub fn failed(&self, at: Offset) -> Result<Failed> {
        match self.record(at)? {
            Record::Void { failed, .. } => Ok(failed),
            _ => Err(self.moved(at)),
        }
    }

    /// The settled trials, as a design is told of them.
    pub fn observations(&self) -> impl Iterator<Item = Result<Observation>> {
        self.trials()
            .filter(|(trial, log)| log.is_settled(*trial))
            .map(|(trial, log)| {
                let scores: Option<Vec<f64>> = log.marks(trial).iter().map(|mark| mark.score()).collect();
                let measured = match (log.slot(trial), scores) {
                    (AnswerState::Answered(answer), Some(scores)) => Some(Measured {
                        reply: self.answered(&answer)?.reply.unwrap_or_default(),
                        scores,
                    }),
                    _ => None,
                };
                let item = self
                    .item(trial.track, trial.item)?
                    .expect("replay refuses a trial whose item is not stored");
                Ok(Observation {
                    item,
                    arm: trial.arm,
                    measured,
                })
            })
    }
}
