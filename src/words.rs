//! Small helpers for text that people read: counts, lists and shortened quotations.

use std::fmt;
use std::ops::Deref;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Serialize, Serializer};
use unicode_normalization::UnicodeNormalization;

/// Text for people inside a stored result. A later release may word it differently, so `verify` does not compare it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, JsonSchema)]
#[schemars(inline, description = "")]
pub struct Prose(String);

impl Serialize for Prose {
    /// Writes an ordinary JSON string, as a raw value. A formatter can tell raw values from all other strings, which
    /// is how `verify` finds the prose in a summary.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = serde_json::value::to_raw_value(&self.0).map_err(serde::ser::Error::custom)?;
        json.serialize(serializer)
    }
}

impl From<String> for Prose {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl From<&str> for Prose {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl Deref for Prose {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for Prose {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Prose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The first `chars` characters of `text`, with an ellipsis if there were more.
pub fn shorten(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// `text` in lower case and Unicode NFC, trimmed, with each run of white space as one space.
pub fn fold(text: &str) -> String {
    let text = text.split_whitespace().join(" ").to_lowercase();
    if text.is_ascii() {
        return text;
    }
    // A sigma's lower case depends on what follows it, which differs between a name and a sentence around it.
    text.replace('ς', "σ").nfc().collect()
}

/// The text with a capital first letter.
pub fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    let first = chars.next().into_iter().flat_map(char::to_uppercase);
    first.chain(chars).collect()
}

/// The first few of `names`, and how many more there are.
pub fn list(names: &[String], separator: &str) -> String {
    const SHOWN: usize = 6;
    // "And 1 more" would take as much room as the name that it hides.
    if names.len() <= SHOWN + 1 {
        return names.join(separator);
    }
    format!("{} and {} more", names[..SHOWN].join(separator), names.len() - SHOWN)
}

/// Every name, quoted: "`a`, `b` and `c`", or "none".
pub fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let names: Vec<String> = names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect();
    match names.as_slice() {
        [] => "none".to_owned(),
        [only] => only.clone(),
        [rest @ .., last] => format!("{} and {last}", rest.join(", ")),
    }
}

/// A share from 0 to 1 as `95%` or `97.5%`.
pub fn percent(share: f64) -> String {
    format!("{}%", (share * 1e5).round() / 1e3)
}

/// A number with its noun: `count(1319, "win|s")` gives `1,319 wins`. What follows the `|` is added in the plural.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number: u64 = number.try_into().unwrap_or(u64::MAX);
    let mut digits = number.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    let (stem, plural_ending) = noun.split_once('|').unwrap_or((noun, ""));
    let ending = if number == 1 { "" } else { plural_ending };
    format!("{digits} {stem}{ending}").trim_end().to_owned()
}
