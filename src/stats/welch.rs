//! The difference between the means of two separate samples, from running totals.

use super::beta::t_critical;
use super::student::NOISE;
use super::{Interval, Level};

/// A sample's size, mean and spread, kept as deviations so that large sums do not cancel.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    count: usize,
    mean: f64,
    /// The sum of squared deviations from the mean.
    squares: f64,
}

impl Moments {
    /// The sample with `value` added `times` times.
    #[must_use]
    pub fn with(self, value: f64, times: usize) -> Self {
        let count = self.count + times;
        let gap = value - self.mean;
        let share = times as f64 / count.max(1) as f64;
        Self {
            count,
            mean: self.mean + gap * share,
            squares: self.squares + gap * gap * share * self.count as f64,
        }
    }

    /// What is left of the sample when `part` of it is taken out.
    #[must_use]
    pub fn without(self, part: Self) -> Self {
        let count = self.count - part.count;
        if count == 0 {
            return Self::default();
        }
        let gap = self.mean - part.mean;
        let odds = part.count as f64 / count as f64;
        let squares = self.squares - part.squares - gap * gap * odds * self.count as f64;
        // Where the rest is constant the subtraction leaves rounding error, which must not pass for a tiny variance.
        Self {
            count,
            mean: self.mean + gap * odds,
            squares: if squares > 1e-9 * self.squares { squares } else { 0.0 },
        }
    }

    pub fn count(self) -> usize {
        self.count
    }

    pub fn mean(self) -> f64 {
        self.mean
    }

    pub fn variance(self) -> Option<f64> {
        (self.count > 1).then(|| self.squares / (self.count - 1) as f64)
    }
}

/// A difference of means with unequal variances, and the Welch-Satterthwaite degrees of freedom.
#[derive(Clone, Copy, Debug)]
pub struct Welch {
    pub diff: f64,
    pub se: f64,
    df: f64,
}

impl Welch {
    /// `first` minus `second`. `None` with fewer than two values on a side.
    pub fn of(first: Moments, second: Moments) -> Option<Self> {
        let of_first = first.variance()? / first.count as f64;
        let variance = of_first + second.variance()? / second.count as f64;
        let share_of_first = if variance > 0.0 { of_first / variance } else { 0.5 };
        let term = |share: f64, sample: Moments| share.powi(2) / (sample.count - 1) as f64;
        let df = 1.0 / (term(share_of_first, first) + term(1.0 - share_of_first, second));
        // Equal means that were summed in another order differ in their last digits, which must not give them a sign.
        let diff = first.mean - second.mean;
        let is_tie = diff.abs() <= NOISE * first.mean.abs().max(second.mean.abs());
        Some(Self {
            diff: if is_tie { 0.0 } else { diff },
            se: variance.sqrt(),
            df,
        })
    }

    pub fn interval(self, level: Level) -> Interval {
        let reach = t_critical(level.tail(), self.df) * self.se;
        Interval {
            lower: self.diff - reach,
            upper: self.diff + reach,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(values: &[f64]) -> Moments {
        values
            .iter()
            .fold(Moments::default(), |sample, &value| sample.with(value, 1))
    }

    #[test]
    fn equal_spreads_give_the_textbook_interval() {
        // Both variances are 1, so se is the root of 2/3 and there are 4 degrees of freedom, where t is 2.776445.
        let first = sample(&[4.0, 5.0, 6.0]);
        let second = sample(&[4.0, 1.0, 5.0, 2.0, 6.0, 3.0]).without(first);
        let interval = Welch::of(first, second).unwrap().interval(Level::default());
        let reach = 2.776_445 * (2.0_f64 / 3.0).sqrt();
        assert!((interval.lower - (3.0 - reach)).abs() < 1e-6 && (interval.upper - (3.0 + reach)).abs() < 1e-6);
    }

    #[test]
    fn a_constant_remainder_has_no_variance_at_all() {
        let values: Vec<f64> = (0..1000).map(|i| if i % 7 == 0 { 0.1 } else { 0.7 }).collect();
        assert_eq!(
            sample(&values).without(Moments::default().with(0.1, 143)).variance(),
            Some(0.0)
        );
    }
}
