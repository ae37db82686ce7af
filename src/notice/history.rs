//! Notices about what happened to a seal before or after a run.

use serde::{Deserialize, Serialize};

use super::{Severity, Wording};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum HistoryNotice {
    Superseded,
    LaterRunDiffers {
        run: String,
        run_kind: String,
        rule: String,
        outcome: String,
    },
}

impl Wording for HistoryNotice {
    fn severity(&self) -> Severity {
        match self {
            Self::Superseded | Self::LaterRunDiffers { .. } => Severity::Warning,
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Superseded => "this run was made under an earlier plan, and no longer gates".to_owned(),
            Self::LaterRunDiffers {
                run,
                run_kind,
                rule,
                outcome,
            } => format!("the later {run_kind} run {run} of this plan gave `{rule}` a {outcome}"),
        }
    }
}
