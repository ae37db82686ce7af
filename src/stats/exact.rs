//! Exact methods for a yes/no metric that is asked once, without clusters.

use super::beta::{Beta, binomial_from};
use super::solve::{integrate, solve};
use super::{Interval, Level};

/// Clopper and Pearson (1934), doi:10.1093/biomet/26.4.404.
pub(super) fn rate(successes: u64, n: u64, level: Level) -> Interval {
    let least = |count: u64| Beta::new(count as f64, (n - count + 1) as f64).quantile(level.tail());
    Interval {
        lower: least(successes),
        upper: 1.0 - least(n - successes),
    }
}

/// The exact two-sided McNemar p-value, as in Fagerland, Lydersen and Laake (2013), doi:10.1186/1471-2288-13-91.
pub(super) fn mcnemar(wins: u64, losses: u64) -> f64 {
    (2.0 * binomial_from(wins.max(losses), wins + losses, 0.5)).min(1.0)
}

/// The melded interval of Fay and Lumbard (2021), doi:10.1002/sim.8829. It excludes 0 just when [`mcnemar`] does.
pub(super) fn difference(wins: u64, losses: u64, n: u64, level: Level) -> Interval {
    Interval {
        lower: lower_bound(wins, losses, n, level),
        upper: 0.0 - lower_bound(losses, wins, n, level),
    }
}

/// Whether the sign test's upper tail puts the lower bound above 0.
pub(super) fn is_significant(sign_tail: f64, level: Level) -> bool {
    // At a level such as 0.75 the two can be equal, and rounding must not decide that.
    sign_tail < level.tail() * (1.0 - 1e-9)
}

/// A quantile of T(2B - 1), where T is the share of pairs that differ and B the share of wins among them.
fn lower_bound(wins: u64, losses: u64, n: u64, level: Level) -> f64 {
    let is_gain = is_significant(binomial_from(wins, wins + losses, 0.5), level);
    let (differ, ties) = ((wins + losses) as f64, (n - wins - losses) as f64);
    let t = if is_gain {
        Beta::new(differ, ties + 1.0)
    } else {
        Beta::new(differ + 1.0, ties)
    };
    let b = Beta::new(wins as f64, losses as f64 + 1.0);
    if wins == 0 {
        return t.mirrored().quantile(level.tail()) - 1.0;
    }
    if !is_gain && ties == 0.0 {
        return (2.0 * b.quantile(level.tail()) - 1.0).min(0.0);
    }
    let ((t_low, t_high), (b_low, b_high)) = (t.bulk(), b.bulk());
    let (least, most) = (2.0 * b_low - 1.0, 2.0 * b_high - 1.0);
    let (low, high) = if is_gain {
        ((t_low * least).max(0.0), t_high * most)
    } else {
        (t_high * least, (t_low * most).min(0.0))
    };
    solve(|d| product_below(t, b, d), level.tail(), low, high)
}

/// P(T(2B - 1) ≤ d).
fn product_below(t: Beta, b: Beta, d: f64) -> f64 {
    if d == 0.0 {
        return b.below(0.5);
    }
    // Given T = x, the chance is 0 or 1 unless d / x is in the bulk of 2B - 1. Integrating only where both have mass
    // keeps the integrand smooth however much narrower one is than the other; the log scale does so for d near 0.
    let ((t_low, t_high), (b_low, b_high)) = (t.bulk(), b.bulk());
    let t_low = t_low.max(t.mean() * 1e-7);
    let meeting = |share: f64| match d / (2.0 * share - 1.0) {
        x if x > 0.0 => x.clamp(t_low, t_high),
        _ => t_high,
    };
    let (from, to) = if d > 0.0 {
        (meeting(b_high), meeting(b_low))
    } else {
        (meeting(b_low), meeting(b_high))
    };
    let certain = if d > 0.0 { t.below(from) } else { t.above(to) };
    let given = |x: f64| x * t.density(x) * b.below((1.0 + d / x) / 2.0);
    certain
        + if from < to {
            integrate(|log| given(log.exp()), from.ln(), to.ln())
        } else {
            0.0
        }
}
