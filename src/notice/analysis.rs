//! Notices about a run's scores and the intervals that are computed from them.

use serde::{Deserialize, Serialize};

use super::{Severity, Wording};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum AnalysisNotice {
    /// Every arm gave no answer on over half of a track's trials.
    Outage {
        track: String,
    },
    MostlyNoAnswer {
        track: String,
        arm: String,
    },
}

impl Wording for AnalysisNotice {
    fn severity(&self) -> Severity {
        match self {
            Self::Outage { .. } | Self::MostlyNoAnswer { .. } => Severity::Warning,
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Outage { track } => format!(
                "every arm gave no answer on over half of the trials of `{track}`: this measured an outage, not the arms"
            ),
            Self::MostlyNoAnswer { track, arm } => format!(
                "`{arm}` gave no answer on over half of its trials of `{track}`: check that it was not down or overloaded"
            ),
        }
    }
}
