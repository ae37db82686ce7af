//! The plain t intervals of the first release. Its seals keep them, and `analysis.approximate` asks for them.

use super::student::{Spread, Student};
use super::{Inference, Interval};

/// None when the values do not vary, since an interval of no width would pass any margin.
pub(super) fn mean(student: &Student, values: &[f64], mean: f64) -> Option<Inference> {
    let spread = student.spread(values, mean).filter(varies)?;
    Some(Inference {
        interval: student.reach(spread).around(mean)?,
        p: student.p(mean, spread),
    })
}

/// For a yes/no metric with repeats or clusters, whose values run from `least` to 1.
///
/// An outcome that no unit showed may still have the chance 1 - tail^(1/units). So the interval reaches at least as
/// far as that share of best or worst outcomes would move the mean.
pub(super) fn rate(student: &Student, values: &[f64], rate: f64, least: f64) -> Inference {
    let plain = mean(student, values, rate);
    let units = if plain.is_some() {
        student.units.items()
    } else {
        student.units.sizes.len() as f64
    };
    let plain = plain.unwrap_or(Inference {
        interval: Interval {
            lower: rate,
            upper: rate,
        },
        p: 0.0,
    });
    let kept = student.level.tail().powf(1.0 / units);
    let lower = plain.interval.lower.min(least + (rate - least) * kept).max(least);
    let upper = plain.interval.upper.max(1.0 - (1.0 - rate) * kept).min(1.0);
    Inference {
        interval: Interval { lower, upper },
        p: plain.p.max(2.0 * (1.0 + rate.abs()).powf(-units)).min(1.0),
    }
}

/// None when the arm is an exact multiple of the control.
pub(super) fn ratio(
    student: &Student,
    control: &[f64],
    control_mean: f64,
    arm: &[f64],
    ratio: f64,
) -> Option<Interval> {
    let (reach, spread) = student.fieller(control, control_mean, arm, ratio)?;
    if varies(&spread) { reach.around(ratio) } else { None }
}

fn varies(spread: &Spread) -> bool {
    spread.standard_error > 0.0
}
