//! One trial of an item: what was sent, what came back, and how it was scored.

use std::rc::Rc;

use serde::Serialize;
use serde_json::json;

use super::texts::{TextId, Texts};
use super::turn::Turn;
use crate::analysis::Unit;
use crate::error::Result;
use crate::journal::{AnswerState, Run, Trial};
use crate::protocol::Transcript;
use crate::report::page::sentence;
use crate::report::tone::Tone;
use crate::score::{Scale, Scorer};
use crate::trial::{Item, Reply, Request};

#[derive(Default, Serialize)]
pub struct Side {
    arm: usize,
    repeat: usize,
    turns: Vec<Turn>,
    alerts: Vec<Alert>,
    extras: Vec<(&'static str, TextId)>,
    scores: Vec<Score>,
    request: Vec<Turn>,
}

#[derive(Serialize)]
struct Alert {
    label: &'static str,
    tone: Tone,
    text: Option<TextId>,
}

#[derive(Serialize)]
struct Score {
    label: String,
    tone: Tone,
    reason: Option<TextId>,
}

impl Side {
    pub fn new(run: &Run, trial: Trial, item: &Rc<Item>, with_scores: bool, texts: &mut Texts) -> Result<Self> {
        let transcript = Transcript::of(run, trial, item)?;
        let mut side = Self {
            arm: trial.arm,
            repeat: trial.repeat,
            ..Self::default()
        };
        if let Some(request) = &transcript.request {
            side.request = request_in_turns(request, texts);
        }
        side.add_replies(item, &transcript.replies, texts);
        if with_scores {
            side.add_scores(run, trial, &transcript.reasons, texts);
        }
        if run.state.tracks[trial.track].slot(trial) == AnswerState::Unasked {
            side.alert("not asked", Tone::Plain, None);
        }
        if let Some(why) = transcript.no_answer {
            side.alert("no answer", Tone::Wary, Some(texts.plain(&sentence(&why.to_string()))));
        }
        if let Some(note) = &transcript.note {
            side.alert("scorer's note", Tone::Plain, Some(texts.plain(note)));
        }
        if let Some((endpoint, void)) = &transcript.void {
            side.alert("void", Tone::Bad, Some(texts.plain(&format!("`{endpoint}` {void}"))));
        }
        Ok(side)
    }

    fn add_scores(&mut self, run: &Run, trial: Trial, reasons: &[(String, String)], texts: &mut Texts) {
        let marks = run.state.tracks[trial.track].marks(trial);
        for ((metric, scorer), mark) in run.plan.tracks[trial.track].metrics.iter().zip(marks) {
            let Some(score) = mark.score() else { continue };
            let reason = reasons.iter().find(|(judged, _)| judged == metric);
            let reason = reason.map(|(_, reason)| texts.prose(reason));
            self.scores.extend(Score::new(metric, scorer, score, reason));
        }
    }

    fn add_replies(&mut self, item: &Item, replies: &[Reply], texts: &mut Texts) {
        let users_turns = item.turns();
        for (turn, reply) in replies.iter().enumerate() {
            if let Some(said) = users_turns.get(turn) {
                self.turns.push(Turn::new("user", texts.plain(said)));
            }
            self.turns.push(Turn::of_reply(reply, texts));
        }
        if replies.iter().any(|reply| reply.cut_off) {
            self.alert("cut off", Tone::Wary, None);
        }
        let Some(last) = replies.last() else { return };
        if !last.reasoning.is_empty() {
            self.extras.push(("reasoning", texts.plain(&last.reasoning)));
        }
        if !last.fields.is_empty() {
            self.extras
                .push(("other fields of the reply", texts.value(&json!(last.fields))));
        }
    }

    fn alert(&mut self, label: &'static str, tone: Tone, text: Option<TextId>) {
        self.alerts.push(Alert { label, tone, text });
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
        Some(Self { label, tone, reason })
    }
}

/// The request's settings, and then its messages.
fn request_in_turns(request: &Request, texts: &mut Texts) -> Vec<Turn> {
    let mut lines = Vec::new();
    lines.extend(request.model.iter().map(|model| format!("model: {model}")));
    lines.extend(request.params.iter().map(|(key, value)| format!("{key}: {value}")));
    lines.extend(request.switches.iter().map(|(name, value)| format!("{name}={value}")));

    let mut turns = Vec::new();
    if !lines.is_empty() {
        turns.push(Turn::new("settings", texts.plain(&lines.join("\n"))));
    }
    if !request.tools().is_empty() {
        turns.push(Turn::new("tools", texts.value(&json!(request.tools()))));
    }
    if let Some(system) = &request.system {
        turns.push(Turn::new("system", texts.plain(system)));
    }
    for (message, parts) in request.turns() {
        turns.push(Turn::of_parts(&message.role, parts, texts));
    }
    turns
}
