//! Interval plots, laid out in per cent of their width so that they fit any screen.

use serde::Serialize;

use super::numbers::{MOST_STRATA, find};
use super::page::Block;
use crate::analysis::{Estimate, Pair, RuleSummary, Unit};
use crate::prereg::{Bound, Condition, Plan, Stat, Stratum};
use crate::summary::Summary;
use crate::words::percent;

#[derive(Serialize)]
pub struct Plot {
    title: String,
    caption: String,
    rows: Vec<Row>,
    ticks: Vec<(f64, String)>,
    /// Where there is no difference.
    neutral: Option<f64>,
    threshold: Option<f64>,
    /// The start and width of the side of the threshold that passes.
    passing: Option<(f64, f64)>,
}

#[derive(Serialize)]
struct Row {
    label: String,
    text: String,
    value: f64,
    interval: Option<(f64, f64)>,
    /// Whether the threshold applies to this row.
    ruled: bool,
}

/// What the horizontal axis measures.
#[derive(Clone, Copy)]
pub enum Axis {
    Difference(Unit),
    Mean(Unit),
    Ratio,
}

impl Plot {
    /// Each row is a label, an estimate, and whether `condition` applies to it.
    pub fn new(
        title: String,
        caption: String,
        axis: Axis,
        rows: Vec<(String, Estimate, bool)>,
        condition: Option<&Condition>,
    ) -> Self {
        let (unit, neutral, signed) = match axis {
            Axis::Difference(unit) => (unit, Some(0.0), true),
            Axis::Mean(unit) => (unit, None, false),
            Axis::Ratio => (Unit::Ratio, Some(1.0), false),
        };
        let show = |value| {
            if signed {
                unit.difference(value)
            } else {
                unit.value(value)
            }
        };
        let threshold = condition.map(|condition| condition.threshold);
        let values = rows
            .iter()
            .flat_map(|(_, estimate, _)| [estimate.value, estimate.lower, estimate.upper])
            .chain([neutral, threshold])
            .flatten();
        let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| {
            (low.min(value), high.max(value))
        });
        let span = if high > low { high - low } else { 0.1 };
        let (low, high) = (low - 0.1 * span, high + 0.1 * span);
        let x = |value: f64| ((value - low) / (high - low) * 1e4).round() / 100.0;

        let power = 10f64.powf(((high - low) / 4.0).log10().floor());
        let step = [1.0, 2.0, 5.0]
            .into_iter()
            .map(|times| times * power)
            .find(|step| (high - low) / step <= 5.0)
            .unwrap_or(10.0 * power);
        let ticks = (0..6)
            .map(|index| ((low / step).ceil() + f64::from(index)) * step)
            .filter(|tick| (4.0..=96.0).contains(&x(*tick)));
        let row = |(label, estimate, ruled): (String, Estimate, bool)| {
            let (value, interval) = (estimate.value?, estimate.lower.zip(estimate.upper));
            let text = format!(
                "{} {}",
                show(value),
                interval.map_or("(no interval)".into(), |_| unit.interval(
                    estimate.lower,
                    estimate.upper,
                    signed
                ))
            );
            Some(Row {
                label,
                text,
                value: x(value),
                interval: interval.map(|(lower, upper)| (x(lower), x(upper))),
                ruled,
            })
        };
        let passing = condition.and_then(|Condition { op, threshold, .. }| {
            match (op.is_met(high, *threshold), op.is_met(low, *threshold)) {
                (true, _) => Some((x(*threshold), 100.0 - x(*threshold))),
                (_, true) => Some((0.0, x(*threshold))),
                _ => None,
            }
        });
        Self {
            title,
            caption,
            ticks: ticks
                .map(|tick| (x(tick), show(tick).replace(".0 pp", " pp").replace(".0%", "%")))
                .collect(),
            rows: rows.into_iter().filter_map(row).collect(),
            neutral: neutral.map(x),
            threshold: threshold.map(x),
            passing,
        }
    }
}

