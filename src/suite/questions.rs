//! The `questions` suite: a user's own file, whole or as a seeded cohort.

mod items;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Cohort;
use crate::diagnostic::Diagnostic;
use crate::score::Scores;
use crate::stats::Draw;
use crate::trial::Item;

/// Questions from a file.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Questions {
    /// A CSV, TSV, JSONL, JSON or YAML file, relative to the root. Its columns are `id`, `question`, `answer`,
    /// `history`, `cluster`, `stratum` and any others; only what is read is required.
    pub file: PathBuf,
    /// The file's own names for columns, such as `{answer: ground_truth}`.
    #[serde(default)]
    columns: IndexMap<String, String>,
    /// The file's encoding, such as `windows-1252`. The default is UTF-8, or what a byte-order mark says.
    encoding: Option<String>,
    pub score: Scores,
}

/// What a track asks of every row.
pub struct Needs<'a> {
    /// The columns that templates or scorers read. `question` and `answer` may not be blank either.
    pub columns: &'a [String],
    /// The scorers' check of one item.
    pub check: &'a dyn Fn(&Item) -> Result<(), Diagnostic>,
}

impl Questions {
    /// Checks every row, and gives `sink` the cohort's items in the file's order.
    pub fn draw(
        &self,
        root: &Path,
        n: Option<usize>,
        cohort: Cohort,
        needs: &Needs,
        sink: &mut dyn FnMut(Item) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        if n.is_none() && !matches!(cohort, Cohort::Dev { .. }) {
            return items::each(self, root, needs, sink).map(drop);
        }
        // The file is read twice, so that only ids are held and never a cohort's text.
        let ids = items::each(self, root, needs, &mut |_| Ok(()))?;
        let mut chosen = self
            .choose(&ids, n.unwrap_or(ids.len()), cohort)?
            .into_iter()
            .peekable();
        let mut row = 0;
        let again = items::each(
            self,
            root,
            &Needs {
                check: &|_| Ok(()),
                ..*needs
            },
            &mut |item| {
                row += 1;
                chosen.next_if_eq(&(row - 1)).map_or(Ok(()), |_| sink(item))
            },
        )?;
        if again == ids {
            return Ok(());
        }
        Err(Diagnostic::new("this file changed while it was read", "try again").in_file(&root.join(&self.file)))
    }

    /// The file's distinct answers, in order of first appearance.
    pub fn answers(&self, root: &Path) -> Result<Vec<String>, Diagnostic> {
        let mut answers = IndexSet::new();
        items::each(
            self,
            root,
            &Needs {
                columns: &["answer".into()],
                check: &|_| Ok(()),
            },
            &mut |item| {
                answers.extend(item.answers().into_iter().map(|answer| answer.trim().to_owned()));
                Ok(())
            },
        )?;
        Ok(answers.into_iter().collect())
    }

    /// The cohort's places in the file, in order.
    fn choose(&self, ids: &[String], n: usize, cohort: Cohort) -> Result<Vec<usize>, Diagnostic> {
        let (file, rows) = (self.file.display(), ids.len());
        if n > rows {
            let problem = format!("`n` is {n}, but `{file}` can give only {rows}");
            return Err(Diagnostic::new(problem, format!("set `n` to {rows} or less, or add questions")).under(["n"]));
        }
        let all = (0..rows).collect();
        let mut chosen = match cohort {
            Cohort::Open { seed } | Cohort::HeldOut { seed, .. } => ranked(ids, all, seed),
            Cohort::Dev { seed, held_out } if n < rows => ranked(ids, ranked(ids, all, held_out).split_off(n), seed),
            Cohort::Dev { .. } => {
                let problem = format!("all {rows} questions of `{file}` are held out, which leaves no dev cohort");
                return Err(Diagnostic::new(problem, format!("set `n` below {rows}, or add questions")).under(["n"]));
            }
        };
        chosen.truncate(n);
        chosen.sort_unstable();
        Ok(chosen)
    }
}

/// A rank depends on the seed and the id alone, so sorting the file does not change which questions are drawn.
fn ranked(ids: &[String], mut rows: Vec<usize>, seed: u64) -> Vec<usize> {
    rows.sort_by_cached_key(|&row| Draw::new(&format!("questions/{}", ids[row]), seed, 0).word());
    rows
}
