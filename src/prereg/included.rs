//! Values that a plan takes from a file, such as `system: {file: prompts/support.md}`.
//!
//! A sealed plan holds each such file's text beside its path. So a stored plan is read without any file, and the
//! types that a plan is read into see only the content.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::diagnostic::Diagnostic;
use crate::trial::{FromFile, Template};
use crate::yaml::{Document, Node, Shape};

/// The keys that accept a file. `*` stands for any name.
const PLACES: [(&[&str], Content); 9] = [
    (&["arms", "*", "system"], Content::Prompt),
    (&["arms", "*", "prompt"], Content::Prompt),
    (&["design", "prompt"], Content::Prompt),
    (&["tracks", "*", "suite", "score", "*", "prompt"], Content::Prompt),
    (&["tracks", "*", "score", "*", "prompt"], Content::Prompt),
    (&["arms", "*", "tools"], Content::Data),
    (&["endpoints", "*", "tools"], Content::Data),
    (&["tracks", "*", "suite", "score", "*", "schema"], Content::Data),
    (&["tracks", "*", "score", "*", "schema"], Content::Data),
];

#[derive(Clone, Copy, PartialEq)]
enum Content {
    Prompt,
    /// JSON or YAML.
    Data,
}

/// The keys that hold a prompt.
pub(super) fn places_of_prompts() -> impl Iterator<Item = &'static [&'static str]> {
    let prompts = PLACES.into_iter().filter(|(_, content)| *content == Content::Prompt);
    prompts.map(|(keys, _)| keys)
}

/// A place in a plan that names a file.
pub(super) struct Included {
    pub keys: Vec<String>,
    pub from: FromFile,
    content: Content,
}

impl Included {
    pub fn all_in(plan: &Node) -> Result<Vec<Self>, Diagnostic> {
        let mut all = Vec::new();
        for (pattern, content) in PLACES {
            for (keys, node) in plan.matching(pattern) {
                if node.get("file").is_some() {
                    let from = node.read().map_err(|e| e.under(&keys))?;
                    all.push(Self { keys, from, content });
                } else if content == Content::Prompt && matches!(node.shape, Shape::Map(_)) {
                    // YAML also reads `{{ question }}` as a mapping.
                    let fix = "put quotes around it, or write {file: PATH} to take the text from a file";
                    return Err(Diagnostic::new("this should be a text, not a mapping", fix).under(keys));
                }
            }
        }
        Ok(all)
    }

    /// The file's content, as it would be written in the prereg itself.
    pub fn content(&self) -> Result<Node, Diagnostic> {
        let text = self.from.text.as_deref().unwrap_or_default();
        let file = Path::new(&self.from.file);
        let value = match self.content {
            Content::Prompt if self.from.raw => Template::source_that_prints(text).into(),
            Content::Prompt => check_template(text).map_err(|e| e.in_file(file))?.into(),
            Content::Data => parse_data(file, text)?,
        };
        Ok(Node::from(&value))
    }

    /// Writes the path and the text at this place of a plan's values.
    pub fn store_in(&self, values: &mut Value) {
        let place = self.keys.iter().try_fold(values, |value, key| value.get_mut(key));
        if let Some(place) = place {
            *place = serde_json::json!(self.from);
        }
    }

    /// The text that a sealed plan has at this place, if it names the same file there.
    pub fn text_in(&self, sealed: &Value) -> Option<String> {
        let place = self.keys.iter().try_fold(sealed, |value, key| value.get(key))?;
        let sealed = FromFile::deserialize(place).ok()?;
        if sealed.file != self.from.file || sealed.at != self.from.at {
            return None;
        }
        sealed.text
    }
}

fn check_template(text: &str) -> Result<&str, Diagnostic> {
    if let Err(mistake) = Template::compile(text) {
        let fix = format!("{}; or add `raw: true` to send the file as it is", mistake.fix());
        return Err(mistake.with_fix(fix));
    }
    Ok(text)
}

fn parse_data(file: &Path, text: &str) -> Result<Value, Diagnostic> {
    let is_json = file
        .extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
    if !is_json {
        return Ok(Document::parse(file, text.to_owned())?.root.to_json());
    }
    serde_json::from_str(text)
        .map_err(|error| Diagnostic::new(format!("this file is not valid JSON: {error}"), "correct it").in_file(file))
}
