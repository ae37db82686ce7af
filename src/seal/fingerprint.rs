//! The files under test, so that a result goes stale when they change.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::diagnostic::Diagnostic;
use crate::journal::Fingerprint;
use crate::prereg::{Prereg, Root};
use crate::store::digest_file;

/// Hashes the files that the globs name. A folder stands for all that is in it.
pub fn fingerprint(root: &Root, globs: &[String]) -> Result<Fingerprint, Diagnostic> {
    let hash = |file: PathBuf| {
        let hash = digest_file(&file).map_err(|error| Diagnostic::unreadable(&file, &error))?;
        Ok((
            file.strip_prefix(root.path())
                .unwrap_or(&file)
                .to_string_lossy()
                .into_owned(),
            hash,
        ))
    };
    globs.iter().flat_map(|glob| files(root, glob)).map(hash).collect()
}

/// The same before a run, where a glob that names nothing would watch nothing.
pub fn checked_fingerprint(prereg: &Prereg) -> Result<Fingerprint, Diagnostic> {
    let globs = &prereg.plan.fingerprint;
    if let Some(index) = globs.iter().position(|glob| files(&prereg.root, glob).next().is_none()) {
        let mistake = Diagnostic::new(
            "this glob names no file",
            format!("write it relative to {}", prereg.root.path().display()),
        );
        return Err(prereg.locate(mistake.under([index]).under(["fingerprint"])));
    }
    fingerprint(&prereg.root, globs)
}

fn files(root: &Root, glob: &str) -> impl Iterator<Item = PathBuf> {
    // To the glob crate a final `**` matches folders only.
    let glob = glob
        .strip_suffix("**")
        .map_or_else(|| glob.to_owned(), |folder| format!("{folder}*"));
    let pattern = Path::new(&glob::Pattern::escape(&root.path().to_string_lossy())).join(glob.trim_start_matches("./"));
    // A run writes these itself, so watching them would make every result stale.
    let own = [root.results(), root.sealed()];
    let top = root.path().to_owned();
    let is_watched = move |path: &Path| {
        let mut parts = path.strip_prefix(&top).unwrap_or(path).iter();
        !own.iter().any(|own| path.starts_with(own)) && !parts.any(|part| part == ".git" || part == "__pycache__")
    };
    glob::glob(&pattern.to_string_lossy())
        .into_iter()
        .flatten()
        .flatten()
        .flat_map(move |found| {
            let is_watched = is_watched.clone();
            WalkDir::new(found)
                .follow_links(true)
                .into_iter()
                .filter_entry(move |entry| is_watched(entry.path()))
                .flatten()
        })
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.is_file())
}

/// The files that were changed, added or removed.
pub fn changed_files(then: &Fingerprint, now: &Fingerprint) -> Vec<String> {
    let changed = then
        .iter()
        .filter(|(file, hash)| now.get(*file) != Some(hash))
        .map(|(file, _)| file);
    changed
        .chain(now.keys().filter(|file| !then.contains_key(*file)))
        .cloned()
        .collect()
}
