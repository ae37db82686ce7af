//! One question and what is known about it.

use std::borrow::Cow;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::column::{ANSWER, ATTACHMENTS, CLUSTER, HISTORY, ID, QUESTION, STRATUM, TURNS};
use super::{Attachment, Fields, Message};

/// An id, unique in its track, and the columns that templates and scorers read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Item {
    pub columns: Fields,
}

impl Item {
    pub fn new(id: impl Into<String>) -> Self {
        Self {
            columns: Fields::from_iter([(ID.to_owned(), Value::String(id.into()))]),
        }
    }

    #[must_use]
    pub fn with(mut self, column: &str, value: impl Into<Value>) -> Self {
        self.columns.insert(column.to_owned(), value.into());
        self
    }

    /// The item as the first release read it, which left out null cells. Its seals hash items in that form.
    #[must_use]
    pub fn without_nulls(mut self) -> Self {
        self.columns.retain(|_, cell| !cell.is_null());
        self
    }

    /// A column that holds text which is not blank.
    pub fn text(&self, column: &str) -> Option<&str> {
        let text = self.columns.get(column)?.as_str()?;
        (!text.trim().is_empty()).then_some(text)
    }

    pub fn id(&self) -> &str {
        self.text(ID).unwrap_or_default()
    }

    /// The question, if it is text. In a conversation it is the user's last turn. A whole chat has none.
    pub fn question(&self) -> Option<&str> {
        self.text(QUESTION)
    }

    /// The question for a judge or a person to read. One that has nested values is given as JSON.
    pub fn shown_question(&self) -> Option<Cow<'_, str>> {
        match self.columns.get(QUESTION)? {
            nested @ (Value::Array(_) | Value::Object(_)) => Some(nested.to_string().into()),
            _ => self.question().map(Cow::from),
        }
    }

    /// The answer, if there is one and it is not a list.
    pub fn answer(&self) -> Option<&str> {
        self.text(ANSWER)
    }

    /// The accepted answers: the `answer` column, or each entry of it if it is a list.
    pub fn answers(&self) -> Vec<&str> {
        match self.columns.get(ANSWER) {
            Some(Value::Array(answers)) => answers.iter().filter_map(Value::as_str).collect(),
            _ => self.answer().into_iter().collect(),
        }
    }

    pub fn cluster(&self) -> Option<&str> {
        self.text(CLUSTER)
    }

    /// The stratum as it is spelled. Compare strata by [`stratum_key`].
    pub fn stratum(&self) -> Option<&str> {
        self.text(STRATUM)
    }

    pub fn has_history(&self) -> bool {
        self.columns.contains_key(HISTORY)
    }

    /// The turns that are sent before the prompt.
    pub fn history(&self) -> Result<Vec<Message>, serde_json::Error> {
        self.columns.get(HISTORY).map_or(Ok(Vec::new()), Vec::deserialize)
    }

    /// What the user says in each turn of a conversation. Empty if the item is a single question.
    pub fn turns(&self) -> Vec<&str> {
        self.list(TURNS).iter().filter_map(Value::as_str).collect()
    }

    /// The item with that turn, counted from 0, as its question. A single question is the same at every turn.
    pub fn at_turn(&self, turn: usize) -> Cow<'_, Self> {
        match self.list(TURNS).get(turn) {
            Some(question) => Cow::Owned(self.clone().with(QUESTION, question.clone())),
            None => Cow::Borrowed(self),
        }
    }

    /// The files that go with the first prompt.
    pub fn attachments(&self) -> Vec<Attachment> {
        let entries = self.list(ATTACHMENTS).iter();
        entries.flat_map(Attachment::deserialize).collect()
    }

    pub fn check_depth(&self) -> Result<(), &'static str> {
        super::check_depth(self.columns.values())
    }

    fn list(&self, column: &str) -> &[Value] {
        match self.columns.get(column) {
            Some(Value::Array(entries)) => entries,
            _ => &[],
        }
    }
}

/// What all spellings of one stratum share: its name apart from case, spacing and Unicode form.
pub fn stratum_key(name: &str) -> String {
    let plain: String = name.nfkc().collect();
    // Going through upper case first makes `ß` the same as `ss`.
    let folded = plain.to_uppercase().to_lowercase();
    folded.split_whitespace().join(" ").nfkc().collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_turn_of_a_conversation_becomes_the_question() {
        let item = Item::new("1").with(QUESTION, "Bye").with(TURNS, json!(["Hi", "Bye"]));
        assert_eq!(item.turns(), ["Hi", "Bye"]);
        assert_eq!(item.at_turn(0).question(), Some("Hi"));
        assert_eq!(item.at_turn(1).question(), Some("Bye"));
    }

    #[test]
    fn a_column_that_happens_to_be_named_turns_makes_no_conversation() {
        let item = Item::new("1").with(QUESTION, "Why?").with("turns", json!(["a", "b"]));
        assert!(item.turns().is_empty());
        assert_eq!(item.at_turn(0).question(), Some("Why?"));
    }

    #[test]
    fn spellings_of_one_stratum_share_a_key() {
        for (one, other) in [
            ("Billing", "billing "),
            ("Card  fraud", "card\u{a0}fraud"),
            ("Caf\u{e9}", "cafe\u{301}"),
            ("ＦＡＱ", "faq"),
            ("Straße", "STRASSE"),
        ] {
            assert_eq!(stratum_key(one), stratum_key(other));
        }
        assert_ne!(stratum_key("cafe"), stratum_key("café"));
    }
}
