//! Notices about a table of scores that another tool made.

use serde::{Deserialize, Serialize};

use super::{Severity, Wording};
use crate::words::{count, list};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum TableNotice {
    ToleratedVoids {
        voids: Vec<String>,
        /// Whether the scores have known limits, without which there is no worst case.
        has_limits: bool,
    },
    /// Several files give scores for the same item and arm. `item` and `arm` are the first such trial.
    PooledFiles {
        files: Vec<String>,
        trials: usize,
        item: String,
        arm: String,
    },
}

impl Wording for TableNotice {
    fn severity(&self) -> Severity {
        match self {
            Self::ToleratedVoids { .. } => Severity::Deviation,
            Self::PooledFiles { .. } => Severity::Warning,
        }
    }

    fn text(&self) -> String {
        match self {
            Self::ToleratedVoids { voids, has_limits } => {
                let effect = if *has_limits {
                    "intervals take the worst case"
                } else {
                    "the scores have no known limits, so there is no interval unless you give `--scale`"
                };
                let number = count(voids.len(), "tolerated void|s");
                format!("{number}, and {effect}: {}", list(voids, "; "))
            }
            Self::PooledFiles {
                files,
                trials,
                item,
                arm,
            } => format!(
                "{} overlap in {}, such as item `{item}` of `{arm}`; those scores are averaged as repeats, \
                 so if the files are different runs, give their arms different names",
                list(files, ", "),
                count(*trials, "trial|s")
            ),
        }
    }
}
