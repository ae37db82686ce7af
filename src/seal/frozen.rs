//! A folder of items, a file for each track: `sealed/ID/`, or a scratch folder.

use std::fs::{self, File, Permissions};
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use tempfile::TempDir;

use super::Seal;
use super::draw::{Side, draw};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::prereg::Root;
use crate::store::{digest_file, write_file};
use crate::trial::Item;

pub struct Items {
    folder: PathBuf,
    _scratch: Option<TempDir>,
}

impl Items {
    pub(super) fn scratch() -> Result<Self> {
        let scratch = tempfile::Builder::new()
            .prefix("bench-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir();
        let scratch = scratch.map_err(|error| Error::unwritable(&std::env::temp_dir(), &error))?;
        Ok(Self {
            folder: scratch.path().to_owned(),
            _scratch: Some(scratch),
        })
    }

    pub(super) fn frozen(root: &Root, id: &str) -> Self {
        Self {
            folder: root.sealed().join(id),
            _scratch: None,
        }
    }

    /// A seal's frozen items. Those that are missing are drawn again, and must be the ones that were sealed.
    pub fn of(seal: &Seal) -> Result<Self> {
        let (root, id, snapshot) = (&seal.root, &seal.lock.id, &seal.lock.snapshot);
        let (frozen, plan) = (Self::frozen(root, id), snapshot.read_plan()?);
        for track in plan.tracks.iter().filter(|track| !frozen.file(&track.name).exists()) {
            let is_sealed = |hash: &String| {
                snapshot
                    .tracks
                    .get(&track.name)
                    .is_some_and(|drawn| drawn.items == *hash)
            };
            let theirs = track.items_from.as_ref().map(|source| Self::frozen(root, source));
            if let Some(theirs) =
                theirs.filter(|theirs| digest_file(&theirs.file(&track.name)).is_ok_and(|hash| is_sealed(&hash)))
            {
                frozen.take(&theirs, &track.name)?;
                continue;
            }
            let scratch = Self::scratch()?;
            if !is_sealed(&draw(root, &plan, track, Side::Sealed, &scratch.file(&track.name), &|e| e)?.items) {
                let problem =
                    "these frozen items are missing, and drawing them again gives others, as their source has changed";
                return Err(Error::damaged(&frozen.file(&track.name), problem));
            }
            frozen.take(&scratch, &track.name)?;
        }
        Ok(frozen)
    }

    /// Refuses frozen items that were edited. Missing ones are no fault: a fresh clone has none.
    pub(super) fn check(seal: &Seal) -> Result<()> {
        let frozen = Self::frozen(&seal.root, &seal.lock.id);
        for (track, drawn) in &seal.lock.snapshot.tracks {
            let file = frozen.file(track);
            if digest_file(&file).is_ok_and(|hash| hash != drawn.items) {
                let problem = "the seal is broken: these frozen items are not the ones that were sealed";
                let fix = "delete the file, and the sealed items are drawn again; or record a change with `bench seal --amend`";
                return Err(Error::Broken(Diagnostic::new(problem, fix).in_file(&file)));
            }
        }
        Ok(())
    }

    /// Copies a track's items here, readable by their owner only.
    pub(super) fn take(&self, from: &Self, track: &str) -> Result<()> {
        let private = fs::create_dir_all(&self.folder)
            .and_then(|()| fs::set_permissions(&self.folder, Permissions::from_mode(0o700)));
        private.map_err(|error| Error::unwritable(&self.folder, &error))?;
        write_file(&self.file(track), 0o600, |out| {
            io::copy(&mut File::open(from.file(track))?, out).map(drop)
        })
    }

    pub(super) fn file(&self, track: &str) -> PathBuf {
        self.folder.join(format!("{track}.jsonl"))
    }

    pub fn read(&self, track: &str) -> Result<impl Iterator<Item = Result<Item>> + use<>> {
        let file = self.file(track);
        let lines = BufReader::new(File::open(&file).map_err(|error| Diagnostic::unreadable(&file, &error))?).lines();
        Ok(lines.map(move |line| {
            let item = line.and_then(|line| Ok(serde_json::from_str(&line)?));
            item.map_err(|error| Error::damaged(&file, format!("these items cannot be read: {error}")))
        }))
    }
}
