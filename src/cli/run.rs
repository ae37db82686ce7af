use super::progress::Display;
use super::{Console, Exit};
use crate::error::Result;
use crate::journal::{Shard, Status};
use crate::prereg::Prereg;
use crate::report::Block;
use crate::runner::{self, Options};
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
        let Self {
            id,
            dev,
            again,
            ask_only,
            shard,
        } = self;
        let ran = runner::run(
            &Prereg::find(&id)?,
            Options {
                dev,
                again,
                ask_only,
                shard,
            },
            &mut Display::new(console),
        )?;
        let (run, seal) = (&ran.run, ran.seal.as_ref());
        let Some(shard) = shard else {
            return console.conclude(run, seal);
        };
        // Other shards may be writing, so the derived files are left to `bench merge`.
        let (summary, status) = (Summary::today(run, seal, None)?, ran.status_of(shard));
        if status == Status::Complete {
            let done = format!(
                "Shard {shard} of run {} is done. When all are, `bench merge {} [DIR...]` joins them.",
                run.name(),
                summary.id
            );
            console.result(&summary, || vec![Block::Text(done)])?;
        } else {
            console.summary(None, &summary, Some(&run.plan))?;
        }
        Ok(Exit::of_status(status))
    }
}
