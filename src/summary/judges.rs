//! What a summary says of its judges' calibration, and of its audit.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::analysis::CalibrationSummary;
use crate::journal::{JudgeCheck, Run, Status};
use crate::notice::RunNotice;

/// How far an audit has come.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct AuditProgress {
    /// Items that were drawn.
    pub items: usize,
    /// Labels that those items need.
    pub labels: usize,
    /// Labels that have not been given.
    pub missing: usize,
}

impl AuditProgress {
    /// `None` until the audit has been drawn.
    pub fn of(run: &Run) -> Option<Self> {
        let draw = run.state.audit.draw.as_ref()?;
        Some(Self {
            items: draw.items.len(),
            labels: draw.tasks.len(),
            missing: run.state.audit.open_tasks().count(),
        })
    }
}

/// By `TRACK.METRIC`: the last check of its judge. If a failure keeps the run from its result, the last that failed.
pub fn calibration(run: &Run, status: Status) -> IndexMap<String, CalibrationSummary> {
    let has_standing_failure = status != Status::Complete && run.state.failed_check().is_some();
    let mut all = IndexMap::new();
    for calibration in &run.plan.calibrations {
        let is_own = |check: &&JudgeCheck| (check.track, check.metric) == (calibration.track, calibration.metric);
        let checks = run.state.checks.iter().filter(is_own);
        let outcomes = checks.filter_map(|check| check.outcome.as_ref());
        let Some(outcome) = outcomes.max_by_key(|outcome| outcome.passed != has_standing_failure) else {
            continue;
        };
        let summary = CalibrationSummary::of(calibration, &outcome.rows, run.plan.analysis.level);
        let name = run.plan.name_of_metric(calibration.track, calibration.metric);
        all.extend(summary.map(|summary| (name, summary)));
    }
    all
}

/// A judge that is tried until it passes may pass by luck, so every check that it failed is on record.
pub(super) fn retried_checks(run: &Run) -> Vec<RunNotice> {
    let checks = || run.state.checks.iter();
    let mut failures: IndexMap<String, usize> = IndexMap::new();
    for failed in checks().filter(|check| check.has_failed()) {
        if checks().any(|other| other.has_passed() && other.is_of_same_judge(failed)) {
            *failures
                .entry(run.plan.name_of_metric(failed.track, failed.metric))
                .or_default() += 1;
        }
    }
    let notice = |(metric, failures)| RunNotice::CalibrationRetried { metric, failures };
    failures.into_iter().map(notice).collect()
}
