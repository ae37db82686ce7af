use std::path::PathBuf;

use super::{Console, Exit};
use crate::error::Result;
use crate::ledger::{self, Seal, WriteLock};
use crate::prereg::Prereg;

/// Join the shards of a run
///
/// Takes the shards found under the folders, and the root's own. Names any that are missing, and is safe to repeat.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench merge GH2 machine-1/results machine-2/results")]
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
        let run = ledger::merge(&prereg, &mut seal, &claim, &self.folders)?;
        console.conclude(&run, Some(&seal))
    }
}
