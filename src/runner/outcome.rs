//! Turns a seat's reply into its record: scored, no answer, or void.

use std::collections::BTreeMap;

use super::call::Asked;
use crate::journal::Answered;
use crate::prereg::Plan;
use crate::score::{ScoringContext, Step};
use crate::trial::{Reply, Void};

/// The fields of a JSON reply that a track reads.
pub fn wanted_fields(plan: &Plan, track: usize) -> &'static [&'static str] {
    if plan.tracks[track].is_lookup() {
        &["text", "links"]
    } else {
        plan.design.wanted_fields()
    }
}

/// `reply` is `None` if the trial overran its time. A void comes with the reply that could not be read.
pub fn answered(
    plan: &Plan,
    background: &ScoringContext,
    asked: &Asked,
    reply: Option<Reply>,
    seconds: f64,
) -> Result<Answered, (Void, Box<Reply>)> {
    let no_answer = no_answer(plan, asked.trial.track, reply.as_ref());
    let (mut scores, mut note) = (BTreeMap::new(), None);
    for (metric, scorer) in &plan.tracks[asked.trial.track].metrics {
        let step = match reply.as_ref().filter(|_| no_answer.is_none()) {
            Some(reply) => scorer
                .score(&asked.item, std::slice::from_ref(reply), background)
                .map_err(|void| (void, Box::new(reply.clone())))?,
            None => Step::Scored {
                score: scorer.score_of_no_answer(&asked.item),
                note: None,
                nothing_read: false,
            },
        };
        if let Step::Scored { score, note: seen, .. } = step {
            scores.insert(metric.clone(), score);
            note = note.or(seen);
        }
    }
    Ok(Answered {
        trial: asked.trial.place(plan),
        seconds: (seconds * 1e6).round() / 1e6,
        no_answer,
        scores,
        note,
        reply,
    })
}

fn no_answer(plan: &Plan, track: usize, reply: Option<&Reply>) -> Option<String> {
    let limits = plan.budget.per_item;
    let Some(reply) = reply else {
        return Some("it overran `per_item.time`".into());
    };
    let has_field = |name: &&str| reply.fields.get(*name).is_some_and(|value| !value.is_null());
    if limits
        .tokens
        .zip(reply.usage)
        .is_some_and(|(limit, usage)| usage.total() > limit)
    {
        Some("it overran `per_item.tokens`".into())
    } else if limits
        .tool_calls
        .is_some_and(|limit| reply.tool_calls().len() as u64 > limit)
    {
        Some("it overran `per_item.tool_calls`".into())
    } else if reply.text.is_empty()
        && reply.tool_calls().is_empty()
        && !wanted_fields(plan, track).iter().any(has_field)
    {
        Some(
            if reply.cut_off {
                "it reached its token limit before any text"
            } else {
                "it gave no text and no tool call"
            }
            .into(),
        )
    } else {
        None
    }
}
