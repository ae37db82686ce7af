use serde::Serialize;

use super::{Console, Exit};
use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::ledger::Overrides;
use crate::prereg::Root;
use crate::report::{Block, Table};
use crate::summary::verify;
use crate::words::count;

/// Check the seals and journals, and recompute the stored summaries
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench verify")]
pub struct Args {}

#[derive(Serialize)]
struct Checked<'a> {
    id: &'a str,
    ok: bool,
    runs: Option<usize>,
    problem: Option<&'a str>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let root = Root::around_here()?;
        let (found, overrides) = (verify(&root), Overrides::read(&root).err());
        if found.is_empty() && root.preregs().is_empty() {
            return Err(Diagnostic::new(
                "there is no project here to verify",
                "run this in a folder with prereg/ or sealed/",
            )
            .into());
        }
        let errors = found
            .iter()
            .filter_map(|(_, result)| result.as_ref().err())
            .chain(&overrides);
        let exit = errors.map(|error| console.fail(error)).max().unwrap_or(Exit::Done);
        let checked = found.iter().map(|(id, result)| {
            let problem = result.as_ref().err().map(|error| error.diagnostic().problem());
            Checked {
                id,
                ok: result.is_ok(),
                runs: result.as_ref().ok().copied(),
                problem,
            }
        });
        let checked: Vec<Checked<'_>> = checked.collect();
        console.result(
            &serde_json::json!({"ok": exit == Exit::Done, "preregs": checked}),
            || {
                if checked.is_empty() {
                    return vec![Block::Text("Nothing is sealed or run yet.".into())];
                }
                let state = |one: &Checked<'_>| {
                    one.runs
                        .map_or("BROKEN".to_owned(), |runs| format!("intact, {}", count(runs, "run|s")))
                };
                let rows = checked.iter().map(|one| vec![one.id.to_owned(), state(one)]);
                vec![Block::Table(Table::new(
                    &["prereg", "seal, journals and summaries"],
                    2,
                    rows,
                ))]
            },
        )?;
        Ok(exit)
    }
}
