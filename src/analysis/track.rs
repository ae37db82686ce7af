//! A track's numbers: each arm's means, and the paired differences.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::Unit;
use super::sheet::{Column, Estimate, Sheet, View};
use crate::score::Scale;
use crate::stats::{Level, Method};

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct TrackSummary {
    /// Items.
    pub n: usize,
    /// How many confirmatory runs its items have given. Absent unless they are held out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_out_uses: Option<usize>,
    /// How many times each arm was asked each item. Absent for a table of scores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<usize>,
    /// What judged its replies.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub judges: Vec<String>,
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
    /// A win is a higher value all the same.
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
    /// Null, like `upper`, where the data give no interval. It holds however any voids would have scored.
    pub lower: Option<f64>,
    pub upper: Option<f64>,
    /// Items on which `arm` has the higher value.
    pub wins: usize,
    pub losses: usize,
    pub ties: usize,
    /// Two-sided. With voids, the least favourable.
    pub p: Option<f64>,
    #[schemars(extend("enum" = ["exact", "t"]))]
    pub method: &'static str,
    /// Absent for a yes/no metric.
    #[serde(flatten)]
    pub ratio: Option<Ratio>,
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
        if column.cells.iter().all(Option::is_none) {
            return;
        }
        self.metrics.insert(name.to_owned(), about);
        let add = |numbers: &mut Numbers, stratum| {
            numbers.add(sheet, name, column.scale, sheet.view(column, stratum), pairs, level)
        };
        add(self.numbers.get_or_insert_default(), None);
        for (stratum, items) in &sheet.strata {
            let entry = self.strata.entry(stratum.clone()).or_insert_with(|| Stratum {
                n: items.len(),
                numbers: Numbers::default(),
            });
            add(&mut entry.numbers, Some(stratum));
        }
    }
}

impl Numbers {
    fn add(
        &mut self,
        sheet: &Sheet,
        metric: &str,
        scale: Scale,
        view: View<'_>,
        pairs: &[(usize, usize)],
        level: Level,
    ) {
        for (index, arm) in sheet.arms.iter().enumerate() {
            let means = self.arms.entry(arm.clone()).or_default();
            let Some(found) = view.mean(index, level) else { continue };
            let Estimate { lower, upper, .. } = found.estimate(Estimate::of_mean);
            means.extend(found.measured.map(|mean| {
                (
                    metric.to_owned(),
                    ArmMean {
                        n: mean.n,
                        mean: mean.mean,
                        lower,
                        upper,
                    },
                )
            }));
        }
        for (arm, against) in pairs {
            let Some(found) = view.paired(*arm, *against, level) else {
                continue;
            };
            let Some(measured) = &found.measured else { continue };
            let (diff, ratio) = (found.estimate(Estimate::of_diff), found.estimate(Estimate::of_ratio));
            let p = found.ends().and_then(|(worst, best)| {
                if worst.diff * best.diff < 0.0 {
                    Some(1.0)
                } else {
                    Some(worst.p?.max(best.p?))
                }
            });
            self.pairs.push(Pair {
                arm: sheet.arms[*arm].clone(),
                against: sheet.arms[*against].clone(),
                metric: metric.to_owned(),
                n: measured.n,
                diff: measured.diff,
                lower: diff.lower,
                upper: diff.upper,
                wins: measured.wins,
                losses: measured.losses,
                ties: measured.ties,
                p,
                method: if view.method() == Method::Exact { "exact" } else { "t" },
                ratio: (scale != Scale::YesNo).then_some(Ratio {
                    ratio: ratio.value,
                    ratio_lower: ratio.lower,
                    ratio_upper: ratio.upper,
                }),
            });
        }
    }
}
