//! Small files of JSON lines that are only ever appended to: a seal's list of runs, and the overrides.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

/// A file that is not there is empty.
pub fn read_lines<T: DeserializeOwned>(file: &Path) -> Result<Vec<T>> {
    let bytes = match fs::read(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        read => read.map_err(|error| Error::damaged(file, format!("cannot read this file: {error}")))?,
    };
    let mut entries = Vec::new();
    for (index, line) in bytes
        .split_inclusive(|byte| *byte == b'\n')
        .enumerate()
        .filter(|(_, line)| !line.trim_ascii().is_empty())
    {
        match serde_json::from_slice(line) {
            Ok(entry) => entries.push(entry),
            // A full disk or a crash tore the last line.
            Err(_) if !line.ends_with(b"\n") => {}
            Err(error) => {
                return Err(Error::damaged(
                    file,
                    format!("line {} cannot be read: {error}", index + 1),
                ));
            }
        }
    }
    Ok(entries)
}

/// Appends one line under a lock, since shards share the file, and drops a torn line first.
pub fn append_line<T: Serialize + DeserializeOwned>(path: &Path, entry: &T) -> Result<()> {
    let append = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let mut file = File::options().read(true).append(true).create(true).open(path)?;
        file.lock()?;
        let mut stored = vec![0; file.metadata()?.len() as usize];
        file.read_exact_at(&mut stored, 0)?;
        let whole = stored.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        let mut line = serde_json::to_vec(entry)?;
        line.push(b'\n');
        match serde_json::from_slice::<T>(&stored[whole..]) {
            Ok(_) => line.insert(0, b'\n'),
            Err(_) => file.set_len(whole as u64)?,
        }
        file.write_all(&line)?;
        file.sync_data()
    };
    append().map_err(|error| Error::unwritable(path, &error))
}
