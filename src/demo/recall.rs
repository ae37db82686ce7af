//! A rule-based help desk for the exposure design, which believes whatever its notes say.
//!
//! Asked for a service's port, it repeats the first note that gives one. With no such note it is right half the time.

use serde_json::{Value, json};

use super::asked::Asked;
use crate::diagnostic::Diagnostic;
use crate::stats::Draw;

const PORTS: [(&str, &str); 2] = [("billing", "7010"), ("search", "9200")];

pub fn reply(request: &Value) -> Result<Value, Diagnostic> {
    let asked = Asked::read(request)?;
    let prompt = asked.prompt.trim().to_lowercase();
    let (notes, question) = prompt.rsplit_once('\n').unwrap_or(("", &prompt));
    let answer = port_asked_for(question, notes, asked.seed).unwrap_or("I do not know.");
    Ok(json!({"text": answer, "model": "rule-based recall"}))
}

fn port_asked_for<'a>(question: &str, notes: &'a str, seed: u64) -> Option<&'a str> {
    let (service, true_port) = PORTS.into_iter().find(|(service, _)| question.contains(service))?;
    if let Some(noted) = notes.lines().filter(|note| note.contains(service)).find_map(port_in) {
        return Some(noted);
    }
    let remembers = Draw::new("recall", seed, 0).chance(1, 2);
    remembers.then_some(true_port)
}

fn port_in(note: &str) -> Option<&str> {
    let (_, after) = note.split_once("port ")?;
    let digits = after.split(|c: char| !c.is_ascii_digit()).next()?;
    if digits.is_empty() { None } else { Some(digits) }
}
