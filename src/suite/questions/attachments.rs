//! Checks and hashes the files that a row attaches.

use std::path::Path;
use std::{fs, io};

use serde_json::Value;

use super::chat::list_in;
use crate::diagnostic::{Diagnostic, from_here};
use crate::table::is_blank;
use crate::trial::Attachment;
use crate::words::shorten;

const LARGEST_FILE: u64 = 20 << 20;
const MOST_FILES: usize = 20;

/// The files that a cell names: one path, a list of paths, or none. The paths start at `folder`.
pub(super) fn named_by(cell: &Value, folder: &Path, root: &Path) -> Result<Vec<Attachment>, Diagnostic> {
    let refuse = |cause: &str| {
        let fix = r#"write one path, or a list such as `["a.png", "b.pdf"]`"#;
        Diagnostic::new(format!("this row's cell of attachments {cause}"), fix)
    };
    let entries = match cell.as_str() {
        Some(path) if !is_blank(cell) && !path.trim_start().starts_with('[') => vec![cell.clone()],
        _ => list_in(cell).map_err(|cause| refuse(&cause))?,
    };
    if entries.len() > MOST_FILES {
        let problem = format!("this row is past the limit of {MOST_FILES} attachments");
        return Err(Diagnostic::new(problem, "attach fewer files, or join them in one PDF"));
    }
    let attach = |entry: &Value| match entry.as_str() {
        Some(path) => read(path.trim(), folder, root),
        None => Err(refuse("holds something other than a path")),
    };
    entries.iter().map(attach).collect()
}

fn read(path: &str, folder: &Path, root: &Path) -> Result<Attachment, Diagnostic> {
    let refuse =
        |cause: &str, fix: &str| Diagnostic::new(format!("the attachment `{}` {cause}", shorten(path, 200)), fix);
    let unreadable = |error: io::Error| {
        let fix = format!(
            "give a path that starts at the question file's folder, {}",
            from_here(folder)
        );
        refuse(&format!("cannot be read: {error}"), &fix)
    };

    // A question file may come from anyone, and what it attaches is sent to a provider. Links are resolved first, so
    // that none can lead out of the project.
    let file = folder.join(path).canonicalize().map_err(unreadable)?;
    let Ok(in_root) = file.strip_prefix(root.canonicalize().map_err(unreadable)?) else {
        return Err(refuse(
            "is outside the project's root",
            "copy the file into the project",
        ));
    };
    let metadata = file.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(refuse("is not a regular file", "name a file, not a folder or a pipe"));
    }
    if metadata.len() > LARGEST_FILE {
        let cause = format!("is past the limit of {} MiB", LARGEST_FILE >> 20);
        return Err(refuse(&cause, "shrink it, or split it into several files"));
    }
    let bytes = fs::read(&file).map_err(unreadable)?;
    Attachment::new(in_root.to_string_lossy().into_owned(), &bytes).ok_or_else(|| {
        let fix = "convert it to one of those types, or put its text in a column of the question file";
        refuse("is not a PNG, JPEG, WebP, GIF or PDF file", fix)
    })
}
