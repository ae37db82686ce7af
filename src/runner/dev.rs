//! `bench run --dev`: asks the dev cohort, with no seal.

use super::invoke::{Job, Keeping, invoke};
use super::lane::Lanes;
use super::launch::{Ran, connect, show_warnings};
use super::progress::Watcher;
use crate::error::Result;
use crate::journal::{Kind, Mode, Narrowing, Run, SealContext, Status, StoredPlan};
use crate::ledger::{self, Draft, WriteLock};
use crate::lint;
use crate::notice::RunNotice;
use crate::prereg::{Prereg, Snapshot};
use crate::words::listed;

pub struct DevOptions {
    pub mode: Mode,
    /// Whether to take replies from earlier dev runs.
    pub reuse: bool,
    /// Given if only some of the dev items are to be asked.
    pub narrowing: Option<Narrowing>,
}

pub fn run_dev(prereg: &Prereg, options: &DevOptions, watcher: &mut dyn Watcher) -> Result<Ran> {
    prereg.check_not_closed("run again")?;
    let prereg = &prereg.for_dev()?;
    let Prereg { root, plan, .. } = prereg;
    let mut draft = Draft::dev(prereg)?;
    if let Some(narrowing) = &options.narrowing {
        ledger::narrow(&mut draft, prereg, narrowing)?;
    }
    let lanes = connect(prereg, plan, options.mode)?;
    let lock = WriteLock::dev(root, &plan.id)?;
    let mut terms = SealContext {
        tolerate_voids: plan.analysis.tolerate_voids,
        notices: lint::review(root, plan, &draft.items)?,
        ..SealContext::default()
    };
    if let Some(run) = options.narrowing.as_ref().and_then(Narrowing::failed_in) {
        terms
            .notices
            .push(RunNotice::ChosenFailures { run: run.to_owned() }.into());
    }
    let mut run = resume_or_begin(prereg, &draft.snapshot, options)?;
    ledger::record_dev_items(root, &run, &draft.items)?;
    show_warnings(&terms, watcher);
    if options.reuse && plan.fingerprint.is_empty() {
        explain_what_is_not_reused(&lanes, watcher);
    }
    let job = Job {
        root,
        mode: options.mode,
        shard: None,
        lanes,
        budget: plan.budget,
        terms,
        judge: None,
        items: Some(&draft.items),
        keeping: Keeping::Dev { reuse: options.reuse },
    };
    invoke(&mut run, job, watcher)?;
    Ok(Ran {
        run,
        seal: None,
        _lock: lock,
    })
}

/// Only an unfinished run of the same plan goes on. After a finished one the system may have changed.
fn resume_or_begin(prereg: &Prereg, snapshot: &Snapshot, options: &DevOptions) -> Result<Run> {
    let Prereg { root, plan, .. } = prereg;
    let names = ledger::dev_runs(root, &plan.id);
    if options.narrowing.is_none()
        && let Some(name) = names.last()
        && let Ok(last) = ledger::open_dev_run(root, &plan.id, name)
        && last.stored.narrowing.is_none()
        && last.stored.snapshot.plan_hash() == snapshot.plan_hash()
        && last.status(last.terms().tolerate_voids)? != Status::Complete
    {
        return Ok(last);
    }
    let name = ledger::next_run_name(&names, Kind::Exploratory);
    let mut stored = StoredPlan::new(name, Kind::Exploratory, snapshot.clone());
    stored.narrowing.clone_from(&options.narrowing);
    Run::create(&root.results().join(&plan.id), stored)
}

pub(super) fn explain_what_is_not_reused(lanes: &Lanes, watcher: &mut dyn Watcher) {
    let applications = lanes
        .iter()
        .filter(|lane| lane.is_metered && !lane.endpoint.is_model_api());
    let names: Vec<_> = applications.map(|lane| &lane.name).collect();
    if !names.is_empty() {
        watcher.warn(&format!(
            "no reply of {} is reused, because bench cannot tell whether your application has changed. \
             List its files under `fingerprint`, and its replies are reused for as long as those stay the same",
            listed(names)
        ));
    }
}
