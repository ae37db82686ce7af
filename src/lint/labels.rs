//! Labelled rows that would make a judge look better measured than it is.

use itertools::Itertools;

use crate::notice::PlanNotice;
use crate::prereg::{Plan, Root};
use crate::score::LabelledRow;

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
