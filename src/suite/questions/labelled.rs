//! A judge's `labels` file, whose rows are read as a question file's are.

use std::path::Path;

use indexmap::IndexMap;

use super::{Needs, Questions};
use crate::diagnostic::Diagnostic;
use crate::score::{Judging, LabelledRow, Scores, ScoringContext};

/// Every row is held in memory, and each run may have to pay for its verdict.
const MOST_ROWS: usize = 100_000;

/// Reads the rows in `file`, which is relative to `root`. `attach` is the column that names their attachments.
pub fn labelled_rows(
    root: &Path,
    file: &Path,
    attach: Option<&str>,
    judging: Judging<'_>,
) -> Result<Vec<LabelledRow>, Diagnostic> {
    let table = Questions {
        file: file.to_owned(),
        dev_file: None,
        columns: IndexMap::new(),
        encoding: None,
        header: None,
        sheet: None,
        rows: None,
        turns: None,
        attach: attach.map(str::to_owned),
        score: Scores::default(),
    };
    let needs = Needs {
        columns: &[],
        check: &|_| Ok(()),
    };
    let context = ScoringContext::default();
    let mut rows = Vec::new();
    table.each_item(root, &needs, &mut |item| {
        if rows.len() == MOST_ROWS {
            let problem = format!("this file is past the limit of {MOST_ROWS} labelled rows");
            return Err(Diagnostic::new(problem, "keep a random sample of them"));
        }
        rows.push(LabelledRow::new(judging, item, &context)?);
        Ok(())
    })?;
    Ok(rows)
}
