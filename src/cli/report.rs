use std::path::PathBuf;

use super::{Console, Exit};
use crate::error::Result;
use crate::journal::Status;
use crate::ledger::{default_run, named_run};
use crate::prereg::Prereg;
use crate::report::Format;
use crate::summary::Summary;

/// Render a run again, from its journal
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bench report GH2 --format markdown\n  bench report GH2 --run dev-002 --format html --out dev.html"
)]
pub struct Args {
    /// The prereg's path or id
    id: String,
    /// The run, such as 001 or dev-001; the one that gates, or else the latest, unless given
    #[arg(long, value_name = "NNN")]
    run: Option<String>,
    /// What to write
    #[arg(long, value_enum, default_value = "text", conflicts_with = "json")]
    format: Format,
    /// Write to this file in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let prereg = Prereg::find(&self.id)?;
        let (run, seal) = self
            .run
            .as_deref()
            .map_or_else(|| default_run(&prereg), |name| named_run(&prereg, name))?;
        let summary = Summary::today(&run, seal.as_ref(), None)?;
        if self.format.holds_text() {
            run.state.require_text()?;
        }
        if self.format == Format::Text {
            console.summary(self.out.as_deref(), &summary, Some(&run.plan))?;
        } else {
            console.write(self.out.as_deref(), |out| self.format.write(&run, &summary, out))?;
            console.explain(&summary);
        }
        if let Some(file) = &self.out
            && self.format.holds_text()
        {
            console.warn_if_text_is_exposed(&run, file);
        }
        // Asking for an old run by name is no claim that it is current.
        Ok(if self.run.is_some() && summary.status == Status::Complete {
            Exit::Done
        } else {
            Exit::of_summary(&summary)
        })
    }
}
