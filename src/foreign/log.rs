//! What the logs of every tool have in common.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use jiff::Timestamp;
use serde_json::Value;

use crate::diagnostic::Diagnostic;
use crate::table::cell_text;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tool {
    Inspect,
    Promptfoo,
    LmEval,
}

pub(super) struct Log {
    pub tool: Tool,
    pub file: PathBuf,
    pub started: Option<Timestamp>,
    /// The names that each arm could go by, best first. A tool gives every arm equally many.
    pub arms: Vec<Vec<String>>,
    /// The name of the rule by which the tool joins the repeats of an item, if it says.
    pub reducer: Option<String>,
    pub trials: Vec<Trial>,
}

pub(super) struct Trial {
    pub item: String,
    /// An index into the log's `arms`.
    pub arm: usize,
    /// Digests of what was asked. Two trials of an item are of different questions if every one of them differs.
    pub digests: Vec<u64>,
    /// By metric, with a comma between the parts of a name. A void is null or missing.
    pub scores: IndexMap<String, Value>,
    pub verdict: Verdict,
}

pub(super) enum Verdict {
    NotAsked,
    Given,
    /// With what the log says in its place.
    Void(String),
}

impl Log {
    /// The metric of every score in it, with repetitions.
    pub(super) fn metrics(&self) -> impl Iterator<Item = &str> {
        self.trials
            .iter()
            .flat_map(|trial| trial.scores.keys())
            .map(String::as_str)
    }
}

impl Tool {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Inspect => "Inspect",
            Self::Promptfoo => "promptfoo",
            Self::LmEval => "lm-eval",
        }
    }

    pub(super) fn damaged(self, cause: impl std::fmt::Display) -> Diagnostic {
        let problem = format!("this {} log cannot be read: {cause}", self.name());
        Diagnostic::new(problem, "wait for its run to end, or copy or export it again")
    }
}

/// Only ever compared within one process.
pub(super) fn digest(value: &Value) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// An id that is text or a number.
pub(super) fn id_text(id: &Value) -> String {
    cell_text(id).unwrap_or_else(|| id.to_string())
}

pub(super) fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub(super) fn folder(file: &Path) -> String {
    file.parent()
        .and_then(Path::file_name)
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}
