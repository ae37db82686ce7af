//! A plan with the items that it would ask today, before anything is frozen.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::record::Ledger;
use super::reserved::{asked_by_dev_runs, held_out_by_seals, not_fresh};
use super::run_list::{Entry, RunList};
use super::sealed::Seal;
use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::prereg::{Drawn, Edition, Prereg, Snapshot, Track};
use crate::seal::{DevLimits, Drawing, FreshDev, FrozenRows, IdentityIndex, Items, Source, Written, changed_rows};
use crate::store::digest_file;

/// Items that are drawn and not frozen. They are deleted when this is dropped.
pub struct Draft {
    pub snapshot: Snapshot,
    pub items: Items,
    /// By track, what only a new seal needs.
    written: IndexMap<String, Written>,
}

/// Which tracks of an amended plan keep their frozen items, provided that they are defined as before.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keeping {
    AllItems,
    /// The amendment makes a new plan. Its `fresh` tracks draw again, and those with `items_from` borrow again.
    SeededItems,
}

impl Draft {
    /// The dev cohorts, without any item that a seal in the root holds out.
    pub fn dev(prereg: &Prereg) -> Result<Self> {
        let Prereg { root, plan, .. } = prereg;
        let ledger = Ledger::new(root);
        let held_out = held_out_by_seals(&ledger)?;
        let mut for_fresh_tracks = None;
        if plan.tracks.iter().any(|track| track.fresh) {
            for_fresh_tracks = Some((asked_by_dev_runs(&ledger)?, not_fresh(&ledger, &plan.id)?));
        }
        Self::of(prereg, Edition::LATEST, |drawing| {
            let fresh = match &for_fresh_tracks {
                Some((asked_by_dev_runs, not_fresh)) if drawing.track.fresh => Some(FreshDev {
                    asked_by_dev_runs,
                    not_fresh,
                }),
                _ => None,
            };
            let limits = DevLimits {
                held_out: &held_out,
                frozen_ids: frozen_ids(prereg, drawing.track),
                fresh,
            };
            drawing.draw(&Source::Dev(limits), Vec::new())
        })
    }

    /// The cohorts that sealing would freeze now.
    pub fn held_out(prereg: &Prereg) -> Result<Self> {
        Self::after(prereg, None, Keeping::AllItems, Edition::LATEST)
    }

    /// A seal's own plan and frozen items.
    pub fn of_seal(seal: &Seal) -> Result<Self> {
        Ok(Self {
            snapshot: seal.lock.snapshot.clone(),
            items: seal.items()?,
            written: IndexMap::new(),
        })
    }

    /// The cohorts for an amendment of `old`.
    pub(super) fn after(prereg: &Prereg, old: Option<&Seal>, keeping: Keeping, edition: Edition) -> Result<Self> {
        let mut taken: Option<IdentityIndex> = None;
        Self::of(prereg, edition, |drawing| {
            let track = drawing.track;
            let may_keep = keeping == Keeping::AllItems || !track.fresh && track.items_from.is_none();
            if let Some(old) = old
                && may_keep
                && still_has_its_items(old, drawing)?
                && let Ok(items) = old.items()
            {
                return copy(drawing, old, &items);
            }
            if let Some(source) = &track.items_from {
                return borrow_items(drawing, source);
            }
            if !track.fresh {
                return drawing.draw(&Source::Seed, Vec::new());
            }
            let taken = match &mut taken {
                Some(taken) => taken,
                None => taken.insert(not_fresh(&Ledger::new(&prereg.root), &prereg.plan.id)?),
            };
            drawing.draw(&Source::Fresh(taken), Vec::new())
        })
    }

