//! Reads a file of labels, whole or not at all.

use std::collections::BTreeMap;
use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::journal::AuditState;
use crate::score::{LABEL, LabelKind};
use crate::table::{Table, cell_text, is_blank};
use crate::words::shorten;

pub const KEY: &str = "key";

/// Keys and labels are ASCII, and this encoding takes any bytes. So it does not matter what a spreadsheet has made of
/// the other columns. A byte-order mark still decides.
const ANY_BYTES: &str = "windows-1252";

/// The labels in `file` that the audit does not have yet, by key.
pub fn read_labels(file: &Path, kind: LabelKind, audit: &AuditState) -> Result<BTreeMap<String, f64>, Diagnostic> {
    let table = Table {
        encoding: Some(ANY_BYTES),
        ..Table::new(file, &[KEY, LABEL])
    };
    let mut new = BTreeMap::new();
    let mut has_labels = false;
    table.each_row(|row| {
        let Some(cell) = row.cells.get(LABEL).filter(|cell| !is_blank(cell)) else {
            return Ok(());
        };
        has_labels = true;
        let key = row.cells.get(KEY).and_then(cell_text).unwrap_or_default();
        let key = key.trim().to_lowercase();
        check_key(&key, audit)?;
        let label = kind.read(cell)?;
        match audit.labels.get(&key).or(new.get(&key)) {
            Some(&earlier) if earlier != label => Err(Diagnostic::new(
                format!(
                    "this reply is already labelled `{}`, and a label cannot be changed",
                    kind.word(earlier)
                ),
                "restore that label, or remove the row",
            )),
            Some(_) => Ok(()),
            None if audit.is_finished => Err(Diagnostic::new(
                "this audit was finished without this label, and its result is final",
                "to use more labels, seal a new plan",
            )),
            None => {
                new.insert(key, label);
                Ok(())
            }
        }
    })?;
    if !has_labels {
        let fix = "fill in its `label` column, or import the file that the labelling page saved";
        return Err(Diagnostic::new("this file has no labels", fix).in_file(file));
    }
    Ok(new)
}

fn check_key(key: &str, audit: &AuditState) -> Result<(), Diagnostic> {
    if audit.draw.as_ref().is_some_and(|draw| draw.tasks.contains_key(key)) {
        return Ok(());
    }
    let problem = match key {
        "" => "this row has a label and no `key`".to_owned(),
        _ => format!("this audit has no reply with the key `{}`", shorten(key, 40)),
    };
    let fix = "use a file that `bench label --out` wrote for this run, and leave its `key` column as it is";
    Err(Diagnostic::new(problem, fix))
}
