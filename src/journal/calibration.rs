//! The verdicts that judges gave on labelled rows, and what came of each check.

use std::collections::HashMap;

use serde_json::Value;

use super::files::Offset;
use super::record::Calibrated;
use super::shard::Shard;
use super::start::Start;

/// One check of one metric's judge. It counts only for the shard and the judge that it was made with.
pub struct JudgeCheck {
    pub track: usize,
    pub metric: usize,
    shard: Option<Shard>,
    replacement: Option<Value>,
    /// By row and order: the verdict, and the record of what the judge said.
    pub verdicts: HashMap<(usize, usize), (f64, Offset)>,
    /// `None` while verdicts are missing.
    pub outcome: Option<Calibrated>,
}

/// A run's checks, in the order in which they began.
#[derive(Default)]
pub struct JudgeChecks(Vec<JudgeCheck>);

impl JudgeCheck {
    pub fn has_passed(&self) -> bool {
        self.outcome.as_ref().is_some_and(|outcome| outcome.passed)
    }

    pub fn has_failed(&self) -> bool {
        self.outcome.as_ref().is_some_and(|outcome| !outcome.passed)
    }

    /// Whether the other check is of the same metric and the same judge, in any shard.
    pub fn is_of_same_judge(&self, other: &Self) -> bool {
        (self.track, self.metric, &self.replacement) == (other.track, other.metric, &other.replacement)
    }

    fn counts_for(&self, track: usize, metric: usize, start: &Start) -> bool {
        (self.track, self.metric, self.shard, &self.replacement) == (track, metric, start.shard, &start.judge)
    }
}

impl JudgeChecks {
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &JudgeCheck> {
        self.0.iter()
    }

    /// The check that an invocation goes on with, or relies on. After one that failed, it must begin another.
    pub fn current(&self, track: usize, metric: usize, start: &Start) -> Option<&JudgeCheck> {
        let last = self.0.iter().rfind(|check| check.counts_for(track, metric, start))?;
        (!last.has_failed()).then_some(last)
    }

    /// The check that an invocation's next record belongs to.
    pub(super) fn open(&mut self, track: usize, metric: usize, start: &Start) -> &mut JudgeCheck {
        let is_open = |check: &JudgeCheck| check.counts_for(track, metric, start) && check.outcome.is_none();
        let place = self.0.iter().rposition(is_open).unwrap_or_else(|| {
            self.0.push(JudgeCheck {
                track,
                metric,
                shard: start.shard,
                replacement: start.judge.clone(),
                verdicts: HashMap::new(),
                outcome: None,
            });
            self.0.len() - 1
        });
        &mut self.0[place]
    }
}
