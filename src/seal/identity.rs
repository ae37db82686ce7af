//! What makes two items the same question: the values that the seat is shown, apart from case and spacing.
//!
//! An item's id, its file and the names of its columns play no part. An identity holds only digests, so it can be
//! committed for a private plan.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

use super::items::Items;
use super::short_digest::short_digest;
use crate::error::Result;
use crate::prereg::{Plan, Track};
use crate::table::column_name;
use crate::trial::Item;
use crate::trial::column::{HISTORY, ID, QUESTION, TURNS};

/// The digest of each shown value, in rising order. There is always at least one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Identity(Box<[u64]>);

impl Identity {
    pub(super) fn new(mut values: Vec<u64>) -> Self {
        values.sort_unstable();
        Self(values.into())
    }

    pub(super) fn values(&self) -> &[u64] {
        &self.0
    }

    /// Whether the two are one question. One of them may show the seat more columns.
    pub fn matches(&self, other: &Self) -> bool {
        self.is_within(other) || other.is_within(self)
    }

    /// Whether each of its values is among the other's. A value that is here twice must be there twice.
    pub(super) fn is_within(&self, other: &Self) -> bool {
        let mut theirs = other.0.iter();
        self.0.iter().all(|value| theirs.contains(value))
    }
}

/// The identities of a track's items, in order.
///
/// They are one string, which keeps half a million of them small: a space stands between two items, and a `+` between
/// the digests of one item.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Identities(String);

impl Identities {
    pub fn push(&mut self, identity: &Identity) {
        for (place, value) in identity.0.iter().enumerate() {
            if !self.0.is_empty() {
                self.0.push(if place == 0 { ' ' } else { '+' });
            }
            self.0 += &hex::encode(value.to_be_bytes());
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Identity> {
        // An edited list has another digest, so no seal takes it for its own.
        let read = |digits: &str| u64::from_str_radix(digits, 16).unwrap_or_default();
        let items = self.0.split_ascii_whitespace();
        items.map(move |item| Identity::new(item.split('+').map(read).collect()))
    }

    pub fn len(&self) -> usize {
        self.0.split_ascii_whitespace().count()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Names this list in a lock and in a run list.
    pub fn digest(&self) -> String {
        hex::encode(Sha256::digest(&self.0))
    }
}

impl Extend<Identity> for Identities {
    fn extend<I: IntoIterator<Item = Identity>>(&mut self, identities: I) {
        for identity in identities {
            self.push(&identity);
        }
    }
}

impl FromIterator<Identity> for Identities {
    fn from_iter<I: IntoIterator<Item = Identity>>(identities: I) -> Self {
        let mut all = Self::default();
        all.extend(identities);
        all
    }
}

/// What the arms of a track show the seat of an item.
pub struct Shown {
    /// What their templates read, such as `question` or `question.stem`.
    variables: BTreeSet<String>,
}

impl Shown {
    pub fn on(plan: &Plan, track: &Track) -> Self {
        if !plan.design.is_paired() {
            // What such a design adds to a question changes with its seed, and does not make the question new.
            return Self::reading([QUESTION]);
        }
        let templates = track.arms.iter().flat_map(|arm| plan.arms[&arm.name].templates());
        Self::reading(templates.flat_map(|(_, template)| template.variables()))
    }

    fn reading<'a>(variables: impl IntoIterator<Item = &'a str>) -> Self {
        Self {
            variables: variables.into_iter().map(str::to_owned).collect(),
        }
    }

    pub fn identities(&self, items: &Items, track: &str) -> Result<Identities> {
        items.read(track)?.map_ok(|item| self.identity(&item)).collect()
    }

    pub fn identity(&self, item: &Item) -> Identity {
        let mut texts = self.texts(item);
        texts.retain(|text| !text.is_empty());
        if texts.is_empty() {
            // The seat is shown no column, or only the id. The other columns are then all that tells items apart.
            let others = item.columns.iter().filter(|(name, _)| *name != ID);
            texts.extend(others.map(|(_, value)| plain_text(value)));
        }
        if texts.is_empty() {
            texts.push(item.id().to_owned());
        }
        Identity::new(texts.iter().map(|text| short_digest(text)).collect())
    }

    fn texts(&self, item: &Item) -> Vec<String> {
        let mut by_path = BTreeMap::new();
        for variable in &self.variables {
            if let Some((path, value)) = value_read(item, variable) {
                add_fields(path, value, &mut by_path);
            }
        }
        by_path.remove(ID);
        // A conversation counts as a whole. Its `question` is only its last turn, which may be "Thanks".
        if let Some(turns) = item.columns.get(TURNS) {
            by_path.insert(QUESTION.to_owned(), plain_text(turns));
        }
        if let Some(Value::Array(history)) = item.columns.get(HISTORY) {
            let contents = history.iter().map(|turn| plain_text(&turn["content"]));
            by_path.insert(HISTORY.to_owned(), joined(contents));
        }
        let attachments = item.attachments().into_iter().map(|attachment| attachment.sha256);
        by_path.into_values().chain(attachments).collect()
    }
}

/// The value that a template's variable reads, and its path. `options.items` reads all of `options`.
fn value_read<'a>(item: &'a Item, variable: &str) -> Option<(String, &'a Value)> {
    let mut keys = variable.split('.');
    let name = keys.next()?;
    let mut path = if item.columns.contains_key(name) {
        name.to_owned()
    } else {
        column_name(name)
    };
    let mut value = item.columns.get(&path)?;
    for key in keys {
        let Some(inner) = value.get(key) else { break };
        path = format!("{path}.{key}");
        value = inner;
    }
    Some((path, value))
}

/// Each field of an object is a value of its own, as a column is. A list is one value, because its order matters.
fn add_fields(path: String, value: &Value, by_path: &mut BTreeMap<String, String>) {
    if let Value::Object(fields) = value {
        for (key, inner) in fields {
            add_fields(format!("{path}.{key}"), inner, by_path);
        }
    } else {
        by_path.insert(path, plain_text(value));
    }
}

fn plain_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => folded(text),
        Value::Bool(_) | Value::Number(_) => folded(&value.to_string()),
        Value::Array(entries) => joined(entries.iter().map(plain_text)),
        Value::Object(fields) => joined(fields.values().map(plain_text).sorted()),
    }
}

