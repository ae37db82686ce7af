//! `bench calibrate`: has each judge grade its labelled rows, in a run that has no items.

use super::dev::explain_what_is_not_reused;
use super::invoke::{Job, Keeping, invoke};
use super::launch::connect;
use super::progress::Watcher;
use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::journal::{Kind, Mode, Run, SealContext, StoredPlan};
use crate::ledger::{self, WriteLock};
use crate::lint;
use crate::notice::Notice;
use crate::prereg::{Prereg, Snapshot};

/// Takes every verdict that an earlier call has stored for the same request.
pub fn calibrate(prereg: &Prereg, watcher: &mut dyn Watcher) -> Result<Run> {
    let Prereg { root, plan, .. } = prereg;
    if plan.calibrations.is_empty() {
        let problem = format!("no judge of `{}` has labelled rows to be checked on", plan.id);
        let fix = "give a `judge` or `pairwise` scorer `labels: FILE`. Its rows have the columns that the judge reads, \
                   `reply` (or `a` and `b`), and `label`";
        return Err(prereg.locate(Diagnostic::new(problem, fix)).into());
    }
    for calibration in &plan.calibrations {
        let rows = calibration.rows(root.path(), &plan.tracks[calibration.track]);
        rows.map_err(|mistake| prereg.locate(mistake))?;
    }
    for warning in lint::repeated_questions(root, plan) {
        watcher.warn(&Notice::from(warning).to_string());
    }
    let lanes = connect(prereg, plan, Mode::Calibrate)?;
    if plan.fingerprint.is_empty() {
        explain_what_is_not_reused(&lanes, watcher);
    }
    let _lock = WriteLock::dev(root, &plan.id)?;
    let name = ledger::next_calibration_name(root, &plan.id);
    let stored = StoredPlan::new(name, Kind::Exploratory, Snapshot::without_items(plan));
    let mut run = Run::create(&root.results().join(&plan.id), stored)?;
    let job = Job {
        root,
        mode: Mode::Calibrate,
        shard: None,
        lanes,
        budget: plan.budget,
        terms: SealContext::default(),
        judge: None,
        items: None,
        keeping: Keeping::Dev { reuse: true },
    };
    invoke(&mut run, job, watcher)?;
    Ok(run)
}
