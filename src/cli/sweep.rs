use std::path::PathBuf;

use jiff::Timestamp;

use super::{Console, Exit};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::foreign::Survey;
use crate::prereg::Root;
use crate::report;

/// Find verdicts that a failed judge left void
///
/// Reads bench's runs, and the logs of Inspect and promptfoo. Exits 3 if it finds any, and 2 if it recognises nothing or
/// cannot read a log that it recognises.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bench sweep logs/ --since 2026-09-25\n  bench sweep old-runs/ --verdict-field verdict"
)]
pub struct Args {
    /// Files and folders; the root unless given
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also read any CSV or JSONL file, whose verdicts are in this field
    #[arg(long, value_name = "NAME")]
    verdict_field: Option<String>,
    /// Leave out runs from before this day, in UTC
    #[arg(long, value_name = "DATE", value_parser = date)]
    since: Option<Timestamp>,
}

fn date(text: &str) -> std::result::Result<Timestamp, &'static str> {
    text.parse()
        .or_else(|_| format!("{text}T00:00Z").parse())
        .map_err(|_| "write a date as 2026-09-25")
}

impl Args {
    pub fn run(mut self, console: &Console) -> Result<Exit> {
        if self.paths.is_empty() {
            self.paths.push(Root::around_here()?.path().to_owned());
        }
        let survey = Survey::of(&self.paths, self.verdict_field.as_deref(), self.since)?;
        console.result(&survey, || report::sweep(&survey))?;
        let failed = survey.failures.iter().map(|error| console.fail(error)).max();
        if survey.runs.iter().any(|run| run.voids > 0) {
            Ok(Exit::Void)
        } else if let Some(failed) = failed {
            Ok(failed)
        } else if survey.runs.is_empty() && survey.older == 0 {
            let fix = "name a folder with bench's runs or Inspect or promptfoo logs; for logs of your own, add --verdict-field NAME";
            Err(Error::Invalid(Diagnostic::new(
                "nothing was recognised, so nothing was checked",
                fix,
            )))
        } else {
            Ok(Exit::Done)
        }
    }
}