/// A folded text has no line break, so one can stand between the entries of a list.
fn joined(mut texts: impl Iterator<Item = String>) -> String {
    texts.join("\n")
}

/// The text in lower case. A space is kept only where it parts two words or numbers, as in `1 23`.
///
/// Stored identities depend on this, so it must not change, as the folding in scorers may.
fn folded(text: &str) -> String {
    let lower = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        // Going through upper case first makes `ß` the same as `ss`.
        text.to_uppercase().to_lowercase().nfc().collect()
    };
    let mut folded = String::with_capacity(lower.len());
    for word in lower.split_whitespace() {
        if folded.ends_with(char::is_alphanumeric) && word.starts_with(char::is_alphanumeric) {
            folded.push(' ');
        }
        folded.push_str(word);
    }
    folded
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn identity(variables: &[&str], columns: Value) -> Identity {
        Shown::reading(variables.iter().copied()).identity(&serde_json::from_value(columns).unwrap())
    }

    fn question(text: &str) -> Identity {
        identity(&["question"], json!({"question": text}))
    }

    #[test]
    fn case_spacing_and_unicode_form_make_no_new_question() {
        assert_eq!(question("What is 1 + 7?"), question(" what  is\n1+7 ?"));
        assert_eq!(question("Caf\u{e9} Straße"), question("CAFE\u{301} STRASSE"));
        assert_ne!(question("Sort 1 23"), question("Sort 12 3"));
    }

    #[test]
    fn ids_column_names_and_columns_that_the_seat_never_sees_play_no_part() {
        let renamed = json!({"id": "other", "text": "Why?", "answer": "Because"});
        assert_eq!(identity(&["id", "text", "switches.NEW"], renamed), question("Why?"));
        let nested = json!({"question": {"stem": "Why?", "source": "exam"}});
        assert_eq!(identity(&["question.stem"], nested), question("Why?"));
        let chat = json!({"history": [{"role": "user", "content": "Why?"}]});
        assert_eq!(identity(&["question"], chat), question("Why?"));
    }

    #[test]
    fn showing_one_more_column_makes_no_new_question_but_another_document_does() {
        let about = |invoice: &str| {
            identity(
                &["question", "invoice"],
                json!({"question": "Total?", "invoice": invoice}),
            )
        };
        assert!(question("Total?").is_within(&about("No. 1")));
        assert!(!about("No. 1").is_within(&about("No. 2")));
    }

    #[test]
    fn a_value_that_is_shown_twice_must_be_there_twice() {
        let sum = |a: u8, b: u8| identity(&["a", "b"], json!({"a": a, "b": b}));
        assert!(!sum(1, 1).is_within(&sum(1, 2)));
    }

    #[test]
    fn conversations_that_end_alike_are_different_items() {
        let chat = |first: &str| identity(&["question"], json!({"question": "Thanks", TURNS: [first, "Thanks"]}));
        assert_ne!(chat("Refund?"), chat("Delivery?"));
        assert!(!question("Thanks").is_within(&chat("Refund?")));
    }

    #[test]
    fn an_identity_is_stored_as_the_start_of_each_values_sha_256() {
        // The digest of "abc" is the first test vector of FIPS 180-2.
        let items = [question("ABC"), Identity::new(vec![2, 1])];
        let stored = json!("ba7816bf8f01cfea 0000000000000001+0000000000000002");
        assert_eq!(json!(Identities::from_iter(items.clone())), stored);
        assert_eq!(Identities::deserialize(stored).unwrap().iter().collect_vec(), items);
    }
}
