//! Hashes files. Within one command, a file is read again only if it has changed.

use std::collections::BTreeMap;
use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use sha2::{Digest, Sha256};

/// A run looks at the files under test several times, and they may be a model's weights. `status` looks at a file
/// once for each prereg that names it.
static KNOWN: Mutex<BTreeMap<Version, String>> = Mutex::new(BTreeMap::new());

/// One version of a file. The system sets the time of change at every write, and no program can set it back.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Version {
    device: u64,
    inode: u64,
    size: u64,
    /// Since the Unix epoch.
    changed: Duration,
}

impl Version {
    fn of(file: &Metadata) -> Self {
        Self {
            device: file.dev(),
            inode: file.ino(),
            size: file.size(),
            changed: Duration::new(file.ctime().unsigned_abs(), file.ctime_nsec() as u32),
        }
    }

    /// Whether a write from now on would get a later time. A file system's clock moves in steps, so a file that was
    /// written a moment ago could be written again under the same time.
    fn is_settled(self) -> bool {
        let keeps_whole_seconds = self.changed.subsec_nanos() == 0;
        let step = Duration::from_millis(if keeps_whole_seconds { 2_000 } else { 20 });
        SystemTime::UNIX_EPOCH
            .elapsed()
            .is_ok_and(|now| now > self.changed + step)
    }
}

/// SHA-256 of a file with CRLF read as LF, since git changes line ends between machines.
pub fn digest_file(file: &Path) -> io::Result<String> {
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let version = Version::of(&file.metadata()?);
    if let Some(digest) = known().get(&version) {
        return Ok(digest.clone());
    }
    let is_settled = version.is_settled();
    let digest = digest_lines(File::open(file)?)?;
    if is_settled {
        known().insert(version, digest.clone());
    }
    Ok(digest)
}

fn digest_lines(content: impl Read) -> io::Result<String> {
    // A model's weights may have no line end for gigabytes, so a long line is read in pieces.
    const PIECE: u64 = 1 << 20;
    let mut reader = BufReader::with_capacity(1 << 16, content);
    let mut hash = Sha256::new();
    let mut line = Vec::new();
    while reader.by_ref().take(PIECE).read_until(b'\n', &mut line)? > 0 {
        if line.ends_with(b"\r\n") {
            line.remove(line.len() - 2);
        }
        // A carriage return at the end of a piece waits for the next byte, which may be a line feed.
        let ready = line.len() - usize::from(line.ends_with(b"\r"));
        hash.update(&line[..ready]);
        line.drain(..ready);
    }
    Ok(hex::encode(hash.chain_update(line).finalize()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_end_that_is_split_between_two_pieces_is_still_one_line_feed() {
        let long_line = "x".repeat((1 << 20) - 1);
        let digest = digest_lines(format!("{long_line}\r\na\rb\r").as_bytes()).unwrap();
        assert_eq!(digest, hex::encode(Sha256::digest(format!("{long_line}\na\rb\r"))));
    }

    #[test]
    fn a_file_that_is_rewritten_at_once_with_the_same_size_gets_a_new_digest() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for content in ["one", "two", "six"] {
            std::fs::write(&file, content).unwrap();
            assert_eq!(digest_file(file.path()).unwrap(), hex::encode(Sha256::digest(content)));
        }
    }
}
