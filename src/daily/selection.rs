//! Chooses the items, arms and metrics that `bench show` prints.

use itertools::Itertools;

use crate::analysis::{arms_under_test, best_value, failed_items, first_metric, is_lower_better, items_with_result};
use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::journal::{AnswerState, Run, Trial};
use crate::ledger::Seal;
use crate::prereg::{Measure, Track};
use crate::stats::ItemResult;
use crate::words::shorten;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Filter {
    /// Only the item with this id, with all of its text
    #[arg(long, value_name = "ID")]
    pub item: Option<String>,
    /// Only this arm. Wins and losses are shown with the control beside it
    #[arg(long, value_name = "NAME")]
    pub arm: Option<String>,
    /// Only this metric. It is also the one that `--only` reads, in place of the track's first
    #[arg(long, value_name = "NAME")]
    pub metric: Option<String>,
    /// Only the items with this outcome
    #[arg(long, value_enum, value_name = "OUTCOME")]
    pub only: Option<Only>,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Only {
    /// An arm did better than the control
    Win,
    /// An arm did worse than the control
    Loss,
    /// An arm other than the control missed the best score
    Failed,
    /// A call failed, so nothing was measured
    Void,
}

pub struct Selection<'a> {
    pub run: &'a Run,
    pub filter: &'a Filter,
    /// The run is sealed and has no result yet. Whoever saw its scores could choose when to stop it.
    pub hides_results: bool,
    pub(super) tracks: Vec<ChosenTrack>,
}

/// Everything is given by its place in the run.
pub(super) struct ChosenTrack {
    pub track: usize,
    pub items: Vec<usize>,
    pub arms: Vec<usize>,
}

impl<'a> Selection<'a> {
    /// A dev run has no seal.
    pub fn new(run: &'a Run, seal: Option<&Seal>, filter: &'a Filter) -> Result<Self> {
        check_names(run, filter)?;
        let hides_results = match seal {
            Some(seal) => !seal.is_complete(run)?,
            None => false,
        };
        let mut selection = Self {
            run,
            filter,
            hides_results,
            tracks: Vec::new(),
        };
        let mut has_found_item = false;
        for place in 0..run.plan.tracks.len() {
            let named_item = match &filter.item {
                Some(id) => Some(place_of(run, place, id.trim())?),
                None => None,
            };
            has_found_item |= matches!(named_item, Some(Some(_)));
            let Some(mut chosen) = selection.choose_on(place)? else {
                continue;
            };
            if let Some(named) = named_item {
                chosen.items.retain(|item| Some(*item) == named);
            }
            selection.tracks.push(chosen);
        }
        if let Some(id) = &filter.item
            && !has_found_item
        {
            let problem = format!("run {} has not asked an item `{}`", run.name(), shorten(id, 80));
            return Err(
                Diagnostic::new(problem, "leave out --item to see its items, or choose a run with --run").into(),
            );
        }
        Ok(selection)
    }

    /// How many items are chosen.
    pub fn size(&self) -> usize {
        self.tracks.iter().map(|track| track.items.len()).sum()
    }

    /// How many items the run has begun to ask.
    pub fn asked(&self) -> usize {
        let tracks = self.run.state.tracks.iter();
        tracks.map(|track| track.items().iter().flatten().count()).sum()
    }

    /// `None` if the track lacks the arm or the metric that the filter names.
    fn choose_on(&self, place: usize) -> Result<Option<ChosenTrack>> {
        let Self { run, filter, .. } = *self;
        let track = &run.plan.tracks[place];
        let named_arm = filter.arm.as_ref().map(|name| track.arm(name));
        let named_measure = filter.metric.as_ref().map(|name| track.measure(name));
        if named_arm == Some(None) || named_measure == Some(None) {
            return Ok(None);
        }
        let named_arm = named_arm.flatten();
        let measure = named_measure.flatten().or_else(|| first_metric(track));
        let tested_arms = named_arm.map_or_else(|| arms_under_test(&run.plan, track), |arm| vec![arm]);
        let mut arms = named_arm.map_or_else(|| (0..track.arms.len()).collect(), |arm| vec![arm]);

        let state = &run.state.tracks[place];
        let only = if self.hides_results {
            Some(Only::Void)
        } else {
            filter.only
        };
        let items = match (only, measure) {
            (None, _) => items_with_trial(run, place, &arms, |trial| state.slot(trial) != AnswerState::Unasked),
            (Some(Only::Void), _) => items_with_trial(run, place, &arms, |trial| state.void(trial).is_some()),
            (Some(Only::Failed | Only::Win | Only::Loss), None) => Vec::new(),
            (Some(Only::Failed), Some(measure)) => {
                check_can_fail(track, measure, filter)?;
                failed_items(run, place, &tested_arms, measure)
            }
            (Some(only @ (Only::Win | Only::Loss)), Some(measure)) => {
                arms = [0].into_iter().chain(arms).dedup().collect();
                let wants_higher = (only == Only::Win) != is_lower_better(track, measure);
                let wanted = if wants_higher {
                    ItemResult::Win
                } else {
                    ItemResult::Loss
                };
                items_with_result(run, place, &tested_arms, measure, wanted)
            }
        };
        Ok(Some(ChosenTrack {
            track: place,
            items,
            arms,
        }))
    }
}

fn check_names(run: &Run, filter: &Filter) -> Result<()> {
    let tracks = &run.plan.tracks;
    if let Some(arm) = &filter.arm {
        if !run.plan.arms.contains_key(arm) {
            return Err(Diagnostic::unknown("arm", arm, run.plan.arms.keys()).into());
        }
        let is_control = tracks.iter().all(|track| track.arm(arm).is_none_or(|place| place == 0));
        if is_control && matches!(filter.only, Some(Only::Win | Only::Loss)) {
            let problem = format!("`{arm}` is the control, which wins and losses are counted against");
            return Err(Diagnostic::new(problem, "name another arm, or leave out --arm").into());
        }
    }
    if let Some(metric) = &filter.metric
        && tracks.iter().all(|track| track.measure(metric).is_none())
    {
        let known = tracks.iter().flat_map(Track::measures).map(|(name, _)| name).unique();
        return Err(Diagnostic::unknown("metric", metric, known).into());
    }
    Ok(())
}

fn check_can_fail(track: &Track, measure: Measure, filter: &Filter) -> Result<()> {
    match &filter.metric {
        Some(metric) if best_value(track, measure).is_none() => {
            let problem = format!("`{metric}` has no best score, so no reply can be said to fail it");
            Err(Diagnostic::new(problem, "name another metric, or use --only loss").into())
        }
        _ => Ok(()),
    }
}

fn items_with_trial(run: &Run, track: usize, arms: &[usize], is_wanted: impl Fn(Trial) -> bool) -> Vec<usize> {
    let state = &run.state.tracks[track];
    let has_one = |item: &usize| {
        let mut trials = state.trials_of(track, *item);
        trials.any(|trial| arms.contains(&trial.arm) && is_wanted(trial))
    };
    (0..state.items().len()).filter(has_one).collect()
}

fn place_of(run: &Run, track: usize, id: &str) -> Result<Option<usize>> {
    for item in run.state.tracks[track].items().iter().positions(Option::is_some) {
        if id_at(run, track, item)? == id {
            return Ok(Some(item));
        }
    }
    Ok(None)
}

pub(super) fn id_at(run: &Run, track: usize, item: usize) -> Result<String> {
    run.state.item_id(Trial {
        track,
        item,
        arm: 0,
        repeat: 0,
    })
}
