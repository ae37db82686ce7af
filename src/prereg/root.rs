//! A project's folder, and the preregs in it.

use std::path::{Path, PathBuf};

use super::Prereg;
use crate::diagnostic::Diagnostic;
use crate::yaml::Node;

/// The folder above `prereg/`, or else a prereg's own folder. Every path in a plan is relative to it.
#[derive(Clone, Debug)]
pub struct Root(PathBuf);

impl Root {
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
        Ok(Self(folder))
    }

    /// The nearest project at or above the working folder, or else that folder.
    pub fn around_here() -> Result<Self, Diagnostic> {
        let here = std::env::current_dir().map_err(|error| Diagnostic::unreadable(Path::new("."), &error))?;
        let project = here
            .ancestors()
            .find(|folder| folder.join("prereg").is_dir() || folder.join("sealed").is_dir());
        Ok(Self(project.unwrap_or(&here).to_owned()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn sealed(&self) -> PathBuf {
        self.0.join("sealed")
    }

    pub fn seal_file(&self, id: &str) -> PathBuf {
        self.sealed().join(format!("{id}.lock.json"))
    }

    pub fn results(&self) -> PathBuf {
        self.0.join("results")
    }

    pub fn ids_with_results(&self) -> Vec<String> {
        Self::list(&self.results())
            .into_iter()
            .filter(|id| self.results().join(id).is_dir())
            .collect()
    }

    pub(super) fn is_yaml(file: &Path) -> bool {
        file.extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("yaml") || ending.eq_ignore_ascii_case("yml"))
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

    /// Each prereg's id and file. One in `prereg/` whose id cannot be read goes by its file's name.
    pub fn preregs(&self) -> Vec<(String, PathBuf)> {
        let mut found = Vec::new();
        for (folder, is_own) in [(self.0.join("prereg"), true), (self.0.clone(), false)] {
            for file in Self::list(&folder)
                .into_iter()
                .map(|name| folder.join(name))
                .filter(|file| Self::is_yaml(file))
            {
                let tree = Prereg::document(&file).ok().map(|document| document.root);
                let tree =
                    tree.filter(|tree| is_own || tree.get("endpoints").is_some() && tree.get("format").is_some());
                let id = tree.as_ref().and_then(|tree| tree.get("id")).and_then(Node::text);
                if let Some(id) = id.or_else(|| file.file_stem()?.to_str().filter(|_| is_own)) {
                    found.push((id.to_owned(), file.clone()));
                }
            }
        }
        found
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
                format!("there is no file `{id}`, and no prereg in {}", self.0.display()),
                "give a prereg's path, or start a project with `bench init`",
            )),
            (None, _) => Err(Diagnostic::unknown("prereg", id, all.iter().map(|(id, _)| id))),
        }
    }
}
