use std::path::PathBuf;

use super::{Console, Exit};
use crate::error::Result;
use crate::journal::Run;
use crate::ledger::{self, Seal, WriteLock};
use crate::prereg::Prereg;
use crate::report;
use crate::runner::draw_audit_if_due;
use crate::words::listed;

/// Join the shards of a run, or sort out the runs of merged git branches
///
/// Takes the shards found under the folders, and the root's own. Names any that are missing, and is safe to repeat.
/// If two git branches each ran the same seal, it keeps the run that began first, and makes the other a replication.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bench merge first machine-1/results machine-2/results\n  git merge other-branch; bench merge first"
)]
pub struct Args {
    /// The prereg's path or id
    id: String,
    /// Results folders of other machines
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let prereg = Prereg::find(&self.id)?;
        let claim = WriteLock::sealed(&prereg.root, &prereg.plan.id, None)?;
        let mut seal = Seal::require(&prereg)?;
        let separated = ledger::separate_branches(&mut seal, &claim)?;
        for run in &separated {
            report::store(run, Some(&seal))?;
        }
        if let Some((first, later)) = separated.split_first() {
            let later = listed(later.iter().map(Run::name));
            console.note(&format!(
                "Several branches ran this seal. The run that began first stays `{}`, and the rest now count as \
                 replications: {later}. Commit sealed/ and results/.",
                first.name()
            ));
            if self.folders.is_empty() {
                return console.conclude(first, Some(&seal));
            }
        }
        let mut run = ledger::merge(&prereg, &mut seal, &claim, &self.folders)?;
        // Without the private text the draw waits for `bench label`, which needs that text anyway.
        if run.state.require_text().is_ok() {
            draw_audit_if_due(&mut run, &mut seal)?;
        }
        console.conclude(&run, Some(&seal))
    }
}
