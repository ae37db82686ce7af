use std::num::NonZeroUsize;

use super::progress::Display;
use super::{Console, Exit};
use crate::error::Result;
use crate::journal::{Mode, Narrowing, Shard, Status, Wanted};
use crate::prereg::Prereg;
use crate::report::{self, Block};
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
    /// With --dev: ask only N items of each track, always the same ones
    #[arg(long, requires = "dev", value_name = "N", value_parser = number_of_items)]
    limit: Option<NonZeroUsize>,
    /// With --dev: ask only the dev items with these ids
    #[arg(long, requires = "dev", value_name = "A,B", value_delimiter = ',')]
    items: Option<Vec<String>>,
    /// With --dev: ask only the items that failed in that dev run, such as dev-001
    #[arg(long, requires = "dev", conflicts_with = "items", value_name = "RUN")]
    failed_in: Option<String>,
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

fn number_of_items(text: &str) -> std::result::Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "write a number of items, 1 or more")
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
            let options = DevOptions {
                mode,
                reuse: self.reuse,
                narrowing: self.narrowing(),
            };
            run_dev(&prereg, &options, &mut display)?
        } else {
            let Self { again, shard, .. } = self;
            run_sealed(&prereg, SealedOptions { mode, again, shard }, &mut display)?
        };
        if let Some(shard) = self.shard {
            return conclude_shard(console, &ran, shard);
        }
        let exit = console.conclude(&ran.run, ran.seal.as_ref())?;
        if self.dev && ran.run.plan.design.is_paired() {
            for line in report::where_to_look(&ran.run)? {
                console.note(&line);
            }
        }
        Ok(exit)
    }

    fn narrowing(&self) -> Option<Narrowing> {
        let wanted = match (&self.items, &self.failed_in) {
            (Some(ids), _) => Wanted::Ids(ids.clone()),
            (None, Some(run)) => Wanted::FailedIn(run.clone()),
            (None, None) if self.limit.is_some() => Wanted::All,
            (None, None) => return None,
        };
        Some(Narrowing {
            wanted,
            limit: self.limit,
        })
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
