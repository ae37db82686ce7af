//! A row for each trial that has been asked.

use std::io::{self, Write};

use indexmap::IndexSet;

use super::printable;
use crate::journal::{AnswerState, Run, Status};
use crate::prereg::{FIXED_COLUMNS, Measure};
use crate::summary::Summary;

/// Scores are left blank unless the run is complete: a column of them is an accuracy in all but name.
pub fn write(run: &Run, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let (plan, log) = (&run.plan, &run.state);
    let scores = plan
        .tracks
        .iter()
        .flat_map(|track| track.metrics.keys().map(String::as_str));
    let metrics: IndexSet<&str> = scores.chain(Measure::BUILT_IN.map(|(name, _)| name)).collect();
    let mut out = csv::Writer::from_writer(out);
    let [before, after] = FIXED_COLUMNS;
    out.write_record(before.iter().chain(&metrics).chain(after))?;
    for (index, (track, trials)) in plan.tracks.iter().zip(&log.tracks).enumerate() {
        let measures: Vec<Option<Measure>> = metrics.iter().map(|name| track.measure(name)).collect();
        for place in 0..trials.items().len() {
            let Some(item) = log.item(index, place).map_err(io::Error::other)? else {
                continue;
            };
            for trial in trials
                .trials_of(index, place)
                .filter(|trial| trials.slot(*trial) != AnswerState::Unasked)
            {
                for field in [
                    track.name.as_str(),
                    item.id(),
                    &track.arms[trial.arm].name,
                    &(trial.repeat + 1).to_string(),
                ] {
                    out.write_field(inert(field))?;
                }
                for measure in &measures {
                    let shown = measure
                        .filter(|measure| summary.status == Status::Complete || !matches!(measure, Measure::Score(_)));
                    out.write_field(
                        shown
                            .and_then(|measure| trials.value(trial, measure))
                            .map(|value| value.to_string())
                            .unwrap_or_default(),
                    )?;
                }
                let answered = if let AnswerState::Answered(answer) = trials.slot(trial) {
                    Some(log.answered(&answer).map_err(io::Error::other)?)
                } else {
                    None
                };
                let void = trials
                    .void(trial)
                    .map(|at| log.failed(at))
                    .transpose()
                    .map_err(io::Error::other)?;
                let (reply, note) = answered
                    .map(|answered| (answered.reply, answered.no_answer.or(answered.note)))
                    .unwrap_or_default();
                let void = void.map(|failed| format!("{} {}", failed.endpoint, failed.void));
                out.write_record(
                    [reply.map(|reply| reply.text), void, note].map(|text| inert(&text.unwrap_or_default())),
                )?;
            }
        }
    }
    out.flush()
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn inert(text: &str) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && !text.parse::<f64>().is_ok_and(f64::is_finite);
    if is_formula {
        format!("'{}", printable(text))
    } else {
        printable(text)
    }
}
