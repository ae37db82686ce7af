//! t intervals over items that may come in clusters.
//!
//! The variance is the CR2 estimator, with the degrees of freedom of Bell and McCaffrey (2002), Survey Methodology
//! 28(2). When each item is its own cluster, these are the ordinary t test's.

use indexmap::IndexMap;

use super::beta::{t_beyond, t_critical};
use super::{Interval, Level};

/// A difference or a standard error below this share of the largest score is rounding, not a measurement.
pub(super) const NOISE: f64 = 1e-12;

/// How the items are grouped, and what follows from that alone.
pub(super) struct Sample {
    /// Each item's cluster, as an index into `sizes`.
    cluster_of: Vec<usize>,
    sizes: Vec<f64>,
    df: f64,
    critical: f64,
    level: Level,
    /// [`NOISE`] in the scores' own unit.
    noise: f64,
}

/// An interval for a mean, and the p-value of its being 0.
pub(super) type Inference = (Interval, f64);

impl Sample {
    /// None with a single cluster, which says nothing of how clusters vary.
    pub(super) fn new(n: usize, clusters: Option<&[u32]>, largest: f64, level: Level) -> Option<Self> {
        let (cluster_of, sizes) = clusters.map_or_else(|| ((0..n).collect(), vec![1.0; n]), numbered);
        assert_eq!(cluster_of.len(), n, "each item has one cluster");
        if sizes.len() < 2 {
            return None;
        }
        // (Σk)² - Σk² is summed as its cross terms, as the two would cancel when one cluster holds nearly everything.
        let (mut sum, mut k_before) = (0.0, 0.0);
        for size in &sizes {
            let share = size / n as f64;
            let k = share * size / (n as f64 - size);
            sum += share * share + 2.0 * k * k_before;
            k_before += k;
        }
        let df = 1.0 / sum;
        Some(Self {
            cluster_of,
            sizes,
            df,
            critical: t_critical(level.tail(), df),
            level,
            noise: NOISE * largest,
        })
    }

    /// None when the values do not vary, since an interval of no width would pass any margin.
    pub(super) fn unbounded(&self, values: &[f64], mean: f64) -> Option<Inference> {
        let se = self.standard_error(values, mean)?;
        let interval = Interval::finite(mean - self.critical * se, mean + self.critical * se)?;
        Some((interval, t_beyond(mean / se, self.df)))
    }

    /// For values from `least` to 1. An outcome that no unit showed may still have the chance 1 - tail^(1/units),
    /// so the interval reaches at least as far as that much of either limit would move the mean.
    pub(super) fn bounded(&self, values: &[f64], mean: f64, least: f64) -> Inference {
        let (units, (t, p)) = match self.unbounded(values, mean) {
            Some(inference) => (values.len() as f64, inference),
            None => (
                self.sizes.len() as f64,
                (
                    Interval {
                        lower: mean,
                        upper: mean,
                    },
                    0.0,
                ),
            ),
        };
        let kept = self.level.tail().powf(1.0 / units);
        let lower = t.lower.min(least + (mean - least) * kept).max(least);
        let upper = t.upper.max(1.0 - (1.0 - mean) * kept).min(1.0);
        (
            Interval { lower, upper },
            p.max(2.0 * (1.0 + mean.abs()).powf(-units)).min(1.0),
        )
    }

    /// Fieller (1954), doi:10.1111/j.2517-6161.1954.tb00159.x, solved for the distance from `ratio` to keep its digits.
    pub(super) fn fieller(&self, control: &[f64], control_mean: f64, arm: &[f64], ratio: f64) -> Option<Interval> {
        let residuals: Vec<f64> = arm
            .iter()
            .zip(control)
            .map(|(arm, control)| arm - ratio * control)
            .collect();
        let reach = self.critical * self.standard_error(&residuals, 0.0)? / control_mean;
        let (control, residuals) = (self.totals(control, control_mean), self.totals(&residuals, 0.0));
        let scale = (self.critical / control_mean).powi(2);
        let curvature = 1.0 - scale * self.covariance(&control, &control);
        let shift = scale * self.covariance(&control, &residuals);
        let root = (shift * shift + curvature * reach * reach).sqrt();
        Interval::finite(ratio - (shift + root) / curvature, ratio - (shift - root) / curvature)
            .filter(|_| curvature > 0.0)
    }

    fn standard_error(&self, values: &[f64], mean: f64) -> Option<f64> {
        let totals = self.totals(values, mean);
        Some(self.covariance(&totals, &totals).sqrt()).filter(|se| se.is_finite() && *se > self.noise)
    }

    /// Each cluster's sum of deviations from `mean`.
    fn totals(&self, values: &[f64], mean: f64) -> Vec<f64> {
        let mut totals = vec![0.0; self.sizes.len()];
        for (value, &cluster) in values.iter().zip(&self.cluster_of) {
            totals[cluster] += value - mean;
        }
        totals
    }

    /// The covariance of two means, from their [`Self::totals`].
    fn covariance(&self, x: &[f64], y: &[f64]) -> f64 {
        let n = self.cluster_of.len() as f64;
        x.iter()
            .zip(y)
            .zip(&self.sizes)
            .map(|((x, y), size)| x * y / (n - size))
            .sum::<f64>()
            / n
    }
}

/// Each item's cluster, counted from 0 in order of appearance, and the clusters' sizes.
fn numbered(clusters: &[u32]) -> (Vec<usize>, Vec<f64>) {
    let mut sizes = IndexMap::new();
    let number = |cluster: &u32| {
        let entry = sizes.entry(*cluster);
        let index = entry.index();
        *entry.or_insert(0.0) += 1.0;
        index
    };
    (clusters.iter().map(number).collect(), sizes.into_values().collect())
}
