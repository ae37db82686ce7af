//! Draws one track's items into a folder, and describes them for a seal.

use std::fs::File;
use std::io::{BufWriter, Write};

use indexmap::IndexSet;
use sha2::{Digest, Sha256};

use super::covered_files::covered_files;
use super::identity::{Identities, Shown};
use super::item_checks::{check_canaries, check_item, check_labels, check_strata};
use super::items::{Items, choice_digest};
use super::rows::FrozenRows;
use super::source::Source;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::prereg::{Drawn, Edition, Plan, Root, Track};
use crate::score::{Scorer, ScoringContext};
use crate::suite::{Needs, Sink};
use crate::trial::Item;
use crate::trial::column::{ANSWER, QUESTION};

/// One track that is about to be drawn.
pub struct Drawing<'a> {
    pub root: &'a Root,
    pub plan: &'a Plan,
    pub track: &'a Track,
    pub edition: Edition,
    pub into: &'a Items,
    /// Turns a mistake's keys into a line of the prereg.
    pub locate: &'a dyn Fn(Diagnostic) -> Diagnostic,
}

/// The items that were written.
pub struct Written {
    pub n: usize,
    pub hash: String,
    /// Empty under the first edition.
    pub identities: Identities,
    /// Given if the items were read from a question file for a seal, except under the first edition.
    pub rows: Option<FrozenRows>,
    /// How many fresh items there were before the draw, if it took only such items.
    pub fresh_before: Option<usize>,
}

type Check<'a> = dyn FnMut(&Item) -> std::result::Result<(), Diagnostic> + 'a;

