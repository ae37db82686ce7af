//! What the people who label are given. Nothing in it tells the arms apart, or holds a verdict.

use serde_json::json;

use crate::error::Result;
use crate::journal::Run;
use crate::prereg::{Audit, digest};
use crate::score::{LabelKind, ShownReply, rubric};
use crate::trial::column::ANSWER;
use crate::trial::{Item, Round};

pub struct Assignment {
    /// Tells this audit from any other, and stays the same as its labels come in.
    pub id: String,
    pub kind: LabelKind,
    pub rubric: String,
    pub tasks: Vec<Task>,
}

pub struct Task {
    pub key: String,
    pub item: Item,
    /// One reply to label, or `a` and `b`.
    pub replies: Vec<ShownReply>,
}

impl Assignment {
    /// The tasks that still have no label.
    pub fn of(run: &Run, audit: Audit) -> Result<Self> {
        let track = &run.plan.tracks[audit.track];
        let mut tasks = Vec::new();
        for (key, task) in run.state.audit.open_tasks() {
            let arms = task.arms.iter().filter_map(|name| track.arm(name));
            let arms: Vec<usize> = arms.take(audit.kind.reply_columns().len()).collect();
            let (item, replies) = shown(run, audit, task.item, &arms)?;
            tasks.push(Task {
                key: key.clone(),
                item,
                replies,
            });
        }
        let scorer = &track.metrics[audit.metric];
        let mut id = digest(&json!(run.state.audit.draw));
        id.truncate(8);
        Ok(Self {
            id,
            kind: audit.kind,
            rubric: rubric(
                &track.metrics.keys()[audit.metric],
                scorer.judge(),
                scorer.reads(ANSWER),
            ),
            tasks,
        })
    }
}

/// An item, and these arms' replies to it.
pub(super) fn shown(run: &Run, audit: Audit, index: usize, arms: &[usize]) -> Result<(Item, Vec<ShownReply>)> {
    let item = run.state.item(audit.track, index)?;
    let item = item.expect("a replay refuses a draw of an item that has no replies");
    let judge = run.plan.tracks[audit.track].metrics[audit.metric].judge();
    let round = Round {
        track: audit.track,
        item: index,
        repeat: 0,
    };
    let mut replies = Vec::new();
    for &arm in arms {
        replies.push(ShownReply::new(judge, &item, &run.state.replies(round.trial(arm))?));
    }
    Ok((item, replies))
}
