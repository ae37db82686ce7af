use indexmap::IndexMap;
use serde::Serialize;

use super::{Console, Exit};
use crate::error::Result;
use crate::ledger::{self, Amending, Draft, Seal, WriteLock};
use crate::lint;
use crate::notice::Notices;
use crate::prereg::{Drawn, Prereg};
use crate::report::Block;
use crate::words::{count, list};

/// Freeze a plan and its items
///
/// `bench run` does this itself when there is no seal. Commit sealed/ID.lock.json and sealed/ID.runs.jsonl.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bench seal first\n  bench seal first --amend --reason \"retries used up the budget\""
)]
pub struct Args {
    /// The prereg's path or id
    id: String,
    /// Seal an edited plan again, on record. Unless only the budget's totals or tolerate_voids changed, this gives up
    /// the plan's runs
    #[arg(long, requires = "reason")]
    amend: bool,
    /// Why; every later summary shows it if a run had begun
    #[arg(long, requires = "amend", value_name = "TEXT", value_parser = super::reason)]
    reason: Option<String>,
}

/// What the command did.
#[derive(Default, Serialize)]
struct Outcome {
    changes: Vec<String>,
    /// The runs that counted before an amendment, and no longer do.
    gave_up: Vec<String>,
    #[serde(skip)]
    headline: String,
}

#[derive(Serialize)]
struct Sealed<'a> {
    id: &'a str,
    seal: &'a str,
    tracks: &'a IndexMap<String, Drawn>,
    #[serde(flatten)]
    outcome: &'a Outcome,
    #[serde(flatten)]
    notices: Notices,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let prereg = Prereg::find(&self.id)?;
        let claim = WriteLock::sealed(&prereg.root, &prereg.plan.id, None)?;
        let (mut seal, outcome) = match &self.reason {
            Some(reason) => amend(console, &prereg, &claim, reason)?,
            None => seal_once(&prereg, &claim)?,
        };
        let notices = review(&mut seal)?;
        for notice in notices.iter() {
            console.warn(&notice.to_string());
        }
        let sealed = Sealed {
            id: &seal.lock.id,
            seal: &seal.lock.hash,
            tracks: &seal.lock.snapshot.tracks,
            outcome: &outcome,
            notices,
        };
        console.result(&sealed, || blocks(&seal, &outcome))?;
        Ok(Exit::Done)
    }
}

fn seal_once(prereg: &Prereg, claim: &WriteLock) -> Result<(Seal, Outcome)> {
    let (seal, headline) = match Seal::open(prereg)? {
        Some(seal) => (seal, "Already sealed, and unchanged."),
        None => (ledger::seal(prereg, claim, &Draft::held_out(prereg)?)?, "Sealed."),
    };
    let outcome = Outcome {
        headline: headline.to_owned(),
        ..Outcome::default()
    };
    Ok((seal, outcome))
}

fn amend(console: &Console, prereg: &Prereg, claim: &WriteLock, reason: &str) -> Result<(Seal, Outcome)> {
    let amending = Amending::prepare(prereg, claim)?;
    let changes = amending.changes.clone();
    let gave_up = amending.gives_up.clone();
    let runs = if gave_up.len() == 1 { "run" } else { "runs" };
    let runs = format!("{runs} {}", list(&gave_up, ", "));
    if !gave_up.is_empty() {
        console.warn(&format!("this amendment gives up {runs} of `{}`", prereg.plan.id));
    }
    let seal = amending.store(reason)?;
    let headline = if changes.is_empty() {
        "Nothing has changed, so there is nothing to amend.".to_owned()
    } else if !gave_up.is_empty() {
        format!("Amended. The new plan needs a run of its own, in place of {runs}.")
    } else if seal.runs().is_empty() {
        "Amended.".to_owned()
    } else {
        "Amended. Any run of this plan still counts.".to_owned()
    };
    let outcome = Outcome {
        changes,
        gave_up,
        headline,
    };
    Ok((seal, outcome))
}

/// What its author should know before the sealed plan is run.
fn review(seal: &mut Seal) -> Result<Notices> {
    if seal.lock.closed.is_some() {
        return Ok(Notices::default());
    }
    let items = seal.items()?;
    let plan = seal.lock.snapshot.read_plan()?;
    let mut notices = Notices::from_iter(lint::review(&seal.root, &plan, &items)?);
    // Once a run has begun, only that run records overlaps. One that arises after it is complete does not weaken it.
    if seal.runs_of_this_plan().is_empty() {
        notices.extend(ledger::record_overlap(seal, &items)?);
        notices.extend(ledger::repeated_comparisons(&seal.root, &seal.lock.snapshot, &items)?);
    }
    Ok(notices)
}

fn blocks(seal: &Seal, outcome: &Outcome) -> Vec<Block> {
    let id = &seal.lock.id;
    let mut facts = vec![("seal".to_owned(), seal.short_hash().to_owned())];
    for (name, drawn) in &seal.lock.snapshot.tracks {
        facts.push((format!("track {name}"), count(drawn.n, "frozen item|s")));
    }
    facts.extend(
        outcome
            .changes
            .iter()
            .map(|change| ("changed".to_owned(), change.clone())),
    );
    let mut blocks = vec![Block::Text(outcome.headline.clone()), Block::Facts(facts)];
    if seal.lock.closed.is_none() {
        let next = format!("Commit sealed/{id}.lock.json and sealed/{id}.runs.jsonl, then `bench run {id}`.");
        blocks.push(Block::Text(next));
    }
    blocks
}
