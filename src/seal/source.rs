//! Where the items of one draw come from.

use std::path::Path;

use super::cohorts::{DevLimits, Pool};
use super::identity::Shown;
use super::identity_index::IdentityIndex;
use super::items::Items;
use super::rows::FrozenRows;
use crate::diagnostic::Diagnostic;
use crate::error::Error;
use crate::prereg::Track;
use crate::suite::{Needs, Questions, Sink, Suite};
use crate::trial::Item;

pub enum Source<'a> {
    /// The cohort that the plan's seed draws for a sealed run.
    Seed,
    /// The same, from the rows that match none of these.
    Fresh(&'a IdentityIndex),
    Dev(DevLimits<'a>),
    /// The rows of the question file that a seal has frozen.
    Rows(&'a FrozenRows),
    /// The items of the track of the same name in another folder.
    Copy(&'a Items),
}

impl Source<'_> {
    /// `None` where the design makes the items.
    pub(super) fn suite_of(&self, track: &Track) -> Option<Suite> {
        let suite = track.suite.as_ref()?;
        let is_dev = matches!(self, Self::Dev(_));
        Some(if is_dev { suite.for_dev() } else { suite.clone() })
    }

    /// Gives `sink` the items. Returns how many fresh items there were to draw from, if it counted them.
    pub(super) fn give(
        &self,
        root: &Path,
        track: &Track,
        shown: &Shown,
        needs: &Needs,
        sink: &mut Sink<'_>,
    ) -> Result<Option<usize>, Diagnostic> {
        // A suite checks the rows that it draws from. Items that were drawn before are checked here.
        let mut check_and_give = |item: Item| (needs.check)(&item).and_then(|()| sink(item));
        match (self, &self.suite_of(track)) {
            (Self::Copy(items), _) => {
                let unreadable = |error: Error| error.diagnostic().clone();
                for item in items.read(&track.name).map_err(unreadable)? {
                    check_and_give(item.map_err(unreadable)?)?;
                }
            }
            (_, None) => {}
            (Self::Rows(rows), Some(Suite::Questions(questions))) => {
                rows.find_in(questions, root, &mut check_and_give)?;
            }
            (Self::Fresh(not_fresh), Some(Suite::Questions(questions))) => {
                let pool = Pool::read(questions, root, needs, shown)?;
                return pool.draw_fresh(track, not_fresh, sink).map(Some);
            }
            (Self::Dev(limits), Some(Suite::Questions(questions))) => {
                dev_questions(root, track, questions, limits, shown, needs, sink)?;
            }
            (Self::Dev(limits), Some(generated)) => {
                let mut allowed = 0;
                generated.draw(root, track.n, track.cohort(true), needs, &mut |item| {
                    if !limits.allow(&item, shown) {
                        return Ok(());
                    }
                    allowed += 1;
                    sink(item)
                })?;
                if allowed == 0 {
                    let problem = "seals in this project hold out every item of this dev cohort";
                    return Err(Diagnostic::new(problem, "give the track another `seeds.dev`"));
                }
            }
            (Self::Seed | Self::Fresh(_) | Self::Rows(_), Some(suite)) => {
                suite.draw(root, track.n, track.cohort(false), needs, sink)?;
            }
        }
        Ok(None)
    }
}

/// `questions` reads the suite's `dev_file`, if it has one.
fn dev_questions(
    root: &Path,
    track: &Track,
    questions: &Questions,
    limits: &DevLimits<'_>,
    shown: &Shown,
    needs: &Needs,
    sink: &mut Sink<'_>,
) -> Result<(), Diagnostic> {
    if track.held_out_seed().is_none() && limits.held_out.is_empty() {
        return questions.draw(root, track.n, track.cohort(true), needs, sink);
    }
    let pool = Pool::read(questions, root, needs, shown)?;
    let to_be_sealed = match track.questions() {
        // Whoever works on the dev file may not have the held-out one.
        Some(main) if main.dev_file.is_some() => match Pool::read(main, root, &Needs::NOTHING, shown) {
            Ok(main_pool) => main_pool.to_be_sealed(track, limits),
            Err(_) => IdentityIndex::of([]),
        },
        _ => pool.to_be_sealed(track, limits),
    };
    pool.draw_dev(track, limits, &to_be_sealed, sink)
}
