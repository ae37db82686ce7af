//! A statistic together with the worst and the best that tolerated voids could have made of it.

use crate::stats::{Interval, Mean, Paired};

/// A value with its interval. Each part is absent where it cannot be computed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    pub value: Option<f64>,
    pub lower: Option<f64>,
    pub upper: Option<f64>,
}

pub struct WithVoids<T> {
    /// The statistic with the voids left out. None if nothing was measured.
    pub measured: Option<T>,
    pub voids: Voids<T>,
}

pub enum Voids<T> {
    None,
    /// The statistic with every void filled so as to lower it, and so as to raise it.
    Filled {
        lowest: T,
        highest: T,
    },
    /// A void could have been anything, as on a metric with no limits.
    Unbounded,
    /// Calls were stopped before they reported a cost, which was 0 or more. So the statistic has a lowest value if only
    /// the arm's calls were stopped, and a highest if only the other arm's were.
    Overruns {
        lowest: Option<T>,
        highest: Option<T>,
    },
}

impl<T> WithVoids<T> {
    /// The lowest and the highest statistic. Without voids, both are the measured one.
    pub fn ends(&self) -> Option<[&T; 2]> {
        match &self.voids {
            Voids::None => self.measured.as_ref().map(|measured| [measured, measured]),
            Voids::Filled { lowest, highest } => Some([lowest, highest]),
            Voids::Unbounded | Voids::Overruns { .. } => None,
        }
    }

    /// The measured statistic, or one with the voids filled in if nothing was measured.
    pub fn any(&self) -> Option<&T> {
        self.measured.as_ref().or(self.ends().map(|[lowest, _]| lowest))
    }

    /// The measured value, with an interval that is right however the voids would have scored.
    pub fn estimate(&self, of: impl Fn(&T) -> Estimate) -> Estimate {
        let bounds = self
            .ends()
            .and_then(|[lowest, highest]| of(lowest).lower.zip(of(highest).upper));
        let (lower, upper) = bounds.unzip();
        Estimate {
            value: self.measured.as_ref().and_then(|measured| of(measured).value),
            lower,
            upper,
        }
    }
}

impl WithVoids<Paired> {
    /// The least favourable p-value that the voids could have given.
    pub fn p(&self) -> Option<f64> {
        let [lowest, highest] = self.ends()?;
        if lowest.diff * highest.diff < 0.0 {
            return Some(1.0);
        }
        Some(lowest.p?.max(highest.p?))
    }
}

impl Estimate {
    fn new(value: f64, interval: Option<Interval>) -> Self {
        Self {
            value: Some(value),
            lower: interval.map(|interval| interval.lower),
            upper: interval.map(|interval| interval.upper),
        }
    }

    pub(super) fn of_count(count: usize) -> Self {
        Self::new(count as f64, None)
    }

    pub(super) fn of_mean(mean: &Mean) -> Self {
        Self::new(mean.mean, mean.interval)
    }

    pub(super) fn of_diff(paired: &Paired) -> Self {
        Self::new(paired.diff, paired.interval)
    }

    pub(super) fn of_ratio(paired: &Paired) -> Self {
        let ratio = paired.ratio.map(|ratio| Self::new(ratio.value, ratio.interval));
        ratio.unwrap_or_default()
    }
}
