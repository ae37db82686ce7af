//! One arm's mean and two arms' difference, each by the method that its data call for.

use super::student::{NOISE, Sample};
use super::{Interval, Level, exact};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// A yes/no metric, asked once, without clusters.
    Exact,
    /// A yes/no metric with repeats or clusters.
    YesNoT,
    /// Any other metric.
    T,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mean {
    pub n: usize,
    pub mean: f64,
    pub interval: Option<Interval>,
}

/// The arm's mean over the control's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ratio {
    pub value: f64,
    pub interval: Option<Interval>,
}

/// The arm minus the control. A win is an item with a higher value in the arm.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Paired {
    pub n: usize,
    pub diff: f64,
    pub interval: Option<Interval>,
    pub p: Option<f64>,
    pub wins: usize,
    pub losses: usize,
    pub ties: usize,
    /// Only for [`Method::T`], and a control whose mean is positive.
    pub ratio: Option<Ratio>,
}

/// `values` and `clusters` have an entry per item, with repeats averaged. None without a finite mean.
pub fn mean(values: &[f64], clusters: Option<&[u32]>, method: Method, level: Level) -> Option<Mean> {
    let (n, mean) = (values.len(), average(values)?);
    let sample = || Sample::new(n, clusters, largest(values), level);
    let interval = match method {
        Method::Exact => Some(exact::rate(
            values.iter().filter(|&&value| value > 0.5).count() as u64,
            n as u64,
            level,
        )),
        Method::YesNoT => sample().map(|sample| sample.bounded(values, mean, 0.0).0),
        Method::T => sample().and_then(|sample| Some(sample.unbounded(values, mean)?.0)),
    };
    Some(Mean { n, mean, interval })
}

/// The three lists hold the same items in the same order. None without a finite difference.
pub fn paired(control: &[f64], arm: &[f64], clusters: Option<&[u32]>, method: Method, level: Level) -> Option<Paired> {
    assert_eq!(control.len(), arm.len(), "each item has a value in both arms");
    let diffs: Vec<f64> = arm.iter().zip(control).map(|(arm, control)| arm - control).collect();
    let (n, largest) = (diffs.len(), largest(control).max(largest(arm)));
    // Thirds that cancel leave a last digit, which must not satisfy `diff > 0`.
    let diff = average(&diffs).map(|diff| {
        if diff.abs() <= f64::EPSILON * largest {
            0.0
        } else {
            diff
        }
    })?;
    let wins = diffs.iter().filter(|&&diff| diff > NOISE * largest).count();
    let losses = diffs.iter().filter(|&&diff| diff < -NOISE * largest).count();
    let sample = || Sample::new(n, clusters, largest, level);
    let (inference, ratio) = match method {
        Method::Exact => {
            let (wins, losses) = (wins as u64, losses as u64);
            (
                Some((
                    exact::difference(wins, losses, n as u64, level),
                    exact::mcnemar(wins, losses),
                )),
                None,
            )
        }
        Method::YesNoT => (sample().map(|sample| sample.bounded(&diffs, diff, -1.0)), None),
        Method::T => {
            let sample = sample();
            (
                sample.as_ref().and_then(|sample| sample.unbounded(&diffs, diff)),
                ratio(control, arm, sample.as_ref()),
            )
        }
    };
    let (interval, p) = inference.unzip();
    Some(Paired {
        n,
        diff,
        interval,
        p,
        wins,
        losses,
        ties: n - wins - losses,
        ratio,
    })
}

fn ratio(control: &[f64], arm: &[f64], sample: Option<&Sample>) -> Option<Ratio> {
    let control_mean = average(control).filter(|&mean| mean > f64::EPSILON * largest(control))?;
    let value = Some(average(arm)? / control_mean).filter(|value| value.is_finite())?;
    Some(Ratio {
        value,
        interval: sample.and_then(|sample| sample.fieller(control, control_mean, arm, value)),
    })
}

fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}

/// Neumaier's compensated sum, so that a million equal values have that value as their mean and no variance.
fn average(values: &[f64]) -> Option<f64> {
    // Dividing by a power of two is exact, and keeps the sum of the largest numbers finite.
    let scale = values.len().next_power_of_two() as f64;
    let (mut sum, mut lost) = (0.0_f64, 0.0);
    for value in values.iter().map(|value| value / scale) {
        let next = sum + value;
        lost += if sum.abs() >= value.abs() {
            sum - next + value
        } else {
            value - next + sum
        };
        sum = next;
    }
    Some((sum + lost) / (values.len() as f64 / scale)).filter(|mean| mean.is_finite())
}
