//! A row for each trial that has been asked.

use std::io::{self, Write};

use indexmap::IndexSet;

use super::printable;
use crate::error::Result;
use crate::journal::{AnswerState, Run, Status, Text};
use crate::prereg::{FIXED_COLUMNS, Measure};
use crate::summary::Summary;
use crate::trial::Trial;

/// Scores are left blank unless the run is complete: a column of them is an accuracy in all but name.
pub fn write(run: &Run, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let mut metrics = IndexSet::new();
    for track in &run.plan.tracks {
        metrics.extend(track.metrics.keys().map(String::as_str));
    }
    metrics.extend(Measure::BUILT_IN.map(|(name, _)| name));
    let mut out = csv::Writer::from_writer(out);
    let [before, after] = FIXED_COLUMNS;
    out.write_record(before.iter().chain(&metrics).chain(after))?;

    let is_shown = |measure: &Measure| summary.status == Status::Complete || !matches!(measure, Measure::Score(_));
    for (index, (track, state)) in run.plan.tracks.iter().zip(&run.state.tracks).enumerate() {
        let measures: Vec<_> = metrics
            .iter()
            .map(|name| track.measure(name).filter(is_shown))
            .collect();
        for item in 0..state.items().len() {
            let mut asked = state
                .trials_of(index, item)
                .filter(|trial| state.slot(*trial) != AnswerState::Unasked);
            let Some(first) = asked.next() else { continue };
            let id = run.state.item_id(first).map_err(io::Error::other)?;
            for trial in [first].into_iter().chain(asked) {
                let repeat = (trial.repeat + 1).to_string();
                for name in [&track.name, &id, &track.arms[trial.arm].name, &repeat] {
                    out.write_field(inert(name))?;
                }
                for measure in &measures {
                    let value = measure.and_then(|measure| match measure {
                        Measure::Score(metric) if track.metrics[metric].pairwise().is_some() => {
                            state.against_first_arm(trial, metric)
                        }
                        _ => state.value(trial, measure),
                    });
                    out.write_field(value.map(|value| value.to_string()).unwrap_or_default())?;
                }
                let texts = reply_void_and_note(run, trial).map_err(io::Error::other)?;
                out.write_record(texts.map(|text| inert(&text.unwrap_or_default())))?;
            }
        }
    }
    out.flush()
}

fn reply_void_and_note(run: &Run, trial: Trial) -> Result<[Option<String>; 3]> {
    let state = &run.state.tracks[trial.track];
    let answer = state.answer(trial);
    let text = match answer {
        Some(answer) => run.state.text(answer.at)?,
        None => Text::default(),
    };
    let no_answer = answer.and_then(|answer| answer.no_answer);
    let void = state.void(trial).map(|at| run.state.void(at)).transpose()?;
    Ok([
        text.reply.map(|reply| reply.text),
        void.map(|(endpoint, void)| format!("{endpoint} {void}")),
        no_answer.map(|why| why.to_string()).or(text.note),
    ])
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
pub(super) fn inert(text: &str) -> String {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number {
        format!("'{}", printable(text))
    } else {
        printable(text)
    }
}
