//! Reads a judge's reply. Only a verdict that stands alone votes, so a notice or a quoted verdict has no vote.

use serde_json::Value;

/// Whether the judge passed the reply; `None` if it has no vote, or votes that disagree.
pub fn verdict(reply: &str) -> Option<bool> {
    unanimous(reply, "verdict", |vote| match vote {
        "correct" => Some(true),
        "incorrect" => Some(false),
        _ => None,
    })
}

/// The number after `SCORE:`, read by the same rules.
pub fn grade(reply: &str) -> Option<f64> {
    unanimous(reply, "score", |vote| {
        vote.parse().ok().filter(|grade: &f64| grade.is_finite())
    })
}

fn unanimous<T: PartialEq>(reply: &str, field: &str, read: impl Fn(&str) -> Option<T>) -> Option<T> {
    let (objects, prose) = split_json(reply);
    let mut votes = Vec::new();
    for object in &objects {
        json_votes(object, field, &mut votes);
    }
    let prose = prose.replace(['*', '_', '#', '`'], "").to_lowercase();
    votes.extend(pieces(&prose).filter_map(|piece| {
        let (label, vote) = piece.split_once(':')?;
        let label = label.trim();
        (label.strip_prefix("final").map_or(label, str::trim_start) == field).then(|| vote.trim().to_owned())
    }));
    let mut votes = votes.iter().filter_map(|vote| read(vote));
    let first = votes.next()?;
    votes.all(|vote| vote == first).then_some(first)
}

/// Splits into lines and sentences. A full stop inside a word or a number ends nothing.
fn pieces(prose: &str) -> impl Iterator<Item = &str> {
    prose.split(['\n', '\r']).flat_map(|line| {
        let stops = line.match_indices('.').map(|(at, _)| at);
        let stops = stops.filter(|at| line[at + 1..].chars().next().is_none_or(char::is_whitespace));
        stops
            .chain([line.len()])
            .scan(0, |start, stop| Some(&line[std::mem::replace(start, stop + 1)..stop]))
    })
}

/// The JSON objects in `text`, and the text around them.
fn split_json(mut text: &str) -> (Vec<Value>, String) {
    let (mut objects, mut prose) = (Vec::new(), String::new());
    while let Some(at) = text.find('{') {
        let mut values = serde_json::Deserializer::from_str(&text[at..]).into_iter();
        if let Some(Ok(object)) = values.next() {
            objects.push(object);
            prose.extend([&text[..at], "{}"]);
            text = &text[at + values.byte_offset()..];
        } else {
            prose.push_str(&text[..=at]);
            text = &text[at + 1..];
        }
    }
    (objects, prose + text)
}

fn json_votes(value: &Value, field: &str, votes: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            for (key, value) in fields {
                match value {
                    Value::String(vote) if key.eq_ignore_ascii_case(field) => votes.push(vote.trim().to_lowercase()),
                    Value::Number(vote) if key.eq_ignore_ascii_case(field) => votes.push(vote.to_string()),
                    inner => json_votes(inner, field, votes),
                }
            }
        }
        Value::Array(values) => values.iter().for_each(|inner| json_votes(inner, field, votes)),
        _ => {}
    }
}
