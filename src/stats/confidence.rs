//! AUROC and selective risk: how well a reply's confidence tells right from wrong.
//!
//! Neither is a mean over items. The jackknife gives each item a value such that it is one, and the bound for a metric
//! with limits then applies to those values.

use super::{Estimator, Interval, ItemResult, Limits, Mean, Paired, Values};

/// One arm's reply to one item.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    /// Minus infinity for a trial with no answer.
    pub confidence: f64,
    /// Whether the reply is right, or the item is one of those to be detected.
    pub is_positive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ConfidenceStatistic {
    /// The chance that a positive has a higher confidence than a negative. A tie counts half.
    Auroc,
    /// The share of negatives among the replies whose confidence is at least the threshold.
    Risk { threshold: f64 },
}

/// What one item adds to its arm's figure.
#[derive(Clone, Copy)]
struct Contribution {
    /// From 0 to 1. Its mean over the item's class is the arm's figure.
    value: f64,
    /// How many items that class has: the positives, the negatives, or those at or above the threshold.
    class_size: usize,
}

/// One arm's figure as a mean of one value for each item.
struct Jackknife {
    figure: f64,
    values: Vec<f64>,
    limits: Limits,
}

impl ConfidenceStatistic {
    /// One arm's figure. None for an AUROC with under two items in a class, and for a risk with no answered item.
    ///
    /// This chooses the estimator's `values` itself, as [`Self::paired`] does.
    pub fn of_arm(self, predictions: &[Prediction], mut estimator: Estimator<'_>) -> Option<Mean> {
        let contributions = self.contributions(predictions);
        if self != Self::Auroc && estimator.clusters.is_none() {
            let errors: Vec<f64> = contributions.iter().flatten().map(|part| part.value).collect();
            estimator.values = Values::YesNo;
            return estimator.mean(&errors);
        }
        let jackknife = Jackknife::new(&contributions)?;
        estimator.values = Values::Between(jackknife.limits);
        let found = estimator.mean(&jackknife.values)?;
        Some(Mean {
            mean: jackknife.figure,
            interval: found.interval.map(|interval| clipped(interval, Limits::RATE)),
            ..found
        })
    }

    /// The arm minus the control, on the same items in the same order. None if a class has under two items.
    pub fn paired(self, control: &[Prediction], arm: &[Prediction], mut estimator: Estimator<'_>) -> Option<Paired> {
        let of_control = Jackknife::new(&self.contributions(control))?;
        let of_arm = Jackknife::new(&self.contributions(arm))?;
        estimator.values = Values::Between(Limits {
            low: of_arm.limits.low - of_control.limits.high,
            high: of_arm.limits.high - of_control.limits.low,
        });
        let side_by_side = of_arm.values.iter().zip(&of_control.values);
        let differences: Vec<f64> = side_by_side.map(|(arm, control)| arm - control).collect();
        let found = estimator.difference(&differences)?;

        let results = self.item_results(control, arm);
        let count = |wanted| results.iter().filter(|&&result| result == wanted).count();
        let range = Limits::RATE.of_difference();
        Some(Paired {
            interval: found.interval.map(|interval| clipped(interval, range)),
            wins: count(ItemResult::Win),
            losses: count(ItemResult::Loss),
            ties: count(ItemResult::Tie),
            ..found
        })
    }

    /// A win is an item that the arm ranks better, or for a risk, one on which only the arm is confidently wrong.
    pub fn item_results(self, control: &[Prediction], arm: &[Prediction]) -> Vec<ItemResult> {
        let values = |predictions| -> Vec<f64> {
            let contributions = self.contributions(predictions).into_iter();
            contributions.map(|part| part.map_or(0.0, |part| part.value)).collect()
        };
        ItemResult::of_each(&values(control), &values(arm)).collect()
    }

    /// None for an item that the figure leaves out.
    fn contributions(self, predictions: &[Prediction]) -> Vec<Option<Contribution>> {
        match self {
            Self::Auroc => shares_ranked_rightly(predictions),
            Self::Risk { threshold } => errors_among_answered(predictions, threshold),
        }
    }
}

