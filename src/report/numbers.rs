//! A paired track's tables.

use indexmap::IndexSet;

use super::page::{Block, Cell, Section, Table};
use super::tally::Tally;
use crate::analysis::{Metric, Numbers, TrackSummary, Unit};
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
    if let Some(planned) = track.planned.filter(|planned| *planned > track.n) {
        title += &format!(" of the {} planned", count(planned, ""));
    }
    match track.repeats {
        Some(2) => title += ", each asked twice",
        Some(repeats @ 3..) => title += &format!(", each asked {repeats} times"),
        _ => {}
    }
    match track.held_out_uses {
        Some(1) => title + ", used once",
        Some(uses) => title + &format!(", used {uses} times"),
        None => title,
    }
}

/// Every score, and each other metric unless it is zero throughout.
fn shown_metrics(track: &TrackSummary) -> impl Iterator<Item = (&String, &Metric)> {
    let is_used = |metric: &String| {
        let arms = track.numbers.iter().flat_map(|numbers| numbers.arms.values());
        arms.filter_map(|means| means.get(metric)).any(|mean| mean.mean != 0.0)
    };
    let metrics = track.metrics.iter();
    metrics.filter(move |(metric, about)| about.is_score || is_used(metric))
}

/// The metrics whose wins and losses are worth counting. Time and cost differ a little on every item.
pub fn counted_metrics(track: &TrackSummary) -> impl Iterator<Item = (&String, &Metric)> {
    shown_metrics(track).filter(|(_, about)| about.is_score || about.unit == Unit::Rate)
}

impl Tables<'_> {
    /// A row for each metric, and under the first a row for each stratum.
    fn of_pair(&self, arm: &str, against: &str) -> Vec<Block> {
        let mut blocks = vec![Block::Aside(format!(
            "`{arm}` against `{against}`. A win is an item on which `{arm}` scored higher, \
             and pp means percentage points."
        ))];
        let mut head = ["", against, arm, "difference", &self.interval, "wins", "losses"];
        let has_long_name = [arm, against].iter().any(|name| name.chars().count() > LONGEST_HEADING);
        if has_long_name {
            blocks.push(Block::Text(format!("A is `{against}`, and B is `{arm}`.")));
            head[1..3].copy_from_slice(&["A", "B"]);
        }
        let mut table = Table::new(&head, 1, []);
        for (index, (metric, about)) in shown_metrics(self.track).enumerate() {
            table.rows.extend(self.row([arm, against], metric, about, None));
            if index == 0 {
                let strata = self.track.strata.keys().take(MOST_STRATA);
                table
                    .rows
                    .extend(strata.filter_map(|name| self.row([arm, against], metric, about, Some(name))));
            }
        }
        blocks.push(Block::Table(table));
        let pairs = self
            .numbers
            .pairs
            .iter()
            .filter(|pair| pair.arm == arm && pair.against == against);
        blocks.extend(pairs.flat_map(super::judged::notes).map(Block::Text));
        for (metric, about) in counted_metrics(self.track) {
            if let Some(pair) = self.numbers.pair(arm, against, metric) {
                blocks.push(Block::Tally(Tally::new(self.name, None, pair, about)));
            }
        }
        blocks
    }

    fn row(&self, [arm, against]: [&str; 2], metric: &str, about: &Metric, stratum: Option<&str>) -> Option<Vec<Cell>> {
        let (label, numbers) = match stratum {
            Some(name) => (format!("· {name}"), &self.track.strata[name].numbers),
            None => (metric.to_owned(), self.numbers),
        };
        let pair = numbers.pair(arm, against, metric)?;
        let mean = |arm: &str| {
            let mean = numbers.arms.get(arm).and_then(|means| means.get(metric));
            mean.map(|mean| about.unit.value(mean.mean)).unwrap_or_default()
        };
        let figures = [
            label,
            mean(against),
            mean(arm),
            about.unit.difference(pair.diff),
            about.unit.interval(pair.lower, pair.upper, true),
        ];
        let mut cells = Vec::from(figures.map(Cell::from));
        // `wins` counts higher values. Where less is better that is no win to a reader, so the counts are left out.
        if about.is_merit() {
            let [wins, _, losses] = Tally::new(self.name, stratum, pair, about).counts;
            cells.extend([wins, losses].map(|counted| Cell {
                text: count(counted.items, ""),
                link: Some(counted.link),
            }));
        } else {
            cells.extend([Cell::default(), Cell::default()]);
        }
        Some(cells)
    }

    /// The table of a track that has one arm.
    fn of_means(&self) -> Block {
        let mut rows = Vec::new();
        for (arm, means) in &self.numbers.arms {
            for (metric, about) in shown_metrics(self.track) {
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

    /// None unless the metric is an AUROC.
    fn precision_and_recall(&self, metric: &str) -> Option<String> {
        let mut areas = Vec::new();
        for (arm, means) in &self.numbers.arms {
            let area = means.get(metric)?.auprc?;
            areas.push(format!("{} for `{arm}`", Unit::Number.value(area)));
        }
        Some(format!(
            "`{metric}` is an AUROC: 0.5 is chance and 1 is perfect. The area under the precision-recall curve is {}.",
            areas.join(", ")
        ))
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        let mut approximate = self.track.approximate_metrics();
        approximate.retain(|metric| shown_metrics(self.track).any(|(shown, _)| shown == *metric));
        match approximate.as_slice() {
            [] => {}
            [only] => notes.push(format!("The interval for `{only}` is approximate.")),
            several => notes.push(format!("The intervals for {} are approximate.", listed(several))),
        }
        notes.extend(
            self.track
                .metrics
                .keys()
                .filter_map(|metric| self.precision_and_recall(metric)),
        );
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
