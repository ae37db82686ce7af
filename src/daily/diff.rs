//! `bench diff`: what changed between two runs, and how each arm did against itself.

use std::collections::HashMap;

use itertools::Itertools;
use serde::Serialize;

use super::changes::{Change, Setup};
use crate::analysis::{AFTER, ArmInRun, BEFORE, TrackSummary, Unit, between_runs};
use crate::error::Result;
use crate::journal::Run;
use crate::ledger::{KnownItem, same_items};

#[derive(Serialize)]
pub struct RunDiff {
    pub changes: Vec<Change>,
    pub pairs: Vec<ArmChange>,
}

/// One arm on one metric, in the second run against the first.
#[derive(Serialize)]
pub struct ArmChange {
    pub track: String,
    pub arm: String,
    pub metric: String,
    /// The items that both runs measured.
    pub n: usize,
    pub diff: f64,
    pub lower: Option<f64>,
    pub upper: Option<f64>,
    /// Items with a higher value in the second run.
    pub wins: usize,
    pub losses: usize,
    /// The arm's figure in each run, on the shared items.
    #[serde(skip)]
    pub figures: [f64; 2],
    #[serde(skip)]
    pub unit: Unit,
    #[serde(skip)]
    pub is_score: bool,
}

impl RunDiff {
    /// Both runs are complete.
    pub fn between(before: &Run, after: &Run) -> Result<Self> {
        let mut pairs = Vec::new();
        for (later_place, later) in after.plan.tracks.iter().enumerate() {
            let same_track = before
                .plan
                .tracks
                .iter()
                .find_position(|track| track.name == later.name);
            let Some((earlier_place, earlier)) = same_track else {
                continue;
            };
            let (earlier_items, later_items) = shared_items(before, earlier_place, after, later_place)?;
            if later_items.is_empty() {
                continue;
            }
            for (later_arm, arm) in later.arms.iter().enumerate() {
                let Some(earlier_arm) = earlier.arm(&arm.name) else {
                    continue;
                };
                let numbers = between_runs(
                    &ArmInRun {
                        run: before,
                        track: earlier_place,
                        arm: earlier_arm,
                        items: &earlier_items,
                    },
                    &ArmInRun {
                        run: after,
                        track: later_place,
                        arm: later_arm,
                        items: &later_items,
                    },
                );
                pairs.extend(ArmChange::all_in(&numbers, &later.name, &arm.name));
            }
        }
        Ok(Self {
            changes: Setup::of(after).changes_since(&Setup::of(before)),
            pairs,
        })
    }
}

impl ArmChange {
    fn all_in(summary: &TrackSummary, track: &str, arm: &str) -> Vec<Self> {
        let Some(numbers) = &summary.numbers else {
            return Vec::new();
        };
        let changes = numbers.pairs.iter().filter_map(|pair| {
            let figure_in = |run: &str| Some(numbers.arms.get(run)?.get(&pair.metric)?.mean);
            let about = &summary.metrics[&pair.metric];
            Some(Self {
                track: track.to_owned(),
                arm: arm.to_owned(),
                metric: pair.metric.clone(),
                n: pair.n,
                diff: pair.diff,
                lower: pair.lower,
                upper: pair.upper,
                wins: pair.wins,
                losses: pair.losses,
                figures: [figure_in(BEFORE)?, figure_in(AFTER)?],
                unit: about.unit,
                is_score: about.is_score,
            })
        });
        changes.collect()
    }
}

/// The places, in each of the two tracks, of the items that both asked.
fn shared_items(before: &Run, earlier: usize, after: &Run, later: usize) -> Result<(Vec<usize>, Vec<usize>)> {
    if before.state.require_text().is_err() || after.state.require_text().is_err() {
        // Without a private run's folder, its ids are all that is known of its items.
        let later_places: HashMap<String, usize> = ids(after, later)?.into_iter().collect();
        let earlier_ids = ids(before, earlier)?.into_iter();
        return Ok(earlier_ids
            .filter_map(|(id, place)| Some((place, *later_places.get(&id)?)))
            .unzip());
    }
    let earlier_items = KnownItem::in_run(before, earlier, asked_places(before, earlier))?;
    let later_items = KnownItem::in_run(after, later, asked_places(after, later))?;
    let found = earlier_items.iter().zip(same_items(&earlier_items, &later_items));
    Ok(found.filter_map(|(item, same)| Some((item.place, same?.place))).unzip())
}

/// A run that stopped early has not asked all of its items.
fn asked_places(run: &Run, track: usize) -> impl Iterator<Item = usize> {
    let state = &run.state.tracks[track];
    let is_asked = move |item: &usize| state.trials_of(track, *item).any(|trial| state.is_settled(trial));
    (0..state.items().len()).filter(is_asked)
}

fn ids(run: &Run, track: usize) -> Result<Vec<(String, usize)>> {
    let with_id = |item| Ok((super::selection::id_at(run, track, item)?, item));
    asked_places(run, track).map(with_id).collect()
}