    fn of(
        prereg: &Prereg,
        edition: Edition,
        mut draw: impl FnMut(&Drawing<'_>) -> Result<(Drawn, Written)>,
    ) -> Result<Self> {
        let plan = &prereg.plan;
        let items = Items::scratch()?;
        let mut tracks = IndexMap::new();
        let mut written = IndexMap::new();
        for track in &plan.tracks {
            let (drawn, details) = draw(&Drawing {
                root: &prereg.root,
                plan,
                track,
                edition,
                into: &items,
                locate: &|mistake| prereg.locate(mistake),
            })?;
            tracks.insert(track.name.clone(), drawn);
            written.insert(track.name.clone(), details);
        }
        plan.check_size(tracks.values().map(|drawn| drawn.n))
            .map_err(|e| prereg.locate(e))?;
        let snapshot = Snapshot {
            tracks,
            plan: plan.values.clone(),
            edition,
        };
        Ok(Self {
            snapshot,
            items,
            written,
        })
    }

    /// How many fresh items a `fresh` track had to draw from. `None` once it is sealed.
    pub fn fresh_before(&self, track: &str) -> Option<usize> {
        self.written.get(track)?.fresh_before
    }

    pub(super) fn rows(&self) -> IndexMap<String, FrozenRows> {
        let with_rows = |(track, written): (&String, &Written)| Some((track.clone(), written.rows.clone()?));
        self.written.iter().filter_map(with_rows).collect()
    }

    /// Puts the identities of its items on record, where they outlive an amendment and a deleted run.
    pub(super) fn list_identities(&self, run_list: &mut RunList) -> Result<()> {
        for written in self.written.values().filter(|written| !written.identities.is_empty()) {
            run_list.add(Entry::Items {
                identities: written.identities.clone(),
            })?;
        }
        Ok(())
    }
}

/// Whether a track is defined as `old` sealed it, and its source still stands behind its frozen items.
///
/// A graph always does, since it is expected to grow. The first edition draws from any other source again.
fn still_has_its_items(old: &Seal, drawing: &Drawing<'_>) -> Result<bool> {
    let Drawing { root, plan, track, .. } = *drawing;
    let sealed = &old.lock.snapshot;
    let Some(drawn) = sealed.tracks.get(&track.name) else {
        return Ok(false);
    };
    if !sealed.deals_like(plan, &track.name) {
        return Ok(false);
    }
    if let Some(pool) = plan.design.file() {
        let today = digest_file(&root.path().join(pool)).ok();
        if drawn.files.get(pool.to_string_lossy().as_ref()) != today.as_ref() {
            return Ok(false);
        }
    }
    if is_on_a_graph(track) {
        return Ok(true);
    }
    let has_rows = old.lock.rows.contains_key(&track.name) && !drawing.edition.is_first();
    Ok(has_rows && !changed_rows(root, &old.lock)?.contains_key(&track.name))
}

/// Takes the items that a seal has frozen for the track of the same name.
fn copy(drawing: &Drawing<'_>, seal: &Seal, items: &Items) -> Result<(Drawn, Written)> {
    let name = &drawing.track.name;
    let theirs = &seal.lock.snapshot.tracks[name];
    let (mut drawn, mut written) = drawing.draw(&Source::Copy(items), items.choices(name, theirs)?)?;
    drawn.held_out_set = theirs.held_out_set.clone();
    written.rows = seal.lock.rows.get(name).cloned();
    Ok((drawn, written))
}

/// Takes the frozen items of the prereg that `items_from` names.
fn borrow_items(drawing: &Drawing<'_>, source_id: &str) -> Result<(Drawn, Written)> {
    let name = &drawing.track.name;
    let source = Prereg::load_in(drawing.root, &drawing.root.prereg(source_id)?)?;
    match Seal::open(&source)? {
        Some(seal) if seal.lock.snapshot.tracks.contains_key(name) => copy(drawing, &seal, &seal.items()?),
        _ => {
            let problem = format!("`{source_id}` has no frozen items yet");
            let mistake = Diagnostic::new(problem, format!("seal it first: bench seal {source_id}"));
            Err((drawing.locate)(mistake.under(["tracks", name, "items_from"])).into())
        }
    }
}

fn is_on_a_graph(track: &Track) -> bool {
    track.suite.as_ref().is_some_and(|suite| suite.graph().is_some())
}

fn frozen_ids(prereg: &Prereg, track: &Track) -> HashSet<String> {
    let mut ids = HashSet::new();
    if track.held_out_seed().is_none() || !is_on_a_graph(track) {
        return ids;
    }
    for id in [&prereg.plan.id].into_iter().chain(&track.items_from) {
        if let Ok(frozen) = Items::frozen(&prereg.root, id).read(&track.name) {
            ids.extend(frozen.flatten().map(|item| item.id().to_owned()));
        }
    }
    ids
}
