//! What an audit will need and what it can show, before it is run.

use itertools::iproduct;

use super::audit::{AuditRate, Scores, Target};
use crate::stats::solve::solve;
use crate::stats::{Level, Scenario};

/// The share of replies on which a good judge errs.
pub const GOOD_JUDGE: f64 = 0.05;

/// The same for one that tosses a coin.
pub const USELESS_JUDGE: f64 = 0.5;

impl AuditRate {
    /// The share of items that is drawn, if the judge sees a difference on the share `discordance`.
    pub fn drawn_share(self, discordance: f64) -> f64 {
        let chance = |arm| self.chance(Scores { arm, control: 0.0 });
        discordance * chance(1.0) + (1.0 - discordance) * chance(0.0)
    }

    /// The standard deviation of what an item adds to the difference `diff`, if the arms truly differ on the share
    /// `discordance` of items, and the judge errs on the share `errors` of replies.
    pub fn spread_of_difference(self, diff: f64, discordance: f64, errors: f64) -> f64 {
        let share = |people: Scores| match people.arm - people.control {
            0.0 => (1.0 - discordance) / 2.0,
            sign => discordance.midpoint(sign * diff),
        };
        self.spread(Target::Difference, share, errors)
    }

    /// The same for an arm that is right on the share `rate`, beside a control that is as good.
    pub fn spread_of_rate(self, rate: f64, errors: f64) -> f64 {
        let chance = |score: f64| if score == 1.0 { rate } else { 1.0 - rate };
        self.spread(
            Target::Arm,
            |people| chance(people.arm) * chance(people.control),
            errors,
        )
    }

    /// About the smallest gain that `items` show with the chance `power`. None if no gain would do.
    pub fn detectable(self, items: u64, discordance: f64, errors: f64, power: f64, level: Level) -> Option<f64> {
        let power_at = |gap: f64| {
            let spread = self.spread_of_difference(gap, discordance.max(gap), errors);
            let room = self.limits(Target::Difference).high;
            Scenario::Bounded { gap, spread, room }.power(items, level)
        };
        (power_at(1.0) >= power).then(|| solve(power_at, power, 0.0, 1.0))
    }

    /// `share` gives the share of items that truly have these scores.
    fn spread(self, target: Target, share: impl Fn(Scores) -> f64, errors: f64) -> f64 {
        let outcomes = || iproduct!([0.0, 1.0], [0.0, 1.0]).map(|(arm, control)| Scores { arm, control });
        let chance_of = |verdict: f64, truth: f64| if verdict == truth { 1.0 - errors } else { errors };
        let mut mean = 0.0;
        let mut mean_square = 0.0;
        for (people, judge) in iproduct!(outcomes(), outcomes()) {
            let weight = share(people) * chance_of(judge.arm, people.arm) * chance_of(judge.control, people.control);
            let drawn = self.chance(judge);
            let if_drawn = self.weigh(target, judge, target.of(people));
            mean += weight * target.of(people);
            mean_square += weight * (drawn * if_drawn.powi(2) + (1.0 - drawn) * target.guess(judge).powi(2));
        }
        (mean_square - mean * mean).max(0.0).sqrt()
    }
}
