//! A ship rule's decision, from its conditions.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::column::Measurements;
use super::condition::ConditionSummary;
use crate::looks::Decided;
use crate::prereg::{Condition, Measure, Plan, Rule};
use crate::stats::{Level, Look};
use crate::words::Prose;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RuleSummary {
    pub outcome: Decision,
    pub arm: String,
    pub against: Option<String>,
    /// The plan's level, shared among its rules. With looks, it is that of the look that decided the rule.
    pub level: Level,
    /// The look that decided it. Absent unless the plan has several looks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub look: Option<usize>,
    /// The outcome's reason, in words.
    pub reason: Prose,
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

impl RuleSummary {
    pub fn undecided(plan: &Plan, rule: &Rule) -> Self {
        Self {
            outcome: Decision::Undecided,
            arm: rule.arm.clone(),
            against: rule.against.clone(),
            level: plan.rule_level(),
            look: None,
            reason: "the run is not complete".into(),
            conditions: rule.when.iter().map(ConditionSummary::unread).collect(),
        }
    }

    /// Reads a rule on the items that have been asked by `look`. Only an early look can leave it undecided.
    pub fn at_look(plan: &Plan, rule: &Rule, measurements: &impl Measurements, look: Look) -> Self {
        let mut conditions = Vec::new();
        let mut outage = None;
        for condition in &rule.when {
            let Some((track, measure)) = locate(plan, condition) else {
                conditions.push(ConditionSummary::unread(condition));
                continue;
            };
            let sheet = measurements.sheet(track);
            let column = measurements.column(track, measure);
            conditions.push(ConditionSummary::read(
                rule,
                condition,
                &sheet,
                &column,
                look,
                plan.rule_level(),
            ));
            if outage.is_none() && Silence::of(measurements, track) == Silence::Outage {
                outage = Some(condition.track.as_str());
            }
        }
        let outcome = if outage.is_none() && conditions.iter().all(|condition| condition.holds) {
            Decision::Ship
        } else if look.is_last() || conditions.iter().any(|condition| condition.standing.is_lost()) {
            Decision::Hold
        } else {
            Decision::Undecided
        };
        Self {
            outcome,
            level: look.level(plan.rule_level()),
            look: (look.planned > 1).then_some(look.number),
            reason: reason(rule, &conditions, outage, look).into(),
            conditions,
            ..Self::undecided(plan, rule)
        }
    }

    /// A rule that an early look decided. That ruling stands, even if a void of that look has been filled in since.
    pub(super) fn as_decided(plan: &Plan, rule: &Rule, measurements: &impl Measurements, decided: Decided) -> Self {
        Self {
            outcome: if decided.ships { Decision::Ship } else { Decision::Hold },
            ..Self::at_look(plan, rule, measurements, decided.look)
        }
    }
}

/// Which arms of a track gave no answer on over half of their trials.
#[derive(Debug, PartialEq)]
pub(super) enum Silence {
    /// All of them did, so the run measured an outage and not the arms.
    Outage,
    Arms(Vec<String>),
}

impl Silence {
    pub fn of(measurements: &impl Measurements, track: usize) -> Self {
        let sheet = measurements.sheet(track);
        let no_answers = measurements.column(track, Measure::NoAnswer);
        let is_mostly_silent = |arm: usize| {
            let found = no_answers.mean(sheet.whole(), arm, Level::default());
            // The lowest end counts a void as an answer.
            let share = found.and_then(|found| Some(found.ends()?[0].mean));
            share.is_some_and(|share| share > 0.5 + 1e-12)
        };
        let silent = (0..sheet.arms.len()).filter(|&arm| is_mostly_silent(arm));
        let silent: Vec<String> = silent.map(|arm| sheet.arms[arm].clone()).collect();
        if silent.len() == sheet.arms.len() {
            Self::Outage
        } else {
            Self::Arms(silent)
        }
    }
}

/// The place of a condition's track in the plan, and its metric. A checked plan has both.
pub(super) fn locate(plan: &Plan, condition: &Condition) -> Option<(usize, Measure)> {
    let track = plan.tracks.iter().position(|track| track.name == condition.track)?;
    Some((track, plan.tracks[track].measure(&condition.metric)?))
}

fn reason(rule: &Rule, conditions: &[ConditionSummary], outage: Option<&str>, look: Look) -> String {
    if let Some(track) = outage {
        return format!("the run measured an outage: every arm gave no answer on over half of the trials of `{track}`");
    }
    let arms = match &rule.against {
        Some(against) => format!("`{}` against `{against}`", rule.arm),
        None => format!("`{}`", rule.arm),
    };
    let all = conditions.len();
    let failed = conditions.iter().filter(|condition| !condition.holds).count();
    if failed > 0 && !look.is_last() {
        let its_conditions = if all == 1 {
            "its condition"
        } else {
            "all its conditions"
        };
        return format!(
            "{arms} was held early, as the remaining items had little or no chance of meeting {its_conditions}"
        );
    }
    match (failed, all) {
        (0, 1) => format!("{arms} meets its condition"),
        (0, 2) => format!("{arms} meets both of its conditions"),
        (0, _) => format!("{arms} meets all {all} conditions"),
        (_, 1) => format!("{arms} does not meet its condition"),
        _ => format!("{arms} does not meet {failed} of its {all} conditions"),
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ship => "ship",
            Self::Hold => "hold",
            Self::Undecided => "undecided",
        })
    }
}
