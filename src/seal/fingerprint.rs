//! The files under test, so that a result goes stale when they change.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use crate::diagnostic::Diagnostic;
use crate::journal::Fingerprint;
use crate::prereg::{Edition, Prereg, Root};
use crate::store::{digest_file, git};

/// Hashes the files that the globs name. A folder stands for all that is in it.
pub fn fingerprint(root: &Root, globs: &[String], edition: Edition) -> Result<Fingerprint, Diagnostic> {
    let mut hashes = Fingerprint::new();
    for path in files_under_test(root, globs, edition) {
        let file = root.path().join(&path);
        let hash = digest_file(&file).map_err(|error| Diagnostic::unreadable(&file, &error))?;
        hashes.insert(path.to_string_lossy().into_owned(), hash);
    }
    Ok(hashes)
}

/// Refuses a glob that names no file, because it would watch nothing.
pub fn check_globs(prereg: &Prereg) -> Result<(), Diagnostic> {
    for (index, glob) in prereg.plan.fingerprint.iter().enumerate() {
        if matching(&prereg.root, glob, &HashSet::new()).next().is_none() {
            let fix = format!("write it relative to {}", prereg.root.path().display());
            let mistake = Diagnostic::new("this glob names no file", fix);
            return Err(prereg.locate(mistake.under([index]).under(["fingerprint"])));
        }
    }
    Ok(())
}

/// The files that the globs name, by their paths from the root.
///
/// Files that git ignores are left out, since a clone would lack them. A glob that names only such files keeps them:
/// whoever writes `models/*.bin` means those files. The first edition left none out.
pub fn files_under_test(root: &Root, globs: &[String], edition: Edition) -> BTreeSet<PathBuf> {
    let mut files = BTreeSet::new();
    for glob in globs {
        let mut ignored = HashSet::new();
        if !edition.is_first() {
            ignored.extend(git::ignored_under(root.path(), &fixed_start(glob)));
        }
        let mut named: Vec<PathBuf> = matching(root, glob, &ignored).collect();
        if named.is_empty() {
            named.extend(matching(root, glob, &HashSet::new()));
        }
        files.extend(named);
    }
    files
}

/// The part of a glob before its first wildcard.
fn fixed_start(glob: &str) -> PathBuf {
    let is_fixed = |part: &Component<'_>| !part.as_os_str().to_string_lossy().contains(['*', '?', '[']);
    let parts = Path::new(glob).components().take_while(is_fixed);
    Path::new(".").join(parts.collect::<PathBuf>())
}

/// The files that one glob names, apart from those at or below a path in `ignored`.
fn matching<'a>(root: &'a Root, glob: &str, ignored: &'a HashSet<PathBuf>) -> impl Iterator<Item = PathBuf> + use<'a> {
    // To the glob crate a final `**` matches folders only.
    let glob = match glob.strip_suffix("**") {
        Some(folder) => format!("{folder}*"),
        None => glob.to_owned(),
    };
    let top = glob::Pattern::escape(&root.path().to_string_lossy());
    let pattern = Path::new(&top).join(glob.trim_start_matches("./"));
    let from_root = |path: &Path| path.strip_prefix(root.path()).unwrap_or(path).to_owned();
    let walk = move |start: PathBuf| {
        let entries = WalkDir::new(start).follow_links(true).into_iter();
        entries.filter_entry(move |entry| is_watched(&from_root(entry.path()), ignored))
    };
    let found = glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten();
    found
        .flat_map(walk)
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(move |entry| from_root(entry.path()))
}

fn is_watched(path: &Path, ignored: &HashSet<PathBuf>) -> bool {
    // A run writes these itself, so watching them would make every result stale.
    let is_written_by_a_run = path.starts_with("results")
        || path.starts_with("sealed")
        || path.iter().any(|part| part == ".git" || part == "__pycache__");
    !is_written_by_a_run && !path.ancestors().any(|ancestor| ignored.contains(ancestor))
}

/// The files that were changed, added or removed.
pub fn changed_files(then: &Fingerprint, now: &Fingerprint) -> Vec<String> {
    let changed_or_removed = then.keys().filter(|file| now.get(*file) != then.get(*file));
    let added = now.keys().filter(|file| !then.contains_key(*file));
    changed_or_removed.chain(added).cloned().collect()
}
