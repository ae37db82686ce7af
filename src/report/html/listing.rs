//! The order in which the page lists a track's items, and what its filters know of each.

use serde::Serialize;

use super::card::MOST_TRIALS_OF_AN_ITEM;
use super::outcomes::{self, Comparison};
use crate::analysis::{Measurements, Sheet};
use crate::journal::{AnswerState, Run};
use crate::summary::Summary;

/// The page has the text of so many items and trials. Its filters count the rest as well.
const MOST_ITEMS: usize = 20_000;
const MOST_TRIALS: usize = 200_000;

/// In the page's data, an item is named by its place in `order`.
#[derive(Serialize)]
pub struct Listing {
    #[serde(skip)]
    pub track: usize,
    /// The items that have been asked, by their places in the track.
    #[serde(skip)]
    order: Vec<(Rank, usize)>,
    /// How many of the first of those have their text on the page.
    #[serde(skip)]
    held: usize,
    name: String,
    arms: Vec<String>,
    repeats: usize,
    items: usize,
    strata: Vec<Stratum>,
    with_voids: Vec<usize>,
    comparisons: Vec<Comparison>,
}

#[derive(Serialize)]
struct Stratum {
    name: String,
    items: Vec<usize>,
}

/// Wins and losses rank alike, so that a list which is cut short does not show one side only.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Void,
    /// In the comparison that the page opens with.
    StandsOut,
    StandsOutElsewhere,
    Other,
}

/// A listing for each track of which something has been asked.
pub fn of_run(run: &Run, summary: &Summary) -> Vec<Listing> {
    let tracks = 0..run.plan.tracks.len();
    let mut listings: Vec<Listing> = tracks.map(|track| Listing::new(run, summary, track)).collect();
    listings.retain(|listing| listing.items > 0);

    let mut candidates = Vec::new();
    for (index, listing) in listings.iter().enumerate() {
        candidates.extend(listing.order.iter().map(|&(rank, item)| (rank, item, index)));
    }
    candidates.sort_unstable();
    let mut trials = 0;
    for (_, _, index) in candidates.into_iter().take(MOST_ITEMS) {
        let listing = &mut listings[index];
        trials += (listing.arms.len() * listing.repeats).min(MOST_TRIALS_OF_AN_ITEM);
        if trials > MOST_TRIALS {
            break;
        }
        listing.held += 1;
    }
    listings
}

impl Listing {
    fn new(run: &Run, summary: &Summary, track: usize) -> Self {
        let plan = &run.plan.tracks[track];
        let sheet = run.sheet(track);
        let mut comparisons = outcomes::of_track(run, track, &sheet, &summary.tracks[&plan.name]);
        let order = ranked(run, track, &comparisons);
        for comparison in &mut comparisons {
            comparison.outcomes = order.iter().map(|&(_, item)| comparison.outcomes[item]).collect();
        }
        let with_voids = order.partition_point(|&(rank, _)| rank == Rank::Void);
        Self {
            track,
            held: 0,
            name: plan.name.clone(),
            arms: plan.arms.iter().map(|arm| arm.name.clone()).collect(),
            repeats: plan.repeats,
            items: order.len(),
            strata: strata(&sheet, &order, run.state.tracks[track].items().len()),
            with_voids: (0..with_voids).collect(),
            comparisons,
            order,
        }
    }

    /// The items whose text the page has, by their places in the track.
    pub fn held(&self) -> impl ExactSizeIterator<Item = usize> {
        self.order[..self.held].iter().map(|&(_, item)| item)
    }
}

fn ranked(run: &Run, track: usize, comparisons: &[Comparison]) -> Vec<(Rank, usize)> {
    let state = &run.state.tracks[track];
    let mut order = Vec::new();
    for item in 0..state.items().len() {
        let trials = || state.trials_of(track, item);
        if trials().all(|trial| state.slot(trial) == AnswerState::Unasked) {
            continue;
        }
        let rank = if trials().any(|trial| state.void(trial).is_some()) {
            Rank::Void
        } else {
            match comparisons.iter().position(|comparison| comparison.stands_out(item)) {
                Some(0) => Rank::StandsOut,
                Some(_) => Rank::StandsOutElsewhere,
                None => Rank::Other,
            }
        };
        order.push((rank, item));
    }
    order.sort_unstable();
    order
}

/// The same strata as the tables have.
fn strata(sheet: &Sheet, order: &[(Rank, usize)], items_in_track: usize) -> Vec<Stratum> {
    let mut places = vec![None; items_in_track];
    for (place, &(_, item)) in order.iter().enumerate() {
        places[item] = Some(place);
    }
    let mut strata = Vec::new();
    for group in sheet.groups() {
        let Some(name) = group.stratum else { continue };
        let mut items: Vec<usize> = group.items.iter().filter_map(|&item| places[item]).collect();
        items.sort_unstable();
        let name = name.clone();
        strata.push(Stratum { name, items });
    }
    strata
}
