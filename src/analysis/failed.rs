//! Which items an arm failed on: those where it missed the best score that the metric can give.

use super::column::Measurements;
use crate::journal::Run;
use crate::prereg::{Measure, Plan, Track};
use crate::stats::ItemResult;

/// The metric that stands for a track where none is named. A confidence is no mark of a good reply, so it is passed over.
pub fn first_metric(track: &Track) -> Option<Measure> {
    let mut scorers = track.metrics.values();
    let place = scorers.position(|scorer| scorer.is_reported() && !scorer.stores_confidence());
    place.map(Measure::Score)
}

/// The places of a track's arms other than the control, or of the control if it is asked alone.
pub fn arms_under_test(plan: &Plan, track: &Track) -> Vec<usize> {
    let control = plan.arms.keys().next();
    let is_tested = |arm: &usize| track.arms.len() == 1 || Some(&track.arms[*arm].name) != control;
    (0..track.arms.len()).filter(is_tested).collect()
}

pub fn is_lower_better(track: &Track, measure: Measure) -> bool {
    let Measure::Score(metric) = measure else { return true };
    track.metrics[metric].counts_faults()
}

/// The best value that one trial can have. `None` if there is no such value, as for a time or a confidence.
pub fn best_value(track: &Track, measure: Measure) -> Option<f64> {
    let limits = track.scale(measure).limits();
    let Measure::Score(metric) = measure else {
        return limits.map(|(low, _)| low);
    };
    let scorer = &track.metrics[metric];
    match limits {
        _ if scorer.stores_confidence() => None,
        Some((low, _)) if scorer.counts_faults() => Some(low),
        Some((_, high)) => Some(high),
        // A count of faults has no upper limit.
        None => scorer.counts_faults().then_some(0.0),
    }
}

/// The places of the items on which one of `arms` missed the best value in some repeat. A void is no failure.
///
/// Under `pairwise`, an arm fails where it loses to the first.
pub fn failed_items(run: &Run, track: usize, arms: &[usize], measure: Measure) -> Vec<usize> {
    if let Measure::Score(metric) = measure
        && run.plan.tracks[track].metrics[metric].pairwise().is_some()
    {
        return items_with_result(run, track, arms, measure, ItemResult::Loss);
    }
    let Some(best) = best_value(&run.plan.tracks[track], measure) else {
        return Vec::new();
    };
    let state = &run.state.tracks[track];
    let has_failed = |item: &usize| {
        let trials = state.trials_of(track, *item).filter(|trial| arms.contains(&trial.arm));
        let mut values = trials.filter_map(|trial| state.value(trial, measure));
        values.any(|value| value != best)
    };
    (0..state.items().len()).filter(has_failed).collect()
}

/// The places of the items on which one of `arms` had this result against the track's first arm.
pub fn items_with_result(run: &Run, track: usize, arms: &[usize], measure: Measure, wanted: ItemResult) -> Vec<usize> {
    let sheet = run.sheet(track);
    let column = run.column(track, measure);
    let mut items = Vec::new();
    for &arm in arms.iter().filter(|arm| **arm != 0) {
        let results = column.item_results(sheet.whole(), arm, 0).into_iter();
        items.extend(results.filter(|(_, result)| *result == wanted).map(|(item, _)| item));
    }
    items.sort_unstable();
    items.dedup();
    items
}
