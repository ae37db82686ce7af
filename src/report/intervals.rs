//! Which interval plots a comparison of arms gets. Plots of one metric share a scale.

use super::numbers::MOST_STRATA;
use super::page::Block;
use super::plot::{Axis, Better, Draft, Entry, Range};
use crate::analysis::{Estimate, Metric, Pair};
use crate::prereg::{Bound, Condition, Rule, Stat, Stratum};
use crate::summary::Summary;
use crate::words::percent;

const WHOLE_TRACK: &str = "all items";

/// A plot for each condition, at its rule's level, and one for each difference in a score that no condition shows.
pub fn plots(summary: &Summary, rules: &[Rule]) -> Vec<Block> {
    let mut drafts: Vec<(&str, Draft<'_>)> = Vec::new();
    for rule in rules {
        for (index, condition) in rule.when.iter().enumerate() {
            if let Some(draft) = of_condition(summary, rule, index) {
                drafts.push((&condition.metric, draft));
            }
        }
    }
    for (name, track) in &summary.tracks {
        for pair in track.numbers.iter().flat_map(|numbers| &numbers.pairs) {
            let is_plotted = rules.iter().any(|rule| has_condition_on_difference(rule, name, pair));
            if track.metrics[&pair.metric].is_merit() && !is_plotted {
                drafts.push((&pair.metric, of_pair(summary, name, pair)));
            }
        }
    }
    drafts.retain(|(_, draft)| draft.entries.iter().any(|entry| entry.estimate.value.is_some()));

    let mut plots = Vec::new();
    for (metric, draft) in &drafts {
        let alike = drafts
            .iter()
            .filter(|(its_metric, other)| its_metric == metric && other.axis == draft.axis);
        let range = Range::around(alike.map(|(_, other)| other));
        plots.push(Block::Plot(draft.within(range)));
    }
    plots
}

fn has_condition_on_difference(rule: &Rule, track: &str, pair: &Pair) -> bool {
    let is_on_difference = |condition: &Condition| {
        condition.track == track && condition.metric == pair.metric && matches!(condition.stat, Stat::Diff(_))
    };
    rule.arm == pair.arm && rule.against.as_ref() == Some(&pair.against) && rule.when.iter().any(is_on_difference)
}

fn better(about: &Metric) -> Better {
    if about.lower_is_better {
        Better::Lower
    } else {
        Better::Higher
    }
}

fn of_pair(summary: &Summary, track_name: &str, pair: &Pair) -> Draft<'static> {
    let track = &summary.tracks[track_name];
    let about = &track.metrics[&pair.metric];
    let estimate = |pair: &Pair| Estimate {
        value: Some(pair.diff),
        lower: pair.lower,
        upper: pair.upper,
    };
    let mut entries = vec![Entry::new(WHOLE_TRACK, estimate(pair))];
    entries.extend(judge_alone(summary, pair));
    for (name, stratum) in track.strata.iter().take(MOST_STRATA) {
        if let Some(within) = stratum.numbers.pair(&pair.arm, &pair.against, &pair.metric) {
            entries.push(Entry::new(name, estimate(within)));
        }
    }
    Draft {
        title: format!(
            "`{track_name}.{}`: `{}` minus `{}`",
            pair.metric, pair.arm, pair.against
        ),
        caption: format!("Estimates with {} intervals.", percent(summary.level.get())),
        axis: Axis::Difference(about.unit),
        better: better(about),
        entries,
        condition: None,
    }
}

/// An audited difference as it was before the labels corrected it, over the whole track.
fn judge_alone(summary: &Summary, pair: &Pair) -> Option<Entry> {
    let alone = &pair.audit.as_ref()?.judge_only;
    let estimate = Estimate {
        value: Some(alone.diff),
        lower: alone.lower,
        upper: alone.upper,
    };
    let label = format!("the judge alone, at {}", percent(summary.level.get()));
    Some(Entry::new(label, estimate))
}

fn of_condition<'a>(summary: &Summary, rule: &'a Rule, index: usize) -> Option<Draft<'a>> {
    let condition = &rule.when[index];
    let decided = &summary.rules[&rule.name];
    let about = summary.tracks.get(&condition.track)?.metrics.get(&condition.metric)?;
    let arm = &rule.arm;
    let against = rule.against.as_deref().unwrap_or_default();
    let (axis, quantity) = match condition.stat {
        Stat::Diff(_) => (Axis::Difference(about.unit), format!("`{arm}` minus `{against}`")),
        Stat::Ratio(_) => (Axis::Ratio, format!("`{arm}` over `{against}`")),
        Stat::Mean(_) => (Axis::Mean(about.unit), format!("the mean of `{arm}`")),
        Stat::Wins | Stat::Losses => return None,
    };
    let mut entries = Vec::new();
    for (stratum, estimate) in &decided.conditions[index].estimates {
        let is_ruled = condition.stratum.covers(stratum.as_ref());
        let is_about_another_stratum = matches!(condition.stratum, Stratum::Named(_)) && !is_ruled;
        if !is_about_another_stratum && entries.len() <= MOST_STRATA {
            entries.push(Entry {
                is_ruled,
                ..Entry::new(stratum.as_deref().unwrap_or(WHOLE_TRACK), *estimate)
            });
        }
    }
    let numbers = summary.tracks[&condition.track].numbers.as_ref()?;
    if let (Stat::Diff(_), Some(pair)) = (condition.stat, numbers.pair(arm, against, &condition.metric)) {
        entries.extend(judge_alone(summary, pair));
    }
    let part = match condition.stat.bound() {
        Bound::Estimate => "dot",
        Bound::Lower => "left end of the bar",
        Bound::Upper => "right end of the bar",
    };
    Some(Draft {
        title: format!("`{}.{}`: {quantity}", condition.track, condition.metric),
        caption: format!(
            "Estimates with {} intervals. To pass `{}`, the {part} must lie in the shaded zone.",
            percent(decided.level.get()),
            condition.text
        ),
        axis,
        better: better(about),
        entries,
        condition: Some(condition),
    })
}
