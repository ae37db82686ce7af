use std::io;

use super::{Console, Exit};
use crate::error::Result;
use crate::ledger::{self, Draft, Seal};
use crate::prereg::Prereg;
use crate::trial::Fields;

/// Print the dev items as JSON lines
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench items GH2 | head -n 3")]
pub struct Args {
    /// The prereg's path or id
    id: String,
    /// Print the held-out items; later summaries then say that someone looked at them
    #[arg(long)]
    held_out: bool,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let prereg = Prereg::find(&self.id)?;
        let Draft { snapshot, items, .. } = if self.held_out {
            held_out(console, &prereg)?
        } else {
            Draft::dev(&prereg.for_dev()?)?
        };
        console.write(None, |out| {
            for track in snapshot.tracks.keys() {
                for item in items.read(track).map_err(io::Error::other)? {
                    let mut line = Fields::from_iter([("track".to_owned(), track.as_str().into())]);
                    line.extend(
                        item.map_err(io::Error::other)?
                            .columns
                            .into_iter()
                            .filter(|(column, _)| column != "track"),
                    );
                    writeln!(out, "{}", serde_json::Value::Object(line))?;
                }
            }
            Ok(())
        })?;
        Ok(Exit::Done)
    }
}

fn held_out(console: &Console, prereg: &Prereg) -> Result<Draft> {
    let draft = match Seal::open(prereg)? {
        Some(seal) => Draft::of_seal(&seal)?,
        None => Draft::held_out(prereg)?,
    };
    let how = format!("`bench items {} --held-out` printed them", prereg.plan.id);
    if ledger::record_look(&prereg.root, &draft, how)? {
        console.note("This look at held-out items is now on record.");
    }
    Ok(draft)
}
