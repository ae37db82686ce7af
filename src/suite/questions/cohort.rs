//! Chooses a cohort from a question file.

use std::path::Path;

use super::{Needs, Questions};
use crate::diagnostic::Diagnostic;
use crate::stats::Draw;
use crate::suite::{Cohort, Sink};

impl Questions {
    /// Checks every row, and gives `sink` the cohort's items in the file's order.
    pub fn draw(
        &self,
        root: &Path,
        n: Option<usize>,
        cohort: Cohort,
        needs: &Needs,
        sink: &mut Sink<'_>,
    ) -> Result<(), Diagnostic> {
        if n.is_none() && !matches!(cohort, Cohort::Dev { .. }) {
            return self.each_item(root, needs, sink).map(drop);
        }
        // The file is read twice, so that memory holds only the ids and never a cohort's text.
        let ids = self.each_item(root, needs, &mut |_| Ok(()))?;
        let n = n.unwrap_or(ids.len());
        let mut rows = self.candidates(&ids, n, cohort)?;
        rows.truncate(n);
        self.take_rows(root, &ids, &rows, sink)
    }

    /// Gives `sink` the items at these places of a file that has been checked and has these `ids`, in the file's order.
    pub fn take_rows(
        &self,
        root: &Path,
        ids: &[String],
        rows: &[usize],
        sink: &mut Sink<'_>,
    ) -> Result<(), Diagnostic> {
        let mut chosen = rows.to_vec();
        chosen.sort_unstable();
        let mut row = 0;
        let ids_again = self.each_item(root, &Needs::NOTHING, &mut |item| {
            let is_chosen = chosen.binary_search(&row).is_ok();
            row += 1;
            if is_chosen { sink(item) } else { Ok(()) }
        })?;
        if ids_again != ids {
            let mistake = Diagnostic::new("this file changed while it was read", "try again");
            return Err(mistake.in_file(&root.join(&self.file)));
        }
        Ok(())
    }

    /// The places of the rows that a cohort of `n` may take, in the order in which it takes them.
    pub fn candidates(&self, ids: &[String], n: usize, cohort: Cohort) -> Result<Vec<usize>, Diagnostic> {
        let file = self.file.display();
        let rows = ids.len();
        if n > rows && !matches!(cohort, Cohort::DevFile { .. }) {
            let problem = format!("`n` is {n}, but `{file}` can give only {rows}");
            return Err(Diagnostic::new(problem, format!("set `n` to {rows} or less, or add questions")).under(["n"]));
        }
        match cohort {
            Cohort::Open { seed } | Cohort::HeldOut { seed, .. } | Cohort::DevFile { seed } => Ok(rank_rows(ids, seed)),
            Cohort::Dev { seed, held_out } if n < rows => {
                let not_held_out = rank_rows(ids, held_out).split_off(n);
                Ok(ranked(ids, not_held_out, seed))
            }
            Cohort::Dev { .. } => {
                let problem = format!("all {rows} questions of `{file}` are held out, which leaves no dev cohort");
                let fix = format!("set `n` below {rows}, add questions, or give the suite a `dev_file`");
                Err(Diagnostic::new(problem, fix).under(["n"]))
            }
        }
    }
}

/// The places of all rows, in the order in which a seed draws them.
pub fn rank_rows(ids: &[String], seed: u64) -> Vec<usize> {
    ranked(ids, (0..ids.len()).collect(), seed)
}

/// A rank depends on the seed and the id alone, so sorting the file does not change which questions are drawn.
fn ranked(ids: &[String], mut rows: Vec<usize>, seed: u64) -> Vec<usize> {
    rows.sort_by_cached_key(|&row| Draw::new(&format!("questions/{}", ids[row]), seed, 0).word());
    rows
}
