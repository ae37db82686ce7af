//! The scores, verdicts and audit labels that stand beside a reply.

use std::collections::HashMap;

use serde::Serialize;

use super::texts::{TextId, Texts};
use crate::analysis::Unit;
use crate::error::Result;
use crate::journal::{Run, ScoreState, Trial};
use crate::protocol::Reason;
use crate::report::tone::Tone;
use crate::score::{LabelKind, Scale, Scorer};

#[derive(Serialize)]
pub struct Score {
    label: String,
    tone: Tone,
    reason: Option<TextId>,
    /// Whether it is also shown next to the arm's name. A verdict on one order of two replies is not.
    is_summary: bool,
}

/// Reads the scores of a complete run.
pub struct Scores<'a> {
    run: &'a Run,
    /// The audit's labels by item and arm. For a comparison, 1 is the better reply, -1 the worse, and 0 a tie.
    labels: HashMap<(usize, &'a str), f64>,
}

impl<'a> Scores<'a> {
    pub fn new(run: &'a Run) -> Self {
        let audit = &run.state.audit;
        let is_pairwise = run.plan.audit.is_some_and(|audit| audit.kind == LabelKind::Preference);
        let mut labels = HashMap::new();
        for (key, task) in audit.draw.iter().flat_map(|draw| &draw.tasks) {
            let Some(&label) = audit.labels.get(key) else { continue };
            for (place, arm) in task.arms.iter().enumerate() {
                let was_shown_as_b = is_pairwise && place == 1;
                labels.insert((task.item, arm.as_str()), if was_shown_as_b { -label } else { label });
            }
        }
        Self { run, labels }
    }

    /// `reasons` are the judges', by metric.
    pub fn of_trial(&self, trial: Trial, reasons: &[Reason], texts: &mut Texts) -> Result<Vec<Score>> {
        let marks = self.run.state.tracks[trial.track].marks(trial);
        let mut scores = Vec::new();
        for (index, (metric, scorer)) in self.run.plan.tracks[trial.track].metrics.iter().enumerate() {
            if scorer.pairwise().is_some() {
                scores.extend(self.verdicts(trial, index, texts)?);
            } else if let Some(score) = marks[index].score() {
                let reason = reasons.iter().find(|reason| reason.metric == *metric);
                let reason = reason.map(|reason| texts.prose(&reason.text));
                scores.extend(Score::new(metric, scorer, score, reason));
            }
        }
        scores.extend(self.audit_label(trial));
        Ok(scores)
    }

    /// The judge's verdicts when this trial's reply was shown first. The other order stands with the other arm.
    fn verdicts(&self, trial: Trial, metric: usize, texts: &mut Texts) -> Result<Vec<Score>> {
        let track = &self.run.plan.tracks[trial.track];
        let name = &track.metrics.keys()[metric];
        let mut verdicts = Vec::new();
        for (comparison, verdict) in self.run.state.tracks[trial.track].comparisons_of(trial, metric) {
            let ScoreState::Judged(score, at) = verdict else {
                continue;
            };
            let (outcome, tone) = preference(score);
            let rival = &track.arms[comparison.second].name;
            verdicts.push(Score {
                label: format!("{name}, as A against {rival}: {outcome}"),
                tone,
                reason: Some(texts.prose(&self.run.state.reply(at)?.text)),
                is_summary: false,
            });
        }
        Ok(verdicts)
    }

    fn audit_label(&self, trial: Trial) -> Option<Score> {
        let audit = self.run.plan.audit.filter(|audit| audit.track == trial.track)?;
        let arm = &self.run.plan.tracks[trial.track].arms[trial.arm].name;
        let label = *self.labels.get(&(trial.item, arm.as_str()))?;
        let (word, tone) = match audit.kind {
            LabelKind::Preference => preference(label),
            LabelKind::YesNo if label == 1.0 => ("yes", Tone::Good),
            LabelKind::YesNo => ("no", Tone::Bad),
        };
        Some(Score {
            label: format!("audit label: {word}"),
            tone,
            reason: None,
            is_summary: true,
        })
    }
}

fn preference(score: f64) -> (&'static str, Tone) {
    if score > 0.0 {
        ("better", Tone::Good)
    } else if score < 0.0 {
        ("worse", Tone::Bad)
    } else {
        ("tie", Tone::Plain)
    }
}

impl Score {
    /// None for what would only be noise beside a reply: a fault that it does not have, or a hidden mark.
    fn new(metric: &str, scorer: &Scorer, score: f64, reason: Option<TextId>) -> Option<Self> {
        let is_yes_no_fault = scorer.counts_faults() && scorer.scale() == Scale::YesNo;
        let figure = Unit::Number.value(score);
        let (label, tone) = if !scorer.is_reported() {
            return None;
        } else if scorer.stores_confidence() {
            (format!("{metric}: confidence {figure}"), Tone::Plain)
        } else if scorer.passes_or_fails_a_reply() && score == 1.0 {
            (format!("{metric}: yes"), Tone::Good)
        } else if scorer.passes_or_fails_a_reply() {
            (format!("{metric}: no"), Tone::Bad)
        } else if is_yes_no_fault && score == 0.0 {
            return None;
        } else if is_yes_no_fault {
            (metric.to_owned(), Tone::Bad)
        } else {
            (format!("{metric}: {figure}"), Tone::Plain)
        };
        Some(Self {
            label,
            tone,
            reason,
            is_summary: true,
        })
    }
}
