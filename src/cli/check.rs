use super::{Console, Exit};
use crate::error::{Error, Result};
use crate::journal::{Kind, StoredPlan};
use crate::ledger::{self, Draft, Seal};
use crate::lint;
use crate::notice::{HistoryNotice, Notices};
use crate::prereg::Prereg;
use crate::report;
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
        let Prereg { root, plan, .. } = &prereg;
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
        let Draft { snapshot, items } = match &sealed {
            Some(seal) => Draft {
                snapshot: seal.lock.snapshot.clone(),
                items: seal.items()?,
            },
            None => Draft::held_out(&prereg)?,
        };
        seal::checked_fingerprint(&prereg)?;
        notices.extend(lint::review(root, plan, &items)?);
        notices.extend(ledger::prior_overlap(root, &snapshot, &items)?);
        let last = sealed.as_ref().and_then(|seal| seal.runs().pop());
        let run = StoredPlan::new(last.unwrap_or_default(), Kind::Confirmatory, snapshot);
        notices.extend(ledger::used_up(&prereg, &run)?.map(HistoryNotice::HeldOutUsedUp));
        let forecast = Forecast::of(plan, &run.snapshot, &items, notices)?;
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
