//! Which part of the dev cohort a run was asked to keep to.

use std::fmt;
use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

/// It is displayed as the flags that ask for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Narrowing {
    pub wanted: Wanted,
    /// The most to keep of each track's wanted items.
    pub limit: Option<NonZeroUsize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wanted {
    All,
    Ids(Vec<String>),
    /// The items on which an arm failed in the dev run of this name.
    FailedIn(String),
}

impl Narrowing {
    /// The run whose failures were chosen, if they were.
    pub fn failed_in(&self) -> Option<&str> {
        match &self.wanted {
            Wanted::FailedIn(run) => Some(run),
            Wanted::All | Wanted::Ids(_) => None,
        }
    }
}

impl fmt::Display for Narrowing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut flags = Vec::new();
        match &self.wanted {
            Wanted::All => {}
            Wanted::Ids(ids) => {
                let ids = ids.join(",");
                flags.push(format!("--items {}", shlex::try_quote(&ids).unwrap_or_default()));
            }
            Wanted::FailedIn(run) => flags.push(format!("--failed-in {run}")),
        }
        flags.extend(self.limit.map(|limit| format!("--limit {limit}")));
        f.write_str(&flags.join(" "))
    }
}
