//! Small files of JSON lines that are only ever appended to: a seal's list of runs, and the overrides.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::format::{Stored, from_later_release};
use crate::error::{Error, Result};

/// The line of such a file.
pub trait Line: Serialize + DeserializeOwned {
    const STORED: Stored;
    /// The values of the `event` field that this release knows, if its lines have one.
    const EVENTS: &[&str] = &[];
    /// Whether an unreadable last line without a line end is skipped, as one that a crash or a full disk cut short.
    const SKIPS_TORN_LINE: bool;
}

/// The fields by which a line of any release says what it is.
#[derive(Default, Deserialize)]
struct Label {
    format: Option<u64>,
    event: Option<String>,
}

/// A file that is not there is empty.
pub fn read_lines<T: Line>(file: &Path) -> Result<Vec<T>> {
    let bytes = match fs::read(file) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        Err(error) => return Err(Error::unreadable(file, &error)),
    };
    let mut entries = Vec::new();
    for (number, line) in (1..).zip(bytes.split_inclusive(|byte| *byte == b'\n')) {
        let line = without_mark(line);
        if line.trim_ascii().is_empty() {
            continue;
        }
        let label: Label = serde_json::from_slice(line).unwrap_or_default();
        if let Some(format) = label.format {
            T::STORED.check_format(file, format)?;
        }
        if let Some(event) = label.event.filter(|event| !T::EVENTS.contains(&event.as_str())) {
            let evidence = format!("line {number} has the unknown event `{event}`");
            return Err(from_later_release(file, &evidence));
        }
        match serde_json::from_slice(line) {
            Ok(entry) => entries.push(entry),
            Err(_) if T::SKIPS_TORN_LINE && !line.ends_with(b"\n") => {}
            Err(error) => return Err(Error::damaged(file, format!("line {number} cannot be read: {error}"))),
        }
    }
    Ok(entries)
}

/// Appends one line under a lock, since shards share the file. A last line that was cut short is dropped first.
pub fn append_line<T: Line>(path: &Path, entry: &T) -> Result<()> {
    let append = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let mut file = File::options().read(true).append(true).create(true).open(path)?;
        file.lock()?;
        let mut stored = vec![0; file.metadata()?.len() as usize];
        file.read_exact_at(&mut stored, 0)?;
        let last_line = stored.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        let mut line = Vec::new();
        if serde_json::from_slice::<IgnoredAny>(without_mark(&stored[last_line..])).is_ok() {
            // The last line is whole, and an editor has only left off its line end.
            line.push(b'\n');
        } else {
            file.set_len(last_line as u64)?;
        }
        serde_json::to_writer(&mut line, entry)?;
        line.push(b'\n');
        // A write that fails half way, as on a full disk, is taken back.
        let size = file.metadata()?.len();
        file.write_all(&line).inspect_err(|_| drop(file.set_len(size)))?;
        file.sync_data()
    };
    append().map_err(|error| Error::unwritable(path, &error))
}

/// An editor on Windows may put a byte-order mark before the first line.
fn without_mark(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)
}
