use super::console::pretty;
use super::{Console, Exit};
use crate::daily::RunListing;
use crate::error::Result;
use crate::prereg::Prereg;
use crate::report;

/// List a prereg's runs, with each result and what changed before it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench runs first")]
pub struct Args {
    /// The prereg's path or id
    id: String,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let prereg = Prereg::find(&self.id)?;
        let listing = RunListing::of(&prereg)?;
        for (name, error) in &listing.unreadable {
            console.warn(&format!("run {name} is left out: {}", error.diagnostic().problem()));
        }
        if console.json {
            console.print(None, &pretty(&listing))?;
        } else {
            console.styled(None, &report::listing(&prereg.plan.id, &listing))?;
        }
        Ok(Exit::Done)
    }
}
