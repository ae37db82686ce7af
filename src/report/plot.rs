//! An interval plot, laid out in per cent of its width so that it fits any screen.

use serde::Serialize;

use super::tone::Tone;
use crate::analysis::{Estimate, Unit};
use crate::prereg::Condition;

const MOST_TICKS: u8 = 5;

/// What a plot shows, in the units of its metric.
pub struct Draft<'a> {
    pub title: String,
    pub caption: String,
    pub axis: Axis,
    pub better: Better,
    pub entries: Vec<Entry>,
    /// The condition whose passing side is shaded.
    pub condition: Option<&'a Condition>,
}

pub struct Entry {
    pub label: String,
    pub estimate: Estimate,
    /// Whether the plot's condition applies to this row.
    pub is_ruled: bool,
}

/// What the horizontal axis measures.
#[derive(Clone, Copy, PartialEq)]
pub enum Axis {
    Difference(Unit),
    Mean(Unit),
    Ratio,
}

/// Which end of the axis is the good one.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Better {
    Higher,
    Lower,
    Neither,
}

/// The values at the two ends of an axis.
#[derive(Clone, Copy)]
pub struct Range {
    low: f64,
    high: f64,
}

/// A plot with every value turned into a position.
#[derive(Serialize)]
pub struct Plot {
    title: String,
    caption: String,
    better: Better,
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
    is_ruled: bool,
    /// Good for a gain, and bad for a loss.
    tone: Tone,
    /// Whether the interval leaves "no difference" open.
    may_be_nothing: bool,
}

impl Entry {
    pub fn new(label: impl Into<String>, estimate: Estimate) -> Self {
        Self {
            label: label.into(),
            estimate,
            is_ruled: false,
        }
    }
}

impl Axis {
    fn neutral(self) -> Option<f64> {
        match self {
            Self::Difference(_) => Some(0.0),
            Self::Mean(_) => None,
            Self::Ratio => Some(1.0),
        }
    }

    fn show(self, value: f64) -> String {
        match self {
            Self::Difference(unit) => unit.difference(value),
            Self::Mean(unit) => unit.value(value),
            Self::Ratio => Unit::Ratio.value(value),
        }
    }

    fn show_interval(self, Estimate { lower, upper, .. }: Estimate) -> String {
        match self {
            Self::Difference(unit) => unit.interval(lower, upper, true),
            Self::Mean(unit) => unit.interval(lower, upper, false),
            Self::Ratio => Unit::Ratio.interval(lower, upper, false),
        }
    }
}

impl Range {
    /// The range that holds everything in these plots, with a margin.
    pub fn around<'a>(drafts: impl IntoIterator<Item = &'a Draft<'a>>) -> Self {
        let mut low = f64::MAX;
        let mut high = f64::MIN;
        for value in drafts.into_iter().flat_map(Draft::values) {
            low = low.min(value);
            high = high.max(value);
        }
        let margin = if high > low { (high - low) / 10.0 } else { 0.01 };
        Self {
            low: low - margin,
            high: high + margin,
        }
    }

    /// In per cent of the width, to two decimals.
    fn position(self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low) * 1e4).round() / 100.0
    }

    /// Round values, a step of 1, 2 or 5 times a power of ten apart, whose labels fit within the plot.
    fn ticks(self) -> impl Iterator<Item = f64> {
        let least_step = (self.high - self.low) / f64::from(MOST_TICKS);
        let power = 10f64.powf(least_step.log10().floor());
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|times| times * power);
        let step = steps.find(|step| *step >= least_step).unwrap_or(10.0 * power);
        let first = (self.low / step).ceil();
        (0..=MOST_TICKS)
            .map(move |index| (first + f64::from(index)) * step)
            .filter(move |tick| (4.0..=96.0).contains(&self.position(*tick)))
    }

    fn passing_side(self, condition: &Condition) -> Option<(f64, f64)> {
        let threshold = self.position(condition.threshold);
        if condition.op.is_met(self.high, condition.threshold) {
            Some((threshold, 100.0 - threshold))
        } else if condition.op.is_met(self.low, condition.threshold) {
            Some((0.0, threshold))
        } else {
            None
        }
    }
}

