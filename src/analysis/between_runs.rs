//! One arm in a later run against itself in an earlier one.

use super::cells::Cells;
use super::column::Column;
use super::failed::is_lower_better;
use super::of_run::cell;
use super::sheet::Sheet;
use super::track::{Metric, TrackSummary};
use super::units::Unit;
use crate::journal::Run;
use crate::prereg::{Measure, Track};
use crate::stats::Methods;

/// The names that stand for the two runs in the numbers.
pub const BEFORE: &str = "before";
pub const AFTER: &str = "after";

/// One arm of a run, on the items that the run shares with another.
pub struct ArmInRun<'a> {
    pub run: &'a Run,
    pub track: usize,
    pub arm: usize,
    /// Places in the run's track, in the same order for both runs.
    pub items: &'a [usize],
}

/// The numbers of every metric that both runs have on one scale, as those of the two arms [`BEFORE`] and [`AFTER`].
pub fn between_runs(before: &ArmInRun<'_>, after: &ArmInRun<'_>) -> TrackSummary {
    let analysis = &after.run.plan.analysis;
    let methods = if analysis.approximate {
        Methods::Released
    } else {
        Methods::Current
    };
    let known_items = after.run.state.tracks[after.track].items();
    let cluster_of = |item: &usize| known_items[*item].and_then(|item| item.cluster);
    let groups = after.items.iter().map(|item| (cluster_of(item), None::<&str>));
    let sheet = Sheet::new(vec![BEFORE.to_owned(), AFTER.to_owned()], methods, groups);

    let track = after.plan();
    let mut summary = TrackSummary {
        n: after.items.len(),
        ..TrackSummary::default()
    };
    for (name, measure) in track.measures() {
        if !is_comparable(before.plan(), track, name, measure) {
            continue;
        }
        let column = Column::new(track, measure, |measure| cells(before, after, measure));
        let about = Metric {
            unit: Unit::of(name, column.scale()),
            is_score: matches!(measure, Measure::Score(_)),
            lower_is_better: is_lower_better(track, measure),
        };
        summary.add(&sheet, name, about, &column, &[(1, 0)], analysis.level);
    }
    summary
}

/// `name` and `measure` are those of the later track.
fn is_comparable(before: &Track, after: &Track, name: &str, measure: Measure) -> bool {
    match (before.measure(name), measure) {
        // The load on an endpoint differs between two runs, and so do their times.
        (None, _) | (_, Measure::Seconds) => false,
        (Some(earlier @ Measure::Score(old)), Measure::Score(new)) => {
            let scorers = [&before.metrics[old], &after.metrics[new]];
            // No judge compared the replies of one run with those of the other.
            if scorers.iter().any(|scorer| scorer.pairwise().is_some()) {
                return false;
            }
            if scorers.iter().any(|scorer| scorer.stores_confidence()) {
                // Such a figure is made from several metrics, which must all be there.
                return before.metrics.keys().eq(after.metrics.keys()) && scorers.iter().all(|s| s.stores_confidence());
            }
            after.metrics[new].is_reported() && before.scale(earlier) == after.scale(measure)
        }
        (Some(earlier), _) => earlier == measure,
    }
}

/// `measure` is one of the later track's.
fn cells(before: &ArmInRun<'_>, after: &ArmInRun<'_>, measure: Measure) -> Cells {
    let named = after.plan().measures().find(|(_, known)| *known == measure);
    let earlier = named.and_then(|(name, _)| before.plan().measure(name));
    let cells_of = |side: &ArmInRun<'_>, measure: Measure| {
        let items = side.items.iter();
        items
            .map(|item| cell(side.run, side.track, *item, side.arm, measure))
            .collect()
    };
    Cells {
        scale: after.plan().scale(measure),
        by_arm: vec![
            earlier.and_then(|earlier| cells_of(before, earlier)),
            cells_of(after, measure),
        ],
    }
}

impl ArmInRun<'_> {
    fn plan(&self) -> &Track {
        &self.run.plan.tracks[self.track]
    }
}
