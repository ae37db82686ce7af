use super::{Console, Exit};
use crate::daily::{Filter, Selection, last_begun};
use crate::error::Result;
use crate::ledger::named_run;
use crate::prereg::Prereg;
use crate::report::Show;

/// Print items with each arm's request, reply and scores
///
/// A judge's reasons are printed too. Of a sealed run that has no result yet, only the voids are shown.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bench show first --only failed\n  bench show first --run dev-002 --item q17")]
pub struct Args {
    /// The prereg's path or id
    id: String,
    /// The run, such as 001 or dev-001; the one that began last unless given
    #[arg(long, value_name = "NNN")]
    run: Option<String>,
    #[command(flatten)]
    filter: Filter,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let prereg = Prereg::find(&self.id)?;
        let (run, seal) = match &self.run {
            Some(name) => named_run(&prereg, name)?,
            None => last_begun(&prereg)?,
        };
        run.state.require_text()?;
        let selection = Selection::new(&run, seal.as_ref(), &self.filter)?;

        let mut show = Show::new(&selection);
        if console.json {
            if selection.hides_results {
                console.note(show.opening().trim_end());
            }
            for item in selection.items() {
                console.print(None, &format!("{}\n", serde_json::json!(item?)))?;
            }
            return Ok(Exit::Done);
        }
        console.styled(None, &show.opening())?;
        for item in selection.items() {
            console.styled(None, &show.item(&item?))?;
        }
        console.styled(None, &show.closing())?;
        Ok(Exit::Done)
    }
}
