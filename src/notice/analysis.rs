//! Notices about a run's scores and their intervals, and what `check` foresees of them.

use serde::{Deserialize, Serialize};

use super::{Severity, Wording};
use crate::words::count;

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
    /// A rule has a bound on too few clusters for the `t` method to be trusted.
    FewClusters {
        rule: String,
        track: String,
        clusters: usize,
    },
    ApproximateIntervals,
    /// No outcome could meet a condition.
    CannotShip {
        rule: String,
        condition: String,
        why: String,
    },
    /// Both amounts come with their unit, which is calls or dollars.
    BudgetTooSmall {
        allowed: String,
        needed: String,
    },
}

impl Wording for AnalysisNotice {
    fn severity(&self) -> Severity {
        Severity::Warning
    }

    fn text(&self) -> String {
        match self {
            Self::Outage { track } => format!(
                "every arm gave no answer on over half of the trials of `{track}`: this measured an outage, not the arms"
            ),
            Self::MostlyNoAnswer { track, arm } => format!(
                "`{arm}` gave no answer on over half of its trials of `{track}`: check that it was not down or overloaded"
            ),
            Self::FewClusters { rule, track, clusters } => format!(
                "the rule `{rule}` rests on only {} of `{track}`: with fewer than 40, a change that breaks an \
                 occasional cluster can ship unnoticed, so add clusters if you can",
                count(*clusters, "cluster|s")
            ),
            Self::CannotShip { rule, condition, why } => {
                format!("the rule `{rule}` can never ship: no outcome meets `{condition}`, as {why}")
            }
            Self::BudgetTooSmall { allowed, needed } => {
                format!("the budget allows {allowed}, and asking every item takes {needed}")
            }
            Self::ApproximateIntervals => "`approximate` is on, so grades, repeats, clusters and costs get plain t \
                 intervals: on few or skewed items, these can ship a bad change far more often than their level says"
                .to_owned(),
        }
    }
}