impl Drawing<'_> {
    /// Draws and checks the items. `kept_choices` are the default `choices` of an earlier seal of the same items.
    pub fn draw(&self, source: &Source<'_>, kept_choices: Vec<String>) -> Result<(Drawn, Written)> {
        let Self { plan, track, .. } = *self;
        let files = covered_files(self.root, plan, track, self.edition).map_err(self.locate)?;
        let choices = self.default_choices(source, kept_choices)?;
        let written = if self.edition.is_first() {
            // These items were accepted when they were sealed, and today's stricter checks do not refuse them.
            self.write_unchecked(source)?
        } else {
            self.write_checked(source, &choices)?
        };
        let definition = plan.definition_of(&track.name);
        let mut drawn = Drawn {
            n: written.n,
            items: written.hash.clone(),
            suite: definition.suite_hash(),
            files,
            choices,
            choice_digests: Vec::new(),
            held_out_set: track.held_out_seed().map(|seed| definition.set_hash(seed)),
            identities: (!written.identities.is_empty()).then(|| written.identities.digest()),
        };
        if plan.private && !drawn.choices.is_empty() {
            let choices = std::mem::take(&mut drawn.choices);
            self.into.write_choices(&track.name, &choices)?;
            drawn.choice_digests = choices.iter().map(|label| choice_digest(label)).collect();
        }
        Ok((drawn, written))
    }

    pub(super) fn write_unchecked(&self, source: &Source<'_>) -> Result<Written> {
        self.write(source, &Needs::NOTHING, &mut |_| Ok(()))
    }

    fn write_checked(&self, source: &Source<'_>, choices: &[String]) -> Result<Written> {
        let Self { plan, track, .. } = *self;
        let context = ScoringContext {
            choices: choices.to_vec(),
            ..ScoringContext::default()
        };
        let check_answers = |item: &Item| {
            let mut scorers = track.metrics.values();
            scorers.try_for_each(|scorer| scorer.check_answers(item, &context))
        };
        let needs = Needs {
            columns: &self.required_columns(),
            check: &check_answers,
        };
        let mut strata = IndexSet::new();
        let mut is_first = true;
        check_labels(self.root, plan, track).map_err(self.locate)?;
        let written = self.write(source, &needs, &mut |item| {
            check_item(plan, track, item).map_err(self.locate)?;
            if is_first {
                check_canaries(track, item).map_err(self.locate)?;
                is_first = false;
            }
            strata.extend(item.stratum().map(str::to_owned));
            Ok(())
        })?;
        check_strata(plan, track, &strata).map_err(self.locate)?;
        Ok(written)
    }

    fn write(&self, source: &Source<'_>, needs: &Needs, check: &mut Check<'_>) -> Result<Written> {
        let Self { plan, track, .. } = *self;
        let file = self.into.file(&track.name);
        let unwritable = |error| Error::unwritable(&file, &error);
        let mut out = BufWriter::with_capacity(1 << 16, File::create(&file).map_err(unwritable)?);
        let shown = Shown::on(plan, track);
        let has_identities = track.suite.is_some() && !self.edition.is_first();
        let mut identities = Identities::default();
        let mut outcome = Ok(());
        let mut hash = Sha256::new();
        let mut line = Vec::new();
        let mut n = 0;
        let mut store = |item: Item| {
            check(&item)?;
            if has_identities {
                identities.push(&shown.identity(&item));
            }
            line.clear();
            serde_json::to_writer(&mut line, &item).expect("an item has only text keys");
            line.push(b'\n');
            hash.update(&line);
            n += 1;
            if outcome.is_ok() {
                outcome = out.write_all(&line);
            }
            Ok(())
        };

        let mut rows = self.rows_to_freeze(source);
        let drops_nulls = self.edition.is_first() && track.questions().is_some();
        let mut fresh_before = None;
        let mut from_source = |sink: &mut Sink<'_>| {
            let mut as_frozen = |item: Item| match &mut rows {
                Some(rows) => sink(rows.add(item)),
                None if drops_nulls => sink(item.without_nulls()),
                None => sink(item),
            };
            fresh_before = source
                .give(self.root.path(), track, &shown, needs, &mut as_frozen)
                .map_err(|e| e.under(["tracks", &track.name]))?;
            Ok(())
        };
        let dealt = if let Source::Copy(_) = source {
            // Frozen items have been through their design already.
            from_source(&mut store)
        } else {
            plan.design.items(self.root.path(), from_source, &mut store)
        };
        dealt.map_err(self.locate)?;
        outcome.and_then(|()| out.flush()).map_err(unwritable)?;
        Ok(Written {
            n,
            hash: hex::encode(hash.finalize()),
            identities,
            rows,
            fresh_before,
        })
    }

    /// An empty record of rows, if this draw needs one.
    fn rows_to_freeze(&self, source: &Source<'_>) -> Option<FrozenRows> {
        let questions = self.track.questions()?;
        match source {
            Source::Dev(_) | Source::Copy(_) => None,
            Source::Seed | Source::Fresh(_) | Source::Rows(_) if self.edition.is_first() => None,
            Source::Seed | Source::Fresh(_) | Source::Rows(_) => {
                Some(FrozenRows::of_file(&self.root.path().join(&questions.file)))
            }
        }
    }

    /// Which of `question` and `answer` a template or a scorer reads.
    fn required_columns(&self) -> Vec<String> {
        let is_read = |column: &&str| {
            let arms = self.track.arms.iter().map(|arm| &self.plan.arms[&arm.name]);
            let mut templates = arms.flat_map(|arm| arm.templates());
            templates.any(|(_, template)| template.reads(column))
                || self.track.metrics.values().any(|scorer| scorer.reads(column))
        };
        let columns = [QUESTION, ANSWER].into_iter().filter(is_read);
        columns.map(str::to_owned).collect()
    }

    /// The labels for a `choice` scorer that lists none, if the track has such a scorer.
    fn default_choices(&self, source: &Source<'_>, kept: Vec<String>) -> Result<Vec<String>> {
        if !self.track.metrics.values().any(Scorer::needs_default_choices) {
            return Ok(Vec::new());
        }
        match source.suite_of(self.track) {
            Some(suite) if kept.is_empty() => {
                let in_suite = |e: Diagnostic| (self.locate)(e.under(["tracks", &self.track.name, "suite"]));
                Ok(suite.choices(self.root.path()).map_err(in_suite)?)
            }
            _ => Ok(kept),
        }
    }
}
