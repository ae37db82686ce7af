//! Asks the `git` program about a project. Outside a repository, or without git, nothing is ignored or committed.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use crate::error::{Error, Result};

fn run(folder: &Path, arguments: &[&str], path: Option<&Path>) -> Option<Output> {
    let mut git = Command::new("git");
    git.current_dir(folder).stdin(Stdio::null()).args(arguments);
    if let Some(path) = path {
        git.arg("--").arg(path);
    }
    git.output().ok()
}

/// What git does with a file when everything is added.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Treatment {
    /// Git has the file already, or no rule ignores it.
    Committed,
    Ignored,
    /// The file is in no repository.
    Unknown,
}

pub fn treatment(root: &Path, file: &Path) -> Treatment {
    let checked = run(root, &["check-ignore", "--quiet"], Some(file));
    match checked.and_then(|output| output.status.code()) {
        Some(0) => Treatment::Ignored,
        Some(1) => Treatment::Committed,
        _ => Treatment::Unknown,
    }
}

/// The ignored files and folders at or below `start`. It and they are relative to `root`.
pub fn ignored_under(root: &Path, start: &Path) -> Vec<PathBuf> {
    const LIST: [&str; 7] = [
        "--literal-pathspecs",
        "ls-files",
        "-z",
        "--others",
        "--ignored",
        "--exclude-standard",
        "--directory",
    ];
    let listed = run(root, &LIST, Some(start)).map(|output| output.stdout);
    let listed = listed.unwrap_or_default();
    let paths = listed.split(|byte| *byte == 0).filter(|path| !path.is_empty());
    paths.map(|path| OsStr::from_bytes(path).into()).collect()
}

/// A folder inside the git directory that belongs to the project at `root`. All worktrees share it, and neither
/// `git stash` nor `git clean` touches it. It may not exist yet.
pub fn own_folder(root: &Path) -> Option<PathBuf> {
    let output = run(root, &["rev-parse", "--git-common-dir", "--show-prefix"], None)?;
    if !output.status.success() {
        return None;
    }
    let mut lines = output.stdout.split(|byte| *byte == b'\n').map(OsStr::from_bytes);
    let git_directory = root.join(lines.next()?);
    let project_in_repository = lines.next()?;
    Some(git_directory.join("bench").join(project_in_repository))
}

/// Has git merge the files in `folder` that match `pattern` by keeping the lines of both branches.
pub fn merge_by_union(folder: &Path, pattern: &str) -> Result<()> {
    add_rule(&folder.join(".gitattributes"), &format!("{pattern} merge=union"))
}

/// Adds a line to one of git's files of rules, unless it is there. The user's own lines stay.
fn add_rule(file: &Path, rule: &str) -> Result<()> {
    let rules = fs::read_to_string(file).unwrap_or_default();
    if rules.lines().any(|line| line.trim() == rule) {
        return Ok(());
    }
    let line_end = if rules.is_empty() || rules.ends_with('\n') {
        ""
    } else {
        "\n"
    };
    let append = || {
        fs::create_dir_all(file.parent().unwrap_or(file))?;
        let mut out = File::options().append(true).create(true).open(file)?;
        out.write_all(format!("{line_end}{rule}\n").as_bytes())
    };
    append().map_err(|error| Error::unwritable(file, &error))
}