/// A plot for each condition, at its rule's level, and one for each difference in a score that no condition shows.
pub fn of_summary(summary: &Summary, plan: Option<&Plan>) -> Vec<Block> {
    let mut plots = Vec::new();
    let rules = || plan.iter().flat_map(|plan| &plan.rules).zip(summary.rules.values());
    for (rule, decided) in rules() {
        plots.extend(
            rule.when
                .iter()
                .enumerate()
                .filter_map(|(index, condition)| of_condition(summary, decided, index, condition)),
        );
    }
    for (name, track) in &summary.tracks {
        let is_shown = |pair: &Pair| {
            let mut of_pair =
                rules().filter(|(rule, _)| (&rule.arm, rule.against.as_ref()) == (&pair.arm, Some(&pair.against)));
            of_pair.any(|(rule, _)| {
                rule.when.iter().any(|when| {
                    (&when.track, &when.metric) == (name, &pair.metric) && matches!(when.stat, Stat::Diff(_))
                })
            })
        };
        for pair in track
            .numbers
            .iter()
            .flat_map(|numbers| &numbers.pairs)
            .filter(|pair| track.metrics[&pair.metric].is_merit() && !is_shown(pair))
        {
            let row = |label: &str, pair: &Pair| {
                (
                    label.to_owned(),
                    Estimate {
                        value: Some(pair.diff),
                        lower: pair.lower,
                        upper: pair.upper,
                    },
                    false,
                )
            };
            let strata = track.strata.iter().take(MOST_STRATA).filter_map(|(name, stratum)| {
                Some(row(
                    name,
                    find(&stratum.numbers, &pair.arm, &pair.against, &pair.metric)?,
                ))
            });
            let about = &track.metrics[&pair.metric];
            plots.push(Plot::new(
                format!("`{name}.{}`: `{}` minus `{}`", pair.metric, pair.arm, pair.against),
                format!("Estimates with {} intervals.", percent(summary.level.get())),
                Axis::Difference(about.unit),
                [row("all items", pair)].into_iter().chain(strata).collect(),
                None,
            ));
        }
    }
    plots
        .into_iter()
        .filter(|plot| !plot.rows.is_empty())
        .map(Block::Plot)
        .collect()
}

fn of_condition(summary: &Summary, rule: &RuleSummary, index: usize, condition: &Condition) -> Option<Plot> {
    let unit = summary.tracks[&condition.track].metrics.get(&condition.metric)?.unit;
    let (arm, against) = (&rule.arm, rule.against.as_deref().unwrap_or_default());
    let (axis, what, bound) = match condition.stat {
        Stat::Diff(bound) => (Axis::Difference(unit), format!("`{arm}` minus `{against}`"), bound),
        Stat::Ratio(bound) => (Axis::Ratio, format!("`{arm}` over `{against}`"), bound),
        Stat::Mean(bound) => (Axis::Mean(unit), format!("the mean of `{arm}`"), bound),
        Stat::Wins | Stat::Losses => return None,
    };
    let rows = rule.conditions[index].estimates.iter().map(|(stratum, estimate)| {
        let ruled = condition.stratum.covers(stratum.as_ref());
        (stratum.clone().unwrap_or_else(|| "all items".into()), *estimate, ruled)
    });
    let rows = rows.filter(|(.., ruled)| *ruled || !matches!(condition.stratum, Stratum::Named(_)));
    let part = match bound {
        Bound::Estimate => "dot",
        Bound::Lower => "left end of the bar",
        Bound::Upper => "right end of the bar",
    };
    let caption = format!(
        "Estimates with {} intervals. For `{}`, the {part} must lie in the shaded zone.",
        percent(rule.level.get()),
        condition.text
    );
    Some(Plot::new(
        format!("`{}.{}`: {what}", condition.track, condition.metric),
        caption,
        axis,
        rows.take(MOST_STRATA + 1).collect(),
        Some(condition),
    ))
}
