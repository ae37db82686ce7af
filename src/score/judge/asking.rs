//! What every judge has in common: how a task becomes a request, and how a reply without a verdict becomes a void.

use crate::diagnostic::Diagnostic;
use crate::score::seat::Seat;
use crate::trial::{Cause, Item, Outcome, Reply, Request, Template, Void};

pub(super) fn default_endpoint() -> String {
    "judge".into()
}

pub(super) fn default_canary() -> bool {
    true
}

/// Where a reply comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Seat,
    /// `bench` made it up, so it has no fields but its text.
    MadeUp,
}

impl Origin {
    /// The whole reply, as a template reads it.
    pub fn view_of(self, seat: &Seat<'_>) -> minijinja::Value {
        match self {
            Self::Seat => seat.for_template(),
            Self::MadeUp => seat.stand_in_for_template(),
        }
    }

    /// Names a field that the template reads of the reply it calls `name`, if a real reply lacks it.
    pub fn missing_field(self, template: &Template, name: &str, seat: &Seat<'_>) -> Option<String> {
        if self == Self::MadeUp {
            return None;
        }
        let view = seat.to_json();
        let field = fields_read(template, name).find(|field| view.get(field).is_none())?;
        Some(format!(
            "it reads `{name}.{field}`, and the seat's reply has no field `{field}`"
        ))
    }
}

/// The fields that a template reads of the value it calls `name`.
pub(super) fn fields_read<'t>(template: &'t Template, name: &str) -> impl Iterator<Item = &'t str> {
    template.variables().filter_map(move |variable| {
        let mut steps = variable.split('.');
        if steps.next() == Some(name) { steps.next() } else { None }
    })
}

pub(super) fn check_is_blind(prompt: &Template) -> Result<(), Diagnostic> {
    if !prompt.reads("switches") {
        return Ok(());
    }
    let mistake = Diagnostic::new(
        "a judge is never told the switches",
        "remove `switches` from its prompt",
    );
    Err(mistake.under(["prompt"]))
}

pub(super) fn request(task: &str, last_line: &str, item: &Item) -> Request {
    let prompt = format!("{task}\n\nGive your reasons briefly. Then end with {last_line}.");
    Request::from_prompt(prompt).with_attachments(item.attachments())
}

/// The reminder is part of the prompt, and not a further turn, because a command may read the prompt alone.
pub(super) fn with_reminder(first: &Request, last_line: &str) -> Request {
    let prompt = format!(
        "{}\n\nAn earlier reply to this could not be read. Decide once, and end with {last_line}, \
         with nothing else on that line.",
        first.prompt
    );
    Request {
        seed: first.seed,
        ..Request::from_prompt(prompt).with_attachments(first.attachments().to_vec())
    }
}

/// The `score` that was read from what a judge `said`, or a void that says why there is no `wanted` line in it.
pub(super) fn outcome(score: Option<f64>, said: &Reply, wanted: &str) -> Outcome {
    let detail = match score {
        // What was cut off might have overturned the verdict.
        _ if said.cut_off => format!("it was cut off by its token limit; it said: {}", said.text),
        Some(score) => return Outcome::Score(score),
        None if said.text.is_empty() => "its reply was empty".to_owned(),
        None => format!("no single {wanted}; it said: {}", said.text),
    };
    Outcome::Void(Void::new(Cause::NoVerdict, detail))
}
