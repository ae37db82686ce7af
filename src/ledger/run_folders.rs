//! The folders of a prereg's runs: `001`, `002` and so on under a seal, and `dev-001` and so on without one.

use std::path::Path;

use crate::error::Result;
use crate::journal::{Kind, Run, StoredPlan};
use crate::prereg::Root;

const DEV: &str = "dev-";

pub(super) fn number(run: &str) -> u64 {
    run.trim_start_matches(DEV).parse().unwrap_or_default()
}

/// The runs under a seal that have a folder, oldest first.
pub(super) fn stored_runs(root: &Root, id: &str) -> Vec<String> {
    runs_in(&root.results().join(id), "")
}

/// The dev runs, oldest first.
pub fn dev_runs(root: &Root, id: &str) -> Vec<String> {
    runs_in(&root.results().join(id), DEV)
}

fn runs_in(results: &Path, prefix: &str) -> Vec<String> {
    let is_run_name = |name: &str| {
        name.strip_prefix(prefix)
            .is_some_and(|number| number.parse::<u32>().is_ok())
    };
    // A process that is killed before its run has begun leaves a folder with nothing in it.
    let has_begun = |folder: &Path| StoredPlan::is_in(folder) || !Run::journals(folder).is_empty();
    let mut runs = Root::list(results);
    runs.retain(|name| is_run_name(name) && has_begun(&results.join(name)));
    runs.sort_by_key(|run| number(run));
    runs
}

pub fn open_dev_run(root: &Root, id: &str, name: &str) -> Result<Run> {
    Run::open(&root.results().join(id).join(name), &[]).map_err(|error| error.with_fix("delete this dev run's folder"))
}

/// The folder for the next `bench calibrate`. Like a dev run's it begins with `dev-`, so git ignores it.
pub fn next_calibration_name(root: &Root, id: &str) -> String {
    const PREFIX: &str = "dev-calibration-";
    let earlier = runs_in(&root.results().join(id), PREFIX);
    let last = earlier.iter().map(|name| number(name.trim_start_matches(PREFIX))).max();
    format!("{PREFIX}{:03}", last.unwrap_or(0) + 1)
}

/// The name that follows `runs`, which are in order.
pub fn next_run_name(runs: &[String], kind: Kind) -> String {
    let prefix = if kind == Kind::Exploratory { DEV } else { "" };
    format!("{prefix}{:03}", runs.last().map_or(0, |last| number(last)) + 1)
}
