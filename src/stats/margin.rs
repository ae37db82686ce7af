//! The chance that the exact interval's lower bound will be above any threshold, such as a margin of -5 points.
//!
//! Callers keep to the ranges that `power` states, which also has the quicker sums for a threshold of 0.

use super::Level;
use super::beta::{binomial_at, binomial_from};
use super::exact::is_lower_bound_above;
use super::power::{self, MOST_ITEMS, likely_counts, normal_quantile};
use super::solve::{first_near, solve};

/// Each power takes a second at a million items, so past this many the items needed are found to the next thousand.
const MOST_ITEMS_FOUND_EXACTLY: f64 = 100_000.0;

/// Two arms on a yes/no metric, and the value that the lower bound of their difference must exceed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct YesNoPair {
    /// The share of items on which the arms differ.
    pub discordance: f64,
    pub threshold: f64,
}

/// The tables of wins and losses on `items` items that pass a threshold.
struct Boundary {
    items: u64,
    threshold: f64,
    level: Level,
}

/// A number of losses, and the fewest wins that pass beside them.
#[derive(Clone, Copy)]
struct Point {
    losses: u64,
    wins: u64,
}

impl YesNoPair {
    /// The power if the true difference is `effect`, summed exactly over the number of losses.
    pub fn power(self, items: u64, effect: f64, level: Level) -> f64 {
        if self.threshold == 0.0 {
            return power::power(items, effect, self.discordance, level);
        }
        let win = ((self.discordance + effect) / 2.0).max(0.0);
        let loss = ((self.discordance - effect) / 2.0).max(0.0);
        let win_unless_lost = if win > 0.0 { win / (1.0 - loss) } else { 0.0 };
        let boundary = Boundary {
            items,
            threshold: self.threshold,
            level,
        };
        let (fewest_losses, most_losses) = likely_counts(items, loss).into_inner();
        let chance_of_passing = |Point { losses, wins }| {
            binomial_at(losses, items, loss) * binomial_from(wins, items - losses, win_unless_lost)
        };
        let points = boundary.trace(fewest_losses, most_losses);
        points.into_iter().map(chance_of_passing).sum::<f64>().clamp(0.0, 1.0)
    }

    /// The smallest effect that reaches `power`. None if no effect up to the discordance does.
    pub fn detectable(self, items: u64, power: f64, level: Level) -> Option<f64> {
        let power_at = |effect| self.power(items, effect, level);
        let least = self.threshold.clamp(-self.discordance, self.discordance);
        (power_at(self.discordance) >= power).then(|| solve(power_at, power, least, self.discordance))
    }

    /// How many items reach `power`, when one fewer does not. None past [`MOST_ITEMS`].
    pub fn needed(self, effect: f64, power: f64, level: Level) -> Option<u64> {
        if self.threshold == 0.0 {
            return power::needed(effect, self.discordance, power, level);
        }
        let gap = effect - self.threshold;
        let z = normal_quantile(power) - normal_quantile(level.tail());
        let variance = (self.discordance - effect * effect).max(0.0);
        // Normal theory, and the items that an exact test needs besides.
        let guess = variance * (z / gap).powi(2) + 2.0 / gap;
        if gap <= 0.0 || guess > MOST_ITEMS as f64 {
            return None;
        }
        let block = if guess > MOST_ITEMS_FOUND_EXACTLY { 1000 } else { 1 };
        let reaches = |blocks: u64| blocks > 0 && self.power(blocks * block, effect, level) >= power;
        let guess = guess as u64 / block;
        let end = MOST_ITEMS / block + 1;
        let blocks = first_near(guess, 1 + guess / 200, end, reaches);
        (blocks < end).then_some(blocks * block)
    }
}

impl Boundary {
    /// A point for each number of losses from `first` to `last`.
    fn trace(&self, first: u64, last: u64) -> Vec<Point> {
        let net_wins = self.threshold * self.items as f64;
        let first = self.find(first, (first as f64 + net_wins) as u64);
        let mut points = vec![first];
        if last > first.losses {
            let last = self.find(last, first.wins + (last - first.losses));
            self.fill(first, last, &mut points);
        }
        points
    }

    /// Adds the points after `from`, up to and including `to`.
    ///
    /// The lead in wins that passes grows slowly with the losses, and takes only a few dozen values on any number of
    /// items. Where two points have the same lead, so have those between them, and they need no search.
    fn fill(&self, from: Point, to: Point, points: &mut Vec<Point>) {
        let span = to.losses - from.losses;
        let is_clear_of_the_edges = from.wins > 0 && to.wins + to.losses <= self.items;
        if span == 1 {
            points.push(to);
        } else if is_clear_of_the_edges && to.wins == from.wins + span {
            points.extend((1..=span).map(|step| Point {
                losses: from.losses + step,
                wins: from.wins + step,
            }));
        } else {
            let middle = self.find(from.losses.midpoint(to.losses), from.wins.midpoint(to.wins));
            self.fill(from, middle, points);
            self.fill(middle, to, points);
        }
    }

    /// If no number of wins passes, the point has one more than there is room for.
    fn find(&self, losses: u64, guess: u64) -> Point {
        let passes = |wins| is_lower_bound_above(self.threshold, wins, losses, self.items, self.level);
        Point {
            losses,
            wins: first_near(guess, 1, self.items - losses + 1, passes),
        }
    }
}
