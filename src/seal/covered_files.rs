//! The files that a seal covers besides the prereg: pools, scoring programs and judges' labels.

use std::collections::BTreeMap;
use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::prereg::{Drawn, Edition, Plan, Root, Track};
use crate::score::Judging;
use crate::store::digest_file;
use crate::store::git::{self, Treatment};
use crate::suite::Suite;

/// The hash of each file that a track's part of the seal covers, by its path from the root.
pub(super) fn covered_files(
    root: &Root,
    plan: &Plan,
    track: &Track,
    edition: Edition,
) -> Result<BTreeMap<String, String>, Diagnostic> {
    let mut files = BTreeMap::new();
    let mut add = |path: &Path, keys: &[&str]| {
        let hash = digest_file(&root.path().join(path)).map_err(|error| {
            let problem = format!("cannot read {}: {error}", path.display());
            let fix = format!("give its path relative to {}", root.path().display());
            Diagnostic::new(problem, fix).under(keys)
        })?;
        files.insert(path.to_string_lossy().into_owned(), hash);
        Ok::<_, Diagnostic>(())
    };
    // Only the first edition covers a question file's bytes. With `items_from`, the other prereg's seal does that.
    if let Some(questions) = track.suite.as_ref().and_then(Suite::file)
        && edition.is_first()
        && track.items_from.is_none()
    {
        add(questions, &["tracks", &track.name, "suite", "file"])?;
    }
    if let Some(pool) = plan.design.file() {
        add(pool, &["design", "pool"])?;
    }
    if edition.is_first() {
        return Ok(files);
    }
    for (metric, scorer) in &track.metrics {
        let keys = track.keys_of_metric(metric);
        if let Some(labels) = scorer.judge().and_then(Judging::labels) {
            add(labels, &[&keys[..], &["labels"]].concat())?;
        }
        let named = scorer.program().map(|program| program.named_files());
        for program in root.files_among(named.unwrap_or_default()) {
            if git::treatment(root.path(), &program) != Treatment::Ignored {
                add(&program, &keys)?;
            }
        }
    }
    Ok(files)
}

/// The covered files of a track that have another content today. A file that is not there has not been edited.
pub fn edited_files<'a>(root: &Root, drawn: &'a Drawn) -> Vec<&'a String> {
    let mut edited = Vec::new();
    for (file, sealed) in &drawn.files {
        if digest_file(&root.path().join(file)).is_ok_and(|today| today != *sealed) {
            edited.push(file);
        }
    }
    edited
}
