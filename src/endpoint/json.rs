//! Parses the JSON that an endpoint sent.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

/// Matches an escaped backslash or a whole surrogate pair, so as to step over them, or else half a pair.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(?<half>\\ud[89a-f][0-9a-f]{2})")
        .expect("the pattern is valid")
});

/// A reply that is cut in the middle of an emoji ends in half a surrogate pair, which is read as U+FFFD.
pub fn parse(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(text).or_else(|_| {
        let mended = ESCAPE.replace_all(text, |escape: &Captures| match escape.name("half") {
            Some(_) => char::REPLACEMENT_CHARACTER.to_string(),
            None => escape[0].to_owned(),
        });
        serde_json::from_str(&mended)
    })
}
