//! One writer at a time. The locks are the operating system's, so a killed process leaves none behind.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::journal::Shard;
use crate::prereg::Root;

/// The right to write a prereg's runs, or one shard of them, until it is dropped.
pub struct WriteLock {
    folder: PathBuf,
    _held: Vec<File>,
}

impl WriteLock {
    /// Different shards may write at once. A shard excludes a writer of the whole run, and another copy of itself.
    pub fn sealed(root: &Root, id: &str, shard: Option<Shard>) -> Result<Self> {
        match shard {
            None => Self::take(root, id, &[("sealed", File::try_lock)]),
            Some(shard) => Self::take(
                root,
                id,
                &[
                    ("sealed", File::try_lock_shared),
                    (&shard.in_file_name(), File::try_lock),
                ],
            ),
        }
    }

    pub fn dev(root: &Root, id: &str) -> Result<Self> {
        Self::take(root, id, &[("dev", File::try_lock)])
    }

    fn take(root: &Root, id: &str, locks: &[(&str, TryLock)]) -> Result<Self> {
        let folder = root.results().join(".locks").join(id);
        let mut held = Vec::new();
        for (name, lock) in locks {
            let file = open(&folder, name).map_err(|error| Error::unwritable(&folder, &error))?;
            lock(&file).map_err(|error| match error {
                TryLockError::WouldBlock => Error::unfinished(
                    format!("`{id}` is locked: another bench process is writing it"),
                    "wait for that one to end",
                ),
                TryLockError::Error(error) => Error::unwritable(&folder, &error),
            })?;
            held.push(file);
        }
        Ok(Self { folder, _held: held })
    }

    /// Makes other shards wait with their start-up until the returned file is dropped.
    pub fn lock_startup(&self) -> Result<File> {
        open(&self.folder, "turn")
            .and_then(|file| file.lock().map(|()| file))
            .map_err(|error| Error::unwritable(&self.folder, &error))
    }
}

type TryLock = fn(&File) -> std::result::Result<(), TryLockError>;

/// Opened for writing, which locks over NFS need.
fn open(folder: &Path, name: &str) -> io::Result<File> {
    if !folder.is_dir() {
        fs::create_dir_all(folder)?;
        fs::write(folder.join(".gitignore"), "*\n")?;
    }
    File::options()
        .read(true)
        .append(true)
        .create(true)
        .open(folder.join(name))
}
