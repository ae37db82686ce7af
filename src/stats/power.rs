//! The chance that an exact lower bound will pass: a difference's above 0, or one arm's rate's above a threshold.
//!
//! The discordance is the share of items on which the arms differ, and the effect is wins minus losses as a share of
//! all items. Callers keep the discordance within 0 to 1, the effect within ± that, and n within [`MOST_ITEMS`].

use std::ops::RangeInclusive;

use statrs::distribution::{ContinuousCDF, Normal};

use super::Level;
use super::beta::{binomial_at, binomial_from};
use super::exact::is_significant;
use super::solve::{first_after, first_near};

pub const MOST_ITEMS: u64 = 10_000_000;

/// The power that is aimed at unless the user gives another.
pub const USUAL_POWER: f64 = 0.8;

/// Summed exactly over the number of pairs that differ.
pub(super) fn power(n: u64, effect: f64, discordance: f64, level: Level) -> f64 {
    let counts = likely_counts(n, discordance);
    let passes = pass_chances(counts.clone(), effect, discordance, level);
    counts
        .zip(passes)
        .map(|(differ, pass)| binomial_at(differ, n, discordance) * pass)
        .sum::<f64>()
        .clamp(0.0, 1.0)
}

/// The smallest n that reaches `power`; None past [`MOST_ITEMS`].
pub fn needed(effect: f64, discordance: f64, power: f64, level: Level) -> Option<u64> {
    let reaches = |n| n > 0 && self::power(n, effect, discordance, level) >= power;
    let enough = first_near(0, 1, MOST_ITEMS + 1, reaches);
    if enough > MOST_ITEMS {
        return None;
    }
    // Wins are whole numbers, so at a high discordance power rises like a saw, and an earlier tooth may reach it too.
    // One win is worth about 4√n / (z_level + z_power) items.
    let from = enough.saturating_sub(4 * enough.isqrt() + 16);
    let mut earlier = (from..enough).zip(powers(from, enough, effect, discordance, level));
    let earlier_tooth = earlier.find(|&(n, found)| n > 0 && found >= power);
    Some(earlier_tooth.map_or(enough, |(n, _)| n))
}

/// The chance that the exact lower bound of a true `rate` is above `threshold`.
pub(super) fn power_for_rate(n: u64, rate: f64, threshold: f64, level: Level) -> f64 {
    let passes = |hits| is_significant(binomial_from(hits, n, threshold), level);
    binomial_from(first_after(0, n + 1, passes), n, rate)
}

/// About how many items give `power` that the exact interval of a true `rate` leaves out `threshold`.
pub fn needed_for_rate(rate: f64, threshold: f64, power: f64, level: Level) -> Option<u64> {
    if rate < threshold {
        return needed_for_rate(1.0 - rate, 1.0 - threshold, power, level);
    }
    let sizes_one_percent_apart = std::iter::successors(Some(1), |n| Some(n + 1 + n / 100));
    sizes_one_percent_apart
        .take_while(|&n| n <= MOST_ITEMS)
        .find(|&n| power_for_rate(n, rate, threshold, level) >= power)
}

/// About how many items reach `power` at `effect`, given that `n` gave an interval of this half-width.
///
/// The normal approximation: the standard error falls with the square root of the number of items.
pub fn scaled_up(n: usize, half_width: f64, effect: f64, power: f64, level: Level) -> Option<u64> {
    let allowance_for_luck = 1.0 + normal_quantile(power) / normal_quantile((1.0 + level.get()) / 2.0);
    let items = n as f64 * (half_width / effect * allowance_for_luck).powi(2);
    (items <= MOST_ITEMS as f64).then_some(items.ceil() as u64)
}

pub(super) fn normal_quantile(chance: f64) -> f64 {
    Normal::standard().inverse_cdf(chance)
}

pub(super) fn normal_below(z: f64) -> f64 {
    Normal::standard().cdf(z)
}

/// The power at each n of `from..to`, by adding one item at a time to the distribution of pairs that differ.
fn powers(from: u64, to: u64, effect: f64, discordance: f64, level: Level) -> impl Iterator<Item = f64> {
    /// Keeps the weights away from subnormal numbers, which are many times slower.
    const FLOOR: f64 = 1e-100;
    let counts = *likely_counts(from, discordance).start()..=*likely_counts(to, discordance).end();
    let passes = pass_chances(counts.clone(), effect, discordance, level);
    let mut weights: Vec<f64> = counts.map(|differ| binomial_at(differ, from, discordance)).collect();
    (from..to).map(move |_| {
        let mut power = 0.0;
        let mut weight_of_one_fewer = 0.0;
        for (weight, pass) in weights.iter_mut().zip(&passes) {
            power += *weight * pass;
            let with_another_item = *weight * (1.0 - discordance) + weight_of_one_fewer * discordance + FLOOR;
            weight_of_one_fewer = std::mem::replace(weight, with_another_item);
        }
        power
    })
}

/// All but 10^-11 of Binomial(n, chance), by Bernstein's inequality.
pub(super) fn likely_counts(n: u64, chance: f64) -> RangeInclusive<u64> {
    let mean = n as f64 * chance;
    let reach = 7.3 * (mean * (1.0 - chance)).sqrt() + 19.0;
    (mean - reach) as u64..=n.min((mean + reach) as u64)
}

/// For each number of pairs that differ, the chance that enough of them are wins.
fn pass_chances(counts: RangeInclusive<u64>, effect: f64, discordance: f64, level: Level) -> Vec<f64> {
    let win = if discordance > 0.0 {
        (1.0 + effect / discordance).clamp(0.0, 2.0) / 2.0
    } else {
        0.5
    };
    let first = *counts.start();
    // The sign test's tail is at least one half up to the middle, so the search for enough wins can start there.
    let mut wins = first / 2;
    // The chance of at least `wins` wins, if the arms are equal and if the effect is real.
    let mut by_luck = binomial_from(wins, first, 0.5);
    let mut by_effect = binomial_from(wins, first, win);
    let mut chances = Vec::new();
    for differ in counts {
        while wins <= differ && !is_significant(by_luck, level) {
            by_luck -= binomial_at(wins, differ, 0.5);
            by_effect -= binomial_at(wins, differ, win);
            wins += 1;
        }
        chances.push(if wins > differ { 0.0 } else { by_effect });
        // One more pair reaches `wins` from one short of it.
        by_luck += 0.5 * binomial_at(wins - 1, differ, 0.5);
        by_effect += win * binomial_at(wins - 1, differ, win);
    }
    chances
}
