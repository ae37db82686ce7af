//! Which rows of a question file a seal has frozen. The lock holds a digest of each, and none of their text.
//!
//! With these, a seal can tell whether its items are still in a file that has been edited, and can find them again.

use std::collections::HashMap;
use std::path::Path;

use indexmap::IndexSet;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::short_digest::short_digest;
use crate::diagnostic::Diagnostic;
use crate::store::digest_file;
use crate::suite::{Needs, Questions, Sink};
use crate::trial::Item;
use crate::trial::column::ID;
use crate::words::shorten;

/// The lists are single strings, because a track may have half a million rows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FrozenRows {
    /// The hash of the file that they were drawn from. While it has that hash, its rows need not be read.
    pub(super) file: String,
    /// The order of the frozen items' columns.
    columns: IndexSet<String>,
    /// The rows' ids, with spaces between them, quoted as for a shell. In a file without an `id` column an id is a row
    /// number, so the file cannot give it again once a row has been inserted.
    ids: String,
    /// A digest of each row without its id, with spaces between them.
    digests: String,
}

/// How a question file differs from what was frozen.
#[derive(Debug, PartialEq)]
pub(super) enum RowChange {
    Missing {
        rows: usize,
        first_id: String,
    },
    /// Only a track that uses its whole file minds these.
    Added {
        rows: usize,
    },
}

impl FrozenRows {
    /// No rows yet. A file that cannot be read is reported by the draw.
    pub(super) fn of_file(file: &Path) -> Self {
        Self {
            file: digest_file(file).unwrap_or_default(),
            ..Self::default()
        }
    }

    /// Adds a row, and gives its item as it is to be frozen.
    pub(super) fn add(&mut self, item: Item) -> Item {
        for name in item.columns.keys() {
            if !self.columns.contains(name) {
                self.columns.insert(name.clone());
            }
        }
        if !self.digests.is_empty() {
            self.digests.push(' ');
            self.ids.push(' ');
        }
        self.digests += &format!("{:016x}", content_digest(&item));
        let quoter = shlex::Quoter::new().allow_nul(true);
        self.ids += &quoter
            .quote(item.id())
            .expect("only a NUL cannot be quoted, and it is allowed");
        self.in_column_order(item)
    }

    /// The order of the columns in a file is layout, but it is part of the frozen items' hash.
    fn in_column_order(&self, item: Item) -> Item {
        let place = |name: &String| self.columns.get_index_of(name);
        if item.columns.keys().is_sorted_by_key(place) {
            return item;
        }
        let columns = item.columns.into_iter().sorted_by_key(|(name, _)| place(name));
        Item {
            columns: columns.collect(),
        }
    }

    fn ids(&self) -> impl Iterator<Item = String> {
        shlex::Shlex::new(&self.ids)
    }

    fn digests(&self) -> impl Iterator<Item = u64> {
        let digests = self.digests.split_whitespace();
        digests.map(|digits| u64::from_str_radix(digits, 16).unwrap_or_default())
    }

    /// Gives `sink` the frozen items from today's file, in their frozen order and with their frozen ids.
    pub(super) fn find_in(&self, questions: &Questions, root: &Path, sink: &mut Sink<'_>) -> Result<(), Diagnostic> {
        let mut still_wanted = self.digests().counts();
        let mut frozen = self.digests().zip(self.ids()).peekable();
        // Only a file that has been reordered makes a row wait here for its turn.
        let mut waiting: HashMap<u64, Vec<Item>> = HashMap::new();
        questions.each_item(root, &Needs::NOTHING, &mut |row| {
            let digest = content_digest(&row);
            match still_wanted.get_mut(&digest) {
                None | Some(0) => return Ok(()),
                Some(wanted) => *wanted -= 1,
            }
            waiting.entry(digest).or_default().push(row);
            while let Some((next, id)) = frozen.peek()
                && let Some(mut copies) = waiting.remove(next)
                && let Some(item) = copies.pop()
            {
                if !copies.is_empty() {
                    waiting.insert(*next, copies);
                }
                sink(self.in_column_order(item.with(ID, id.as_str())))?;
                frozen.next();
            }
            Ok(())
        })?;
        match frozen.next() {
            None => Ok(()),
            Some((_, id)) => {
                let problem = format!("the frozen item `{}` is no longer in this file", shorten(&id, 80));
                Err(Diagnostic::new(problem, "put it back as it was").in_file(&root.join(&questions.file)))
            }
        }
    }

    pub(super) fn change(&self, today: &RowCounts, uses_whole_file: bool) -> Option<RowChange> {
        let mut matched: RowCounts = HashMap::new();
        let mut missing = Vec::new();
        for (place, digest) in self.digests().enumerate() {
            let copies = matched.entry(digest).or_default();
            *copies += 1;
            if today.get(&digest).is_none_or(|in_file| in_file < copies) {
                missing.push(place);
            }
        }
        if let Some(first) = missing.first() {
            return Some(RowChange::Missing {
                rows: missing.len(),
                first_id: self.ids().nth(*first).unwrap_or_default(),
            });
        }
        let added = today.values().sum::<usize>() - matched.values().sum::<usize>();
        (uses_whole_file && added > 0).then_some(RowChange::Added { rows: added })
    }
}

/// Every value of a row except its id, in whatever order its keys are written.
pub(super) fn content_digest(item: &Item) -> u64 {
    let mut columns = item.columns.clone();
    columns.remove(ID);
    let mut content = Value::Object(columns);
    content.sort_all_objects();
    short_digest(&content.to_string())
}

/// How often each row is in a file, by its digest.
pub(super) type RowCounts = HashMap<u64, usize>;

#[cfg(test)]
mod tests {
    use super::*;

    fn item(id: &str, question: &str) -> Item {
        Item::new(id).with("question", question)
    }

    fn change(frozen: &[Item], today: &[Item], uses_whole_file: bool) -> Option<RowChange> {
        let mut rows = FrozenRows::default();
        for item in frozen {
            rows.add(item.clone());
        }
        rows.change(&today.iter().map(content_digest).counts(), uses_whole_file)
    }

    #[test]
    fn a_row_inserted_above_the_frozen_ones_matters_only_if_the_whole_file_is_used() {
        let frozen = [item("1", "a"), item("2", "b")];
        let today = [item("1", "new"), item("2", "b"), item("3", "a")];
        assert_eq!(change(&frozen, &today, false), None);
        assert_eq!(change(&frozen, &today, true), Some(RowChange::Added { rows: 1 }));
    }

    #[test]
    fn a_row_that_was_frozen_twice_must_still_be_there_twice() {
        let frozen = [item("#1", "a"), item("it's \"2\"\n", "a")];
        let missing = RowChange::Missing {
            rows: 1,
            first_id: frozen[1].id().to_owned(),
        };
        assert_eq!(change(&frozen, &frozen[..1], false), Some(missing));
    }
}
