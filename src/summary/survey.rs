//! Where every prereg of a root stands. `status` and `gate --all` both start from this.

use std::path::Path;

use jiff::Timestamp;

use super::Summary;
use super::gate::refuse_deviations;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::ledger::{Ledger, Overrides, RunList, Seal};
use crate::prereg::{Plan, Prereg, Root};

pub struct Survey {
    pub preregs: Vec<Surveyed>,
    pub overrides: Result<Overrides>,
    /// The ids that had a result under a ship rule, and whose prereg is gone.
    pub removed: Vec<String>,
}

pub struct Surveyed {
    pub id: String,
    /// `None` if the prereg is not valid.
    pub plan: Option<Plan>,
    pub stage: Stage,
}

pub enum Stage {
    /// The prereg has a mistake, and was never sealed.
    Invalid(Diagnostic),
    Unsealed,
    /// Its seal or its runs cannot be relied on.
    Broken(Error),
    Sealed(Box<Sealed>),
}

pub struct Sealed {
    pub at: Timestamp,
    /// The run that speaks for the plan, in whatever state.
    pub summary: Option<Summary>,
    /// When that run was completed.
    pub completed: Option<Timestamp>,
    /// If no run gates today, the last one that once did.
    pub lapsed: Option<String>,
}

impl Sealed {
    pub fn result(&self) -> Option<&Summary> {
        self.summary.as_ref().filter(|summary| summary.gates())
    }
}

impl Survey {
    pub fn of(root: &Root) -> Self {
        let ledger = Ledger::new(root);
        let all = root.preregs();
        let mut removed = RunList::ids(root);
        removed.retain(|id| {
            let had_a_decision = || matches!(Seal::read(root, id), Ok(Some(seal)) if seal.last_decision().is_some());
            !all.iter().any(|(known, _)| known == id) && had_a_decision()
        });
        Self {
            preregs: all.iter().map(|(id, file)| survey(root, &ledger, id, file)).collect(),
            overrides: Overrides::read(root),
            removed,
        }
    }

    /// Each plan with a ship rule that has had a result: the summary that gates, or in one sentence why none does.
    pub fn results(&self, strict: bool) -> Vec<(&Plan, std::result::Result<&Summary, String>)> {
        let problem = |error: &Error| error.diagnostic().problem().to_owned();
        let mut results = Vec::new();
        for Surveyed { plan, stage, .. } in &self.preregs {
            let Some(plan) = plan.as_ref().filter(|plan| !plan.rules.is_empty()) else {
                continue;
            };
            let result = match stage {
                Stage::Invalid(_) | Stage::Unsealed => continue,
                Stage::Broken(error) => Err(problem(error)),
                Stage::Sealed(sealed) => match (sealed.result(), &sealed.lapsed) {
                    (Some(summary), _) if strict => {
                        refuse_deviations(summary).map(|()| summary).map_err(|e| problem(&e))
                    }
                    (Some(summary), _) => Ok(summary),
                    (None, Some(run)) => Err(format!("run {run} no longer gates")),
                    (None, None) => continue,
                },
            };
            results.push((plan, result));
        }
        results
    }
}

fn survey(root: &Root, ledger: &Ledger, id: &str, file: &Path) -> Surveyed {
    let id = id.to_owned();
    match Prereg::load_in(root, file) {
        Ok(prereg) => Surveyed {
            id,
            stage: stage_of(&prereg, ledger).unwrap_or_else(Stage::Broken),
            plan: Some(prereg.plan),
        },
        Err(mistake) => {
            let stage = match Seal::read(root, &id) {
                Ok(None) => Stage::Invalid(mistake),
                Ok(Some(_)) | Err(_) => Stage::Broken(Error::Broken(mistake)),
            };
            Surveyed { id, plan: None, stage }
        }
    }
}

fn stage_of(prereg: &Prereg, ledger: &Ledger) -> Result<Stage> {
    let Some(seal) = Seal::open(prereg)? else {
        return Ok(Stage::Unsealed);
    };
    let mut sealed = Sealed {
        at: seal.lock.sealed_at,
        summary: None,
        completed: None,
        lapsed: None,
    };
    if let Some(run) = seal.history()?.standing.run() {
        sealed.summary = Some(Summary::today_in(ledger, &run, &seal, None)?);
        sealed.completed = seal.run_list.completed(run.name());
    }
    sealed.lapsed = match &sealed.summary {
        // A run without a rule does not replace an earlier decision, unless closing has made that final.
        Some(summary) if summary.gates() && (!summary.rules.is_empty() || summary.closed.is_some()) => None,
        Some(summary) if !summary.stale.is_empty() && !summary.rules.is_empty() => Some(summary.run.clone()),
        Some(_) | None => seal.last_decision(),
    };
    Ok(Stage::Sealed(Box::new(sealed)))
}
