//! A judge's `labels`, and what `require` asks of it there.

use std::path::{Path, PathBuf};

use super::condition::{Bound, Op, read_amount, split_comparison};
use super::track::Track;
use crate::diagnostic::Diagnostic;
use crate::score::{Judging, LabelKind, LabelledRow};
use crate::stats::judging::Statistic;
use crate::suite::{Suite, labelled_rows};

/// How one judge is checked.
#[derive(Clone, Debug)]
pub struct Calibration {
    pub track: usize,
    pub metric: usize,
    pub kind: LabelKind,
    /// Relative to the root.
    pub labels: PathBuf,
    /// If there are any, every run checks the judge before it calls the seat.
    pub require: Vec<Requirement>,
}

/// `STATISTIC OP NUMBER`, such as `agreement_lower > 80%`.
#[derive(Clone, Debug)]
pub struct Requirement {
    pub text: String,
    pub statistic: Statistic,
    pub bound: Bound,
    pub op: Op,
    /// A proportion, where the text has per cent or points.
    pub threshold: f64,
}

const ENDINGS: [(&str, Bound); 3] = [
    ("", Bound::Estimate),
    ("_lower", Bound::Lower),
    ("_upper", Bound::Upper),
];

impl Calibration {
    /// `None` for a judge that has no `labels`.
    pub(super) fn new(track: usize, metric: usize, judging: Judging<'_>) -> Result<Option<Self>, Diagnostic> {
        let Some(labels) = judging.labels() else {
            if judging.require().is_empty() {
                return Ok(None);
            }
            let problem = "`require` is checked on labelled replies, and this judge has none";
            return Err(Diagnostic::new(problem, "add `labels: FILE`").under(["require"]));
        };
        let kind = judging.label_kind();
        let mut require = Vec::new();
        for (index, text) in judging.require().iter().enumerate() {
            require.push(Requirement::new(text, kind).map_err(|e| e.under([index]).under(["require"]))?);
        }
        Ok(Some(Self {
            track,
            metric,
            kind,
            labels: labels.to_owned(),
            require,
        }))
    }

    /// Reads the labels, and fills in the judge's prompt for each row. `track` is the one at [`Self::track`].
    pub fn rows(&self, root: &Path, track: &Track) -> Result<Vec<LabelledRow>, Diagnostic> {
        let judging = track.metrics[self.metric].judge();
        let judging = judging.expect("only a judge has labels");
        let questions = track.suite.as_ref().and_then(Suite::questions);
        let attach = questions.and_then(|questions| questions.attach.as_deref());
        labelled_rows(root, &self.labels, attach, judging)
    }
}

impl Requirement {
    fn new(text: &str, kind: LabelKind) -> Result<Self, Diagnostic> {
        let Some((name, op, number)) = split_comparison(text) else {
            let fix = "write STATISTIC OP NUMBER, such as `agreement_lower > 80%`";
            return Err(Diagnostic::new("this is not a requirement", fix));
        };
        let (statistic, bound) = statistic_named(&name, kind)?;
        let Some((threshold, has_unit)) = read_amount(&number) else {
            let problem = format!("`{number}` is not a number");
            return Err(Diagnostic::new(problem, "write one such as 80% or 0.4"));
        };
        if statistic == Statistic::Kappa && has_unit {
            let problem = "kappa is not in `pp` or `%`";
            return Err(Diagnostic::new(problem, "write a plain number, such as 0.4"));
        }
        if statistic != Statistic::Kappa && !has_unit && threshold != 0.0 {
            let problem = format!("`{number}` needs its unit");
            return Err(Diagnostic::new(problem, "write a share as 80%, and a bias as 10pp"));
        }
        if threshold.abs() > 1.0 {
            let problem = format!("`{}` can never be {number}", statistic.name());
            return Err(Diagnostic::new(problem, "write a share up to 100%, or a kappa up to 1"));
        }
        Ok(Self {
            text: text.to_owned(),
            statistic,
            bound,
            op,
            threshold,
        })
    }
}

fn statistic_named(name: &str, kind: LabelKind) -> Result<(Statistic, Bound), Diagnostic> {
    let statistics = match kind {
        LabelKind::YesNo => Statistic::OF_REPLIES,
        LabelKind::Preference => Statistic::OF_PAIRS,
    };
    let known = || itertools::iproduct!(statistics, ENDINGS);
    let spelling = |statistic: Statistic, ending: &str| format!("{}{ending}", statistic.name());
    match known().find(|(statistic, (ending, _))| spelling(*statistic, ending) == name) {
        Some((statistic, (_, bound))) => Ok((statistic, bound)),
        None => {
            let names = known().map(|(statistic, (ending, _))| spelling(statistic, ending));
            Err(Diagnostic::unknown("statistic of this judge", name, names))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_requirement_is_read_with_its_bound_and_unit() {
        let found = Requirement::new("length_bias_wrong_upper ≤ 25pp", LabelKind::YesNo).unwrap();
        assert_eq!(
            (found.statistic, found.bound, found.op, found.threshold),
            (Statistic::LengthBiasWrong, Bound::Upper, Op::AtMost, 0.25)
        );
    }

    #[test]
    fn a_mistake_in_a_requirement_is_named() {
        for (text, said) in [
            ("agreement_lower", "not a requirement"),
            ("agreement_lower > 0.8", "needs its unit"),
            ("kappa_lower > 40%", "not in `pp` or `%`"),
            ("kappa > 40", "can never be 40"),
            ("agreement > most", "not a number"),
            ("consistency > 80%", "no statistic of this judge"),
        ] {
            let mistake = Requirement::new(text, LabelKind::YesNo).unwrap_err();
            assert!(mistake.problem().contains(said), "{text}: {mistake}");
        }
    }
}
