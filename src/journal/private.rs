//! The text of a private run. Each journal has a file of the same name in the run's `private/` folder.
//!
//! That file's first line holds a random key, and each later line holds one record's text. The journal keeps only a
//! digest that is made with the key, so that nobody who lacks the folder can test a guess at a short reply.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::record::Text;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::store::{Stored, copy_file, create_ignored_folder};

pub(super) const FOLDER: &str = "private";

/// The first line of a text file is far shorter than this.
const LONGEST_FIRST_LINE: u64 = 4096;

/// Where a record's text is in the text file, in bytes, and its digest.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Reference {
    start: u64,
    len: u32,
    digest: String,
}

/// The first line of a text file.
#[derive(Serialize, Deserialize)]
pub(super) struct Key {
    format: u64,
    #[serde(default)]
    key: String,
}

/// A text file that is open for reading.
pub(super) struct TextFile {
    path: PathBuf,
    file: File,
    size: u64,
    key: Key,
}

/// Where the text of `RUN/journal/NAME` is kept if the run is private.
pub fn text_file_of(journal: &Path) -> PathBuf {
    let run = journal.ancestors().nth(2).unwrap_or(Path::new(""));
    run.join(FOLDER).join(journal.file_name().unwrap_or_default())
}

/// Copies the text file of the journal `source` to where the journal `target` keeps its own.
///
/// A text file only ever grows, so nothing is copied if the source has none, or the target already has as much.
pub fn copy_private_text(source: &Path, target: &Path) -> Result<()> {
    let source = text_file_of(source);
    let target = text_file_of(target);
    let size = |file: &Path| file.metadata().map_or(0, |found| found.len());
    if size(&source) > size(&target)
        && let Some(folder) = target.parent()
    {
        create_ignored_folder(folder)?;
        copy_file(&source, &target)?;
    }
    Ok(())
}

/// The error for a command that needs text which is not on this machine.
pub(super) fn missing(text_file: &Path) -> Error {
    let folder = text_file.parent().unwrap_or(text_file);
    let problem = if folder.is_dir() {
        let name = text_file.file_name().unwrap_or_default().display();
        format!("this command needs the run's text, and this private folder lacks its file {name}")
    } else {
        "this command needs the run's text, and the private folder that holds it is not here".to_owned()
    };
    let fix = "copy the folder from the machine that made the run, or give the command there: git never has it";
    Error::Unfinished(Diagnostic::new(problem, fix).in_file(folder))
}

impl Key {
    pub fn random() -> io::Result<Self> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes)?;
        Ok(Self {
            format: Stored::PrivateText.latest_format(),
            key: hex::encode(bytes),
        })
    }

    pub fn digest(&self, bytes: &[u8]) -> String {
        hex::encode(Sha256::new().chain_update(&self.key).chain_update(bytes).finalize())
    }

    /// The reference to `json`, which will be written at byte `start` of the text file.
    pub fn refer_to(&self, json: &[u8], start: u64) -> Reference {
        Reference {
            start,
            len: json.len() as u32,
            digest: self.digest(json),
        }
    }
}

impl TextFile {
    pub fn open(path: PathBuf) -> Result<Self> {
        let unreadable = |error| Error::unreadable(&path, &error);
        let file = match File::open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(missing(&path)),
            opened => opened.map_err(unreadable)?,
        };
        let size = file.metadata().map_err(unreadable)?.len();
        let mut first_line = Vec::new();
        let mut start = BufReader::new((&file).take(LONGEST_FIRST_LINE));
        start.read_until(b'\n', &mut first_line).map_err(unreadable)?;
        let key: Key = serde_json::from_slice(&first_line).map_err(|_| edited(&path, "its first line"))?;
        Stored::PrivateText.check_format(&path, key.format)?;
        Ok(Self { path, file, size, key })
    }

    /// Reads one record's text, and checks it against the journal's digest.
    pub fn read(&self, reference: &Reference) -> Result<Text> {
        let edited = || edited(&self.path, &format!("the text at byte {}", reference.start));
        if reference.start.saturating_add(reference.len.into()) > self.size {
            return Err(edited());
        }
        let mut json = vec![0; reference.len as usize];
        let read = self.file.read_exact_at(&mut json, reference.start);
        read.map_err(|error| Error::unreadable(&self.path, &error))?;
        if self.key.digest(&json) != reference.digest {
            return Err(edited());
        }
        serde_json::from_slice(&json).map_err(|_| edited())
    }

    /// Whether the file reached that far when it was opened. One that is being written may have grown since.
    pub fn reaches(&self, reference: &Reference) -> bool {
        reference.start < self.size
    }
}

fn edited(file: &Path, part: &str) -> Error {
    let problem = format!("this private text was changed: {part} does not match the journal");
    let fix = "restore the file from a backup, or remove the private folder: the run's numbers do not need it";
    Error::Broken(Diagnostic::new(problem, fix).in_file(file))
}
