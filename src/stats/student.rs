//! The parts of a t interval over items that may come in clusters.
//!
//! The variance is the CR2 estimator, with the degrees of freedom of Bell and McCaffrey (2002), Survey Methodology
//! 28(2). When each item is its own cluster, these are the ordinary t test's.

use super::Level;
use super::beta::{t_beyond, t_critical};
use super::units::Units;

/// A difference or a standard error below this share of the largest score is rounding, not a measurement.
pub(super) const NOISE: f64 = 1e-12;

/// What follows from the grouping of the items and the level, whatever the values are.
pub(super) struct Student {
    pub units: Units,
    pub level: Level,
    /// [`NOISE`] in the scores' own unit.
    pub noise: f64,
    degrees_of_freedom: f64,
    critical: f64,
}

/// How the units vary around their mean. Both figures are 0 if they do not vary.
#[derive(Clone, Copy, Default)]
pub(super) struct Spread {
    pub standard_error: f64,
    /// The skewness of the mean. It is positive when the long tail is on the high side.
    skew: f64,
}

/// How far an interval reaches on each side of its estimate.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub below: f64,
    pub above: f64,
}

impl Student {
    /// None with a single unit, which says nothing of how units vary. `largest` is the size of the largest score.
    pub(super) fn new(items: usize, clusters: Option<&[u32]>, largest: f64, level: Level) -> Option<Self> {
        let units = Units::new(items, clusters);
        if units.sizes.len() < 2 {
            return None;
        }
        let degrees_of_freedom = degrees_of_freedom(&units);
        Some(Self {
            units,
            level,
            noise: NOISE * largest,
            degrees_of_freedom,
            critical: t_critical(level.tail(), degrees_of_freedom),
        })
    }

    /// None if the values are so large that their variance overflows.
    pub(super) fn spread(&self, values: &[f64], mean: f64) -> Option<Spread> {
        let totals = self.units.totals(values, mean);
        let standard_error = self.covariance(&totals, &totals).sqrt();
        if !standard_error.is_finite() {
            return None;
        }
        if standard_error <= self.noise {
            return Some(Spread::default());
        }
        let norm = totals.iter().map(|total| total * total).sum::<f64>().sqrt();
        let skew = totals.iter().map(|total| (total / norm).powi(3)).sum();
        Some(Spread { standard_error, skew })
    }

    /// The reach of the plain t interval.
    pub(super) fn reach(&self, spread: Spread) -> Reach {
        let distance = self.critical * spread.standard_error;
        Reach {
            below: distance,
            above: distance,
        }
    }

    /// The two-sided p-value of the plain t interval, for a true mean of 0.
    pub(super) fn p(&self, mean: f64, spread: Spread) -> f64 {
        t_beyond(mean / spread.standard_error, self.degrees_of_freedom)
    }

    /// Lengthens the side of an interval that has the long tail, by Hall's (1992) cubic transformation.
    pub(super) fn stretched(&self, reach: Reach, spread: Spread) -> Reach {
        let z = self.critical;
        let stretch = |skew: f64| {
            let root = (1.0 - skew * (z + skew / 6.0)).cbrt();
            ((3.0 + skew / (2.0 * z)) / (1.0 + root + root * root)).max(1.0)
        };
        Reach {
            below: reach.below * stretch(-spread.skew),
            above: reach.above * stretch(spread.skew),
        }
    }

    /// The least `1 - level` at which the stretched interval leaves out 0.
    pub(super) fn stretched_p(&self, mean: f64, spread: Spread) -> f64 {
        if mean == 0.0 {
            return 1.0;
        }
        if spread.standard_error == 0.0 {
            return 0.0;
        }
        // The stretch is the inverse of this cubic, on the side that faces 0.
        let skew = -spread.skew * mean.signum();
        let t = mean.abs() / spread.standard_error;
        let corrected = t - skew * t * t / 3.0 + skew * skew * t.powi(3) / 27.0 - skew / 6.0;
        t_beyond(corrected.min(t).max(0.0), self.degrees_of_freedom)
    }

    /// The reach of Fieller's (1954) interval for a ratio, doi:10.1111/j.2517-6161.1954.tb00159.x, and the spread of
    /// `arm - ratio * control`. None if the control's own interval includes 0.
    ///
    /// It is solved for the distance from `ratio`, to keep its digits.
    pub(super) fn fieller(
        &self,
        control: &[f64],
        control_mean: f64,
        arm: &[f64],
        ratio: f64,
    ) -> Option<(Reach, Spread)> {
        let pairs = arm.iter().zip(control);
        let residuals: Vec<f64> = pairs.map(|(arm, control)| arm - ratio * control).collect();
        let spread = self.spread(&residuals, 0.0)?;
        let control_totals = self.units.totals(control, control_mean);
        let residual_totals = self.units.totals(&residuals, 0.0);

        let scale = (self.critical / control_mean).powi(2);
        let curvature = 1.0 - scale * self.covariance(&control_totals, &control_totals);
        let shift = scale * self.covariance(&control_totals, &residual_totals);
        let distance = self.critical * spread.standard_error / control_mean;
        let root = (shift * shift + curvature * distance * distance).sqrt();
        let reach = Reach {
            below: (root + shift) / curvature,
            above: (root - shift) / curvature,
        };
        (curvature > 0.0 && root.is_finite()).then_some((reach, spread))
    }

    /// The covariance of two means, from each unit's total deviation from them.
    fn covariance(&self, x: &[f64], y: &[f64]) -> f64 {
        let items = self.units.items();
        let terms = x.iter().zip(y).zip(&self.units.sizes);
        terms.map(|((x, y), size)| x * y / (items - size)).sum::<f64>() / items
    }
}

impl Reach {
    pub(super) fn around(self, estimate: f64) -> Option<super::Interval> {
        super::Interval::finite(estimate - self.below, estimate + self.above)
    }
}

fn degrees_of_freedom(units: &Units) -> f64 {
    let items = units.items();
    // (Σk)² - Σk² is summed as its cross terms, as the two would cancel when one cluster has nearly every item.
    let mut sum = 0.0;
    let mut earlier_k = 0.0;
    for size in &units.sizes {
        let share = size / items;
        let k = share * size / (items - size);
        sum += share * share + 2.0 * k * earlier_k;
        earlier_k += k;
    }
    1.0 / sum
}
