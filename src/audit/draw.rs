//! Draws the items that people will label. It has no input but the seal and the verdicts, so it cannot be tried again.

use serde_json::json;

use super::assignment::shown;
use crate::analysis::judged_scores;
use crate::error::Result;
use crate::journal::{AuditDraw, AuditTask, Run};
use crate::prereg::{Audit, digest};
use crate::score::LabelKind;
use crate::stats::Draw;
use crate::trial::Round;

/// So many hex digits make it very unlikely that two tasks share a key.
const KEY_DIGITS: usize = 16;

pub fn draw(run: &Run, audit: Audit) -> Result<AuditDraw> {
    let verdicts = judged_scores(run, audit);
    let scores: Vec<_> = verdicts
        .iter()
        .map(|item| item.map(|judge| [judge.control, judge.arm]))
        .collect();
    // The plan's hash leaves out the budget, so that amending it does not give another draw.
    let seed = digest(&json!([run.stored.snapshot.plan_hash(), scores]));
    let mut draw = AuditDraw::default();
    for (item, judge) in verdicts.into_iter().enumerate() {
        let Some(judge) = judge else {
            draw.voids.push(item);
            continue;
        };
        let mut stream = Draw::new(&format!("audit {seed}"), 0, item as u64);
        if !audit.rate.draws(judge, &mut stream) {
            continue;
        }
        draw.items.push(item);
        for arms in arms_to_label(run, audit, item, &mut stream)? {
            let names = arms
                .iter()
                .map(|&arm| run.plan.tracks[audit.track].arms[arm].name.clone());
            let arms: Vec<String> = names.collect();
            // With the run's name in it, a file of labels fits no other run. The letter keeps a spreadsheet from
            // taking the key for a number.
            let hash = digest(&json!([seed, run.name(), item, arms]));
            draw.tasks
                .insert(format!("k{}", &hash[..KEY_DIGITS]), AuditTask { item, arms });
        }
    }
    Ok(draw)
}

/// The arms of each task that a drawn item needs. No answer needs no label, and identical replies share one.
fn arms_to_label(run: &Run, audit: Audit, item: usize, stream: &mut Draw) -> Result<Vec<Vec<usize>>> {
    let round = Round {
        track: audit.track,
        item,
        repeat: 0,
    };
    let has_answer = |arm: &usize| {
        let answer = run.state.tracks[audit.track].answer(round.trial(*arm));
        answer.is_some_and(|answer| answer.no_answer.is_none())
    };
    let mut arms: Vec<usize> = [0, 1].into_iter().filter(has_answer).collect();
    let (_, replies) = shown(run, audit, item, &arms)?;
    let are_identical = matches!(&replies[..], [one, other] if one == other);
    Ok(match audit.kind {
        LabelKind::YesNo if are_identical => vec![arms],
        LabelKind::YesNo => arms.into_iter().map(|arm| vec![arm]).collect(),
        LabelKind::Preference if are_identical || arms.len() < 2 => Vec::new(),
        LabelKind::Preference => {
            stream.shuffle(&mut arms);
            vec![arms]
        }
    })
}
