//! A run's journal as sheets and columns.

use super::cells::{Cell, Cells};
use super::column::{Column, Measurements};
use super::sheet::Sheet;
use crate::journal::{AnswerState, Run, Trial};
use crate::looks::Looks;
use crate::prereg::Measure;

impl Measurements for Run {
    fn sheet(&self, track: usize) -> Sheet {
        let state = &self.state.tracks[track];
        let groups = state.items().iter().map(|item| {
            let cluster = item.and_then(|item| item.cluster);
            let stratum = item.and_then(|item| item.stratum);
            (cluster, stratum.map(|stratum| &state.strata[stratum as usize]))
        });
        Sheet::of_track(&self.plan, &self.stored.snapshot, &self.plan.tracks[track], groups)
    }

    fn looks(&self) -> Option<&Looks> {
        None
    }

    fn column(&self, track: usize, measure: Measure) -> Column {
        Column::new(&self.plan.tracks[track], measure, |measure| cells(self, track, measure))
    }
}

fn cells(run: &Run, track: usize, measure: Measure) -> Cells {
    let plan = &run.plan.tracks[track];
    let items = run.state.tracks[track].items().len();
    let of_arm = |arm| (0..items).map(|item| cell(run, track, item, arm, measure)).collect();
    Cells {
        scale: plan.scale(measure),
        by_arm: (0..plan.arms.len()).map(of_arm).collect(),
    }
}

/// None if a trial was answered and did not report this measure.
fn cell(run: &Run, track: usize, item: usize, arm: usize, measure: Measure) -> Option<Cell> {
    // The first release had no such metric, and its stored summaries must still follow from their journals.
    if measure == Measure::CutOff && run.state.is_all_first_format() {
        return None;
    }
    let state = &run.state.tracks[track];
    let mut cell = Cell::default();
    for repeat in 0..run.plan.tracks[track].repeats {
        let trial = Trial {
            track,
            item,
            arm,
            repeat,
        };
        let value = state.value(trial, measure);
        let is_answered = matches!(state.slot(trial), AnswerState::Answered(_));
        if value.is_none() && is_answered && !matches!(measure, Measure::Score(_)) {
            return None;
        }
        cell.add(value);
    }
    Some(cell)
}
