//! Brings back frozen items that are missing, as they are in a fresh clone.

use std::collections::HashMap;

use super::draw::Drawing;
use super::items::{Items, choice_digest};
use super::rows::FrozenRows;
use super::seal_file::SealFile;
use super::source::Source;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::prereg::{Drawn, Edition, Plan, Root, Snapshot, Track};

/// A seal's frozen items. Those that are missing are drawn again, and must be the ones that were sealed.
pub fn restore_items(root: &Root, lock: &SealFile) -> Result<Items> {
    let frozen = Items::frozen(root, &lock.id);
    let plan = lock.snapshot.read_plan()?;
    if plan.private {
        frozen.keep_out_of_git()?;
    }
    for track in &plan.tracks {
        let name = &track.name;
        if !frozen.file(name).exists() {
            let Some(found) = find_again(root, &lock.snapshot, &plan, track, lock.rows.get(name))? else {
                return Err(lost(&frozen, name, "these frozen items are missing"));
            };
            frozen.take(&found, name)?;
        }
        if let Some(drawn) = lock.snapshot.tracks.get(name)
            && frozen.choices(name, drawn).is_err()
        {
            restore_choices(root, track, drawn, &frozen)?;
        }
    }
    Ok(frozen)
}

/// A folder that has exactly the items which `snapshot` sealed for a track. `None` if their source now gives others.
pub fn find_again(
    root: &Root,
    snapshot: &Snapshot,
    plan: &Plan,
    track: &Track,
    rows: Option<&FrozenRows>,
) -> Result<Option<Items>> {
    let Some(sealed) = snapshot.tracks.get(&track.name) else {
        return Ok(None);
    };
    for id in [&plan.id].into_iter().chain(&track.items_from) {
        let frozen = Items::frozen(root, id);
        if frozen.has(&track.name, sealed) {
            return Ok(Some(frozen));
        }
    }
    let scratch = Items::scratch()?;
    // Questions whose rows are not on record were drawn by the first edition, if only for the prereg that lent them.
    let edition = if rows.is_some() {
        snapshot.edition
    } else {
        Edition::First
    };
    let drawing = Drawing {
        root,
        plan,
        track,
        edition,
        into: &scratch,
        locate: &|mistake| mistake,
    };
    let written = drawing.write_unchecked(&rows.map_or(Source::Seed, Source::Rows))?;
    Ok((written.hash == sealed.items).then_some(scratch))
}

/// Finds a private plan's default `choices` among the answers of its question file, by their digests.
fn restore_choices(root: &Root, track: &Track, drawn: &Drawn, frozen: &Items) -> Result<()> {
    let mut by_digest = HashMap::new();
    if let Some(suite) = &track.suite {
        let answers = suite.choices(root.path())?;
        by_digest.extend(answers.into_iter().map(|label| (choice_digest(&label), label)));
    }
    let labels = drawn.choice_digests.iter().map(|digest| by_digest.remove(digest));
    match labels.collect::<Option<Vec<_>>>() {
        Some(choices) => frozen.write_choices(&track.name, &choices),
        None => Err(lost(
            frozen,
            &track.name,
            "the frozen `choices` of these items are missing",
        )),
    }
}

fn lost(frozen: &Items, track: &str, what: &str) -> Error {
    let problem = format!("{what}, and their source has changed, so they cannot be drawn again");
    let fix = "copy this folder from the machine that sealed the plan, or put the source back as it was then";
    Error::Broken(Diagnostic::new(problem, fix).in_file(&frozen.file(track)))
}
