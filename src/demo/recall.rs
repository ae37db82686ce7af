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
    let answer = PORTS
        .iter()
        .find(|(service, _)| question.contains(service))
        .and_then(|&(service, port)| {
            let noted = notes.lines().filter(|note| note.contains(service)).find_map(port_in);
            noted.or(Draw::new("recall", asked.seed, 0).chance(1, 2).then_some(port))
        });
    Ok(json!({"text": answer.unwrap_or("I do not know."), "model": "rule-based recall"}))
}

fn port_in(note: &str) -> Option<&str> {
    note.split_once("port ")?
        .1
        .split(|c: char| !c.is_ascii_digit())
        .next()
        .filter(|digits| !digits.is_empty())
}
