//! The chance that the exact interval's lower bound will be above 0, and its two inverses.
//!
//! The discordance is the share of items on which the arms differ, and the effect is wins minus losses as a share of
//! all items. Callers keep the discordance within 0 to 1, the effect within ± that, and n within [`MOST_ITEMS`].

use std::ops::RangeInclusive;

use super::Level;
use super::beta::{binomial_at, binomial_from};
use super::exact::is_significant;
use super::solve::{first_after, solve};

pub const MOST_ITEMS: u64 = 10_000_000;

/// The power that is aimed at unless the user gives another.
pub const USUAL_POWER: f64 = 0.8;

/// Summed exactly over the number of pairs that differ.
pub fn power(n: u64, effect: f64, discordance: f64, level: Level) -> f64 {
    let counts = likely_counts(n, discordance);
    let passes = pass_chances(counts.clone(), effect, discordance, level);
    counts
        .zip(passes)
        .map(|(m, pass)| binomial_at(m, n, discordance) * pass)
        .sum::<f64>()
        .clamp(0.0, 1.0)
}

/// The smallest effect that reaches `power`; None if no effect up to the discordance does.
pub fn detectable(n: u64, discordance: f64, power: f64, level: Level) -> Option<f64> {
    let at = |effect| self::power(n, effect, discordance, level);
    (at(discordance) >= power).then(|| solve(at, power, 0.0, discordance))
}

/// The smallest n that reaches `power`; None past [`MOST_ITEMS`].
pub fn needed(effect: f64, discordance: f64, power: f64, level: Level) -> Option<u64> {
    let reaches = |n| self::power(n, effect, discordance, level) >= power;
    let (mut short, mut enough) = (0, 1);
    while !reaches(enough) {
        if enough == MOST_ITEMS {
            return None;
        }
        (short, enough) = (enough, MOST_ITEMS.min(2 * enough));
    }
    let enough = first_after(short, enough, reaches);
    // Wins are whole numbers, so at a high discordance power rises like a saw, and an earlier tooth may reach it too.
    // One win is worth about 4√n / (z_level + z_power) items.
    let from = enough.saturating_sub(4 * enough.isqrt() + 16);
    let earlier = (from..enough).zip(powers(from, enough, effect, discordance, level));
    Some(
        earlier
            .filter(|&(_, found)| found >= power)
            .map(|(n, _)| n)
            .find(|&n| n > 0)
            .unwrap_or(enough),
    )
}

/// About how many items give `power` that the exact interval of a true `rate` leaves out `threshold`.
pub fn needed_for_rate(rate: f64, threshold: f64, power: f64, level: Level) -> Option<u64> {
    let (rate, threshold) = if rate > threshold {
        (rate, threshold)
    } else {
        (1.0 - rate, 1.0 - threshold)
    };
    let reaches = |n: &u64| {
        let enough = first_after(0, n + 1, |hits| {
            is_significant(binomial_from(hits, *n, threshold), level)
        });
        enough <= *n && binomial_from(enough, *n, rate) >= power
    };
    std::iter::successors(Some(1), |n| Some(n + 1 + n / 100))
        .take_while(|n| *n <= MOST_ITEMS)
        .find(reaches)
}

/// About how many items reach `power` at `effect`, given that `n` gave an interval of this half-width.
///
/// The normal approximation: the standard error falls with the square root of the number of items.
pub fn scaled_up(n: usize, half_width: f64, effect: f64, power: f64, level: Level) -> Option<u64> {
    use statrs::distribution::{ContinuousCDF, Normal};
    let z = |chance| Normal::standard().inverse_cdf(chance);
    let items = n as f64 * (half_width / effect * (1.0 + z(power) / z((1.0 + level.get()) / 2.0))).powi(2);
    (items <= MOST_ITEMS as f64).then_some(items.ceil() as u64)
}

/// The power at each n of `from..to`, by adding one item at a time to the distribution of pairs that differ.
fn powers(from: u64, to: u64, effect: f64, discordance: f64, level: Level) -> impl Iterator<Item = f64> {
    let counts = *likely_counts(from, discordance).start()..=*likely_counts(to, discordance).end();
    let passes = pass_chances(counts.clone(), effect, discordance, level);
    let mut weights: Vec<f64> = counts.map(|m| binomial_at(m, from, discordance)).collect();
    (from..to).map(move |_| {
        let (mut power, mut previous) = (0.0, 0.0);
        for (weight, pass) in weights.iter_mut().zip(&passes) {
            power += *weight * pass;
            // The floor keeps the weights away from subnormal numbers, which are many times slower.
            (*weight, previous) = (*weight * (1.0 - discordance) + previous * discordance + 1e-100, *weight);
        }
        power
    })
}

/// All but 10^-11 of Binomial(n, discordance), by Bernstein's inequality.
fn likely_counts(n: u64, discordance: f64) -> RangeInclusive<u64> {
    let mean = n as f64 * discordance;
    let reach = 7.3 * (mean * (1.0 - discordance)).sqrt() + 19.0;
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
    let mut tails = [0.5, win].map(|p| (p, binomial_from(wins, first, p)));
    let pass_chance = |m: u64| {
        while wins <= m && !is_significant(tails[0].1, level) {
            tails.iter_mut().for_each(|(p, tail)| *tail -= binomial_at(wins, m, *p));
            wins += 1;
        }
        let chance = if wins > m { 0.0 } else { tails[1].1 };
        // One more pair reaches `wins` from one short of it.
        tails
            .iter_mut()
            .for_each(|(p, tail)| *tail += *p * binomial_at(wins - 1, m, *p));
        chance
    };
    counts.map(pass_chance).collect()
}
