//! What leads a report: each rule's decision, or why the run has none.

use super::headline::{self, Scope};
use super::looks;
use super::page::{Banner, Block, sentence};
use super::tone::Tone;
use crate::analysis::{Decision, RuleSummary};
use crate::journal::Status;
use crate::prereg::{Plan, Rule};
use crate::summary::{Summary, VoidGroup};
use crate::words::{count, list};

pub fn unfinished(summary: &Summary, plan: Option<&Plan>) -> Banner {
    let mut blocks: Vec<Block> = summary.causes.iter().flat_map(cause).collect();
    if plan.is_some() {
        let trials = summary.trials;
        blocks.push(Block::Text(format!(
            "So far, of {}: {} with a stored reply, and {} scored.",
            count(trials.planned, "trial|s"),
            count(trials.answered, ""),
            count(trials.scored, "")
        )));
    }
    blocks.extend(next_step(summary));
    let (word, tone) = if summary.status == Status::Void {
        ("VOID", Tone::Bad)
    } else {
        ("INCOMPLETE", Tone::Wary)
    };
    let stopped = summary.stopped.as_deref().unwrap_or_default();
    Banner {
        word: word.to_owned(),
        tone,
        headline: sentence(&format!("No result: {stopped}")),
        blocks,
    }
}

/// Which endpoint failed and how, and what it said.
pub fn cause(group: &VoidGroup) -> [Block; 2] {
    let mut failure = format!("`{}` {}", group.endpoint, group.cause);
    if group.count > 0 {
        failure += &format!(", on {}", count(group.count, "trial|s"));
    }
    [
        Block::Text(failure + &group.on_items() + ":"),
        Block::Quote(group.said.to_string()),
    ]
}

pub fn stale(summary: &Summary) -> Option<Banner> {
    if summary.stale.is_empty() {
        return None;
    }
    Some(Banner {
        word: "STALE".to_owned(),
        tone: Tone::Bad,
        headline: format!(
            "This result no longer sets flags, because files under test have changed since the run: {}.",
            list(&summary.stale, ", ")
        ),
        blocks: next_step(summary).into_iter().collect(),
    })
}

fn next_step(summary: &Summary) -> Option<Block> {
    summary.next.as_deref().map(|next| Block::Text(next.to_owned()))
}

pub fn decision(summary: &Summary, rule: &Rule) -> Banner {
    let decided = &summary.rules[&rule.name];
    let mut blocks = vec![Block::Text(verdict(&rule.name, decided))];
    for condition in &decided.conditions {
        blocks.push(Block::Check {
            passed: condition.holds,
            text: condition.text.clone(),
            reason: condition.reason.as_deref().unwrap_or_default().to_owned(),
        });
        if let Some(advice) = &condition.advice {
            blocks.push(Block::Text(advice.to_string()));
        }
    }
    blocks.extend(looks::level_of_rule(summary, decided));
    blocks.extend(earlier_rule(summary, rule).map(Block::Text));
    blocks.extend(standing(summary).map(Block::Text));
    let ships = decided.outcome == Decision::Ship;
    let deviations = summary.notices.deviations().len();
    if ships && deviations > 0 {
        blocks.push(Block::Text(format!(
            "Read the {} below before relying on this.",
            count(deviations, "deviation|s")
        )));
    }
    let (word, tone) = match (summary.gates(), ships) {
        (true, true) => ("SHIP", Tone::Good),
        (true, false) => ("HOLD", Tone::Wary),
        (false, true) => ("WOULD SHIP", Tone::Plain),
        (false, false) => ("WOULD HOLD", Tone::Plain),
    };
    Banner {
        word: word.to_owned(),
        tone,
        headline: headline::of_rule(summary, rule),
        blocks,
    }
}

/// If several rules are met, only the first sets the flags.
fn earlier_rule(summary: &Summary, rule: &Rule) -> Option<String> {
    let (name, first) = summary.shipping()?;
    let is_passed_over = summary.rules[&rule.name].outcome == Decision::Ship && first.arm != rule.arm;
    is_passed_over.then(|| {
        format!(
            "Rule `{name}` is also met and comes first, so `{}` sets the flags.",
            first.arm
        )
    })
}

/// What has become of the decision since the run. A stale one has a banner of its own.
fn standing(summary: &Summary) -> Option<String> {
    if let Some(closed) = &summary.closed {
        let day = closed.at.strftime("%Y-%m-%d");
        Some(sentence(&format!(
            "This decision is final. It was closed on {day}: {}",
            closed.reason
        )))
    } else if summary.superseded {
        Some("The plan was amended after this run, so this result sets no flags.".to_owned())
    } else {
        None
    }
}

/// The line that introduces a rule's conditions.
fn verdict(name: &str, rule: &RuleSummary) -> String {
    let all_passed = rule.conditions.iter().all(|condition| condition.holds);
    if rule.outcome == Decision::Ship {
        format!("Rule `{name}` is met:")
    } else if all_passed {
        format!(
            "Rule `{name}` is not met, although its conditions passed, because {}.",
            rule.reason
        )
    } else {
        format!("Rule `{name}` is not met:")
    }
}

/// With no rule there is no decision, and still something to say of each score.
pub fn without_rules(summary: &Summary, plan: Option<&Plan>) -> Banner {
    let mut findings = scores_in_words(summary);
    let undecided = if plan.is_some() {
        "The plan has no ship rule, so nothing is decided."
    } else {
        "Nothing was planned beforehand, so nothing is decided."
    };
    let mut banner = Banner {
        word: "MEASURED".to_owned(),
        tone: Tone::Plain,
        headline: undecided.to_owned(),
        blocks: Vec::new(),
    };
    if !findings.is_empty() {
        banner.headline = findings.remove(0);
        banner.blocks = vec![Block::List(findings), Block::Text(undecided.to_owned())];
    }
    banner
}

/// A sentence for each score and pair of arms, or for each score of a track with one arm.
fn scores_in_words(summary: &Summary) -> Vec<String> {
    let mut sentences = Vec::new();
    for (name, track) in &summary.tracks {
        let Some(numbers) = &track.numbers else { continue };
        let has_merit = track.metrics.values().any(|about| about.is_merit());
        for (metric, about) in &track.metrics {
            let is_main = if has_merit { about.is_merit() } else { about.is_score };
            if !is_main {
                continue;
            }
            let Some(scope) = Scope::new(summary, name, None, metric) else {
                continue;
            };
            let pairs = numbers.pairs.iter().filter(|pair| pair.metric == *metric);
            sentences.extend(pairs.map(|pair| scope.describe_pair(pair)));
            if numbers.pairs.is_empty() {
                sentences.extend(numbers.arms.keys().filter_map(|arm| scope.describe_arm(arm)));
            }
        }
    }
    sentences
}
