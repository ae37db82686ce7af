//! The version of each kind of stored file. A kind's version rises only when that kind changes.

use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub enum Stored {
    Seal,
    RunList,
    /// A run's copy of its plan.
    RunPlan,
    Journal,
    /// The text of one journal of a private run.
    PrivateText,
    Override,
    /// The note of a run's start, inside the git directory.
    StartNote,
}

impl Stored {
    /// The version that this release writes. It reads every earlier one too.
    pub fn latest_format(self) -> u64 {
        match self {
            Self::Seal | Self::RunList | Self::RunPlan | Self::Journal => 2,
            Self::PrivateText | Self::Override | Self::StartNote => 1,
        }
    }

    /// Refuses a file of a format that this release does not know.
    pub fn check_format(self, file: &Path, format: u64) -> Result<()> {
        let latest = self.latest_format();
        if (1..=latest).contains(&format) {
            return Ok(());
        }
        let problem = format!("it has format {format}, and this release reads up to format {latest}");
        Err(from_later_release(file, &problem))
    }
}

/// The error for a file that is sound, as far as this release can tell, but holds something that it does not know.
pub fn from_later_release(file: &Path, evidence: &str) -> Error {
    let problem = format!("this file was written by a later release of bench: {evidence}");
    let fix = "upgrade bench to the release that wrote it, or to a newer one";
    Error::UnknownFormat(Diagnostic::new(problem, fix).in_file(file))
}
