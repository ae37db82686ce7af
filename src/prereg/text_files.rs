//! Finds the text of each file that a prereg includes: on the disk, in git, or in the prereg's seal.

use std::io::{self, Write};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

use super::included::Included;
use super::root::Root;
use crate::diagnostic::Diagnostic;
use crate::table::read_text;
use crate::yaml::Node;

const LARGEST: usize = 1 << 20;

/// Which text a prereg gets for a file that its seal already holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Texts {
    /// The sealed text, so that a result can be read whatever has become of the files.
    Sealed,
    /// Today's files. A file named with `at` keeps its sealed text, because its branch may have moved on.
    ForAmendment,
    /// Today's files and today's branches.
    ForDevRun,
}

/// Gives each `{file: PATH}` in `plan` its text. Returns the files that differ today from the sealed text it got.
pub(super) fn fill_in(plan: &mut Node, root: &Root, sealed: &Value, texts: Texts) -> Result<Vec<String>, Diagnostic> {
    let all = Included::all_in(plan)?;
    if all.is_empty() {
        return Ok(Vec::new());
    }
    let sealed_plan = match texts {
        Texts::Sealed | Texts::ForAmendment => sealed,
        Texts::ForDevRun => &Value::Null,
    };
    let mut edited = Vec::new();
    for mut included in all {
        let keys = included.keys.clone();
        let file = included.from.file.clone();
        if included.from.text.is_some() {
            return Err(Diagnostic::unknown("key", "text", ["file", "at", "raw"]).under(&keys));
        }
        let text = match (&included.from.at, included.text_in(sealed_plan)) {
            (Some(revision), None) => from_git(root, &file, revision),
            (None, None) => from_disk(root, &file),
            (Some(_), Some(sealed)) => Ok(sealed),
            // A result must be readable without the file, so a file that is gone has not been edited.
            (None, Some(sealed)) if !root.path().join(&file).exists() => Ok(sealed),
            (None, Some(_)) if texts == Texts::ForAmendment => from_disk(root, &file),
            (None, Some(sealed)) => {
                if !from_disk(root, &file).is_ok_and(|today| today == sealed) {
                    edited.push(file);
                }
                Ok(sealed)
            }
        };
        included.from.text = Some(text.map_err(|e| e.under(&keys))?);
        plan.replace_at(&keys, Node::from(&json!(included.from)));
    }
    Ok(edited)
}

fn from_disk(root: &Root, file: &str) -> Result<String, Diagnostic> {
    let path = root.path().join(file);
    let metadata = path.metadata().map_err(|error| {
        let fix = format!("give its path relative to {}", root.path().display());
        Diagnostic::new(format!("cannot read {file}: {error}"), fix)
    })?;
    check_size(file, metadata.len() as usize)?;
    let text = read_text(&path, None).map_err(|e| e.with_fix("name a file of text, saved as UTF-8"))?;
    Ok(with_line_feeds(&text))
}

fn from_git(root: &Root, file: &str, revision: &str) -> Result<String, Diagnostic> {
    let refuse = |cause: &str, fix: &str| Diagnostic::new(format!("cannot read {file} at `{revision}`: {cause}"), fix);
    let output = git_object(root, &format!("{revision}:./{file}"))
        .map_err(|error| refuse(&format!("git did not run: {error}"), "install git, or remove `at`"))?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr);
        return Err(refuse(cause.trim(), "`at` needs the file to be in a git repository"));
    }
    let Some(bytes) = output.stdout.strip_prefix(b"blob\n") else {
        let fix = format!(
            "check both with `git show {revision}:./{file}`; a clone made by CI may first have to fetch the branch"
        );
        return Err(refuse("git has no such revision, or the file is not in it", &fix));
    };
    // Git ends the content with a line feed of its own.
    let bytes = bytes.strip_suffix(b"\n").unwrap_or(bytes);
    check_size(file, bytes.len())?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        return Err(refuse("it is not UTF-8 text", "commit it as UTF-8"));
    }
    Ok(with_line_feeds(&text))
}

/// Has git print an object's type on one line, and then its content. In this batch form git follows symbolic links,
/// and cannot take the name for an option.
fn git_object(root: &Root, name: &str) -> io::Result<Output> {
    let mut git = Command::new("git")
        .args(["cat-file", "--batch=%(objecttype)", "--follow-symlinks"])
        .current_dir(root.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    if let Some(mut stdin) = git.stdin.take() {
        // This fails only if git has already stopped, and then its own message says why.
        writeln!(stdin, "{}", name.replace('\n', " ")).ok();
    }
    git.wait_with_output()
}

fn check_size(file: &str, bytes: usize) -> Result<(), Diagnostic> {
    if bytes <= LARGEST {
        return Ok(());
    }
    let problem = format!("{file} is past the limit of {} MiB", LARGEST >> 20);
    Err(Diagnostic::new(
        problem,
        "shorten it, or move the long text into the items",
    ))
}

/// Git changes line ends between machines, which must not break a seal.
fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n")
}
