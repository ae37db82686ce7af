//! `bench runs`: a prereg's runs in the order in which they began.

use jiff::Timestamp;
use serde::Serialize;

use super::changes::{Change, Setup};
use crate::error::{Error, Result};
use crate::journal::{Kind, Narrowing, Run, Status};
use crate::ledger::{Seal, dev_runs, open_dev_run};
use crate::prereg::{Plan, Prereg};
use crate::summary::Summary;

#[derive(Serialize)]
pub struct RunListing {
    pub runs: Vec<ListedRun>,
    /// The dev runs that cannot be read. Nothing rests on a dev run, so one does not hide the others.
    #[serde(skip)]
    pub unreadable: Vec<(String, Error)>,
}

#[derive(Serialize)]
pub struct ListedRun {
    pub run: String,
    pub kind: Kind,
    pub status: Status,
    /// When it began. Null if it was killed before it wrote anything.
    pub at: Option<Timestamp>,
    /// Since the run before it.
    pub changes: Vec<Change>,
    #[serde(skip)]
    pub summary: Summary,
    #[serde(skip)]
    pub plan: Plan,
    #[serde(skip)]
    pub narrowing: Option<Narrowing>,
    #[serde(skip)]
    setup: Setup,
}

impl RunListing {
    pub fn of(prereg: &Prereg) -> Result<Self> {
        let id = &prereg.plan.id;
        let mut runs = Vec::new();
        let mut unreadable = Vec::new();
        for name in dev_runs(&prereg.root, id) {
            match open_dev_run(&prereg.root, id, &name).and_then(|run| ListedRun::of(run, None)) {
                Ok(listed) => runs.push(listed),
                Err(error) => unreadable.push((name, error)),
            }
        }
        if let Some(seal) = Seal::read(&prereg.root, id)? {
            for name in seal.runs() {
                runs.push(ListedRun::of(seal.open_run(&name)?, Some(&seal))?);
            }
        }
        runs.sort_by_key(|run| run.at.unwrap_or(Timestamp::MAX));
        for place in 1..runs.len() {
            runs[place].changes = runs[place].setup.changes_since(&runs[place - 1].setup);
        }
        Ok(Self { runs, unreadable })
    }
}

impl ListedRun {
    fn of(run: Run, seal: Option<&Seal>) -> Result<Self> {
        let summary = Summary::today(&run, seal, None)?;
        Ok(Self {
            run: run.name().to_owned(),
            kind: summary.kind,
            status: summary.status,
            at: began(&run),
            changes: Vec::new(),
            setup: Setup::of(&run),
            summary,
            narrowing: run.stored.narrowing,
            plan: run.plan,
        })
    }
}

/// The run that began last, of any kind, with its seal if it has one.
pub fn last_begun(prereg: &Prereg) -> Result<(Run, Option<Seal>)> {
    let id = &prereg.plan.id;
    let mut candidates = Vec::new();
    if let Some(name) = dev_runs(&prereg.root, id).last() {
        candidates.push((open_dev_run(&prereg.root, id, name)?, None));
    }
    if let Some(seal) = Seal::read(&prereg.root, id)?
        && let Some(name) = seal.runs().last()
    {
        candidates.push((seal.open_run(name)?, Some(seal)));
    }
    let last = candidates.into_iter().max_by_key(|(run, _)| began(run));
    last.ok_or_else(|| {
        Error::unfinished(
            format!("`{id}` has no run yet"),
            format!("try it: bench run {id} --dev"),
        )
    })
}

fn began(run: &Run) -> Option<Timestamp> {
    run.state.invocations.iter().map(|invocation| invocation.start.at).min()
}
