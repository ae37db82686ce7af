//! A plan with the items that it would ask today, before anything is frozen.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;

use super::sealed::Seal;
use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::prereg::{Drawn, Edition, Prereg, Snapshot, Track};
use crate::seal::{Drawing, Items, Side};

/// Items that are drawn and not frozen. They are deleted when this is dropped.
pub struct Draft {
    pub snapshot: Snapshot,
    pub items: Items,
}

impl Draft {
    /// The dev cohorts. On a graph that has grown, today's draw may meet frozen items, and those are left out.
    pub fn dev(prereg: &Prereg) -> Result<Self> {
        Self::of(prereg, |drawing| {
            drawing.draw(Side::Dev(&frozen_ids(prereg, drawing.track)))
        })
    }

    /// The cohorts that sealing would freeze now.
    pub fn held_out(prereg: &Prereg) -> Result<Self> {
        Self::after(prereg, None)
    }

    /// The same for an amendment of `old`. A track that is defined as before keeps its items, however its graph has grown.
    pub(super) fn after(prereg: &Prereg, old: Option<&Seal>) -> Result<Self> {
        Self::of(prereg, |drawing| {
            let name = &drawing.track.name;
            if let Some(old) = old
                && is_on_a_graph(drawing.track)
                && old
                    .lock
                    .snapshot
                    .definition_of(name)
                    .draws_like(prereg.plan.definition_of(name))
                && let Ok(items) = old.items()
            {
                return drawing.copy(&items);
            }
            match &drawing.track.items_from {
                Some(source) => borrow_items(drawing, source),
                None => drawing.draw(Side::Sealed),
            }
        })
    }

    fn of(prereg: &Prereg, mut draw: impl FnMut(&Drawing<'_>) -> Result<Drawn>) -> Result<Self> {
        let plan = &prereg.plan;
        let items = Items::scratch()?;
        let mut tracks = IndexMap::new();
        for track in &plan.tracks {
            let drawing = Drawing {
                root: &prereg.root,
                plan,
                track,
                into: &items,
                locate: &|mistake| prereg.locate(mistake),
            };
            tracks.insert(track.name.clone(), draw(&drawing)?);
        }
        plan.check_size(tracks.values().map(|drawn| drawn.n))
            .map_err(|e| prereg.locate(e))?;
        let snapshot = Snapshot {
            tracks,
            plan: plan.values.clone(),
            edition: Edition::LATEST,
        };
        Ok(Self { snapshot, items })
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

/// Takes the frozen items of the prereg that `items_from` names.
fn borrow_items(drawing: &Drawing<'_>, source_id: &str) -> Result<Drawn> {
    let name = &drawing.track.name;
    let unsealed = || {
        let problem = format!("`{source_id}` has no frozen items yet");
        let mistake = Diagnostic::new(problem, format!("seal it first: bench seal {source_id}"));
        (drawing.locate)(mistake.under(["tracks", name, "items_from"]))
    };
    let source = Seal::open(&Prereg::load(&drawing.root.prereg(source_id)?)?)?.ok_or_else(unsealed)?;
    let theirs = source.lock.snapshot.tracks.get(name).ok_or_else(unsealed)?;
    let drawn = drawing.copy(&source.items()?)?;
    // The items are the other prereg's, so only its seal watches the question file.
    Ok(Drawn {
        files: BTreeMap::new(),
        held_out_set: theirs.held_out_set.clone(),
        ..drawn
    })
}