impl Draft<'_> {
    fn values(&self) -> impl Iterator<Item = f64> {
        let threshold = self.condition.map(|condition| condition.threshold);
        let estimates = self.entries.iter().map(|entry| entry.estimate);
        estimates
            .flat_map(|estimate| [estimate.value, estimate.lower, estimate.upper])
            .chain([self.axis.neutral(), threshold])
            .flatten()
    }

    /// Lays it out on a scale of its own.
    pub fn alone(&self) -> Plot {
        self.within(Range::around([self]))
    }

    pub fn within(&self, range: Range) -> Plot {
        let tick = |value| {
            let label = self.axis.show(value).replace(".0 pp", " pp").replace(".0%", "%");
            (range.position(value), label)
        };
        Plot {
            title: self.title.clone(),
            caption: self.caption.clone(),
            better: self.better,
            rows: self.entries.iter().filter_map(|entry| self.row(entry, range)).collect(),
            ticks: range.ticks().map(tick).collect(),
            neutral: self.axis.neutral().map(|neutral| range.position(neutral)),
            threshold: self.condition.map(|condition| range.position(condition.threshold)),
            passing: self.condition.and_then(|condition| range.passing_side(condition)),
        }
    }

    fn row(&self, entry: &Entry, range: Range) -> Option<Row> {
        let value = entry.estimate.value?;
        let interval = entry.estimate.lower.zip(entry.estimate.upper);
        let interval_text = match interval {
            Some(_) => self.axis.show_interval(entry.estimate),
            None => "(no interval)".to_owned(),
        };
        let is_within = |neutral| interval.is_none_or(|(lower, upper)| (lower..=upper).contains(&neutral));
        Some(Row {
            label: entry.label.clone(),
            text: format!("{} {interval_text}", self.axis.show(value)),
            value: range.position(value),
            interval: interval.map(|(lower, upper)| (range.position(lower), range.position(upper))),
            is_ruled: entry.is_ruled,
            tone: self.tone(value),
            may_be_nothing: self.axis.neutral().is_some_and(is_within),
        })
    }

    fn tone(&self, value: f64) -> Tone {
        let Some(neutral) = self.axis.neutral() else {
            return Tone::Plain;
        };
        let gain = match self.better {
            Better::Higher => value - neutral,
            Better::Lower => neutral - value,
            Better::Neither => 0.0,
        };
        if gain > 0.0 {
            Tone::Good
        } else if gain < 0.0 {
            Tone::Bad
        } else {
            Tone::Plain
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draft(better: Better, [lower, value, upper]: [f64; 3]) -> Draft<'static> {
        let estimate = Estimate {
            value: Some(value),
            lower: Some(lower),
            upper: Some(upper),
        };
        Draft {
            title: String::new(),
            caption: String::new(),
            axis: Axis::Difference(Unit::Rate),
            better,
            entries: vec![Entry::new("all items", estimate)],
            condition: None,
        }
    }

    #[test]
    fn plots_that_share_a_range_put_zero_and_their_ticks_in_the_same_places() {
        let drafts = [
            draft(Better::Higher, [0.1, 0.2, 0.3]),
            draft(Better::Higher, [-0.2, -0.1, 0.0]),
        ];
        let range = Range::around(&drafts);
        let [gain, loss] = drafts.map(|draft| draft.within(range));
        // The range is -0.25 to 0.35, so zero is five twelfths of the way along.
        assert_eq!([gain.neutral, loss.neutral], [Some(41.67); 2]);
        assert_eq!(gain.ticks, loss.ticks);
        let labels: Vec<&str> = gain.ticks.iter().map(|(_, label)| label.as_str()).collect();
        assert_eq!(labels, ["-20 pp", "0 pp", "+20 pp"]);
    }

    #[test]
    fn a_rise_is_a_loss_where_lower_is_better() {
        let tone = |better| draft(better, [0.1, 0.2, 0.3]).alone().rows[0].tone;
        assert_eq!(tone(Better::Higher), Tone::Good);
        assert_eq!(tone(Better::Lower), Tone::Bad);
    }
}
