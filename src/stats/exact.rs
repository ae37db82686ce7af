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
pub fn mcnemar(wins: u64, losses: u64) -> f64 {
    (2.0 * binomial_from(wins.max(losses), wins + losses, 0.5)).min(1.0)
}

/// The melded interval of Fay and Lumbard (2021), doi:10.1002/sim.8829. It excludes 0 just when [`mcnemar`] does.
pub(super) fn difference(wins: u64, losses: u64, n: u64, level: Level) -> Interval {
    Interval {
        lower: Melded::new(wins, losses, n, level).lower_bound(level),
        upper: 0.0 - Melded::new(losses, wins, n, level).lower_bound(level),
    }
}

/// Whether the sign test's upper tail puts the lower bound above 0.
pub(super) fn is_significant(sign_tail: f64, level: Level) -> bool {
    // At a level such as 0.75 the two can be equal, and rounding must not decide that.
    sign_tail < level.tail() * (1.0 - 1e-9)
}

/// Whether [`difference`] has its lower bound above `threshold`. It takes one integral, where the bound takes a dozen.
pub(super) fn is_lower_bound_above(threshold: f64, wins: u64, losses: u64, n: u64, level: Level) -> bool {
    let melded = Melded::new(wins, losses, n, level);
    if melded.is_gain && threshold <= 0.0 {
        return true;
    }
    if !melded.is_gain && threshold >= 0.0 {
        return false;
    }
    match melded.bound_at_an_edge(level) {
        Some(bound) => bound > threshold,
        None => melded.below(threshold) < level.tail(),
    }
}

/// The distribution of T(2B - 1), where T is the share of pairs that differ and B the share of wins among them.
/// The lower bound is a quantile of it.
struct Melded {
    differing: Beta,
    winning: Beta,
    /// Whether the sign test shows a gain. The bound is then above 0.
    is_gain: bool,
    has_wins: bool,
    has_ties: bool,
}

impl Melded {
    fn new(wins: u64, losses: u64, n: u64, level: Level) -> Self {
        let is_gain = is_significant(binomial_from(wins, wins + losses, 0.5), level);
        let differ = (wins + losses) as f64;
        let ties = (n - wins - losses) as f64;
        Self {
            differing: if is_gain {
                Beta::new(differ, ties + 1.0)
            } else {
                Beta::new(differ + 1.0, ties)
            },
            winning: Beta::new(wins as f64, losses as f64 + 1.0),
            is_gain,
            has_wins: wins > 0,
            has_ties: ties > 0.0,
        }
    }

    fn lower_bound(&self, level: Level) -> f64 {
        if let Some(bound) = self.bound_at_an_edge(level) {
            return bound;
        }
        let (t_low, t_high) = self.differing.bulk();
        let (b_low, b_high) = self.winning.bulk();
        let least_lead = 2.0 * b_low - 1.0;
        let most_lead = 2.0 * b_high - 1.0;
        let (low, high) = if self.is_gain {
            ((t_low * least_lead).max(0.0), t_high * most_lead)
        } else {
            (t_high * least_lead, (t_low * most_lead).min(0.0))
        };
        solve(|d| self.below(d), level.tail(), low, high)
    }

    /// The bound where B is certain to be 0, or T to be 1, so that it is a quantile of the other alone.
    fn bound_at_an_edge(&self, level: Level) -> Option<f64> {
        if !self.has_wins {
            Some(self.differing.mirrored().quantile(level.tail()) - 1.0)
        } else if !self.is_gain && !self.has_ties {
            Some((2.0 * self.winning.quantile(level.tail()) - 1.0).min(0.0))
        } else {
            None
        }
    }

    /// P(T(2B - 1) ≤ d).
    fn below(&self, d: f64) -> f64 {
        let t = self.differing;
        let b = self.winning;
        if d == 0.0 {
            return b.below(0.5);
        }
        // Given T = x, the chance is 0 or 1 unless d / x is in the bulk of 2B - 1. Integrating only where both have
        // mass keeps the integrand smooth however much narrower one is than the other. The log scale does so near 0.
        let (t_low, t_high) = t.bulk();
        let t_low = t_low.max(t.mean() * 1e-7);
        let (b_low, b_high) = b.bulk();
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
        if from >= to {
            return certain;
        }
        let given = |x: f64| x * t.density(x) * b.below((1.0 + d / x) / 2.0);
        certain + integrate(|log| given(log.exp()), from.ln(), to.ln())
    }
}
