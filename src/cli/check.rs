use serde_json::json;

use super::{Console, Exit};
use crate::error::{Error, Result};
use crate::ledger::{self, Draft, Seal};
use crate::lint;
use crate::notice::{HistoryNotice, Notices};
use crate::prereg::Prereg;
use crate::report::{self, Block};
use crate::runner;
use crate::seal;
use crate::summary::Forecast;

/// Validate a prereg, and show its calls, its cost and its chance of shipping
///
/// Calls nothing, and seals nothing.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench check prereg/GH2.yaml")]
pub struct Args {
    /// The prereg's path or id
    id: String,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let prereg = Prereg::find(&self.id)?;
        if prereg.is_closed {
            return closed(console, &prereg);
        }
        let mut notices = Notices::default();
        let sealed = match Seal::open(&prereg) {
            Err(Error::Broken(damage)) => {
                notices.push(HistoryNotice::SealBroken {
                    problem: damage.problem().to_owned(),
                    fix: damage.fix().to_owned(),
                });
                None
            }
            sealed => sealed?,
        };
        let prereg = if sealed.is_some() {
            prereg
        } else {
            prereg.for_amendment()?
        };
        let Prereg { root, plan, .. } = &prereg;
        let draft = match &sealed {
            Some(seal) => Draft::of_seal(seal)?,
            None => Draft::held_out(&prereg)?,
        };
        let Draft { snapshot, items, .. } = &draft;
        seal::check_globs(&prereg)?;
        notices.extend(lint::review(root, plan, items)?);
        notices.extend(ledger::prior_overlap(root, snapshot, items)?);
        notices.extend(ledger::repeated_comparisons(root, snapshot, items)?);
        notices.extend(ledger::used_up(&prereg, &draft, sealed.as_ref())?.map(HistoryNotice::HeldOutUsedUp));
        let mut forecast = Forecast::of(root, plan, snapshot, items, notices)?;
        for (name, track) in &mut forecast.tracks {
            track.fresh = draft.fresh_before(name);
        }
        console.result(&forecast, || report::forecast(plan, &forecast, sealed.is_some()))?;
        for notice in forecast.notices.iter() {
            console.warn(&notice.to_string());
        }
        if let Err(missing) = runner::preflight(&prereg) {
            console.note(&format!(
                "Before a run: {}; {}",
                missing.diagnostic().problem(),
                missing.diagnostic().fix()
            ));
        }
        Ok(Exit::Done)
    }
}

/// A closed plan will never run again, and its questions may be gone. So only its seal is checked.
fn closed(console: &Console, prereg: &Prereg) -> Result<Exit> {
    let id = &prereg.plan.id;
    let mut result = json!(Notices::default());
    result["id"] = json!(id);
    result["closed"] = json!(Seal::require(prereg)?.lock.closed);
    console.result(&result, || vec![Block::Text(format!("{id} is valid, and closed."))])?;
    Ok(Exit::Done)
}
