use indexmap::IndexMap;
use serde::Serialize;

use super::console::pretty;
use super::progress::Display;
use super::{Console, Exit};
use crate::analysis::CalibrationSummary;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::journal::{CallName, Mode, Run, Stop};
use crate::prereg::Prereg;
use crate::protocol::Calibrating;
use crate::report::{self, CheckedJudge, Disagreement};
use crate::{runner, summary};

/// Check a judge against replies that you have labelled
///
/// Has each judge with `labels` grade that file, and shows how well it agrees. Calls no seat and seals nothing. Verdicts
/// are stored, so a second call pays only for what changed. Exits 3 if a `require` is not met.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench calibrate GH2")]
pub struct Args {
    /// The prereg's path or id
    id: String,
}

#[derive(Serialize)]
struct Printed<'a> {
    calibration: IndexMap<&'a str, WithDisagreements<'a>>,
}

#[derive(Serialize)]
struct WithDisagreements<'a> {
    #[serde(flatten)]
    summary: &'a CalibrationSummary,
    disagreements: &'a [Disagreement<'a>],
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let prereg = Prereg::find(&self.id)?.for_dev()?;
        let run = runner::calibrate(&prereg, &mut Display::new(console))?;
        let summaries = summary::calibration(&run, run.status(0)?);
        if summaries.len() < run.plan.calibrations.len() {
            return explain_missing_verdicts(console, &run);
        }
        let calibrated = Calibrating::all(prereg.root.path(), &run, Mode::Calibrate)?;
        let mut judges = Vec::new();
        for (judge, (name, summary)) in calibrated.iter().zip(&summaries) {
            judges.push(CheckedJudge {
                name,
                kind: judge.calibration.kind,
                summary,
                disagreements: Disagreement::all_in(&run, judge)?,
            });
        }
        if console.json {
            console.print(None, &pretty(&Printed::of(&judges)))?;
        } else {
            console.styled(None, &report::calibration_text(&run, &judges))?;
        }
        let falls_short = summaries.values().any(|summary| summary.unmet().next().is_some());
        Ok(if falls_short { Exit::Void } else { Exit::Done })
    }
}

impl<'a> Printed<'a> {
    fn of(judges: &'a [CheckedJudge<'a>]) -> Self {
        let entries = judges.iter().map(|judge| {
            let entry = WithDisagreements {
                summary: judge.summary,
                disagreements: &judge.disagreements,
            };
            (judge.name, entry)
        });
        Self {
            calibration: entries.collect(),
        }
    }
}

/// Figures on the other rows alone could flatter the judge, so none are shown.
fn explain_missing_verdicts(console: &Console, run: &Run) -> Result<Exit> {
    let again = format!(
        "`bench calibrate {}` goes on, and asks only for the verdicts that are missing",
        run.plan.id
    );
    if let Some(at) = run.state.failed_check() {
        let (endpoint, void) = run.state.void(at)?;
        let row = match run.state.failure(at)?.call {
            CallName::Calibrate { track, metric, row, .. } => format!("labelled row {} of `{track}.{metric}`", row + 1),
            _ => "a labelled row".to_owned(),
        };
        let problem = format!("{row} has no verdict, so there are no figures: `{endpoint}` {void}");
        console.fail(&Diagnostic::new(problem, format!("fix the judge; then {again}")).into());
        return Ok(Exit::Void);
    }
    let end = run.state.invocations.last().and_then(|own| own.end.as_ref());
    let problem = match end.and_then(|end| end.stop) {
        Some(Stop::Budget(total)) => format!("the `{total}` budget was spent before every row had its verdict"),
        Some(Stop::Unmetered(total)) => {
            let problem = format!("a reply did not report its `{total}`, so that budget cannot be metered");
            return Err(Error::unfinished(
                problem,
                format!("replace `budget.{total}` with `calls`"),
            ));
        }
        Some(Stop::Interrupted | Stop::Void) | None => "it was interrupted before every row had its verdict".to_owned(),
    };
    Err(Error::unfinished(problem, again))
}
