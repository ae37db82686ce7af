//! Writing a file whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde::Serialize;

use crate::error::{Error, Result};

/// Writes beside `file` and renames, so that a crash or a full disk leaves the old content.
pub fn write_file(file: &Path, mode: u32, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let folder = file
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    let write = || {
        fs::create_dir_all(folder)?;
        let draft = tempfile::Builder::new()
            .permissions(Permissions::from_mode(mode))
            .tempfile_in(folder)?;
        let mut out = BufWriter::with_capacity(1 << 16, draft.as_file());
        fill(&mut out)?;
        out.into_inner()?.sync_data()?;
        draft.persist(file)?;
        File::open(folder)?.sync_all()
    };
    write().map_err(|error| Error::unwritable(file, &error))
}

/// Makes a folder that only its owner can read, and that git ignores whatever the repository's own rules are.
pub fn create_ignored_folder(folder: &Path) -> Result<()> {
    let ignore_file = folder.join(".gitignore");
    if ignore_file.is_file() {
        return Ok(());
    }
    write_file(&ignore_file, 0o666, |out| writeln!(out, "*"))?;
    fs::set_permissions(folder, Permissions::from_mode(0o700)).map_err(|error| Error::unwritable(folder, &error))
}

pub fn copy_file(source: &Path, target: &Path) -> Result<()> {
    write_file(target, 0o666, |out| io::copy(&mut File::open(source)?, out).map(drop))
}

/// A file that is not there is removed already.
pub fn remove_file(file: &Path) -> Result<()> {
    match fs::remove_file(file) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::unwritable(file, &error)),
        _ => Ok(()),
    }
}

pub fn write_json(file: &Path, value: &impl Serialize) -> Result<()> {
    write_file(file, 0o666, |out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        writeln!(out)
    })
}
