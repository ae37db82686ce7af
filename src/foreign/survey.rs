//! `bench sweep`: walks folders for runs and logs, and gathers their void verdicts.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Serialize;
use walkdir::WalkDir;

use super::{Swept, SweptVoid, sweep_file};
use crate::diagnostic::{Diagnostic, from_here};
use crate::error::Error;
use crate::journal::{Offset, Run, ScoreState, StoredPlan, Trial, TrialName};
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
        let mut survey = Self::default();
        for path in paths {
            path.metadata().map_err(|error| Diagnostic::unreadable(path, &error))?;
            let is_wanted = |name: &str| !name.starts_with('.') && !PASSED_OVER.contains(&name);
            let mut entries = WalkDir::new(path)
                .sort_by_file_name()
                .into_iter()
                .filter_entry(|entry| entry.depth() == 0 || is_wanted(&entry.file_name().to_string_lossy()));
            while let Some(entry) = entries.next() {
                match entry {
                    Err(error) => survey.skip(error.path().unwrap_or(path), &error.to_string()),
                    Ok(entry) if StoredPlan::is_in(entry.path()) && Run::journal_folder(entry.path()).is_dir() => {
                        entries.skip_current_dir();
                        survey.add(entry.path(), own_run(entry.path()).map(Some), since);
                    }
                    Ok(entry) if entry.path().is_file() => {
                        let swept =
                            sweep_file(entry.path(), verdict_field).map(|swept| swept.map(|swept| (swept, 0, None)));
                        let is_data = entry
                            .path()
                            .extension()
                            .is_some_and(|ending| DATA.iter().any(|data| ending.eq_ignore_ascii_case(data)));
                        if entry.depth() == 0 || is_data || !matches!(swept, Ok(None)) {
                            survey.add(entry.path(), swept.map_err(Error::from), since);
                        }
                    }
                    Ok(_) => {}
                }
            }
        }
        Ok(survey)
    }

    fn skip(&mut self, path: &Path, reason: &str) {
        self.skipped.push(Skipped {
            path: from_here(path),
            reason: reason.to_owned(),
        });
    }

    fn add(
        &mut self,
        path: &Path,
        read: Result<Option<(Swept, usize, Option<String>)>, Error>,
        since: Option<Timestamp>,
    ) {
        match read {
            Ok(None) => self.skip(path, "not a log with verdicts"),
            Err(error) => {
                self.skip(path, error.diagnostic().problem());
                self.failures.push(error);
            }
            Ok(Some((
                Swept {
                    tool,
                    judged,
                    voids,
                    started,
                },
                unjudged,
                rejudge,
            ))) => {
                let changed = || Timestamp::try_from(path.metadata().ok()?.modified().ok()?).ok();
                if since
                    .zip(started.or_else(changed))
                    .is_some_and(|(since, at)| at < since)
                {
                    self.older += 1;
                    return;
                }
                let said = voids.first().map(|void| shorten(&void.said, 300));
                self.runs.push(Found {
                    path: from_here(path),
                    tool,
                    judged,
                    voids: voids.len(),
                    unjudged,
                    items: voids.into_iter().map(|void| void.item).collect(),
                    said,
                    rejudge,
                });
            }
        }
    }
}

/// One of bench's own runs, how many of its replies no judge has seen, and the command that judges them.
fn own_run(folder: &Path) -> Result<(Swept, usize, Option<String>), Error> {
    let run = Run::open(folder, &[])?;
    let mut swept = Swept {
        tool: "bench",
        judged: 0,
        voids: Vec::new(),
        started: run.state.invocations.last().map(|last| last.start.at),
    };
    let mut unjudged = 0;
    for (trial, track) in run
        .state
        .trials()
        .filter(|(trial, track)| track.answer(*trial).is_some())
    {
        let marks = track.marks(trial);
        let was_put_to_a_judge = |mark: &ScoreState| {
            matches!(
                mark,
                ScoreState::Judged(..) | ScoreState::Void(_) | ScoreState::Compared
            )
        };
        swept.judged += usize::from(marks.iter().any(was_put_to_a_judge));
        match track.void(trial) {
            Some(at) => swept.voids.push(own_void(&run, trial, at)?),
            None => unjudged += usize::from(marks.contains(&ScoreState::Unjudged)),
        }
    }
    // No verdict may change once an audit is drawn.
    let needs_repair = (!swept.voids.is_empty() || unjudged > 0) && run.state.audit.draw.is_none();
    let rejudge = needs_repair.then(|| format!("bench rejudge --voids {}", run.plan.id));
    Ok((swept, unjudged, rejudge))
}

/// Of a private run only the cause is given, and not what the judge said.
fn own_void(run: &Run, trial: Trial, at: Offset) -> Result<SweptVoid, Error> {
    let TrialName { track, arm, .. } = TrialName::of(&run.plan, trial);
    let said = if run.plan.private {
        format!("it {}", run.state.failure(at)?.cause)
    } else {
        run.state.void(at)?.1.detail
    };
    let item = format!("{track}/{} ({arm})", run.state.item_id(trial)?);
    Ok(SweptVoid { item, said })
}
