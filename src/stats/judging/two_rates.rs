//! The gap between two independent rates.

use super::figure::{Figure, Tally};
use crate::stats::beta::Beta;
use crate::stats::solve::{integrate, solve};
use crate::stats::{Interval, Level};

/// The first rate minus the second, with the melded interval of Fay, Proschan and Brittain (2015).
///
/// `None` if either has no cases.
pub(super) fn gap(first: Tally, second: Tally, level: Level) -> Option<Figure> {
    if first.of == 0 || second.of == 0 {
        return None;
    }
    let interval = Interval {
        lower: lower_bound(first, second, level),
        upper: 0.0 - lower_bound(second, first, level),
    };
    Some(Figure::new(first.rate() - second.rate(), interval))
}

/// A quantile of X - Y, where X is the first rate at its least favourable and Y the second at its most favourable.
fn lower_bound(first: Tally, second: Tally, level: Level) -> f64 {
    let x = Beta::new(first.count as f64, (first.of - first.count + 1) as f64);
    let y = Beta::new((second.count + 1) as f64, (second.of - second.count) as f64);
    if first.count == 0 {
        // X is always 0.
        return y.mirrored().quantile(level.tail()) - 1.0;
    }
    if second.count == second.of {
        // Y is always 1.
        return x.quantile(level.tail()) - 1.0;
    }
    let (x_low, x_high) = x.bulk();
    let (y_low, y_high) = y.bulk();
    let chance_below = |gap: f64| {
        // Given Y, the chance is 0 or 1 unless Y + gap is in the bulk of X, so only that range is integrated.
        let from = (x_low - gap).clamp(y_low, y_high);
        let to = (x_high - gap).clamp(y_low, y_high);
        y.above(to) + integrate(|value| y.density(value) * x.below(value + gap), from, to)
    };
    solve(chance_below, level.tail(), x_low - y_high, x_high - y_low)
}
