//! Whether a seal's frozen items are still in their question files.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use indexmap::IndexMap;

use super::rows::{FrozenRows, RowChange, RowCounts, content_digest};
use super::seal_file::SealFile;
use crate::error::Result;
use crate::prereg::{Plan, Root, Track};
use crate::store::digest_file;
use crate::suite::{Needs, Questions};
use crate::words::{count, shorten};

/// The hash of a file, and the hash of the suite's keys by which it is read.
type Reading = (String, String);

thread_local! {
    /// Hundreds of preregs may share one question file, and `status` looks at them all. `None` if it is unreadable.
    static COUNTED: RefCell<HashMap<Reading, Option<Rc<RowCounts>>>> = RefCell::default();
}

/// By track, how its question file has changed in a way that breaks the seal. The words quote no item's text.
pub fn changed_rows(root: &Root, lock: &SealFile) -> Result<IndexMap<String, String>> {
    let mut changes = IndexMap::new();
    if lock.rows.is_empty() {
        return Ok(changes);
    }
    let plan = lock.snapshot.read_plan()?;
    // With `items_from` the items are another prereg's, so only its seal watches the question file.
    for track in plan.tracks.iter().filter(|track| track.items_from.is_none()) {
        if let Some(frozen) = lock.rows.get(&track.name)
            && let Some(change) = change_in(root.path(), &plan, track, frozen)
        {
            changes.insert(track.name.clone(), change);
        }
    }
    Ok(changes)
}

fn change_in(root: &Path, plan: &Plan, track: &Track, frozen: &FrozenRows) -> Option<String> {
    let questions = track.questions()?;
    let file = questions.file.display();
    // A clone may lack the file, and can still gate.
    let file_hash = digest_file(&root.join(&questions.file)).ok()?;
    let has_same_bytes = file_hash == frozen.file;
    if has_same_bytes && !questions.has_attachments() {
        return None;
    }
    let reading = (file_hash, plan.definition_of(&track.name).source_hash());
    let today = COUNTED.with_borrow_mut(|counted| {
        let rows = counted.entry(reading).or_insert_with(|| count_rows(questions, root));
        rows.clone()
    });
    let Some(today) = today else {
        // With the same bytes, it is an attachment that cannot be read. A clone may lack those too.
        return (!has_same_bytes).then(|| format!("{file}, which can no longer be read (`bench check` says why)"));
    };
    Some(match frozen.change(&today, track.n.is_none())? {
        RowChange::Missing { rows, first_id } => format!(
            "{} edited or removed in {file}{}, starting with `{}`",
            count(rows, "frozen item|s"),
            if questions.has_attachments() {
                " or its attachments"
            } else {
                ""
            },
            shorten(&first_id, 80)
        ),
        RowChange::Added { rows } => {
            format!(
                "{} added to {file}, which a track without `n` uses whole",
                count(rows, "row|s")
            )
        }
    })
}

fn count_rows(questions: &Questions, root: &Path) -> Option<Rc<RowCounts>> {
    let mut counts = RowCounts::new();
    let read = questions.each_item(root, &Needs::NOTHING, &mut |item| {
        *counts.entry(content_digest(&item)).or_default() += 1;
        Ok(())
    });
    read.is_ok().then(|| Rc::new(counts))
}