impl Jackknife {
    /// None if a class has under two items.
    fn new(contributions: &[Option<Contribution>]) -> Option<Self> {
        let counted = || contributions.iter().flatten();
        let smallest_class = counted().map(|part| part.class_size).min()?;
        if smallest_class < 2 {
            return None;
        }
        let figure = counted().map(|part| part.value).sum::<f64>() / counted().count() as f64;
        let other_items = (contributions.len() - 1) as f64;
        let stretched =
            |value: f64, class_size: usize| figure + other_items * (value - figure) / (class_size - 1) as f64;
        let value_of = |part: &Option<Contribution>| part.map_or(figure, |part| stretched(part.value, part.class_size));
        Some(Self {
            figure,
            values: contributions.iter().map(value_of).collect(),
            limits: Limits {
                low: stretched(0.0, smallest_class),
                high: stretched(1.0, smallest_class),
            },
        })
    }
}

/// For each item, the share of the other class that it is rightly ordered against.
fn shares_ranked_rightly(predictions: &[Prediction]) -> Vec<Option<Contribution>> {
    let positives = sorted_confidences(predictions, true);
    let negatives = sorted_confidences(predictions, false);
    if positives.is_empty() || negatives.is_empty() {
        return vec![None; predictions.len()];
    }
    let contribution = |prediction: &Prediction| {
        if prediction.is_positive {
            Contribution {
                value: share_below(&negatives, prediction.confidence),
                class_size: positives.len(),
            }
        } else {
            Contribution {
                value: 1.0 - share_below(&positives, prediction.confidence),
                class_size: negatives.len(),
            }
        }
    };
    predictions.iter().map(contribution).map(Some).collect()
}

fn errors_among_answered(predictions: &[Prediction], threshold: f64) -> Vec<Option<Contribution>> {
    let is_answered = |prediction: &Prediction| prediction.confidence >= threshold;
    let answered = predictions.iter().filter(|prediction| is_answered(prediction)).count();
    let contribution = |prediction: &Prediction| {
        is_answered(prediction).then_some(Contribution {
            value: (!prediction.is_positive).into(),
            class_size: answered,
        })
    };
    predictions.iter().map(contribution).collect()
}

/// The area under the precision-recall curve, as average precision: for each positive, the share of positives among
/// the items with at least its confidence. None without a positive.
pub fn average_precision(predictions: &[Prediction]) -> Option<f64> {
    let positives = sorted_confidences(predictions, true);
    let negatives = sorted_confidences(predictions, false);
    let precision_at = |&confidence: &f64| {
        let at_least = |sorted: &[f64]| (sorted.len() - sorted.partition_point(|&other| other < confidence)) as f64;
        at_least(&positives) / (at_least(&positives) + at_least(&negatives))
    };
    let total: f64 = positives.iter().map(precision_at).sum();
    (!positives.is_empty()).then(|| total / positives.len() as f64)
}

fn sorted_confidences(predictions: &[Prediction], of_positives: bool) -> Vec<f64> {
    let class = predictions.iter().filter(|one| one.is_positive == of_positives);
    let mut confidences: Vec<f64> = class.map(|one| one.confidence).collect();
    confidences.sort_by(f64::total_cmp);
    confidences
}

/// The share of `sorted` that is below `confidence`. A tie counts half.
fn share_below(sorted: &[f64], confidence: f64) -> f64 {
    let below = sorted.partition_point(|&other| other < confidence);
    let below_or_tied = sorted.partition_point(|&other| other <= confidence);
    (below + below_or_tied) as f64 / (2 * sorted.len()) as f64
}

fn clipped(interval: Interval, range: Limits) -> Interval {
    Interval {
        lower: interval.lower.clamp(range.low, range.high),
        upper: interval.upper.clamp(range.low, range.high),
    }
}

#[cfg(test)]
mod tests;
