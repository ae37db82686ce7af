//! A paired track's tables.

use indexmap::IndexSet;

use super::page::{Block, Comparison, Section, Table};
use crate::analysis::{Metric, Numbers, Pair, TrackSummary};
use crate::summary::Summary;
use crate::words::{count, listed, percent};

/// The JSON and the CSV have them all.
pub const MOST_STRATA: usize = 24;

/// A longer arm name would be cut up to fit a terminal, so its column is headed A or B.
const LONGEST_HEADING: usize = 11;

/// The tables of one track.
struct Tables<'a> {
    name: &'a str,
    track: &'a TrackSummary,
    numbers: &'a Numbers,
    /// The heading of the intervals' column.
    interval: String,
}

pub fn section(summary: &Summary, name: &str, track: &TrackSummary) -> Section {
    let Some(numbers) = &track.numbers else {
        return Section::new(title(name, track), Vec::new());
    };
    let tables = Tables {
        name,
        track,
        numbers,
        interval: format!("{} interval", percent(summary.level.get())),
    };
    let pairs: IndexSet<_> = numbers.pairs.iter().map(|pair| (&pair.arm, &pair.against)).collect();
    let mut blocks = Vec::new();
    for (arm, against) in &pairs {
        blocks.extend(tables.of_pair(arm, against));
    }
    if pairs.is_empty() {
        blocks.push(tables.of_means());
    }
    blocks.extend(tables.notes().into_iter().map(Block::Text));
    Section::new(title(name, track), blocks)
}

fn title(name: &str, track: &TrackSummary) -> String {
    let noun = if track.held_out_uses.is_some() {
        "held-out item|s"
    } else {
        "item|s"
    };
    let mut title = format!("{name}: {}", count(track.n, noun));
    if let Some(repeats @ 2..) = track.repeats {
        title += &format!(", each asked {repeats} times");
    }
    match track.held_out_uses {
        Some(1) => title + ", used once",
        Some(uses) => title + &format!(", used {uses} times"),
        None => title,
    }
}

impl Tables<'_> {
    /// Every score, and each other metric unless it is zero throughout.
    fn metrics(&self) -> impl Iterator<Item = (&String, &Metric)> {
        let is_used = |metric: &String| {
            let mut means = self.numbers.arms.values().filter_map(|means| means.get(metric));
            means.any(|mean| mean.mean != 0.0)
        };
        let metrics = self.track.metrics.iter();
        metrics.filter(move |(metric, about)| about.is_score || is_used(metric))
    }

    /// A row for each metric, and under the first a row for each stratum.
    fn of_pair(&self, arm: &str, against: &str) -> Vec<Block> {
        let mut blocks = Vec::new();
        let mut head = ["", against, arm, "difference", &self.interval, "wins", "losses"];
        let has_long_name = [arm, against].iter().any(|name| name.chars().count() > LONGEST_HEADING);
        if has_long_name {
            blocks.push(Block::Text(format!("A is `{against}`, and B is `{arm}`.")));
            head[1..3].copy_from_slice(&["A", "B"]);
        }
        let mut table = Table::new(&head, 1, []);
        for (index, (metric, about)) in self.metrics().enumerate() {
            let Some(pair) = self.numbers.pair(arm, against, metric) else {
                continue;
            };
            table.rows.push(row(metric.clone(), about, self.numbers, pair));
            table.comparisons.push(self.comparison(pair, None));
            if about.is_merit() {
                blocks.push(Block::Tally {
                    comparison: self.comparison(pair, None),
                    wins: pair.wins,
                    ties: pair.ties,
                    losses: pair.losses,
                });
            }
            let strata_shown = if index == 0 { MOST_STRATA } else { 0 };
            for (name, stratum) in self.track.strata.iter().take(strata_shown) {
                let Some(pair) = stratum.numbers.pair(arm, against, metric) else {
                    continue;
                };
                table.rows.push(row(format!("· {name}"), about, &stratum.numbers, pair));
                table.comparisons.push(self.comparison(pair, Some(name)));
            }
        }
        blocks.push(Block::Table(table));
        blocks
    }

    fn comparison(&self, pair: &Pair, stratum: Option<&String>) -> Comparison {
        Comparison {
            track: self.name.to_owned(),
            arm: pair.arm.clone(),
            against: pair.against.clone(),
            metric: pair.metric.clone(),
            stratum: stratum.cloned(),
        }
    }

    /// The table of a track that has one arm.
    fn of_means(&self) -> Block {
        let mut rows = Vec::new();
        for (arm, means) in &self.numbers.arms {
            for (metric, about) in self.metrics() {
                let Some(mean) = means.get(metric) else { continue };
                rows.push(vec![
                    arm.clone(),
                    metric.clone(),
                    about.unit.value(mean.mean),
                    about.unit.interval(mean.lower, mean.upper, false),
                ]);
            }
        }
        Block::Table(Table::new(&["arm", "metric", "mean", &self.interval], 2, rows))
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        let mut approximate = self.track.approximate_metrics();
        approximate.retain(|metric| self.metrics().any(|(shown, _)| shown == *metric));
        match approximate.as_slice() {
            [] => {}
            [only] => notes.push(format!("The interval for `{only}` is approximate.")),
            several => notes.push(format!("The intervals for {} are approximate.", listed(several))),
        }
        let has_metric = |metric: &str| self.track.metrics.contains_key(metric);
        if has_metric("wrong") && has_metric("cant_tell") {
            notes.push(
                "`wrong` counts wrong answers. `cant_tell` counts \"can't tell\" where there was a definite answer."
                    .to_owned(),
            );
        }
        let strata = self.track.strata.len();
        if strata > MOST_STRATA {
            notes.push(format!(
                "This shows {MOST_STRATA} of {strata} strata; `--json` has them all."
            ));
        }
        notes
    }
}

fn row(label: String, about: &Metric, numbers: &Numbers, pair: &Pair) -> Vec<String> {
    let mean = |arm: &String| {
        let mean = numbers.arms.get(arm).and_then(|means| means.get(&pair.metric));
        mean.map(|mean| about.unit.value(mean.mean)).unwrap_or_default()
    };
    // `wins` counts higher values. Where less is better that is no win to a reader, so the counts are left out.
    let tally = |items: usize| {
        if about.lower_is_better {
            String::new()
        } else {
            count(items, "")
        }
    };
    vec![
        label,
        mean(&pair.against),
        mean(&pair.arm),
        about.unit.difference(pair.diff),
        about.unit.interval(pair.lower, pair.upper, true),
        tally(pair.wins),
        tally(pair.losses),
    ]
}
