//! Why a command cannot go on. Each kind has its own exit code.

use std::io;
use std::path::Path;

use crate::diagnostic::Diagnostic;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The user's input is wrong.
    #[error(transparent)]
    Invalid(#[from] Diagnostic),
    /// There is no result yet, and trying again can give one.
    #[error(transparent)]
    Unfinished(Diagnostic),
    /// A seal or a journal is not what was stored.
    #[error(transparent)]
    Broken(Diagnostic),
    /// A stored file is of a format that this release does not know, so it must be neither trusted nor given up.
    #[error(transparent)]
    UnknownFormat(Diagnostic),
}

impl Error {
    pub fn unfinished(problem: impl AsRef<str>, fix: impl AsRef<str>) -> Self {
        Self::Unfinished(Diagnostic::new(problem, fix))
    }

    pub fn unwritable(file: &Path, error: &io::Error) -> Self {
        let fix = "free some space or fix the permissions, then give the same command again: what was stored is kept";
        Self::Unfinished(Diagnostic::new(format!("cannot write: {error}"), fix).in_file(file))
    }

    /// A stored file that could not be read. Only a missing or shortened one is damaged: any other may be whole.
    pub fn unreadable(file: &Path, error: &io::Error) -> Self {
        let problem = format!("cannot read this file: {error}");
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::UnexpectedEof | io::ErrorKind::IsADirectory => {
                Self::damaged(file, problem)
            }
            _ => {
                let fix =
                    "check its permissions and the limit on open files (`ulimit -n`), then give the same command again";
                Self::Unfinished(Diagnostic::new(problem, fix).in_file(file))
            }
        }
    }

    /// A stored file that was changed or lost.
    pub fn damaged(file: &Path, problem: impl AsRef<str>) -> Self {
        let id = owner(file).unwrap_or("ID");
        let cost = match run_of(file) {
            Some(run) => format!("gives up run {run}"),
            None => "seals today's plan, and gives up any run of another plan".to_owned(),
        };
        let fix =
            format!("restore it from git or a backup; failing that, `bench seal {id} --amend --reason TEXT` {cost}");
        Self::Broken(Diagnostic::new(problem, fix).in_file(file))
    }

    /// Other advice for damage that an amendment cannot repair.
    #[must_use]
    pub fn with_fix(self, fix: &str) -> Self {
        match self {
            Self::Broken(damage) => Self::Broken(damage.with_fix(fix)),
            other => other,
        }
    }

    pub fn diagnostic(&self) -> &Diagnostic {
        let (Self::Invalid(diagnostic)
        | Self::Unfinished(diagnostic)
        | Self::Broken(diagnostic)
        | Self::UnknownFormat(diagnostic)) = self;
        diagnostic
    }
}

/// The id of the prereg that a file under `sealed/` or `results/` belongs to.
fn owner(file: &Path) -> Option<&str> {
    let is_top = |folder: &Path| folder.ends_with("sealed") || folder.ends_with("results");
    let name = file
        .ancestors()
        .find(|path| path.parent().is_some_and(is_top))?
        .file_name()?
        .to_str()?;
    Some(name.trim_end_matches(".lock.json").trim_end_matches(".runs.jsonl"))
}

/// The name of the run that a path under `results/ID/` belongs to.
fn run_of(file: &Path) -> Option<&str> {
    let is_run_folder = |path: &&Path| path.ancestors().nth(2).is_some_and(|top| top.ends_with("results"));
    file.ancestors().find(is_run_folder)?.file_name()?.to_str()
}
