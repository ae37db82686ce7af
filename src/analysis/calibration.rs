//! How a judge did on labelled rows, and whether that meets what the plan requires.

use schemars::JsonSchema;
use serde::Serialize;

use super::Unit;
use crate::prereg::{Bound, Calibration, Requirement};
use crate::score::LabelKind;
use crate::stats::Level;
use crate::stats::judging::{Agreement, GradedRow, Statistic};
use crate::words::Prose;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CalibrationSummary {
    /// Labelled rows.
    pub n: usize,
    #[serde(flatten)]
    pub agreement: Agreement,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub require: Vec<RequirementSummary>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RequirementSummary {
    /// As it is written.
    pub text: String,
    /// Null if the rows give no such statistic.
    pub value: Option<f64>,
    /// Whether the requirement is met.
    pub holds: bool,
    /// The comparison, in words.
    pub reason: Prose,
}

impl CalibrationSummary {
    /// `None` if there are no rows, or one lacks a verdict: leaving it out could flatter the judge.
    pub fn of(calibration: &Calibration, rows: &[GradedRow], level: Level) -> Option<Self> {
        let agreement = match calibration.kind {
            LabelKind::YesNo => {
                let replies: Option<Vec<_>> = rows.iter().map(GradedRow::as_reply).collect();
                Agreement::on_replies(&replies?, level)?
            }
            LabelKind::Preference => {
                let pairs: Option<Vec<_>> = rows.iter().map(GradedRow::as_pair).collect();
                Agreement::on_pairs(&pairs?, level)?
            }
        };
        let require = calibration.require.iter();
        Some(Self {
            n: rows.len(),
            require: require.map(|one| RequirementSummary::of(one, &agreement)).collect(),
            agreement,
        })
    }

    pub fn unmet(&self) -> impl Iterator<Item = &RequirementSummary> {
        self.require.iter().filter(|requirement| !requirement.holds)
    }
}

impl RequirementSummary {
    fn of(requirement: &Requirement, agreement: &Agreement) -> Self {
        let Requirement {
            statistic,
            op,
            threshold,
            ..
        } = *requirement;
        let value = agreement.get(statistic).map(|figure| match requirement.bound {
            Bound::Estimate => figure.value,
            Bound::Lower => figure.lower,
            Bound::Upper => figure.upper,
        });
        let holds = value.is_some_and(|value| op.is_met(value, threshold));
        let subject = match requirement.bound {
            Bound::Estimate => "the estimate",
            Bound::Lower => "the lower bound",
            Bound::Upper => "the upper bound",
        };
        let reason = match value {
            Some(value) => format!(
                "{subject}, {}, is {}{} {}",
                show_statistic(statistic, value),
                if holds { "" } else { "not " },
                op.words(),
                show_statistic(statistic, threshold)
            ),
            None => "these rows do not measure it; it needs right and wrong replies, of different lengths".to_owned(),
        };
        Self {
            text: requirement.text.clone(),
            value,
            holds,
            reason: reason.into(),
        }
    }
}

/// A share in per cent, a gap between shares in points, and kappa as a plain number.
pub fn show_statistic(statistic: Statistic, value: f64) -> String {
    match statistic {
        Statistic::Kappa => format!("{:.2}", (value * 100.0).round() / 100.0 + 0.0),
        Statistic::Agreement | Statistic::Sensitivity | Statistic::Specificity | Statistic::Consistency => {
            Unit::Rate.value(value)
        }
        Statistic::LengthBiasRight
        | Statistic::LengthBiasWrong
        | Statistic::NetWinRate
        | Statistic::PositionBias
        | Statistic::LengthBias => Unit::Rate.difference(value),
    }
}
