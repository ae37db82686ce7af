//! What a report says of a run's looks.

use super::page::Block;
use crate::analysis::{Decision, RuleSummary};
use crate::summary::Summary;
use crate::words::{count, percent};

/// Why a rule's intervals are at a stricter level than the plan's, if they are.
pub fn level_of_rule(summary: &Summary, rule: &RuleSummary) -> Option<Block> {
    let level = percent(rule.level.get());
    let rules = summary.rules.len();
    let look = summary.looks.as_ref().zip(rule.look);
    Some(Block::Text(match (look, rules) {
        (None, 1) => return None,
        (None, _) => {
            format!("This rule uses {level} intervals, because the plan's {rules} rules share one error rate.")
        }
        (Some((looks, _)), 1) => format!(
            "This rule uses {level} intervals, because its {} looks share one error rate.",
            looks.planned
        ),
        (Some((looks, look)), _) => format!(
            "This rule was decided at look {look} of {}. It uses {level} intervals, because the looks and the plan's \
             {rules} rules share one error rate.",
            looks.planned
        ),
    }))
}

/// Where the run stopped, what that saved, and how to read an early estimate.
pub fn stopping(summary: &Summary) -> Option<Block> {
    let looks = summary.looks.as_ref()?;
    let saved = count(looks.calls_saved, "call|s");
    let mut text = if looks.taken < looks.planned {
        format!(
            "The run stopped at look {} of {}, which saved about {saved}.",
            looks.taken, looks.planned
        )
    } else if looks.calls_saved > 0 {
        format!("The run went on to its last look. Arms that were decided early left it, which saved about {saved}.")
    } else {
        "The run went on to its last look.".to_owned()
    };
    let is_early = |rule: &&RuleSummary| rule.look.is_some_and(|look| look < looks.planned);
    let early: Vec<&RuleSummary> = summary.rules.values().filter(is_early).collect();
    if early.iter().any(|rule| rule.outcome == Decision::Ship) {
        text += " An early estimate tends to overstate the gain, so rely on the interval.";
    } else if !early.is_empty() {
        text += " An early estimate tends to overstate the gain or the loss, so rely on the interval.";
    }
    Some(Block::Text(text))
}
