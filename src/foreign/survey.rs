//! `bench sweep`: walks folders for runs and logs, and gathers their void verdicts.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Serialize;
use walkdir::{DirEntry, WalkDir};

use super::own_run::sweep_run;
use super::sweep::{Swept, sweep_file};
use crate::diagnostic::{Diagnostic, from_here};
use crate::error::Error;
use crate::journal::{Run, StoredPlan};
use crate::words::shorten;

/// Folders that hold no logs, and a great many files.
const PASSED_OVER: [&str; 3] = ["node_modules", "target", "sealed"];

/// Other files are not worth naming as skipped.
const DATA: [&str; 6] = ["json", "jsonl", "ndjson", "eval", "csv", "tsv"];

#[derive(Default, Serialize)]
pub struct Survey {
    pub runs: Vec<Found>,
    pub skipped: Vec<Skipped>,
    /// Runs from before `--since`.
    pub older: usize,
    /// Logs and runs that were recognised, and could not be read.
    #[serde(skip)]
    pub failures: Vec<Error>,
    #[serde(skip)]
    since: Option<Timestamp>,
}

#[derive(Serialize)]
pub struct Found {
    pub path: String,
    pub tool: &'static str,
    /// Trials put to a judge, voids included.
    pub judged: usize,
    pub voids: usize,
    /// Stored replies of bench's own that no judge has seen yet.
    pub unjudged: usize,
    pub items: Vec<String>,
    /// What the first void has in place of a verdict.
    pub said: Option<String>,
    /// The command that repairs it. Null if it is whole, and for another tool's log, which bench does not write to.
    pub rejudge: Option<String>,
}

#[derive(Serialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

impl Survey {
    pub fn of(paths: &[PathBuf], verdict_field: Option<&str>, since: Option<Timestamp>) -> Result<Self, Diagnostic> {
        let mut survey = Self {
            since,
            ..Self::default()
        };
        for path in paths {
            path.metadata().map_err(|error| Diagnostic::unreadable(path, &error))?;
            survey.walk(path, verdict_field);
        }
        Ok(survey)
    }

    fn walk(&mut self, top: &Path, verdict_field: Option<&str>) {
        let mut entries = WalkDir::new(top)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_wanted);
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    self.skip(error.path().unwrap_or(top), &error.to_string());
                    continue;
                }
            };
            let path = entry.path();
            if StoredPlan::is_in(path) && Run::journal_folder(path).is_dir() {
                entries.skip_current_dir();
                self.add(path, sweep_run(path));
            } else if path.is_file() {
                match sweep_file(path, verdict_field).transpose() {
                    Some(swept) => self.add(path, swept.map_err(Error::from)),
                    None if entry.depth() == 0 || is_data(path) => self.skip(path, "not a log with verdicts"),
                    None => {}
                }
            }
        }
    }

    fn skip(&mut self, path: &Path, reason: &str) {
        self.skipped.push(Skipped {
            path: from_here(path),
            reason: reason.to_owned(),
        });
    }

    fn add(&mut self, path: &Path, read: Result<Swept, Error>) {
        match read {
            Ok(swept) if self.is_too_old(path, &swept) => self.older += 1,
            Ok(swept) => self.runs.push(Found::new(path, swept)),
            Err(error) => {
                self.skip(path, error.diagnostic().problem());
                self.failures.push(error);
            }
        }
    }

    /// A log that does not say when it began goes by its file's time.
    fn is_too_old(&self, path: &Path, swept: &Swept) -> bool {
        let Some(since) = self.since else { return false };
        let modified = || Timestamp::try_from(path.metadata().ok()?.modified().ok()?).ok();
        swept.started.or_else(modified).is_some_and(|at| at < since)
    }
}

impl Found {
    fn new(path: &Path, swept: Swept) -> Self {
        Self {
            path: from_here(path),
            tool: swept.tool,
            judged: swept.judged,
            voids: swept.voids.len(),
            unjudged: swept.unjudged,
            said: swept.voids.first().map(|void| shorten(&void.said, 300)),
            items: swept.voids.into_iter().map(|void| void.item).collect(),
            rejudge: swept.rejudge,
        }
    }
}

fn is_wanted(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() == 0 || !(name.starts_with('.') || PASSED_OVER.contains(&&*name))
}

fn is_data(file: &Path) -> bool {
    let ending = file.extension().unwrap_or_default();
    DATA.iter().any(|data| ending.eq_ignore_ascii_case(data))
}
