//! Chooses rows of a question file in the light of what the root has already asked or held out.

use std::collections::HashSet;
use std::path::Path;

use itertools::Itertools;

use super::identity::{Identity, Shown};
use super::identity_index::IdentityIndex;
use crate::diagnostic::Diagnostic;
use crate::prereg::Track;
use crate::suite::{Needs, Questions, Sink, rank_rows};
use crate::trial::Item;
use crate::words::count;

/// What a dev cohort must leave alone.
pub struct DevLimits<'a> {
    /// The items that any seal holds out.
    pub held_out: &'a IdentityIndex,
    /// The ids of frozen items about a graph. Another seed may word the same question differently, but keeps its id.
    pub frozen_ids: HashSet<String>,
    /// Given for a `fresh` track.
    pub fresh: Option<FreshDev<'a>>,
}

pub struct FreshDev<'a> {
    pub asked_by_dev_runs: &'a IdentityIndex,
    /// What a fresh draw cannot take. With it, dev runs can leave a plan the items that it will draw.
    pub not_fresh: &'a IdentityIndex,
}

impl DevLimits<'_> {
    pub(super) fn allow(&self, item: &Item, shown: &Shown) -> bool {
        !self.frozen_ids.contains(item.id()) && !self.held_out.contains(&shown.identity(item))
    }
}

/// Every row of a question file, without its text.
pub(super) struct Pool<'a> {
    questions: &'a Questions,
    root: &'a Path,
    ids: Vec<String>,
    identities: Vec<Identity>,
}

impl<'a> Pool<'a> {
    pub fn read(questions: &'a Questions, root: &'a Path, needs: &Needs, shown: &Shown) -> Result<Self, Diagnostic> {
        let mut identities = Vec::new();
        let ids = questions.each_item(root, needs, &mut |item| {
            identities.push(shown.identity(&item));
            Ok(())
        })?;
        Ok(Self {
            questions,
            root,
            ids,
            identities,
        })
    }

    /// Gives `sink` the `n` held-out items of a `fresh` track. Returns how many fresh items there were to draw from.
    pub fn draw_fresh(
        &self,
        track: &Track,
        not_fresh: &IdentityIndex,
        sink: &mut Sink<'_>,
    ) -> Result<usize, Diagnostic> {
        let fresh = self.fresh_rows(track, not_fresh);
        let available = fresh.len();
        let n = track.n.unwrap_or(self.ids.len());
        if available < n {
            let problem = format!(
                "`n` is {n}, but `{}` has only {} left: earlier runs and seals have asked or held out the other {}",
                self.questions.file.display(),
                count(available, "fresh item|s"),
                self.ids.len() - available
            );
            return Err(Diagnostic::new(problem, "add new questions to the file, or lower `n`").under(["n"]));
        }
        self.questions.take_rows(self.root, &self.ids, &fresh[..n], sink)?;
        Ok(available)
    }

    /// The items that sealing this plan would hold out today. A dev run leaves them alone before there is a seal.
    pub fn to_be_sealed(&self, track: &Track, limits: &DevLimits<'_>) -> IdentityIndex {
        let rows = match (track.held_out_seed(), &limits.fresh) {
            (None, _) => Vec::new(),
            (Some(_), Some(fresh)) => self.fresh_rows(track, fresh.not_fresh),
            (Some(seed), None) => rank_rows(&self.ids, seed),
        };
        let drawn = rows.into_iter().take(track.n.unwrap_or(self.ids.len()));
        IdentityIndex::of(drawn.map(|row| self.identities[row].clone()))
    }

    /// Gives `sink` the dev cohort. It has fewer than `n` items if no more are free.
    pub fn draw_dev(
        &self,
        track: &Track,
        limits: &DevLimits<'_>,
        to_be_sealed: &IdentityIndex,
        sink: &mut Sink<'_>,
    ) -> Result<(), Diagnostic> {
        let n = track.n.unwrap_or(self.ids.len());
        let mut rows = self.questions.candidates(&self.ids, n, track.cohort(true))?;
        if let Some(fresh) = &limits.fresh {
            // Asking an item again costs the root none of its fresh ones.
            rows = rank_rows(&self.ids, track.cohort(true).seed());
            rows.sort_by_cached_key(|row| !fresh.asked_by_dev_runs.contains(&self.identities[*row]));
        }
        // Matching by identity also leaves out a second row that asks the same as one that is held out.
        let is_free = |row: &usize| {
            let identity = &self.identities[*row];
            !limits.held_out.contains(identity) && !to_be_sealed.contains(identity)
        };
        rows = rows.into_iter().filter(is_free).take(n).collect();
        if rows.is_empty() {
            let problem = format!(
                "every question of `{}` is held out, by this plan or by a seal in this project, which leaves no dev cohort",
                self.questions.file.display()
            );
            let fix = "add questions, lower `n`, or give the suite a `dev_file` with other questions";
            return Err(Diagnostic::new(problem, fix).under(["suite"]));
        }
        self.questions.take_rows(self.root, &self.ids, &rows, sink)
    }

    /// The fresh rows, in the order in which the held-out seed draws them.
    fn fresh_rows(&self, track: &Track, not_fresh: &IdentityIndex) -> Vec<usize> {
        let ranked = rank_rows(&self.ids, track.cohort(false).seed()).into_iter();
        ranked
            .filter(|row| !not_fresh.contains(&self.identities[*row]))
            .collect_vec()
    }
}
