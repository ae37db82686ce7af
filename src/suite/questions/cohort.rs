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
        let chosen = self.choose(&ids, n.unwrap_or(ids.len()), cohort)?;

        let already_checked = Needs {
            check: &|_| Ok(()),
            ..*needs
        };
        let mut row = 0;
        let ids_again = self.each_item(root, &already_checked, &mut |item| {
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

    /// The cohort's places in the file, in order.
    fn choose(&self, ids: &[String], n: usize, cohort: Cohort) -> Result<Vec<usize>, Diagnostic> {
        let file = self.file.display();
        let rows = ids.len();
        if n > rows && !matches!(cohort, Cohort::DevFile { .. }) {
            let problem = format!("`n` is {n}, but `{file}` can give only {rows}");
            return Err(Diagnostic::new(problem, format!("set `n` to {rows} or less, or add questions")).under(["n"]));
        }
        let all = (0..rows).collect();
        let mut chosen = match cohort {
            Cohort::Open { seed } | Cohort::HeldOut { seed, .. } | Cohort::DevFile { seed } => ranked(ids, all, seed),
            Cohort::Dev { seed, held_out } if n < rows => {
                let not_held_out = ranked(ids, all, held_out).split_off(n);
                ranked(ids, not_held_out, seed)
            }
            Cohort::Dev { .. } => {
                let problem = format!("all {rows} questions of `{file}` are held out, which leaves no dev cohort");
                let fix = format!("set `n` below {rows}, add questions, or give the suite a `dev_file`");
                return Err(Diagnostic::new(problem, fix).under(["n"]));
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
