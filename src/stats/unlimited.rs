//! Intervals for a metric with no limits, such as cost or time: t intervals with two guards against skew.
//!
//! The side with the long tail is stretched. And each side reaches at least as far as unseen items could move the
//! estimate, so that values that do not vary still have an interval. No method is exact without limits.

use super::student::{Reach, Student};
use super::{Inference, Interval, Level};

/// The largest share of all items that a sample of this size could plausibly have missed altogether.
pub(super) fn unseen_share(items: f64, level: Level) -> f64 {
    1.0 - level.tail().powf(1.0 / items)
}

/// For one arm's mean or a mean difference. `size` is how much an unseen item is taken to differ from the rest.
pub(super) fn mean(student: &Student, values: &[f64], mean: f64, size: f64) -> Option<Inference> {
    let spread = student.spread(values, mean)?;
    let reach = student.stretched(student.reach(spread), spread);
    let interval = with_room_for_unseen(student, reach, mean, size)?;
    let p_of_unseen = 2.0 * (1.0 - mean.abs() / size).max(0.0).powf(student.units.items());
    Some(Inference {
        interval,
        p: student.stretched_p(mean, spread).max(p_of_unseen).min(1.0),
    })
}

pub(super) fn ratio(
    student: &Student,
    control: &[f64],
    control_mean: f64,
    arm: &[f64],
    ratio: f64,
) -> Option<Interval> {
    let (reach, spread) = student.fieller(control, control_mean, arm, ratio)?;
    with_room_for_unseen(student, student.stretched(reach, spread), ratio, ratio.abs().max(1.0))
}

/// None if the interval has no width even so, since it would pass any margin.
fn with_room_for_unseen(student: &Student, reach: Reach, estimate: f64, size: f64) -> Option<Interval> {
    let least = unseen_share(student.units.items(), student.level) * size;
    let reach = Reach {
        below: reach.below.max(least),
        above: reach.above.max(least),
    };
    reach
        .around(estimate)
        .filter(|interval| interval.lower < interval.upper)
}
