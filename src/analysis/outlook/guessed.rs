//! What `check` supposes to be true, with no data: an equal arm for a margin, and otherwise a modest effect.

use super::bound::{NoFigure, PlannedBound, Truth};
use crate::prereg::Stat;
use crate::score::Scale;
use crate::stats::Method;

/// The share of items on which two arms are taken to disagree.
pub const DISCORDANCE: f64 = 0.3;

/// How far the truth is taken to be past the threshold, as a share of the metric's range: 5 points, or 0.2 of a grade.
const MODEST_EFFECT: f64 = 0.05;

/// The standard deviation of a grade, and of a difference in grades, as a share of the range: 1 on a scale of 1 to 5.
const SPREAD_OF_GRADES: f64 = 0.25;

pub(super) fn truth(bound: &PlannedBound<'_>) -> Result<Truth, NoFigure> {
    let (low, high) = bound.scale.limits().ok_or(NoFigure::NeedsDevRun)?;
    let modest = bound.condition.threshold + bound.sign() * MODEST_EFFECT * (high - low);
    match bound.condition.stat {
        Stat::Diff(_) if bound.margin().is_some() => Ok(of_difference(bound, 0.0, high - low)),
        Stat::Diff(_) => Ok(of_difference(bound, modest.clamp(low - high, high - low), high - low)),
        Stat::Mean(_) => Ok(of_mean(bound, modest.clamp(low, high), high - low)),
        Stat::Ratio(_) | Stat::Wins | Stat::Losses => Err(NoFigure::NeedsDevRun),
    }
}

fn of_difference(bound: &PlannedBound<'_>, diff: f64, range: f64) -> Truth {
    let discordance = DISCORDANCE.max(diff.abs());
    if bound.method() == Method::Exact {
        return bound.yes_no_pair(diff, discordance);
    }
    let spread_of_one_repeat = if bound.scale == Scale::YesNo {
        (discordance - diff * diff).sqrt()
    } else {
        SPREAD_OF_GRADES * range
    };
    // Arms that are nearly equal differ mostly by chance, which repeats average out.
    let spread = spread_of_one_repeat / (bound.track.repeats as f64).sqrt();
    bound.averaged(diff, bound.lead(diff, 0.0), spread, 0.0)
}

/// Repeats are given no credit here, as one arm's scores vary mostly from item to item.
fn of_mean(bound: &PlannedBound<'_>, mean: f64, range: f64) -> Truth {
    if bound.method() == Method::Exact {
        return bound.rate(mean);
    }
    let spread = if bound.scale == Scale::YesNo {
        (mean * (1.0 - mean)).sqrt()
    } else {
        SPREAD_OF_GRADES * range
    };
    bound.averaged(mean, bound.lead(mean, 0.0), spread, 0.0)
}
