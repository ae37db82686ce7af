//! A run's own copy of its plan. The run is always read under this copy, whatever is amended later.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::narrowing::Narrowing;
use super::start::Kind;
use crate::error::{Error, Result};
use crate::prereg::{Plan, Snapshot};
use crate::store::{Stored, write_json};

/// The content of a run's `plan.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredPlan {
    format: u64,
    pub run: String,
    pub kind: Kind,
    /// The name in its journals, if `merge` has since made it the replication of another branch's run of that name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) began_as: Option<String>,
    /// Given for a dev run that asks only some of its cohort.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub narrowing: Option<Narrowing>,
    #[serde(flatten)]
    pub snapshot: Snapshot,
}

/// The one field that every release writes in the same way.
#[derive(Deserialize)]
struct Versioned {
    format: u64,
}

impl StoredPlan {
    pub(super) const FILE: &str = "plan.json";

    pub fn new(run: String, kind: Kind, snapshot: Snapshot) -> Self {
        Self {
            format: Stored::RunPlan.latest_format(),
            run,
            kind,
            began_as: None,
            narrowing: None,
            snapshot,
        }
    }

    /// The plan for journals of this run that become the replication `name`.
    #[must_use]
    pub fn into_replication(self, name: &str) -> Self {
        Self {
            began_as: Some(self.run),
            ..Self::new(name.to_owned(), Kind::Replication, self.snapshot)
        }
    }

    pub fn is_in(folder: &Path) -> bool {
        folder.join(Self::FILE).is_file()
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let file = folder.join(Self::FILE);
        let bytes = std::fs::read(&file).map_err(|error| Error::unreadable(&file, &error))?;
        let damaged = |error| Error::damaged(&file, format!("this run's copy of its plan cannot be read: {error}"));
        let Versioned { format } = serde_json::from_slice(&bytes).map_err(damaged)?;
        Stored::RunPlan.check_format(&file, format)?;
        serde_json::from_slice(&bytes).map_err(damaged)
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        write_json(&folder.join(Self::FILE), self)
    }

    /// The checked plan of the run in `folder`.
    pub(super) fn plan(&self, folder: &Path) -> Result<Plan> {
        let changed = |problem: &str| {
            let problem = format!("this copy of the plan was changed: {problem}");
            Error::damaged(&folder.join(Self::FILE), problem)
        };
        let plan = self
            .snapshot
            .read_plan()
            .map_err(|mistake| changed(mistake.problem()))?;
        let mut sizes = Vec::new();
        for track in &plan.tracks {
            let drawn = self.snapshot.tracks.get(&track.name);
            sizes.push(drawn.ok_or_else(|| changed("a track has no items"))?.n);
        }
        plan.check_size(sizes).map_err(|mistake| changed(mistake.problem()))?;
        Ok(plan)
    }
}
