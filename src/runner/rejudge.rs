//! `bench rejudge`: asks for the verdicts that stored replies lack, and never calls the seat.

use std::path::Path;

use serde_json::Value;

use super::Watcher;
use super::invoke::{Job, invoke};
use super::lane::Lanes;
use crate::diagnostic::Diagnostic;
use crate::endpoint::Endpoint;
use crate::error::Result;
use crate::journal::{AnswerState, Mode, Run};
use crate::ledger::{Seal, WriteLock, dev_runs, open_dev_run};
use crate::prereg::{Budget, Prereg, Root, sealed_endpoint};
use crate::score::Scorer;
use crate::yaml::Document;

/// A judge that stands in for the plan's.
pub struct Replacement {
    document: Document,
    endpoint: Endpoint,
}

impl Replacement {
    pub fn read(file: &Path) -> std::result::Result<Self, Diagnostic> {
        let document = Prereg::document(file)?;
        let endpoint: Endpoint = document.read()?;
        endpoint.check().map_err(|e| document.locate(e))?;
        Ok(Self { document, endpoint })
    }

    /// What the journal keeps of it. Headers are left out, as one may hold a key.
    fn on_record(&self) -> Value {
        let mut values = sealed_endpoint(&self.document.root.to_json());
        values.as_object_mut().map(|values| values.shift_remove("headers"));
        values
    }
}

/// How many stored replies lack a verdict.
pub fn unjudged(run: &Run) -> usize {
    run.state
        .trials()
        .filter(|(trial, log)| matches!(log.slot(*trial), AnswerState::Answered(_)) && !log.is_scored(*trial))
        .count()
}

/// Judges a prereg's sealed runs, newest first, and then its dev runs.
///
/// `judged` is given each run that had work, and how many of its replies lacked a verdict, while the run is still claimed.
pub fn rejudge(
    (root, id): (&Root, &str),
    today: Option<&Prereg>,
    replacement: Option<&Replacement>,
    watcher: &mut dyn Watcher,
    mut judged: impl FnMut(Run, Option<&Seal>, usize) -> Result<()>,
) -> Result<()> {
    let mut repair = |mut run: Run, mut seal: Option<&mut Seal>, watcher: &mut dyn Watcher| match unjudged(&run) {
        0 => Ok(()),
        lacking => {
            judge_run(root, &mut run, seal.as_deref_mut(), today, replacement, watcher)?;
            judged(run, seal.as_deref(), lacking)
        }
    };
    let _sealed = WriteLock::sealed(root, id, None)?;
    if let Some(mut seal) = Seal::read(root, id)? {
        seal.runs()
            .iter()
            .rev()
            .try_for_each(|name| repair(seal.open_run(name)?, Some(&mut seal), watcher))?;
    }
    let _dev = WriteLock::dev(root, id)?;
    for name in dev_runs(root, id).iter().rev() {
        match open_dev_run(root, id, name) {
            Ok(run) => repair(run, None, watcher)?,
            Err(damage) => watcher.warn(&format!("{id}/{name} is skipped: {}", damage.diagnostic().problem())),
        }
    }
    Ok(())
}

/// Judges under the run's stored plan. `today` gives only the budget's totals and the keys that are not sealed.
fn judge_run(
    root: &Root,
    run: &mut Run,
    mut seal: Option<&mut Seal>,
    today: Option<&Prereg>,
    replacement: Option<&Replacement>,
    watcher: &mut dyn Watcher,
) -> Result<()> {
    let mut endpoints = run.plan.endpoints.clone();
    for (name, endpoint) in &mut endpoints {
        // Today's key must not go to an address that only the old plan names.
        let sealed = |values: &Value| sealed_endpoint(&values["endpoints"][name]);
        if let Some(today) = today.filter(|today| sealed(&today.plan.values) == sealed(&run.plan.values)) {
            *endpoint = today.plan.endpoints[name].clone();
        }
    }
    if let Some(replacement) = replacement {
        let judges = run
            .plan
            .tracks
            .iter()
            .flat_map(|track| track.metrics.values())
            .filter_map(Scorer::judge);
        endpoints.extend(judges.map(|judge| (judge.endpoint.clone(), replacement.endpoint.clone())));
    }
    let lanes =
        Lanes::connect(root, &run.plan, &endpoints, Mode::JudgeOnly).map_err(|mistake| match (replacement, today) {
            (Some(replacement), _) => replacement.document.locate_from(2, mistake),
            (None, Some(today)) => today.locate(mistake),
            (None, None) => mistake,
        })?;
    let budget = Budget {
        per_item: run.plan.budget.per_item,
        ..today.map_or(run.plan.budget, |today| today.plan.budget)
    };
    let terms = seal
        .as_deref()
        .map_or_else(|| Ok(run.terms()), |seal| seal.terms(run))?;
    let mut run_list = seal.as_mut().map(|seal| &mut seal.run_list);
    run_list
        .as_mut()
        .map_or(Ok(()), |run_list| run_list.register_run(run, &run.extents))?;
    let judge = replacement.map(Replacement::on_record);
    invoke(
        run,
        Job {
            root,
            mode: Mode::JudgeOnly,
            shard: None,
            lanes,
            budget,
            terms,
            judge,
            items: None,
            run_list,
        },
        watcher,
    )?;
    seal.map_or(Ok(()), |seal| seal.mark_complete(run))
}
