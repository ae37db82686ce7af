//! Files that a plan names, and that git or a fingerprint does not treat as its author expects.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::notice::PlanNotice;
use crate::prereg::{Edition, Plan, Root};
use crate::score::{Judging, Scorer};
use crate::seal::files_under_test;
use crate::store::git::{self, Treatment};

/// The programs of seats and judges that could be edited without making a result stale.
pub(super) fn without_fingerprint(root: &Root, plan: &Plan) -> Vec<PlanNotice> {
    let mut used = BTreeSet::new();
    for track in &plan.tracks {
        used.extend(track.arms.iter().map(|arm| &arm.endpoint));
        let judges = track.metrics.values().filter_map(Scorer::judge);
        used.extend(judges.map(Judging::endpoint));
    }
    let mut watched = None;
    let mut warnings = Vec::new();
    for name in used {
        for file in root.files_among(plan.endpoints[name].named_files()) {
            let watched = watched.get_or_insert_with(|| files_under_test(root, &plan.fingerprint, Edition::LATEST));
            if !watched.contains(&file) {
                warnings.push(PlanNotice::NoFingerprint {
                    endpoint: name.clone(),
                    file: file.display().to_string(),
                });
            }
        }
    }
    warnings
}

/// The question files and judges' labels of a private plan that git has, or would take.
pub(super) fn tracked_questions(root: &Root, plan: &Plan) -> Vec<PlanNotice> {
    if !plan.private {
        return Vec::new();
    }
    let suites = plan.tracks.iter().filter_map(|track| track.questions());
    let files = suites.flat_map(|questions| [&questions.file].into_iter().chain(&questions.dev_file));
    let labels = plan.calibrations.iter().map(|calibration| &calibration.labels);
    files
        .chain(labels)
        .unique()
        .filter(|file| git::treatment(root.path(), file) == Treatment::Committed)
        .map(|file| PlanNotice::TrackedQuestions {
            file: file.display().to_string(),
        })
        .collect()
}

/// Prompts that name a file as another tool would, and so are sent as that name.
pub(super) fn paths_as_prompts(plan: &Plan) -> Vec<PlanNotice> {
    let mut warnings = Vec::new();
    for (key, prompt) in plan.inline_prompts() {
        if let Some(path) = prompt.trim().strip_prefix("file://") {
            let path = path.lines().next().unwrap_or_default().to_owned();
            warnings.push(PlanNotice::PathAsPrompt { key, path });
        }
    }
    warnings
}
