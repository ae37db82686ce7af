use super::console::pretty;
use super::{Console, Exit};
use crate::daily::RunDiff;
use crate::error::Result;
use crate::journal::Status;
use crate::ledger::named_run;
use crate::prereg::Prereg;
use crate::report;
use crate::summary::Summary;

/// Show what changed between two runs, in the plan and in the scores
///
/// Each arm in the second run is set against itself in the first, on the items that both asked. This decides nothing.
/// Exits 3 or 4 if either run has no result.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench diff first dev-001 dev-002")]
pub struct Args {
    /// The prereg's path or id
    id: String,
    /// The run to start from, such as dev-001
    #[arg(value_name = "RUN1")]
    before: String,
    /// The run to compare with it
    #[arg(value_name = "RUN2")]
    after: String,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let prereg = Prereg::find(&self.id)?;
        let (before, earlier_seal) = named_run(&prereg, &self.before)?;
        let (after, later_seal) = named_run(&prereg, &self.after)?;
        for (run, seal) in [(&before, earlier_seal), (&after, later_seal)] {
            let summary = Summary::today(run, seal.as_ref(), None)?;
            if summary.status != Status::Complete {
                console.explain(&summary);
                return Ok(Exit::of_status(summary.status));
            }
        }
        let found = RunDiff::between(&before, &after)?;
        if console.json {
            console.print(None, &pretty(&found))?;
        } else {
            console.styled(None, &report::comparison(&before, &after, &found))?;
        }
        Ok(Exit::Done)
    }
}
