//! Checking a judge on labelled rows: which calls that takes, and what their verdicts come to.

use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::journal::{JudgeCheck, Mode, Run};
use crate::prereg::Calibration;
use crate::score::LabelledRow;
use crate::stats::judging::GradedRow;
use crate::store::digest_file;
use crate::trial::{CallId, Request};

/// A judge, with the rows that it is checked on.
pub struct Calibrating {
    pub calibration: Calibration,
    pub rows: Vec<LabelledRow>,
}

impl Calibrating {
    /// Reads the labels of each judge that an invocation in this mode checks.
    pub fn all(root: &Path, run: &Run, mode: Mode) -> Result<Vec<Self>> {
        let is_checked = |calibration: &&Calibration| match mode {
            Mode::Calibrate => true,
            Mode::AskAndJudge | Mode::JudgeOnly => !calibration.require.is_empty(),
            Mode::AskOnly | Mode::Label => false,
        };
        let checked = run.plan.calibrations.iter().filter(is_checked);
        checked.map(|calibration| Self::read(root, run, calibration)).collect()
    }

    fn read(root: &Path, run: &Run, calibration: &Calibration) -> Result<Self> {
        let track = &run.plan.tracks[calibration.track];
        let file = root.join(&calibration.labels);
        let sealed = &run.stored.snapshot.tracks[&track.name].files;
        if let Some(sealed) = sealed.get(calibration.labels.to_string_lossy().as_ref())
            && digest_file(&file).ok().as_ref() != Some(sealed)
        {
            let problem = format!(
                "these labels are missing, or are not those that run {} began with",
                run.name()
            );
            let mistake = Diagnostic::new(problem, "restore the file, from git or a backup");
            return Err(Error::Broken(mistake.in_file(&file)));
        }
        Ok(Self {
            calibration: calibration.clone(),
            rows: calibration.rows(root, track)?,
        })
    }

    /// The calls whose verdicts `check` does not have yet.
    pub fn calls(&self, check: Option<&JudgeCheck>) -> Vec<(CallId, Request)> {
        let Calibration { track, metric, .. } = self.calibration;
        let mut calls = Vec::new();
        for (row, labelled) in self.rows.iter().enumerate() {
            for (order, request) in labelled.requests.iter().enumerate() {
                if !check.is_some_and(|check| check.verdicts.contains_key(&(row, order))) {
                    let call = CallId::Calibrate {
                        track,
                        metric,
                        row,
                        order,
                    };
                    calls.push((call, request.clone()));
                }
            }
        }
        calls
    }

    /// Each row with its verdicts. `None` if one is missing.
    pub fn graded(&self, check: &JudgeCheck) -> Option<Vec<GradedRow>> {
        let graded = |(row, labelled): (usize, &LabelledRow)| {
            let verdict = |order| check.verdicts.get(&(row, order)).map(|(verdict, _)| *verdict);
            Some(GradedRow {
                label: labelled.label,
                lengths: labelled.replies.iter().map(|reply| reply.chars().count()).collect(),
                verdicts: (0..labelled.requests.len()).map(verdict).collect::<Option<_>>()?,
            })
        };
        self.rows.iter().enumerate().map(graded).collect()
    }
}
