//! A project's folder, and the preregs in it.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use itertools::Itertools;

use super::document::{is_yaml, read_document};
use crate::diagnostic::Diagnostic;
use crate::yaml::Node;

/// The folder above `prereg/`, or else a prereg's own folder. Every path in a plan is relative to it.
#[derive(Clone, Debug)]
pub struct Root {
    path: PathBuf,
    /// Listed once, since it takes reading every prereg, and each of hundreds may name another in `items_from`.
    preregs: Arc<OnceLock<Vec<(String, PathBuf)>>>,
}

impl Root {
    fn at(path: PathBuf) -> Self {
        Self {
            path,
            preregs: Arc::default(),
        }
    }

    pub(super) fn of(prereg: &Path) -> Result<Self, Diagnostic> {
        let parent = prereg
            .parent()
            .filter(|parent| !parent.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        let mut folder = parent
            .canonicalize()
            .map_err(|error| Diagnostic::unreadable(prereg, &error))?;
        if folder.ends_with("prereg") {
            folder.pop();
        }
        Ok(Self::at(folder))
    }

    /// The nearest project at or above the working folder, or else that folder.
    pub fn around_here() -> Result<Self, Diagnostic> {
        let here = std::env::current_dir().map_err(|error| Diagnostic::unreadable(Path::new("."), &error))?;
        let project = here
            .ancestors()
            .find(|folder| folder.join("prereg").is_dir() || folder.join("sealed").is_dir());
        Ok(Self::at(project.unwrap_or(&here).to_owned()))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn sealed(&self) -> PathBuf {
        self.path.join("sealed")
    }

    pub fn seal_file(&self, id: &str) -> PathBuf {
        self.sealed().join(format!("{id}.lock.json"))
    }

    pub fn results(&self) -> PathBuf {
        self.path.join("results")
    }

    pub fn ids_with_results(&self) -> Vec<String> {
        Self::list(&self.results())
            .into_iter()
            .filter(|id| self.results().join(id).is_dir())
            .collect()
    }

    /// The names of a folder's entries, sorted. A folder that is not there has none.
    pub fn list(folder: &Path) -> Vec<String> {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let mut names: Vec<String> = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect();
        names.retain(|name| !name.starts_with('.'));
        names.sort();
        names
    }

    /// Each prereg's id and file: all the YAML files in `prereg/`, and those in the root that look like one.
    pub fn preregs(&self) -> &[(String, PathBuf)] {
        self.preregs.get_or_init(|| self.find_preregs())
    }

    fn find_preregs(&self) -> Vec<(String, PathBuf)> {
        let mut found = Vec::new();
        for file in yaml_files(&self.path.join("prereg")) {
            // One whose id cannot be read goes by its file's name, so that a command can report its mistake.
            let written_id = read_document(&file).ok().and_then(|document| id_in(&document.root));
            let file_name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            found.push((written_id.unwrap_or(file_name), file));
        }
        for file in yaml_files(&self.path) {
            if let Ok(document) = read_document(&file)
                && looks_like_a_prereg(&document.root)
                && let Some(id) = id_in(&document.root)
            {
                found.push((id, file));
            }
        }
        found
    }

    /// Those of these paths that lead to a file inside the root, each once and written from the root.
    pub fn files_among(&self, paths: Vec<PathBuf>) -> Vec<PathBuf> {
        let from_root = |path: PathBuf| {
            let file = self.path.join(path);
            // An interpreter in a virtual environment is a link to a file outside.
            let target = file.canonicalize().ok().filter(|target| target.is_file())?;
            let target = target.strip_prefix(&self.path).ok()?;
            let as_written = file.strip_prefix(&self.path).unwrap_or(target);
            let climbs = as_written.components().contains(&Component::ParentDir);
            let path = if climbs { target } else { as_written };
            // Collecting the components drops each `./`.
            Some(path.components().collect::<PathBuf>())
        };
        paths.into_iter().filter_map(from_root).unique().collect()
    }

    /// The file of the prereg with this id.
    pub fn prereg(&self, id: &str) -> Result<PathBuf, Diagnostic> {
        let all = self.preregs();
        let mut files = all.iter().filter(|(known, _)| known == id).map(|(_, file)| file);
        match (files.next(), files.next()) {
            (Some(file), None) => Ok(file.clone()),
            (Some(first), Some(second)) => {
                let problem = format!("{} has the id `{id}` too", first.display());
                Err(Diagnostic::new(problem, "give each prereg its own `id`").in_file(second))
            }
            (None, _) if all.is_empty() => Err(Diagnostic::new(
                format!("there is no file `{id}`, and no prereg in {}", self.path.display()),
                "give a prereg's path, or start a project with `bench init`",
            )),
            (None, _) => Err(Diagnostic::unknown("prereg", id, all.iter().map(|(id, _)| id))),
        }
    }
}

fn yaml_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let files = Root::list(folder).into_iter().map(|name| folder.join(name));
    files.filter(|file| is_yaml(file))
}

fn id_in(tree: &Node) -> Option<String> {
    tree.get("id")?.text().map(str::to_owned)
}

/// A project's root may hold other YAML files, such as those of Docker Compose.
fn looks_like_a_prereg(tree: &Node) -> bool {
    tree.get("format").is_some() && tree.get("endpoints").is_some()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_prereg_is_found_by_its_id_and_other_yaml_files_are_passed_over() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("prereg")).unwrap();
        for (file, text) in [
            ("prereg/a.YML", "id: named"),
            ("prereg/broken.yaml", "id: ["),
            ("prereg/notes.txt", "id: notes"),
            ("prereg/.#a.yaml", "id: named"),
            ("loose.yaml", "{format: 1, id: loose, endpoints: {}}"),
            ("compose.yaml", "{id: compose, services: {}}"),
        ] {
            fs::write(folder.path().join(file), text).unwrap();
        }
        let root = Root::of(&folder.path().join("prereg/a.YML")).unwrap();
        let ids: Vec<&String> = root.preregs().iter().map(|(id, _)| id).collect();
        assert_eq!(ids, ["named", "broken", "loose"]);
        assert_eq!(root.prereg("named").unwrap(), root.path().join("prereg/a.YML"));
        assert_eq!(root.prereg("nmaed").unwrap_err().fix(), "did you mean `named`?");
    }
}
