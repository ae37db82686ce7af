//! A paired track's tables.

use indexmap::IndexSet;

use super::page::{Banner, Block, Section, Table, Tone};
use crate::analysis::{Metric, Numbers, Pair, TrackSummary, Unit};
use crate::summary::Summary;
use crate::words::{count, listed, percent};

/// The JSON and the CSV have them all.
pub const MOST_STRATA: usize = 24;

const LONGEST_HEADING: usize = 11;

pub fn section(summary: &Summary, name: &str, track: &TrackSummary) -> Section {
    let held_out = if track.held_out_uses.is_some() { "held-out " } else { "" };
    let mut title = format!("{name}: {}", count(track.n, &format!("{held_out}item|s")));
    title.extend(
        track
            .repeats
            .filter(|repeats| *repeats > 1)
            .map(|repeats| format!(", each asked {repeats} times")),
    );
    title.extend(track.held_out_uses.map(|uses| {
        if uses == 1 {
            ", used once".to_owned()
        } else {
            format!(", used {uses} times")
        }
    }));
    let Some(numbers) = &track.numbers else {
        return Section::new(title, Vec::new());
    };
    let interval = format!("{} interval", percent(summary.level.get()));
    let pairs: IndexSet<_> = numbers
        .pairs
        .iter()
        .map(|pair| (pair.arm.as_str(), pair.against.as_str()))
        .collect();
    let mut blocks = Vec::new();
    for (arm, against) in &pairs {
        let mut rows = Vec::new();
        for (metric, about) in shown(track, numbers) {
            let row = |label: String, numbers: &Numbers| {
                Some(row(label, about, numbers, find(numbers, arm, against, metric)?))
            };
            rows.extend(row(metric.clone(), numbers));
            if track.metrics.keys().next() == Some(metric) {
                rows.extend(
                    track
                        .strata
                        .iter()
                        .take(MOST_STRATA)
                        .filter_map(|(name, stratum)| row(format!("· {name}"), &stratum.numbers)),
                );
            }
            if let Some(pair) = find(numbers, arm, against, metric).filter(|_| about.is_merit()) {
                blocks.push(Block::Tally {
                    label: format!("`{arm}` against `{against}` on `{metric}`"),
                    wins: pair.wins,
                    ties: pair.ties,
                    losses: pair.losses,
                });
            }
        }
        // Long names would be cut up to fit a terminal.
        let is_long = arm.chars().count().max(against.chars().count()) > LONGEST_HEADING;
        blocks.extend(is_long.then(|| Block::Text(format!("A is `{against}`, and B is `{arm}`."))));
        let (against, arm) = if is_long { ("A", "B") } else { (*against, *arm) };
        blocks.push(Block::Table(Table::new(
            &["", against, arm, "difference", &interval, "wins", "losses"],
            1,
            rows,
        )));
    }
    if pairs.is_empty() {
        let means = numbers.arms.iter().flat_map(|(arm, means)| {
            shown(track, numbers).filter_map(move |(metric, about)| Some((arm, metric, about.unit, means.get(metric)?)))
        });
        let rows = means.map(|(arm, metric, unit, mean)| {
            vec![
                arm.clone(),
                metric.clone(),
                unit.value(mean.mean),
                unit.interval(mean.lower, mean.upper, false),
            ]
        });
        blocks.push(Block::Table(Table::new(&["arm", "metric", "mean", &interval], 2, rows)));
    }
    blocks.extend(approximate_note(track, numbers).map(Block::Text));
    if ["wrong", "cant_tell"]
        .iter()
        .all(|metric| track.metrics.contains_key(*metric))
    {
        blocks.push(Block::Text(
            "`wrong` is a wrong answer; `cant_tell` is \"can't tell\" on a claim that was determined.".into(),
        ));
    }
    if track.strata.len() > MOST_STRATA {
        blocks.push(Block::Text(format!(
            "This shows {MOST_STRATA} of {} strata; `--json` has them all.",
            track.strata.len()
        )));
    }
    Section::new(title, blocks)
}

/// Names the metrics in the table whose intervals do not keep their level exactly.
fn approximate_note(track: &TrackSummary, numbers: &Numbers) -> Option<String> {
    let mut approximate = track.approximate_metrics();
    approximate.retain(|metric| shown(track, numbers).any(|(name, _)| name == *metric));
    (!approximate.is_empty()).then(|| format!("The intervals for {} are approximate.", listed(approximate)))
}

pub fn find<'a>(numbers: &'a Numbers, arm: &str, against: &str, metric: &str) -> Option<&'a Pair> {
    numbers
        .pairs
        .iter()
        .find(|pair| (pair.arm.as_str(), pair.against.as_str(), pair.metric.as_str()) == (arm, against, metric))
}

/// Every score, and each other metric unless it is zero throughout.
fn shown<'a>(track: &'a TrackSummary, numbers: &'a Numbers) -> impl Iterator<Item = (&'a String, &'a Metric)> {
    let is_used = |metric: &String| {
        numbers
            .arms
            .values()
            .filter_map(|means| means.get(metric))
            .any(|mean| mean.mean != 0.0)
    };
    track
        .metrics
        .iter()
        .filter(move |(metric, about)| about.is_score || is_used(metric))
}

/// Where less is better, a higher value is no win to a reader, so the tally is left out.
fn row(label: String, about: &Metric, numbers: &Numbers, pair: &Pair) -> Vec<String> {
    let mean = |arm: &String| {
        numbers.arms[arm]
            .get(&pair.metric)
            .map(|mean| about.unit.value(mean.mean))
            .unwrap_or_default()
    };
    let tally = |number: usize| {
        if about.lower_is_better {
            String::new()
        } else {
            number.to_string()
        }
    };
    let interval = about.unit.interval(pair.lower, pair.upper, true);
    vec![
        label,
        mean(&pair.against),
        mean(&pair.arm),
        about.unit.difference(pair.diff),
        interval,
        tally(pair.wins),
        tally(pair.losses),
    ]
}

/// With no rule there is no decision, and still something to say of each score.
pub fn without_rules(summary: &Summary) -> Banner {
    let mut lines = Vec::new();
    for track in summary.tracks.values() {
        for pair in track
            .numbers
            .iter()
            .flat_map(|numbers| &numbers.pairs)
            .filter(|pair| track.metrics[&pair.metric].is_merit())
        {
            lines.push(finding(pair, track.metrics[&pair.metric].unit));
        }
    }
    let headline = if summary.cost.is_some() {
        "The plan has no ship rule, so nothing is decided."
    } else {
        "Nothing was planned beforehand, so nothing is decided."
    };
    Banner {
        word: "MEASURED".into(),
        tone: Tone::Plain,
        headline: headline.into(),
        blocks: vec![Block::List(lines)],
    }
}

fn finding(pair: &Pair, unit: Unit) -> String {
    let (
        Pair {
            arm, against, metric, ..
        },
        show,
    ) = (pair, |value| unit.difference(value));
    match pair.lower.zip(pair.upper) {
        Some((lower, upper)) if lower > 0.0 || upper < 0.0 => {
            let side = if lower > 0.0 { "higher" } else { "lower" };
            format!(
                "`{arm}` is {side} than `{against}` on `{metric}`: between {} and {}.",
                show(lower),
                show(upper)
            )
        }
        Some((lower, upper)) => format!(
            "No difference between `{arm}` and `{against}` was detected on `{metric}`, which does not show that there is none: it may be from {} to {}.",
            show(lower),
            show(upper)
        ),
        None => format!("`{arm}` against `{against}` on `{metric}`: the data give no interval."),
    }
}
