//! `bench rejudge`: asks for the verdicts that stored replies lack, and never calls the seat.

use std::path::Path;

use indexmap::IndexMap;
use serde_json::Value;

use super::auditing::draw_audit_if_due;
use super::invoke::{Job, Keeping, invoke};
use super::lane::Lanes;
use super::progress::Watcher;
use crate::diagnostic::Diagnostic;
use crate::endpoint::Endpoint;
use crate::error::Result;
use crate::journal::{Mode, Run};
use crate::ledger::{Seal, WriteLock, dev_runs, open_dev_run};
use crate::prereg::{Budget, Prereg, Root, sealed_endpoint};
use crate::protocol::has_work;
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
    let trials = run.state.trials();
    let open = trials.filter(|(trial, state)| has_work(&run.plan.tracks[trial.track], state, *trial, Mode::JudgeOnly));
    open.count()
}

/// What one `bench rejudge` is to do for one prereg.
pub struct Rejudging<'a> {
    pub root: &'a Root,
    pub id: &'a str,
    /// The prereg as it is today, if it can be read. It gives only the budget's totals and the keys that are not sealed.
    pub today: Option<&'a Prereg>,
    pub replacement: Option<&'a Replacement>,
}

impl Rejudging<'_> {
    /// Judges the prereg's sealed runs, newest first, and then its dev runs.
    ///
    /// `judged` is given each run that had work, and how many of its replies lacked a verdict, while the run is locked.
    pub fn run(
        &self,
        watcher: &mut dyn Watcher,
        mut judged: impl FnMut(Run, Option<&Seal>, usize) -> Result<()>,
    ) -> Result<()> {
        let Self { root, id, .. } = *self;
        let mut repair = |mut run: Run, mut seal: Option<&mut Seal>, watcher: &mut dyn Watcher| {
            let lacking = unjudged(&run);
            if lacking == 0 {
                return Ok(());
            }
            if run.state.audit.draw.is_some() {
                let name = run.name();
                watcher.warn(&format!(
                    "{id}/{name} keeps its voids: no verdict may change once an audit is drawn"
                ));
                return Ok(());
            }
            if let Some(seal) = &seal
                && let Err(edited) = seal.check_files_of(&run)
            {
                if seal.covers(&run) {
                    return Err(edited);
                }
                watcher.warn(&format!(
                    "{id}/{} is skipped: {}",
                    run.name(),
                    edited.diagnostic().problem()
                ));
                return Ok(());
            }
            self.judge_run(&mut run, seal.as_deref_mut(), watcher)?;
            judged(run, seal.as_deref(), lacking)
        };
        let _sealed_lock = WriteLock::sealed(root, id, None)?;
        // A closed decision is final, so not even its tolerated voids are judged.
        if let Some(mut seal) = Seal::read(root, id)?
            && seal.lock.closed.is_none()
        {
            for name in seal.runs().iter().rev() {
                repair(seal.open_run(name)?, Some(&mut seal), watcher)?;
            }
        }
        let _dev_lock = WriteLock::dev(root, id)?;
        for name in dev_runs(root, id).iter().rev() {
            match open_dev_run(root, id, name) {
                Ok(run) => repair(run, None, watcher)?,
                Err(damage) => watcher.warn(&format!("{id}/{name} is skipped: {}", damage.diagnostic().problem())),
            }
        }
        Ok(())
    }

    /// Judges under the run's stored plan.
    fn judge_run(&self, run: &mut Run, seal: Option<&mut Seal>, watcher: &mut dyn Watcher) -> Result<()> {
        let lanes = Lanes::connect(self.root, &run.plan, &self.endpoints(run), Mode::JudgeOnly);
        let totals = self.today.map_or(run.plan.budget, |today| today.plan.budget);
        let job = Job {
            root: self.root,
            mode: Mode::JudgeOnly,
            shard: None,
            lanes: lanes.map_err(|mistake| self.locate(mistake))?,
            budget: Budget {
                per_item: run.plan.budget.per_item,
                ..totals
            },
            terms: run.terms(),
            judge: self.replacement.map(Replacement::on_record),
            items: None,
            keeping: Keeping::Nothing,
        };
        let Some(seal) = seal else {
            return invoke(run, job, watcher);
        };
        let terms = seal.terms(run)?;
        seal.run_list.register_run(run, &run.extents)?;
        let keeping = Keeping::Sealed(seal.register_for(run));
        invoke(run, Job { terms, keeping, ..job }, watcher)?;
        draw_audit_if_due(run, seal)?;
        seal.mark_complete(run)
    }

    fn endpoints(&self, run: &Run) -> IndexMap<String, Endpoint> {
        let mut endpoints = run.plan.endpoints.clone();
        for (name, endpoint) in &mut endpoints {
            // Today's key must not go to an address that only the old plan names.
            if let Some(today) = self.today
                && today.plan.sealed_keys_of(name) == run.plan.sealed_keys_of(name)
            {
                *endpoint = today.plan.endpoints[name].clone();
            }
        }
        if let Some(replacement) = self.replacement {
            for judge in run.plan.tracks.iter().flat_map(|track| track.judge_endpoints()) {
                endpoints.insert(judge.to_owned(), replacement.endpoint.clone());
            }
        }
        endpoints
    }

    /// Points a mistake in an endpoint at the file that the endpoint came from.
    fn locate(&self, mistake: Diagnostic) -> Diagnostic {
        match (self.replacement, self.today) {
            (Some(replacement), _) => replacement.document.locate_from(2, mistake),
            (None, Some(today)) => today.locate(mistake),
            (None, None) => mistake,
        }
    }
}
