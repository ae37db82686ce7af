//! Draws one track's items into a folder, and hashes them together with the files that the seal covers.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use indexmap::IndexSet;
use sha2::{Digest, Sha256};

use super::item_checks::{check_canaries, check_item, check_strata};
use super::items::Items;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::prereg::{Drawn, Plan, Root, Track};
use crate::score::{Scorer, ScoringContext};
use crate::store::digest_file;
use crate::suite::{Needs, Sink};
use crate::trial::Item;

/// One track that is about to be drawn.
pub struct Drawing<'a> {
    pub root: &'a Root,
    pub plan: &'a Plan,
    pub track: &'a Track,
    pub into: &'a Items,
    /// Turns a mistake's keys into a line of the prereg.
    pub locate: &'a dyn Fn(Diagnostic) -> Diagnostic,
}

#[derive(Clone, Copy)]
pub enum Side<'a> {
    Sealed,
    /// With the ids to leave out.
    Dev(&'a HashSet<String>),
}

impl Drawing<'_> {
    pub fn draw(&self, side: Side<'_>) -> Result<Drawn> {
        let track = self.track;
        let columns = self.required_columns();
        self.store(|context, sink| {
            let check = |item: &Item| {
                let mut scorers = track.metrics.values();
                scorers.try_for_each(|scorer| scorer.check_answers(item, context))
            };
            let from_suite = |sink: &mut Sink<'_>| {
                let Some(suite) = &track.suite else { return Ok(()) };
                let needs = Needs {
                    columns: &columns,
                    check: &check,
                };
                let mut unless_left_out = |item: Item| match side {
                    Side::Dev(left_out) if left_out.contains(item.id()) => Ok(()),
                    Side::Dev(_) | Side::Sealed => sink(item),
                };
                let cohort = track.cohort(matches!(side, Side::Dev(_)));
                suite
                    .draw(self.root.path(), track.n, cohort, &needs, &mut unless_left_out)
                    .map_err(|e| e.under(["tracks", &track.name]))
            };
            let design = &self.plan.design;
            Ok(design.items(self.root.path(), from_suite, sink).map_err(self.locate)?)
        })
    }

    /// Takes the items of the track of the same name in `from`, in place of a new draw.
    pub fn copy(&self, from: &Items) -> Result<Drawn> {
        self.store(|_, sink| from.read(&self.track.name)?.try_for_each(|item| Ok(sink(item?)?)))
    }

    /// Which of `question` and `answer` a template or a scorer reads.
    fn required_columns(&self) -> Vec<String> {
        let is_read = |column: &&str| {
            let arms = self.track.arms.iter().map(|arm| &self.plan.arms[&arm.name]);
            let mut templates = arms.flat_map(|arm| arm.templates());
            templates.any(|(_, template)| template.reads(column))
                || self.track.metrics.values().any(|scorer| scorer.reads(column))
        };
        let columns = ["question", "answer"].into_iter().filter(is_read);
        columns.map(str::to_owned).collect()
    }

    /// Checks and writes the items that `source` gives.
    fn store(&self, source: impl FnOnce(&ScoringContext, &mut Sink<'_>) -> Result<()>) -> Result<Drawn> {
        let Self {
            plan, track, locate, ..
        } = *self;
        let files = self.sealed_files()?;
        let context = ScoringContext {
            choices: self.default_choices()?,
            ..ScoringContext::default()
        };
        let file = self.into.file(&track.name);
        let unwritable = |error| Error::unwritable(&file, &error);
        let mut out = BufWriter::with_capacity(1 << 16, File::create(&file).map_err(unwritable)?);
        let mut written = Ok(());
        let mut hash = Sha256::new();
        let mut strata = IndexSet::new();
        let mut line = Vec::new();
        let mut n = 0;
        source(&context, &mut |item| {
            check_item(plan, track, &item).map_err(locate)?;
            if n == 0 {
                check_canaries(track, &item).map_err(locate)?;
            }
            strata.extend(item.text("stratum").map(str::to_owned));
            line.clear();
            serde_json::to_writer(&mut line, &item).expect("an item has only text keys");
            line.push(b'\n');
            hash.update(&line);
            n += 1;
            if written.is_ok() {
                written = out.write_all(&line);
            }
            Ok(())
        })?;
        written.and_then(|()| out.flush()).map_err(unwritable)?;
        check_strata(plan, track, &strata).map_err(locate)?;

        let definition = plan.definition_of(&track.name);
        Ok(Drawn {
            n,
            items: hex::encode(hash.finalize()),
            suite: definition.suite_hash(),
            files,
            choices: context.choices,
            held_out_set: track.held_out_seed().map(|seed| definition.set_hash(seed)),
        })
    }

    /// The hashes of the files that the seal covers, by path.
    fn sealed_files(&self) -> Result<BTreeMap<String, String>> {
        let mut files = BTreeMap::new();
        let mut add = |path: &Path, keys: &[&str]| {
            let hash = digest_file(&self.root.path().join(path)).map_err(|error| {
                let problem = format!("cannot read {}: {error}", path.display());
                let fix = format!("give its path relative to {}", self.root.path().display());
                (self.locate)(Diagnostic::new(problem, fix).under(keys))
            })?;
            files.insert(path.to_string_lossy().into_owned(), hash);
            Ok::<_, Diagnostic>(())
        };
        if let Some(questions) = self.track.suite.as_ref().and_then(|suite| suite.file()) {
            add(questions, &["tracks", &self.track.name, "suite", "file"])?;
        }
        if let Some(pool) = self.plan.design.file() {
            add(pool, &["design", "pool"])?;
        }
        Ok(files)
    }

    /// The labels for a `choice` scorer that lists none, if the track has such a scorer.
    fn default_choices(&self) -> Result<Vec<String>> {
        let mut scorers = self.track.metrics.values();
        let needs_choices = scorers.any(Scorer::needs_default_choices);
        match &self.track.suite {
            Some(suite) if needs_choices => {
                let in_suite = |e: Diagnostic| (self.locate)(e.under(["tracks", &self.track.name, "suite"]));
                Ok(suite.choices(self.root.path()).map_err(in_suite)?)
            }
            _ => Ok(Vec::new()),
        }
    }
}
