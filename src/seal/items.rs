//! A folder of items, with a file for each track. It is either `sealed/ID/` or a scratch folder.

use std::fs::{self, File, Permissions};
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use tempfile::TempDir;

use super::short_digest::short_digest;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::prereg::{Drawn, Root};
use crate::store::{create_ignored_folder, digest_file, write_file};
use crate::trial::Item;

pub struct Items {
    folder: PathBuf,
    _scratch: Option<TempDir>,
}

impl Items {
    /// An empty folder that is deleted when this is dropped.
    pub fn scratch() -> Result<Self> {
        let scratch = tempfile::Builder::new()
            .prefix("bench-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()
            .map_err(|error| Error::unwritable(&std::env::temp_dir(), &error))?;
        Ok(Self {
            folder: scratch.path().to_owned(),
            _scratch: Some(scratch),
        })
    }

    /// The frozen items of a prereg. A fresh clone has none of the files.
    pub fn frozen(root: &Root, id: &str) -> Self {
        Self {
            folder: root.sealed().join(id),
            _scratch: None,
        }
    }

    pub fn file(&self, track: &str) -> PathBuf {
        self.folder.join(format!("{track}.jsonl"))
    }

    /// Whether the track's file is here, and has exactly the items that `drawn` describes.
    pub fn has(&self, track: &str, drawn: &Drawn) -> bool {
        digest_file(&self.file(track)).is_ok_and(|hash| hash == drawn.items)
    }

    /// Has git ignore this folder, whatever the project's own `.gitignore` says.
    pub fn keep_out_of_git(&self) -> Result<()> {
        create_ignored_folder(&self.folder)
    }

    /// The default `choices` of a track. A private plan keeps them here, and only their digests in `drawn`.
    pub fn choices(&self, track: &str, drawn: &Drawn) -> Result<Vec<String>> {
        if drawn.choice_digests.is_empty() {
            return Ok(drawn.choices.clone());
        }
        let file = self.choices_file(track);
        let bytes = fs::read(&file).map_err(|error| Diagnostic::unreadable(&file, &error))?;
        let choices: Vec<String> = serde_json::from_slice(&bytes).unwrap_or_default();
        let digests: Vec<String> = choices.iter().map(|label| choice_digest(label)).collect();
        if digests != drawn.choice_digests {
            let problem = "these are not the `choices` that were sealed";
            let fix = "delete this file, and the next run finds them again in the question file";
            return Err(Error::Broken(Diagnostic::new(problem, fix).in_file(&file)));
        }
        Ok(choices)
    }

    pub(super) fn write_choices(&self, track: &str, choices: &[String]) -> Result<()> {
        write_file(&self.choices_file(track), 0o600, |out| {
            Ok(serde_json::to_writer(out, choices)?)
        })
    }

    fn choices_file(&self, track: &str) -> PathBuf {
        self.folder.join(format!("{track}.choices.json"))
    }

    /// Copies a track's items here, readable by their owner only.
    pub fn take(&self, from: &Self, track: &str) -> Result<()> {
        fs::create_dir_all(&self.folder)
            .and_then(|()| fs::set_permissions(&self.folder, Permissions::from_mode(0o700)))
            .map_err(|error| Error::unwritable(&self.folder, &error))?;
        if let Ok(choices) = fs::read(from.choices_file(track)) {
            write_file(&self.choices_file(track), 0o600, |out| out.write_all(&choices))?;
        }
        write_file(&self.file(track), 0o600, |out| {
            io::copy(&mut File::open(from.file(track))?, out).map(drop)
        })
    }

    pub fn read(&self, track: &str) -> Result<impl Iterator<Item = Result<Item>> + use<>> {
        let file = self.file(track);
        let opened = File::open(&file).map_err(|error| Diagnostic::unreadable(&file, &error))?;
        Ok(BufReader::new(opened).lines().map(move |line| {
            let item = line.and_then(|line| Ok(serde_json::from_str(&line)?));
            item.map_err(|error| Error::damaged(&file, format!("these items cannot be read: {error}")))
        }))
    }
}

pub(super) fn choice_digest(label: &str) -> String {
    format!("{:016x}", short_digest(label))
}
