use super::progress::Display;
use super::{Console, Exit};
use crate::error::Result;
use crate::journal::{Mode, Shard, Status};
use crate::prereg::Prereg;
use crate::report::Block;
use crate::runner::{DevOptions, Ran, SealedOptions, run_dev, run_sealed};
use crate::summary::Summary;

/// Run an experiment, sealing it first if need be
///
/// An unfinished run goes on, a finished one is only printed, and a stale one is followed by a new
/// run. Exits 0 whatever the decision; `bench gate` turns that into an exit code.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bench run GH2 --dev\n  bench run prereg/GH2.yaml\n  bench run GH2 --shard 2/8")]
pub struct Args {
    /// The prereg's path or id
    id: String,
    /// Ask the dev cohort, with no seal; the run does not gate
    #[arg(long, conflicts_with_all = ["again", "shard"])]
    dev: bool,
    /// With --dev: take the replies of earlier dev runs wherever the same was asked
    #[arg(long, requires = "dev")]
    reuse: bool,
    /// Replicate a complete run; the replication does not gate
    #[arg(long)]
    again: bool,
    /// Store the seat's replies, and judge them later with `bench rejudge`
    #[arg(long)]
    ask_only: bool,
    /// Take every Nth item, starting at the Ith; join the shards with `bench merge`
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let prereg = Prereg::find(&self.id)?;
        let mode = if self.ask_only {
            Mode::AskOnly
        } else {
            Mode::AskAndJudge
        };
        let mut display = Display::new(console);
        let ran = if self.dev {
            let reuse = self.reuse;
            run_dev(&prereg, &DevOptions { mode, reuse }, &mut display)?
        } else {
            let Self { again, shard, .. } = self;
            run_sealed(&prereg, SealedOptions { mode, again, shard }, &mut display)?
        };
        match self.shard {
            Some(shard) => conclude_shard(console, &ran, shard),
            None => console.conclude(&ran.run, ran.seal.as_ref()),
        }
    }
}

/// Other shards may be writing, so the summary and the reports are left for `bench merge` to store.
fn conclude_shard(console: &Console, ran: &Ran, shard: Shard) -> Result<Exit> {
    let summary = Summary::today(&ran.run, ran.seal.as_ref(), None)?;
    let status = ran.status_of(shard);
    if status == Status::Complete {
        let Summary { id, run, .. } = &summary;
        let done = format!("Shard {shard} of run {run} is done. When all are, `bench merge {id} [DIR...]` joins them.");
        console.result(&summary, || vec![Block::Text(done)])?;
    } else {
        console.summary(None, &summary, Some(&ran.run.plan))?;
        console.show_private_failures(&ran.run, &summary);
    }
    Ok(Exit::of_status(status))
}
