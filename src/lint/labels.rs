//! Labelled rows that would make a judge look better measured than it is, or that are too few to pass any judge.

use itertools::Itertools;

use crate::analysis::CalibrationSummary;
use crate::notice::PlanNotice;
use crate::prereg::{Plan, Root};
use crate::score::LabelledRow;
use crate::stats::judging::{GradedRow, Winner};

/// Each `labels` file in which a question comes more than once. A file that cannot be read is refused elsewhere.
pub fn repeated_questions(root: &Root, plan: &Plan) -> Vec<PlanNotice> {
    let subject = |row: &LabelledRow| match row.item.shown_question() {
        Some(question) => question.into_owned(),
        None => row.replies.join("\n"),
    };
    let mut warnings = Vec::new();
    for calibration in &plan.calibrations {
        let rows = calibration.rows(root.path(), &plan.tracks[calibration.track]);
        let rows = rows.unwrap_or_default();
        let questions = rows.iter().map(subject).unique().count();
        if questions < rows.len() {
            warnings.push(PlanNotice::RepeatedLabels {
                file: calibration.labels.display().to_string(),
                rows: rows.len(),
                questions,
            });
        }
    }
    warnings
}

/// Each `require` condition that even a judge which agrees with every label would fail.
pub fn unreachable_requirements(root: &Root, plan: &Plan) -> Vec<PlanNotice> {
    let mut warnings = Vec::new();
    for calibration in &plan.calibrations {
        let rows = calibration.rows(root.path(), &plan.tracks[calibration.track]);
        let rows: Vec<_> = rows.unwrap_or_default().iter().map(graded_as_labelled).collect();
        let Some(best) = CalibrationSummary::of(calibration, &rows, plan.analysis.level) else {
            continue;
        };
        warnings.extend(best.unmet().map(|requirement| PlanNotice::TooFewLabels {
            file: calibration.labels.display().to_string(),
            rows: rows.len(),
            requirement: requirement.text.clone(),
        }));
    }
    warnings
}

fn graded_as_labelled(row: &LabelledRow) -> GradedRow {
    // A pair is also asked the other way round.
    let verdicts = [row.label, Winner::of_score(row.label).swapped().score()];
    GradedRow {
        label: row.label,
        lengths: row.replies.iter().map(|reply| reply.chars().count()).collect(),
        verdicts: verdicts.into_iter().take(row.requests.len()).collect(),
    }
}
