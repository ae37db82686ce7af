//! The chance that each condition of a plan will be met, and the items that would make it likely.
//!
//! The truth is not known beforehand. `check` makes a stated guess at it, and `power` takes it from a dev run.

mod bound;
mod guessed;
mod seen;

use serde::Serialize;

use super::column::Measurements;
use super::sheet::{Group, Sheet};
use crate::prereg::{Condition, Plan, Rule, Stat};
use crate::stats::{Level, Methods, Scenario, USUAL_POWER, first_reaching};
use bound::PlannedBound;
pub use bound::{NoFigure, Truth};
pub use guessed::DISCORDANCE;

/// Each stratum takes a sum of its own at every size that is tried, so `[*]` gets no figure on more than this.
const MOST_STRATA: usize = 50;

#[derive(Clone, Debug, Serialize)]
pub struct Outlook {
    pub rule: String,
    /// The condition, as it is written.
    pub text: String,
    /// Its chance of being met on the plan's items. Null where no formula applies.
    pub power: Option<f64>,
    /// How many items the track needs for a chance of 80%. Null also if no number would do.
    pub needed: Option<u64>,
    #[serde(skip)]
    pub grounds: Result<Grounds, NoFigure>,
}

/// What the figures rest on.
#[derive(Clone, Debug)]
pub struct Grounds {
    pub stat: Stat,
    /// Of the whole track, or of the stratum that is least likely to pass.
    pub truth: Truth,
    pub stratum: Option<String>,
    /// The track's planned items.
    pub items: usize,
    /// Whether the condition would pass an arm that is no better than the other.
    pub is_margin: bool,
    /// The power under `analysis.approximate`.
    pub approximate_power: Option<f64>,
}

/// The whole track, or one stratum that a condition covers.
struct Part<'a> {
    group: Group<'a>,
    truth: Truth,
}

impl Outlook {
    /// For every condition of `plan`, if the truth is a modest guess. `sheets` has each track's planned items.
    pub fn guessed(plan: &Plan, sheets: &[Sheet]) -> Vec<Self> {
        Self::of_all(plan, sheets, |bound, _| guessed::truth(bound))
    }

    /// The same, if the truth is what an earlier run saw. That run's plan may differ from today's.
    pub fn seen(plan: &Plan, sheets: &[Sheet], earlier_plan: &Plan, earlier: &impl Measurements) -> Vec<Self> {
        Self::of_all(plan, sheets, |bound, stratum| {
            seen::truth(bound, stratum, earlier_plan, earlier)
        })
    }

    fn of_all(
        plan: &Plan,
        sheets: &[Sheet],
        truth_of: impl Fn(&PlannedBound<'_>, Option<&String>) -> Result<Truth, NoFigure>,
    ) -> Vec<Self> {
        let mut all = Vec::new();
        for rule in &plan.rules {
            for condition in &rule.when {
                let found =
                    PlannedBound::new(plan, rule, condition, sheets).and_then(|bound| Self::of(&bound, &truth_of));
                all.push(found.unwrap_or_else(|why| Self::without_figures(rule, condition, why)));
            }
        }
        all
    }

    fn of(
        bound: &PlannedBound<'_>,
        truth_of: impl Fn(&PlannedBound<'_>, Option<&String>) -> Result<Truth, NoFigure>,
    ) -> Result<Self, NoFigure> {
        let level = bound.level;
        let items = bound.sheet.whole().items.len();
        let parts = parts(bound, &truth_of)?;
        let powers: Vec<f64> = parts.iter().map(|part| part.power(items as u64, level)).collect();
        let by_power = parts.iter().zip(&powers);
        let (weakest, _) = by_power
            .min_by(|one, other| one.1.total_cmp(other.1))
            .ok_or(NoFigure::NoFormula)?;
        let approximate = PlannedBound {
            methods: Methods::Released,
            ..*bound
        };
        let approximate_power = if approximate.method() == bound.method() {
            None
        } else {
            Some(power(&self::parts(&approximate, &truth_of)?, items as u64, level))
        };
        Ok(Self {
            rule: bound.rule.name.clone(),
            text: bound.condition.text.clone(),
            power: Some(powers.iter().product()),
            needed: needed(&parts, level),
            grounds: Ok(Grounds {
                stat: bound.condition.stat,
                truth: weakest.truth,
                stratum: weakest.group.stratum.cloned(),
                items,
                is_margin: bound.margin().is_some(),
                approximate_power,
            }),
        })
    }

    fn without_figures(rule: &Rule, condition: &Condition, why: NoFigure) -> Self {
        Self {
            rule: rule.name.clone(),
            text: condition.text.clone(),
            power: None,
            needed: None,
            grounds: Err(why),
        }
    }
}

impl Part<'_> {
    /// Its power if the track had `items` items, with the same share of them in each stratum as now.
    fn power(&self, items: u64, level: Level) -> f64 {
        let own_items = items * self.group.items.len() as u64 / self.group.sheet.whole().items.len().max(1) as u64;
        self.scenario().power(own_items, level)
    }

    fn scenario(&self) -> Scenario {
        self.truth.scenario
    }
}

fn parts<'a>(
    bound: &PlannedBound<'a>,
    truth_of: impl Fn(&PlannedBound<'_>, Option<&String>) -> Result<Truth, NoFigure>,
) -> Result<Vec<Part<'a>>, NoFigure> {
    let groups: Vec<Group<'a>> = bound.groups().collect();
    if groups.len() > MOST_STRATA {
        return Err(NoFigure::TooManyStrata { most: MOST_STRATA });
    }
    let part = |group: Group<'a>| {
        let truth = truth_of(bound, group.stratum)?;
        Ok(Part { group, truth })
    };
    groups.into_iter().map(part).collect()
}

/// Strata share no item, so the chance that all pass is the product of their chances.
fn power(parts: &[Part<'_>], items: u64, level: Level) -> f64 {
    parts.iter().map(|part| part.power(items, level)).product()
}

fn needed(parts: &[Part<'_>], level: Level) -> Option<u64> {
    if !parts.iter().all(|part| part.scenario().is_true()) {
        return None;
    }
    match parts {
        [only] if only.group.stratum.is_none() => only.scenario().needed(USUAL_POWER, level),
        _ => first_reaching(|items| power(parts, items, level) >= USUAL_POWER),
    }
}
