use serde_json::json;

use super::{Console, Exit};
use crate::error::Result;
use crate::ledger::{self, Amended, Draft, Seal, WriteLock};
use crate::lint;
use crate::notice::Notices;
use crate::prereg::Prereg;
use crate::report::Block;
use crate::words::count;

/// Freeze a plan and its items
///
/// `bench run` does this itself when there is no seal. Commit sealed/ID.lock.json and sealed/ID.runs.jsonl.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bench seal GH2\n  bench seal GH2 --amend --reason \"retries used up the budget\"")]
pub struct Args {
    /// The prereg's path or id
    id: String,
    /// Seal an edited plan again, keeping the history
    #[arg(long, requires = "reason")]
    amend: bool,
    /// Why; every later summary shows it if a run had begun
    #[arg(long, requires = "amend", value_name = "TEXT", value_parser = super::reason)]
    reason: Option<String>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let prereg = Prereg::find(&self.id)?;
        let (root, id) = (&prereg.root, &prereg.plan.id);
        let claim = WriteLock::sealed(root, id, None)?;
        let (mut seal, done, changes) = if let Some(reason) = &self.reason {
            let Amended {
                seal,
                changes,
                keeps_runs,
            } = ledger::amend(&prereg, &claim, reason)?;
            let done = match (changes.is_empty(), keeps_runs || seal.runs().is_empty()) {
                (true, _) => "Nothing has changed, so there is nothing to amend.",
                (_, true) => "Amended. Any run of this plan still counts.",
                (_, false) => "Amended. A run under another plan, or one that was given up, no longer gates.",
            };
            (seal, done, changes)
        } else if let Some(seal) = Seal::open(&prereg)? {
            (seal, "Already sealed, and unchanged.", Vec::new())
        } else {
            (
                ledger::seal(&prereg, &claim, &Draft::held_out(&prereg)?)?,
                "Sealed.",
                Vec::new(),
            )
        };
        let items = seal.items()?;
        let mut notices = Notices::from_iter(lint::review(root, &prereg.plan, &items)?);
        // What was asked after a run began is recorded if that run goes on, and says nothing of one that is complete.
        if seal.runs().is_empty() {
            notices.extend(ledger::record_overlap(&mut seal, &items)?);
        }
        let snapshot = &seal.lock.snapshot;
        for notice in notices.iter() {
            console.warn(&notice.to_string());
        }
        let mut sealed = json!({"id": id, "seal": seal.lock.hash, "tracks": snapshot.tracks, "changes": changes});
        for (key, value) in json!(notices).as_object().into_iter().flatten() {
            sealed[key] = value.clone();
        }
        console.result(&sealed, || {
            let tracks = snapshot
                .tracks
                .iter()
                .map(|(name, drawn)| (format!("track {name}"), count(drawn.n, "frozen item|s")));
            let changed = changes.iter().map(|change| ("changed".to_owned(), change.clone()));
            let facts = [("seal".to_owned(), seal.short_hash().to_owned())]
                .into_iter()
                .chain(tracks)
                .chain(changed);
            let next = format!("Commit sealed/{id}.lock.json and sealed/{id}.runs.jsonl, then `bench run {id}`.");
            vec![
                Block::Text(done.into()),
                Block::Facts(facts.collect()),
                Block::Text(next),
            ]
        })?;
        Ok(Exit::Done)
    }
}
