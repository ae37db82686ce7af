//! Brings back frozen items that are missing, as they are in a fresh clone.

use super::draw::{Drawing, Side};
use super::items::Items;
use super::seal_file::SealFile;
use crate::error::{Error, Result};
use crate::prereg::Root;

/// A seal's frozen items. Those that are missing are drawn again, and must be the ones that were sealed.
pub fn restore_items(root: &Root, lock: &SealFile) -> Result<Items> {
    let frozen = Items::frozen(root, &lock.id);
    let plan = lock.snapshot.read_plan()?;
    for (track, sealed) in plan.tracks.iter().zip(lock.snapshot.tracks.values()) {
        if frozen.file(&track.name).exists() {
            continue;
        }
        if let Some(source) = &track.items_from {
            let theirs = Items::frozen(root, source);
            if theirs.has(&track.name, sealed) {
                frozen.take(&theirs, &track.name)?;
                continue;
            }
        }
        let scratch = Items::scratch()?;
        let drawing = Drawing {
            root,
            plan: &plan,
            track,
            into: &scratch,
            locate: &|mistake| mistake,
        };
        if drawing.draw(Side::Sealed)?.items != sealed.items {
            let problem = "these frozen items are missing, and their source has changed, so they cannot be drawn again";
            return Err(Error::damaged(&frozen.file(&track.name), problem));
        }
        frozen.take(&scratch, &track.name)?;
    }
    Ok(frozen)
}
