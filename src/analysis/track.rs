//! A track's numbers: each arm's means, and the paired differences.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::Unit;
use super::audited::AuditedPair;
use super::column::Column;
use super::sheet::{Group, Sheet};
use super::voids::Estimate;
use crate::score::Scale;
use crate::stats::judging::OrderEffects;
use crate::stats::{Level, Method};
use crate::trial::Cause;
use crate::words::Prose;

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct TrackSummary {
    /// Items. With looks, those that some arm was asked.
    pub n: usize,
    /// The items that a run to the last look would ask. Absent unless the plan has several looks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub planned: Option<usize>,
    /// How many confirmatory runs its items have given. Absent unless they are held out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_out_uses: Option<usize>,
    /// How many times each arm was asked each item. Absent for a table of scores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<usize>,
    /// The seat's failed attempts by arm and by cause, over all invocations, without those that met a rate limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<IndexMap<String, IndexMap<String, u64>>>")]
    pub failures: Option<IndexMap<String, IndexMap<Cause, u64>>>,
    /// What judged its replies.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub judges: Vec<Prose>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub metrics: IndexMap<String, Metric>,
    /// Absent unless the run is complete.
    #[serde(flatten)]
    pub numbers: Option<Numbers>,
    pub strata: IndexMap<String, Stratum>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Metric {
    pub unit: Unit,
    /// True for a score, and false for what every track measures.
    pub is_score: bool,
    /// Whether a lower value is the better one, as with cost. A pair's `wins` still counts the higher values.
    pub lower_is_better: bool,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Stratum {
    pub n: usize,
    #[serde(flatten)]
    pub numbers: Numbers,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Numbers {
    /// By arm and then by metric. A metric that some trial of the arm did not report is absent.
    pub arms: IndexMap<String, IndexMap<String, ArmMean>>,
    /// Comparisons with the first arm, and those that rules need.
    pub pairs: Vec<Pair>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ArmMean {
    /// Items that were measured.
    pub n: usize,
    pub mean: f64,
    /// Null, like `upper`, where the data give no interval.
    pub lower: Option<f64>,
    pub upper: Option<f64>,
    /// The area under the precision-recall curve, as average precision. Only an `auroc` metric has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub auprc: Option<f64>,
    #[serde(skip)]
    pub method: Method,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Pair {
    pub arm: String,
    pub against: String,
    pub metric: String,
    /// Items that were measured in both arms.
    pub n: usize,
    /// `arm` minus `against`.
    pub diff: f64,
    /// Null, like `upper`, where the data give no interval. It allows for any voids at their worst.
    pub lower: Option<f64>,
    pub upper: Option<f64>,
    /// Items on which `arm` has the higher value.
    pub wins: usize,
    pub losses: usize,
    pub ties: usize,
    /// Two-sided. With voids, the least favourable.
    pub p: Option<f64>,
    pub method: Method,
    /// Absent for a yes/no metric, an `auroc` and a `risk`.
    #[serde(flatten)]
    pub ratio: Option<Ratio>,
    /// Only for a `pairwise` metric, and only if the judge was asked.
    #[serde(flatten)]
    pub order: Option<OrderEffects>,
    /// Only for an audited metric. Its `wins`, `losses` and `ties` stay the judge's.
    #[serde(flatten)]
    pub audit: Option<AuditedPair>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Ratio {
    /// `arm` over `against`. Null unless the mean of `against` is above 0.
    pub ratio: Option<f64>,
    pub ratio_lower: Option<f64>,
    pub ratio_upper: Option<f64>,
}

impl Metric {
    /// Whether a higher value is a better answer.
    pub fn is_merit(&self) -> bool {
        self.is_score && !self.lower_is_better
    }
}

impl Numbers {
    pub fn pair(&self, arm: &str, against: &str, metric: &str) -> Option<&Pair> {
        let mut pairs = self.pairs.iter();
        pairs.find(|pair| pair.arm == arm && pair.against == against && pair.metric == metric)
    }
}

impl TrackSummary {
    /// Adds one metric's numbers. `pairs` are places among the sheet's arms: an arm, and the one it is against.
    pub fn add(
        &mut self,
        sheet: &Sheet,
        name: &str,
        about: Metric,
        column: &Column,
        pairs: &[(usize, usize)],
        level: Level,
    ) {
        if !column.is_reported() {
            return;
        }
        self.metrics.insert(name.to_owned(), about);
        // A run that stopped early may have asked no item of a small stratum.
        let has_numbers = |group: &Group<'_>| group.stratum.is_none() || !group.items.is_empty();
        for group in sheet.groups().filter(has_numbers) {
            let numbers = self.numbers_of(group);
            for (index, arm) in sheet.arms.iter().enumerate() {
                let means = numbers.arms.entry(arm.clone()).or_default();
                if let Some(mean) = ArmMean::of(column, group, index, level) {
                    means.insert(name.to_owned(), mean);
                }
            }
            let pairs = pairs
                .iter()
                .filter_map(|&arms| Pair::of(name, column, group, arms, level));
            numbers.pairs.extend(pairs);
        }
    }

    /// The metrics whose intervals use the `t` method, which reports call approximate.
    pub fn approximate_metrics(&self) -> Vec<&String> {
        let Some(numbers) = &self.numbers else {
            return Vec::new();
        };
        let is_approximate = |metric: &&String| {
            let mut pairs = numbers.pairs.iter().filter(|pair| pair.metric == **metric);
            let mut means = numbers.arms.values().filter_map(|means| means.get(*metric));
            pairs.any(|pair| pair.method == Method::T) || means.any(|mean| mean.method == Method::T)
        };
        self.metrics.keys().filter(is_approximate).collect()
    }

    fn numbers_of(&mut self, group: Group<'_>) -> &mut Numbers {
        let Some(name) = group.stratum else {
            return self.numbers.get_or_insert_default();
        };
        let stratum = self.strata.entry(name.clone()).or_insert_with(|| Stratum {
            n: group.items.len(),
            numbers: Numbers::default(),
        });
        &mut stratum.numbers
    }
}

impl ArmMean {
    fn of(column: &Column, group: Group<'_>, arm: usize, level: Level) -> Option<Self> {
        let found = column.mean(group, arm, level)?;
        let measured = found.measured?;
        let estimate = found.estimate(Estimate::of_mean);
        Some(Self {
            n: measured.n,
            mean: measured.mean,
            lower: estimate.lower,
            upper: estimate.upper,
            auprc: column
                .confidences()
                .and_then(|confidences| confidences.auprc(group, arm)),
            method: measured.method,
        })
    }
}

impl Pair {
    fn of(
        metric: &str,
        column: &Column,
        group: Group<'_>,
        (arm, against): (usize, usize),
        level: Level,
    ) -> Option<Self> {
        let found = column.paired(group, arm, against, level)?;
        let measured = found.measured?;
        let diff = found.estimate(Estimate::of_diff);
        let ratio = found.estimate(Estimate::of_ratio);
        let has_ratio = column.scale() != Scale::YesNo && column.confidences().is_none();
        Some(Self {
            arm: group.sheet.arms[arm].clone(),
            against: group.sheet.arms[against].clone(),
            metric: metric.to_owned(),
            n: measured.n,
            diff: measured.diff,
            lower: diff.lower,
            upper: diff.upper,
            wins: measured.wins,
            losses: measured.losses,
            ties: measured.ties,
            p: found.p(),
            method: measured.method,
            ratio: has_ratio.then_some(Ratio {
                ratio: ratio.value,
                ratio_lower: ratio.lower,
                ratio_upper: ratio.upper,
            }),
            order: column.order_effects(group, arm, against, level),
            audit: column.audit(group, arm, against, level),
        })
    }
}
