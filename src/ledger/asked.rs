//! Reads the identities of items back from stored runs and seals, where no run list has them.

use std::path::{Path, PathBuf};

use crate::journal::{AnswerState, Run, StoredPlan};
use crate::prereg::{Root, Snapshot};
use crate::seal::{Identities, SealFile, Shown, find_again};

/// A run that has a folder.
pub(super) struct StoredRun {
    /// As `ID/RUN`.
    pub name: String,
    pub stored: StoredPlan,
    folder: PathBuf,
}

impl StoredRun {
    /// A damaged run is left out. It is reported under its own prereg, and does not stop the others.
    pub fn all_of<'a>(root: &Root, id: &'a str) -> impl Iterator<Item = Self> + use<'a> {
        let results = root.results().join(id);
        let names = Root::list(&results).into_iter();
        names.filter_map(move |name| Self::read(id, &results.join(name)))
    }

    fn read(id: &str, folder: &Path) -> Option<Self> {
        let stored = StoredPlan::read(folder).ok()?;
        Some(Self {
            name: format!("{id}/{}", stored.run),
            stored,
            folder: folder.to_owned(),
        })
    }

    pub fn replay(&self) -> Option<Run> {
        Run::open(&self.folder, &[]).ok()
    }
}

/// The identities of the items of one track that a run has put to the seat.
///
/// With `planned`, the identities of all the track's items, it needs none of the run's text.
pub(super) fn asked_on(run: &Run, track: usize, planned: Option<&Identities>) -> Identities {
    let state = &run.state.tracks[track];
    let was_asked = |item: &usize| {
        let mut trials = state.trials_of(track, *item);
        trials.any(|trial| state.slot(trial) != AnswerState::Unasked)
    };
    let places = 0..state.items().len();
    if let Some(planned) = planned {
        let asked = places.zip(planned.iter()).filter(|(place, _)| was_asked(place));
        return asked.map(|(_, identity)| identity).collect();
    }
    let shown = Shown::on(&run.plan, &run.plan.tracks[track]);
    let items = places
        .filter(was_asked)
        .filter_map(|place| run.state.item(track, place).ok()?);
    items.map(|item| shown.identity(&item)).collect()
}

/// The identities of the items with this hash, from the frozen items of `id`, a new draw or a journal.
pub(super) fn recover_identities(root: &Root, id: &str, items_hash: &str) -> Option<Identities> {
    let track_in = |snapshot: &Snapshot| snapshot.tracks.values().position(|drawn| drawn.items == items_hash);
    let draw_again = |snapshot: &Snapshot, lock: Option<&SealFile>| {
        let plan = snapshot.read_plan().ok()?;
        let track = plan.tracks.get(track_in(snapshot)?)?;
        let rows = lock.and_then(|lock| lock.rows.get(&track.name));
        let items = find_again(root, snapshot, &plan, track, rows).ok()??;
        Shown::on(&plan, track).identities(&items, &track.name).ok()
    };
    if let Ok(Some((lock, _))) = SealFile::read(root, id)
        && let Some(found) = draw_again(&lock.snapshot, Some(&lock))
    {
        return Some(found);
    }
    let mut most_found: Option<Identities> = None;
    for run in StoredRun::all_of(root, id) {
        let Some(track) = track_in(&run.stored.snapshot) else {
            continue;
        };
        if let Some(found) = draw_again(&run.stored.snapshot, None) {
            return Some(found);
        }
        if let Some(run) = run.replay() {
            let asked = asked_on(&run, track, None);
            if asked.len() > most_found.as_ref().map_or(0, Identities::len) {
                most_found = Some(asked);
            }
        }
    }
    most_found
}
