//! The texts of a batch of items. Each is stored once, however many arms, repeats and requests have it.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use super::prose;
use crate::report::printable;
use crate::words::count;

/// A text's place among its batch's texts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct TextId(usize);

#[derive(Default)]
pub struct Texts {
    /// Each text, and whether it may be Markdown.
    all: IndexMap<String, bool>,
    bytes: usize,
}

#[derive(Serialize)]
pub struct ShownText {
    raw: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    html: Option<String>,
}

impl Texts {
    pub fn plain(&mut self, text: &str) -> TextId {
        let place = self.all.get_index_of(text).unwrap_or_else(|| {
            self.bytes += text.len();
            self.all.insert_full(text.to_owned(), false).0
        });
        TextId(place)
    }

    /// What a model wrote, which the page renders as Markdown.
    pub fn prose(&mut self, text: &str) -> TextId {
        let id = self.plain(text);
        self.all[id.0] = true;
        id
    }

    /// A text as it is, and any other value as JSON.
    pub fn value(&mut self, value: &Value) -> TextId {
        const LONGEST_ON_ONE_LINE: usize = 80;
        if let Value::String(text) = value {
            return self.plain(text);
        }
        let json = value.to_string();
        if json.len() <= LONGEST_ON_ONE_LINE {
            self.plain(&json)
        } else {
            self.plain(&format!("{value:#}"))
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// In characters.
    pub fn longest(&self) -> usize {
        self.all
            .keys()
            .map(|text| text.chars().count())
            .max()
            .unwrap_or_default()
    }

    /// Every text in the order of their ids, with at most `most_chars` of its characters.
    pub fn shown(&self, most_chars: usize) -> Vec<ShownText> {
        let show = |(text, &is_prose): (&String, &bool)| {
            let raw = printable(&without_middle(text, most_chars));
            let html = if is_prose { prose::render(&raw) } else { None };
            ShownText { raw, html }
        };
        self.all.iter().map(show).collect()
    }
}

/// Both ends are kept, since a reply's answer and a judge's verdict come last.
fn without_middle(text: &str, most_chars: usize) -> Cow<'_, str> {
    let chars = text.chars().count();
    if chars <= most_chars {
        return text.into();
    }
    let left_out = chars - most_chars;
    let start: String = text.chars().take(most_chars / 2).collect();
    let end: String = text.chars().skip(most_chars / 2 + left_out).collect();
    format!("{start} … [{} left out] … {end}", count(left_out, "character|s")).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_keeps_its_start_and_its_end() {
        assert_eq!(without_middle("éabcdefghü", 4), "éa … [6 characters left out] … hü");
        assert_eq!(without_middle("éabü", 4), "éabü");
    }

    #[test]
    fn equal_texts_share_an_id() {
        let mut texts = Texts::default();
        let first = texts.plain("**8**");
        assert_ne!(texts.plain("9"), first);
        assert_eq!(texts.prose("**8**"), first);
        assert_eq!(texts.bytes(), 6);
    }
}
