//! One trial of an item: what was sent, what came back, and how it was scored.

use std::rc::Rc;

use serde::Serialize;
use serde_json::json;

use super::scores::{Score, Scores};
use super::texts::{TextId, Texts};
use super::turn::Turn;
use crate::endpoint::{Endpoint, Kind};
use crate::error::Result;
use crate::journal::{AnswerState, Run, Trial};
use crate::protocol::Transcript;
use crate::report::page::sentence;
use crate::report::tone::Tone;
use crate::trial::{Fields, Item, Reply, Request};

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

impl Side {
    pub fn new(
        run: &Run,
        trial: Trial,
        item: &Rc<Item>,
        scores: Option<&Scores<'_>>,
        texts: &mut Texts,
    ) -> Result<Self> {
        let transcript = Transcript::of(run, trial, item)?;
        let mut side = Self {
            arm: trial.arm,
            repeat: trial.repeat,
            ..Self::default()
        };
        if let Some(request) = &transcript.request {
            let endpoint = &run.plan.tracks[trial.track].arms[trial.arm].endpoint;
            side.request = request_in_turns(request, &run.plan.endpoints[endpoint], texts);
        }
        side.add_replies(item, &transcript.replies, texts);
        if let Some(scores) = scores {
            side.scores = scores.of_trial(trial, &transcript.reasons, texts)?;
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

/// The request's settings, and then its messages.
fn request_in_turns(request: &Request, endpoint: &Endpoint, texts: &mut Texts) -> Vec<Turn> {
    let mut params = match &endpoint.kind {
        Kind::Openai(chat) | Kind::Anthropic(chat) => chat.params.clone(),
        Kind::Http(_) | Kind::Command(_) | Kind::Python(_) => Fields::new(),
    };
    params.extend(request.params.clone());
    let mut settings = vec![endpoint.describe(request.model.as_deref())];
    settings.extend(params.iter().map(|(key, value)| format!("{key}: {value}")));
    settings.extend(request.switches.iter().map(|(name, value)| format!("{name}={value}")));

    let mut turns = vec![Turn::new("sent to", texts.plain(&settings.join("\n")))];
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
