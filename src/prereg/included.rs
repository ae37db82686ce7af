//! Values that a plan takes from a file, such as `system: {file: prompts/support.md}`.
//!
//! A sealed plan holds each such file's text beside its path. So a stored plan is read without any file, and the
//! types that a plan is read into see only the content.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::diagnostic::Diagnostic;
use crate::trial::Template;
use crate::yaml::{Document, Node};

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

#[derive(Clone, Copy)]
enum Content {
    Prompt,
    /// JSON or YAML.
    Data,
}

/// A value that is kept in a file.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FromFile {
    /// The file, relative to the root. Its text is sealed.
    pub file: String,
    /// A git branch, tag or commit. The file is read as it was committed there: once when the plan is sealed, and at
    /// each dev run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    /// Send a prompt as it is, without treating it as a template.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub raw: bool,
    /// Filled in when the prereg is loaded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub text: Option<String>,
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
                }
            }
        }
        Ok(all)
    }

    /// The file's content, as it would be written in the prereg itself.
    pub fn content(&self) -> Result<Node, Diagnostic> {
        let text = self.from.text.as_deref().unwrap_or_default();
        let file = Path::new(&self.from.file);
        let is_json = file
            .extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
        let value: Value = match self.content {
            Content::Prompt if self.from.raw => Template::source_that_prints(text).into(),
            Content::Prompt => {
                if let Err(mistake) = Template::compile(text) {
                    let fix = format!("{}; or add `raw: true` to send the file as it is", mistake.fix());
                    return Err(mistake.with_fix(fix).in_file(file));
                }
                text.into()
            }
            Content::Data if is_json => serde_json::from_str(text).map_err(|error| {
                Diagnostic::new(format!("this file is not valid JSON: {error}"), "correct it").in_file(file)
            })?,
            Content::Data => Document::parse(file, text.to_owned())?.root.to_json(),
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
