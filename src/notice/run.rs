//! Notices about how a run's calls went, as its journal shows it.

use serde::{Deserialize, Serialize};

use super::{Severity, Wording};
use crate::words::{count, list};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum RunNotice {
    SplitPairs { pairs: usize },
    ToleratedVoids { voids: usize },
    JudgeReplaced { judge: String },
    FingerprintChanged { files: Vec<String> },
    ModelChanged { of: ModelUser, models: Vec<String> },
    HeldOutReused { track: String, uses: usize },
    LimitNotApplied { limit: String },
}

/// Who asked a model.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ModelUser {
    Arm(String),
    Judge(String),
}

impl Wording for RunNotice {
    fn severity(&self) -> Severity {
        match self {
            Self::SplitPairs { .. }
            | Self::ToleratedVoids { .. }
            | Self::JudgeReplaced { .. }
            | Self::FingerprintChanged { .. }
            | Self::ModelChanged { .. } => Severity::Deviation,
            Self::HeldOutReused { .. } | Self::LimitNotApplied { .. } => Severity::Warning,
        }
    }

    fn text(&self) -> String {
        match self {
            Self::SplitPairs { pairs } => format!(
                "{}: the run was stopped and resumed, so on these items the arms were not asked side by side",
                count(*pairs, "split pair|s")
            ),
            Self::ToleratedVoids { voids } => format!(
                "{}: the means leave these trials out, and the intervals and conditions assume the worst of them",
                count(*voids, "tolerated void|s")
            ),
            Self::JudgeReplaced { judge } => format!("the judge was replaced for some verdicts by {judge}"),
            Self::FingerprintChanged { files } => {
                format!("the fingerprint changed during the run: {}", list(files, ", "))
            }
            Self::ModelChanged { of, models } => {
                let whose = match of {
                    ModelUser::Arm(name) => format!("the arm `{name}`"),
                    ModelUser::Judge(name) => format!("the judge `{name}`"),
                };
                format!("the model reported for {whose} changed: {}", list(models, ", "))
            }
            Self::HeldOutReused { track, uses } => format!(
                "this is use {uses} of the held-out items of `{track}`, and each use makes a lucky result likelier"
            ),
            Self::LimitNotApplied { limit } => {
                format!("`per_item.{limit}` could not be applied to replies that do not report their {limit}")
            }
        }
    }
}
