//! Applies ship rules to a track's numbers.

use schemars::JsonSchema;
use serde::Serialize;

use super::sheet::{Bounded, Column, Estimate, Sheet, View, Voids};
use super::{Unit, advice};
use crate::prereg::{Bound, Condition, Rule, Stat, Stratum};
use crate::stats::{Level, Method, Paired};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RuleSummary {
    pub outcome: Decision,
    pub arm: String,
    pub against: Option<String>,
    /// The plan's level, shared among its rules.
    pub level: Level,
    /// The outcome's reason, in words.
    pub reason: String,
    pub conditions: Vec<ConditionSummary>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Ship,
    Hold,
    /// The run is not complete.
    Undecided,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ConditionSummary {
    /// As it is written.
    pub text: String,
    /// The least favourable value over its strata and any voids. Null if it is absent.
    pub value: Option<f64>,
    pub holds: bool,
    /// The comparison, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// For a bound that failed: what the interval rules out, and what would settle it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
    /// About how many items would settle it, at 80% power.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub items_needed: Option<u64>,
    /// For the report's plot: the whole track, then each stratum, at the rule's level.
    #[serde(skip)]
    pub estimates: Vec<(Option<String>, Estimate)>,
}

/// A condition's statistic on a whole track or one stratum.
pub(super) struct Reading {
    /// The end of its range, over the voids, that is least favourable to the condition.
    pub value: Option<f64>,
    pub estimate: Estimate,
    pub paired: Option<Paired>,
    /// Its items.
    pub n: usize,
    pub is_exact: bool,
    pub has_voids: bool,
    /// Why there is no value.
    absent: &'static str,
}

impl RuleSummary {
    pub fn undecided(rule: &Rule, level: Level) -> Self {
        let (arm, against, conditions) = (
            rule.arm.clone(),
            rule.against.clone(),
            rule.when.iter().map(ConditionSummary::unread).collect(),
        );
        Self {
            outcome: Decision::Undecided,
            arm,
            against,
            level,
            reason: "the run is not complete".into(),
            conditions,
        }
    }

    /// Sets the outcome, once every condition is read. `outage` is a track of the rule that measured one.
    pub fn decide(&mut self, outage: Option<&str>) {
        let (failed, all) = (
            self.conditions.iter().filter(|condition| !condition.holds).count(),
            self.conditions.len(),
        );
        let arms = self.against.as_ref().map_or(format!("`{}`", self.arm), |against| {
            format!("`{}` against `{against}`", self.arm)
        });
        self.outcome = if failed == 0 && outage.is_none() {
            Decision::Ship
        } else {
            Decision::Hold
        };
        self.reason = match (outage, failed, all) {
            (Some(track), ..) => {
                format!("the run measured an outage: every arm gave no answer on over half of the trials of `{track}`")
            }
            (_, 0, 1) => format!("{arms} meets its condition"),
            (_, 0, 2) => format!("{arms} meets both of its conditions"),
            (_, 0, _) => format!("{arms} meets all {all} conditions"),
            (_, _, 1) => format!("{arms} does not meet its condition"),
            _ => format!("{arms} does not meet {failed} of its {all} conditions"),
        };
    }
}

impl ConditionSummary {
    fn unread(condition: &Condition) -> Self {
        Self {
            text: condition.text.clone(),
            value: None,
            holds: false,
            reason: None,
            advice: None,
            items_needed: None,
            estimates: Vec::new(),
        }
    }

    pub fn read(rule: &Rule, condition: &Condition, sheet: &Sheet, column: &Column, level: Level) -> Self {
        let strata = [None].into_iter().chain(sheet.strata.keys().map(Some));
        let readings: Vec<_> = strata
            .map(|name| {
                (
                    name,
                    Reading::of(
                        rule,
                        condition,
                        sheet,
                        sheet.view(column, name.map(String::as_str)),
                        level,
                    ),
                )
            })
            .collect();
        let margin = |reading: &Reading| {
            reading.value.map_or(f64::NEG_INFINITY, |value| {
                condition.op.margin(value, condition.threshold)
            })
        };
        let mut summary = Self {
            estimates: readings
                .iter()
                .map(|(name, reading)| (name.cloned(), reading.estimate))
                .collect(),
            ..Self::unread(condition)
        };
        let Some((stratum, worst)) = readings
            .iter()
            .filter(|(name, _)| condition.stratum.covers(*name))
            .min_by(|a, b| margin(&a.1).total_cmp(&margin(&b.1)))
        else {
            return summary;
        };
        let least = if condition.stratum == Stratum::Every {
            "the least favourable stratum, "
        } else {
            ""
        };
        let place = stratum.map(|name| format!(" in {least}`{name}`")).unwrap_or_default();
        summary.value = worst.value;
        summary.holds = worst
            .value
            .is_some_and(|value| condition.op.holds(value, condition.threshold));
        let unit = Unit::of(&condition.metric, column.scale);
        summary.reason = Some(match worst.value {
            Some(value) => {
                let (show, not) = (
                    |value| show(condition.stat, unit, value),
                    if summary.holds { "" } else { "not " },
                );
                let threshold = if condition.threshold == 0.0 {
                    "0".to_owned()
                } else {
                    show(condition.threshold)
                };
                format!(
                    "{}{place}, {}, is {not}{} {threshold}",
                    subject(condition.stat),
                    show(value),
                    condition.op.words()
                )
            }
            None => format!("there is no value{place}: {}", worst.absent),
        });
        if !summary.holds
            && let Some((advice, needed)) = advice::after_hold(condition, unit, worst, level)
        {
            (summary.advice, summary.items_needed) = (Some(advice), needed);
        }
        summary
    }
}

fn subject(stat: Stat) -> String {
    let (name, bound) = match stat {
        Stat::Diff(bound) => ("difference", bound),
        Stat::Ratio(bound) => ("ratio", bound),
        Stat::Mean(bound) => ("mean", bound),
        Stat::Wins => ("count of wins", Bound::Estimate),
        Stat::Losses => ("count of losses", Bound::Estimate),
    };
    match bound {
        Bound::Estimate => format!("the {name}"),
        Bound::Lower => format!("the {name}'s lower bound"),
        Bound::Upper => format!("the {name}'s upper bound"),
    }
}

pub(super) fn show(stat: Stat, unit: Unit, value: f64) -> String {
    match stat {
        Stat::Diff(_) => unit.difference(value),
        Stat::Mean(_) => unit.value(value),
        Stat::Ratio(_) => Unit::Ratio.value(value),
        Stat::Wins | Stat::Losses => value.to_string(),
    }
}

impl Reading {
    fn of(rule: &Rule, condition: &Condition, sheet: &Sheet, view: View<'_>, level: Level) -> Self {
        let arm = sheet.arm(&rule.arm);
        if let Stat::Mean(bound) = condition.stat {
            return Self::pick(
                condition,
                view,
                arm.and_then(|arm| view.mean(arm, level)).as_ref(),
                Estimate::of_mean,
                bound,
            );
        }
        let found = arm
            .zip(rule.against.as_ref().and_then(|against| sheet.arm(against)))
            .and_then(|(arm, against)| view.paired(arm, against, level));
        let tally = |count: usize| Estimate {
            value: Some(count as f64),
            ..Estimate::default()
        };
        let reading = match condition.stat {
            Stat::Diff(bound) | Stat::Mean(bound) => {
                Self::pick(condition, view, found.as_ref(), Estimate::of_diff, bound)
            }
            Stat::Ratio(bound) => Self::pick(condition, view, found.as_ref(), Estimate::of_ratio, bound),
            Stat::Wins => Self::pick(
                condition,
                view,
                found.as_ref(),
                |paired| tally(paired.wins),
                Bound::Estimate,
            ),
            Stat::Losses => Self::pick(
                condition,
                view,
                found.as_ref(),
                |paired| tally(paired.losses),
                Bound::Estimate,
            ),
        };
        Self {
            paired: found.and_then(|found| found.measured),
            ..reading
        }
    }

    fn pick<T>(
        condition: &Condition,
        view: View<'_>,
        found: Option<&Bounded<T>>,
        of: impl Fn(&T) -> Estimate,
        bound: Bound,
    ) -> Self {
        let part = |end: &T| match bound {
            Bound::Estimate => of(end).value,
            Bound::Lower => of(end).lower,
            Bound::Upper => of(end).upper,
        };
        let margin = |value| condition.op.margin(value, condition.threshold);
        let ends = found.and_then(Bounded::ends);
        let value = ends
            .and_then(|(worst, best)| part(worst).zip(part(best)))
            .map(|(a, b)| if margin(a) <= margin(b) { a } else { b });
        let absent = match (found, ends, condition.stat) {
            (None, ..) => "some trial did not report this metric",
            (_, None, _) => "a void on this metric could have been anything",
            (.., Stat::Ratio(_)) => "the other arm's mean is too near 0, or the data do not vary",
            _ => "one item or cluster, or values that do not vary, give no interval",
        };
        Self {
            value,
            estimate: found.map(|found| found.estimate(&of)).unwrap_or_default(),
            paired: None,
            n: view.items().count(),
            is_exact: view.method() == Method::Exact,
            has_voids: found.is_some_and(|found| !matches!(found.voids, Voids::None)),
            absent,
        }
    }
}

impl std::fmt::Display for Decision {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Ship => "ship",
            Self::Hold => "hold",
            Self::Undecided => "undecided",
        })
    }
}
