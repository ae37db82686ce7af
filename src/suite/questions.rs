//! The `questions` suite: a user's own file, whole or as a seeded cohort.

mod attachments;
mod chat;
mod cohort;
mod columns;
mod items;
mod labelled;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::Deserialize;

pub use cohort::rank_rows;
pub use labelled::labelled_rows;

use crate::diagnostic::Diagnostic;
use crate::score::Scores;
use crate::trial::Item;
use crate::trial::column::ANSWER;

/// Questions from a file.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Questions {
    /// A CSV, TSV, JSONL, JSON or YAML file, plain or gzipped, or a Parquet or Excel file, relative to the root. Its
    /// columns are `id`, `question`, `answer`, `history`, `cluster`, `stratum` and any others; only what is read is
    /// required.
    pub file: PathBuf,
    /// A separate file of the same form for dev runs.
    pub dev_file: Option<PathBuf>,
    /// The file's own names for columns, such as `{answer: ground_truth}`. A dot leads into a nested value, as in
    /// `{stratum: meta.topic}`.
    #[serde(default)]
    columns: IndexMap<String, String>,
    /// The file's encoding, such as `windows-1252`. The default is UTF-8, or what a byte-order mark says.
    encoding: Option<String>,
    /// The names of the columns, for a CSV, TSV or Excel file that has no header row.
    header: Option<Vec<String>>,
    /// The sheet of an Excel file; the first unless given.
    sheet: Option<String>,
    /// A JSON pointer to the list of rows, such as `/test`, for a JSON file that has several lists.
    rows: Option<String>,
    /// The column that lists the user's turns. Each item is then a conversation, and each turn is its `question`.
    turns: Option<String>,
    /// The column that names a PNG, JPEG, WebP, GIF or PDF file, or a list of them, relative to the question file.
    pub attach: Option<String>,
    pub score: Scores,
}

/// What a track asks of every row.
pub struct Needs<'a> {
    /// The columns that templates or scorers read. `question` and `answer` may not be blank either.
    pub columns: &'a [String],
    /// The scorers' check of one item.
    pub check: &'a dyn Fn(&Item) -> Result<(), Diagnostic>,
}

impl Needs<'_> {
    pub const NOTHING: Needs<'static> = Needs {
        columns: &[],
        check: &|_| Ok(()),
    };
}

impl Questions {
    /// The same suite with its `dev_file` as its `file`, if it has one.
    pub fn on_dev_file(&self) -> Option<Self> {
        Some(Self {
            file: self.dev_file.clone()?,
            ..self.clone()
        })
    }

    pub fn has_attachments(&self) -> bool {
        self.attach.is_some()
    }

    /// The file's distinct answers, in order of first appearance.
    pub fn answers(&self, root: &Path) -> Result<Vec<String>, Diagnostic> {
        let needs = Needs {
            columns: &[ANSWER.into()],
            check: &|_| Ok(()),
        };
        let mut answers = IndexSet::new();
        self.each_item(root, &needs, &mut |item| {
            answers.extend(item.answers().into_iter().map(|answer| answer.trim().to_owned()));
            Ok(())
        })?;
        Ok(answers.into_iter().collect())
    }
}
