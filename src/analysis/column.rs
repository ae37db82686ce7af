//! One metric's values on a sheet's items, and the estimator that goes with them.

use super::audited::{AuditedPair, Labelled};
use super::cells::Cells;
use super::comparisons::Comparisons;
use super::confidence::Confidences;
use super::sheet::{Group, Sheet};
use super::voids::WithVoids;
use crate::looks::Looks;
use crate::prereg::{Measure, Track};
use crate::score::{Figure, Scale};
use crate::stats::judging::OrderEffects;
use crate::stats::{ItemResult, Level, Mean, Paired};

/// Where an analysis gets its values. Tracks are given by their places in the plan.
pub trait Measurements {
    fn sheet(&self, track: usize) -> Sheet;

    /// Columns are made one at a time, as a large run's are large.
    fn column(&self, track: usize, measure: Measure) -> Column;

    /// None unless the values are those of a run that may stop early.
    fn looks(&self) -> Option<&Looks>;
}

/// Each way of estimating a metric is a variant. Tables, rules and looks read a metric only through the methods below.
pub enum Column {
    /// Every trial has a value, and an arm's figure is their mean.
    Averaged(Cells),
    /// The same, where two replies to one item differ by at most `widest_gap`.
    Loss { cells: Cells, widest_gap: f64 },
    /// An AUROC or a risk, which is no mean of the trials' values.
    Confidence(Confidences),
    /// A judge compared the arms' replies, so one arm alone has no figure.
    Compared(Comparisons),
    /// People's labels correct the figures of `judged`.
    Audited { judged: Box<Self>, labelled: Labelled },
}

impl Column {
    /// The column of one of a track's measures. `cells` gives the trials' values on any measure of that track.
    pub fn new(track: &Track, measure: Measure, cells: impl Fn(Measure) -> Cells) -> Self {
        let Measure::Score(metric) = measure else {
            return Self::Averaged(cells(measure));
        };
        let name = &track.metrics.keys()[metric];
        match track.metrics[metric].figure(name) {
            Figure::Mean => Self::Averaged(cells(measure)),
            Figure::MeanLoss { widest_gap } => Self::Loss {
                cells: cells(measure),
                widest_gap,
            },
            Figure::Confidence { statistic, positives } => {
                let positives = track
                    .measure(&positives)
                    .expect("a checked plan has the metric that `of` names");
                Self::Confidence(Confidences::new(
                    statistic,
                    &cells(measure),
                    &cells(positives),
                    &cells(Measure::NoAnswer),
                ))
            }
        }
    }

    pub fn scale(&self) -> Scale {
        match self {
            Self::Averaged(cells) | Self::Loss { cells, .. } => cells.scale,
            Self::Confidence(confidences) => confidences.scale,
            Self::Compared(_) | Self::Audited { .. } => Scale::YesNo,
        }
    }

    /// Whether any arm reports this metric.
    pub fn is_reported(&self) -> bool {
        match self {
            Self::Averaged(cells) => cells.by_arm.iter().any(Option::is_some),
            Self::Loss { .. } | Self::Confidence(_) | Self::Compared(_) | Self::Audited { .. } => true,
        }
    }

    /// One arm's figure. None if the arm has none on this metric.
    pub fn mean(&self, group: Group<'_>, arm: usize, level: Level) -> Option<WithVoids<Mean>> {
        let group = group.asked_of(&[arm]);
        match self {
            Self::Averaged(cells) | Self::Loss { cells, .. } => cells.mean(group, arm, level),
            Self::Confidence(confidences) => Some(confidences.mean(group, arm, level)),
            Self::Compared(_) => None,
            Self::Audited { judged, .. } if matches!(**judged, Self::Compared(_)) => None,
            Self::Audited { labelled, .. } => labelled.mean(group, arm, level),
        }
    }

    /// `arm` minus `against`. None if the two cannot be compared on this metric.
    pub fn paired(&self, group: Group<'_>, arm: usize, against: usize, level: Level) -> Option<WithVoids<Paired>> {
        let group = group.asked_of(&[arm, against]);
        match self {
            Self::Averaged(cells) => cells.paired(group, arm, against, level),
            Self::Loss { cells, widest_gap } => cells.paired_within(*widest_gap, group, [arm, against], level),
            Self::Confidence(confidences) => Some(confidences.paired(group, arm, against, level)),
            Self::Compared(comparisons) => comparisons.paired(group, arm, against, level),
            Self::Audited { judged, labelled } => {
                let uncorrected = judged.paired(group, arm, against, level)?.measured?;
                labelled.paired(group, arm, uncorrected, level)
            }
        }
    }

    /// The items that both arms were measured on, each with the result that a pair's `wins` and `losses` count.
    pub fn item_results(&self, group: Group<'_>, arm: usize, against: usize) -> Vec<(usize, ItemResult)> {
        let group = group.asked_of(&[arm, against]);
        match self {
            Self::Averaged(cells) | Self::Loss { cells, .. } => cells.item_results(group, arm, against),
            Self::Confidence(confidences) => confidences.item_results(group, arm, against),
            Self::Compared(comparisons) => comparisons.item_results(group, arm, against),
            Self::Audited { judged, .. } => judged.item_results(group, arm, against),
        }
    }

    /// How far a `pairwise` judge's verdicts on these arms depend on the order of the replies.
    pub(super) fn order_effects(
        &self,
        group: Group<'_>,
        arm: usize,
        against: usize,
        level: Level,
    ) -> Option<OrderEffects> {
        match self {
            Self::Averaged(_) | Self::Loss { .. } | Self::Confidence(_) => None,
            Self::Compared(comparisons) => comparisons.order_effects(group, arm, against, level),
            Self::Audited { judged, .. } => judged.order_effects(group, arm, against, level),
        }
    }

    /// What an audit adds to the comparison of these arms.
    pub(super) fn audit(&self, group: Group<'_>, arm: usize, against: usize, level: Level) -> Option<AuditedPair> {
        let Self::Audited { judged, labelled } = self else {
            return None;
        };
        labelled.describe(group, &judged.paired(group, arm, against, level)?)
    }

    /// The trials' values, if an arm's figure is their mean.
    pub(super) fn cells(&self) -> Option<&Cells> {
        if let Self::Averaged(cells) | Self::Loss { cells, .. } = self {
            Some(cells)
        } else {
            None
        }
    }

    /// The trials' confidences, if this is an AUROC or a risk.
    pub(super) fn confidences(&self) -> Option<&Confidences> {
        if let Self::Confidence(confidences) = self {
            Some(confidences)
        } else {
            None
        }
    }
}
