//! A run's journal as sheets and columns.

use super::cells::{Cell, Cells};
use super::column::{Column, Measurements};
use super::judged;
use super::sheet::Sheet;
use crate::journal::{NoAnswer, Run, Trial};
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
        let sheet = Sheet::of_track(&self.plan, &self.stored.snapshot, &self.plan.tracks[track], groups);
        match self.looks() {
            Some(looks) => sheet.at_look(looks, track, looks.current()),
            None => sheet,
        }
    }

    fn looks(&self) -> Option<&Looks> {
        self.state.looks.as_ref()
    }

    fn column(&self, track: usize, measure: Measure) -> Column {
        let plan = &self.plan.tracks[track];
        let column = match measure {
            Measure::Score(metric) if plan.metrics[metric].pairwise().is_some() => {
                Column::Compared(judged::comparisons(self, track, metric))
            }
            _ => Column::new(plan, measure, |measure| cells(self, track, measure)),
        };
        match (self.plan.audit, &self.state.audit.draw) {
            (Some(audit), Some(draw)) if (audit.track, Measure::Score(audit.metric)) == (track, measure) => {
                Column::Audited {
                    judged: Box::new(column),
                    labelled: judged::labelled(self, audit, draw),
                }
            }
            _ => column,
        }
    }
}

fn cells(run: &Run, track: usize, measure: Measure) -> Cells {
    let plan = &run.plan.tracks[track];
    let items = run.state.tracks[track].items().len();
    let of_arm = |arm| {
        let mut cells = Vec::with_capacity(items);
        for item in 0..items {
            cells.push(cell(run, track, item, arm, measure)?);
        }
        Some(cells)
    };
    Cells {
        scale: plan.scale(measure),
        by_arm: (0..plan.arms.len()).map(of_arm).collect(),
    }
}

/// None if a trial was answered and did not report this measure.
pub(super) fn cell(run: &Run, track: usize, item: usize, arm: usize, measure: Measure) -> Option<Cell> {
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
        match (state.value(trial, measure), state.answer(trial)) {
            (None, Some(answer)) if is_lost_to_overrun(run, answer.no_answer, measure) => cell.add_overrun(),
            (None, Some(_)) if !matches!(measure, Measure::Score(_)) => return None,
            (value, _) => cell.add(value),
        }
    }
    Some(cell)
}

/// Under a seal of the first release, one overrun leaves its arm with no cost at all.
fn is_lost_to_overrun(run: &Run, no_answer: Option<NoAnswer>, measure: Measure) -> bool {
    no_answer == Some(NoAnswer::OverranTime) && measure.is_reported_by_seat() && !run.stored.snapshot.is_first_release()
}
