//! One condition of a rule, read on every stratum that it covers and put into words.

use schemars::JsonSchema;
use serde::Serialize;

use super::column::Column;
use super::reading::{Question, Reading};
use super::sheet::Sheet;
use super::standing::{FEWEST_UNITS_FOR_EARLY_T, Standing};
use super::voids::Estimate;
use super::{Unit, advice};
use crate::prereg::{Bound, Condition, Rule, Stat, Stratum};
use crate::stats::{Level, Look};
use crate::words::{Prose, count};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ConditionSummary {
    /// As it is written.
    pub text: String,
    /// The least favourable value over its strata and any voids. Null if it is absent.
    pub value: Option<f64>,
    /// Whether the condition is met.
    pub holds: bool,
    /// The comparison, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Prose>,
    /// For a bound that failed: what the interval rules out, and what would settle it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<Prose>,
    /// About how many items would settle it, at 80% power.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub items_needed: Option<u64>,
    /// For the report's plot: the whole track, then each stratum, at the rule's level.
    #[serde(skip)]
    pub estimates: Vec<(Option<String>, Estimate)>,
    #[serde(skip)]
    pub(super) standing: Standing,
}

/// A condition on one of the groups that it covers.
struct Answer<'a> {
    question: Question<'a>,
    reading: Reading,
    standing: Standing,
}

impl ConditionSummary {
    pub(super) fn unread(condition: &Condition) -> Self {
        Self {
            text: condition.text.clone(),
            value: None,
            holds: false,
            reason: None,
            advice: None,
            items_needed: None,
            estimates: Vec::new(),
            standing: Standing::NotMet,
        }
    }

    /// `rule_level` is the level that the rule would have with a single look.
    pub fn read(
        rule: &Rule,
        condition: &Condition,
        sheet: &Sheet,
        column: &Column,
        look: Look,
        rule_level: Level,
    ) -> Self {
        let level = look.level(rule_level);
        let mut summary = Self::unread(condition);
        let mut answers = Vec::new();
        for group in sheet.groups() {
            let question = Question {
                rule,
                condition,
                column,
                group,
            };
            let reading = question.read(level);
            summary.estimates.push((group.stratum.cloned(), reading.estimate));
            if group.is_under(&condition.stratum) {
                answers.push(Answer {
                    question,
                    standing: Standing::of(question, &reading, look, rule_level),
                    reading,
                });
            }
        }
        let by_margin = |one: &&Answer<'_>, other: &&Answer<'_>| one.margin().total_cmp(&other.margin());
        let Some(lowest) = answers.iter().min_by(by_margin) else {
            summary.reason = Some("none of the items that were asked is in that stratum".into());
            return summary;
        };
        summary.value = lowest.reading.value.ok();
        // At an early look, the stratum that decides need not be the one with the least favourable value.
        let deciding = answers
            .iter()
            .min_by(|one, other| other.standing.cmp(&one.standing).then(by_margin(one, other)))
            .unwrap_or(lowest);
        summary.standing = deciding.standing;
        summary.holds = deciding.standing == Standing::Met;
        summary.reason = Some(deciding.reason().into());
        let advice = match deciding.standing {
            Standing::NotMet if look.is_last() => advice::after_hold(deciding.question, &deciding.reading, level),
            Standing::Futile => advice::after_early_hold(deciding.question, &deciding.reading, level),
            Standing::Met | Standing::TooEarly | Standing::NotMet | Standing::Impossible => None,
        };
        if let Some(advice) = advice {
            summary.advice = Some(advice.text.into());
            summary.items_needed = advice.items_needed;
        }
        summary
    }
}

impl Answer<'_> {
    fn margin(&self) -> f64 {
        let margin = self.reading.value.map(|value| self.question.condition.margin(value));
        margin.unwrap_or(f64::NEG_INFINITY)
    }

    fn reason(&self) -> String {
        let Question {
            condition,
            column,
            group,
            ..
        } = self.question;
        let place = match (group.stratum, &condition.stratum) {
            (None, _) => String::new(),
            (Some(name), Stratum::Every) => format!(" in the least favourable stratum, `{name}`"),
            (Some(name), _) => format!(" in `{name}`"),
        };
        let value = match self.reading.value {
            Ok(value) => value,
            Err(absent) => return format!("there is no value{place}: {}", absent.words()),
        };
        let unit = Unit::of(&condition.metric, column.scale());
        let threshold = if condition.threshold == 0.0 {
            "0".to_owned()
        } else {
            unit.of_stat(condition.stat, condition.threshold)
        };
        let not = if condition.is_met_by(value) { "" } else { "not " };
        format!(
            "{}{place}, {}, is {not}{} {threshold}{}",
            subject(condition.stat),
            unit.of_stat(condition.stat, value),
            condition.op.words(),
            self.caveat()
        )
    }

    /// What an early look adds to the comparison.
    fn caveat(&self) -> String {
        let group = self.question.group;
        let unasked = count(group.planned - group.items.len(), "unasked item|s");
        match (self.standing, self.question.condition.stat.bound()) {
            (Standing::TooEarly, Bound::Estimate) => format!(", but {unasked} could still change that"),
            (Standing::TooEarly, Bound::Lower | Bound::Upper) => format!(
                ", but an approximate interval counts before the last look only on {FEWEST_UNITS_FOR_EARLY_T} items or clusters"
            ),
            (Standing::Impossible, _) if group.planned > group.items.len() => {
                format!(", and {unasked} cannot change that")
            }
            _ => String::new(),
        }
    }
}

fn subject(stat: Stat) -> String {
    let name = stat.noun();
    match stat.bound() {
        Bound::Estimate => format!("the {name}"),
        Bound::Lower => format!("the {name}'s lower bound"),
        Bound::Upper => format!("the {name}'s upper bound"),
    }
}
