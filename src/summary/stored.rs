//! Whether a stored `summary.json` follows from its journal.
//!
//! Every number, name and count must be the same. Sentences need not be, as a later release may word them differently.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use serde_json::{Map, Value};

use super::Summary;

/// Stands in for each sentence of a fresh summary. No name in a plan can have this text.
const ANY_SENTENCE: &str = "\0sentence";

/// The fields that the first release wrote, at whatever depth. Its summaries may lack any other.
const FIRST_RELEASE_FIELDS: &str = "format id run kind status voids split_pairs arms tracks rules switches \
    deviations warnings trials causes cost seal calls retries n pairs strata mean diff lower upper wins losses ties p \
    outcome level conditions text value holds exposure attribution lineage";

/// The mappings whose keys are the plan's own names, of which none may be missing.
const MAPPINGS_BY_NAME: [&str; 5] = ["arms", "tracks", "rules", "switches", "strata"];

/// The kinds of notice that the first release knew.
const FIRST_RELEASE_NOTICES: &str = "earlier_release split_pairs tolerated_voids judge_replaced fingerprint_changed \
    model_changed held_out_reused limit_not_applied outage mostly_no_answer";

/// Which release wrote a stored summary.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum WrittenBy {
    FirstRelease,
    ThisRelease,
}

impl Summary {
    /// The path of the first field in which `stored` differs from this summary.
    pub(super) fn first_difference(mut self, stored: &Value, written_by: WrittenBy) -> Option<String> {
        if written_by == WrittenBy::FirstRelease {
            let known = self
                .notices
                .iter()
                .filter(|notice| is_among(&notice.kind(), FIRST_RELEASE_NOTICES));
            self.notices = known.cloned().collect();
        }
        let mut json = Vec::new();
        let written = self.serialize(&mut Serializer::with_formatter(&mut json, MarkSentences));
        written.expect("a summary has only text keys");
        let fresh = serde_json::from_slice(&json).expect("a summary is not deeply nested");
        let mut path = difference("", &fresh, stored, written_by)?;
        path.reverse();
        Some(path.join("."))
    }
}

/// Writes [`ANY_SENTENCE`] in place of each [`Prose`](crate::words::Prose), which is the only raw value in a summary.
struct MarkSentences;

impl Formatter for MarkSentences {
    fn write_raw_fragment<W: ?Sized + Write>(&mut self, out: &mut W, _: &str) -> io::Result<()> {
        Ok(serde_json::to_writer(out, ANY_SENTENCE)?)
    }
}

fn is_among(word: &str, words: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}

/// The keys that lead to the first difference, innermost first. `name` is the key that the two values stand under.
fn difference(name: &str, fresh: &Value, stored: &Value, written_by: WrittenBy) -> Option<Vec<String>> {
    let is_same = match (fresh, stored) {
        (Value::Object(fresh), Value::Object(stored)) => return difference_in_fields(name, fresh, stored, written_by),
        (Value::Array(fresh), Value::Array(stored)) if fresh.len() == stored.len() => {
            let mut entries = fresh.iter().zip(stored).enumerate();
            return entries
                .find_map(|(index, (fresh, stored))| within(index, difference("", fresh, stored, written_by)));
        }
        (Value::String(fresh), Value::String(stored)) => fresh == ANY_SENTENCE || fresh == stored,
        (Value::Number(fresh), Value::Number(stored)) => is_close(fresh.as_f64(), stored.as_f64()),
        _ => fresh == stored,
    };
    (!is_same).then(Vec::new)
}

fn difference_in_fields(
    name: &str,
    fresh: &Map<String, Value>,
    stored: &Map<String, Value>,
    written_by: WrittenBy,
) -> Option<Vec<String>> {
    let is_required = |key: &str| match written_by {
        WrittenBy::FirstRelease => MAPPINGS_BY_NAME.contains(&name) || is_among(key, FIRST_RELEASE_FIELDS),
        WrittenBy::ThisRelease => true,
    };
    if let Some(missing) = fresh.keys().find(|key| !stored.contains_key(*key) && is_required(key)) {
        return Some(vec![missing.clone()]);
    }
    stored.iter().find_map(|(key, stored)| match fresh.get(key) {
        Some(fresh) => within(key, difference(key, fresh, stored, written_by)),
        None => Some(vec![key.clone()]),
    })
}

fn within(key: impl ToString, inner_path: Option<Vec<String>>) -> Option<Vec<String>> {
    let mut path = inner_path?;
    path.push(key.to_string());
    Some(path)
}

/// Platforms differ in the last digits of logarithms.
fn is_close(fresh: Option<f64>, stored: Option<f64>) -> bool {
    fresh
        .zip(stored)
        .is_some_and(|(fresh, stored)| (fresh - stored).abs() <= 1e-9 * fresh.abs().max(1e-3))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::journal::{Kind, Status};
    use crate::notice::RunNotice;
    use crate::stats::Level;

    fn summary() -> Summary {
        let mut summary = Summary::new("T", "001", Kind::Confirmatory, Status::Complete, Level::default());
        summary.seal = Some("abc".to_owned());
        summary.notices.push(RunNotice::SplitPairs { pairs: 2 });
        summary
    }

    fn difference_after(written_by: WrittenBy, edit: impl FnOnce(&mut Map<String, Value>)) -> Option<String> {
        let mut stored = json!(summary());
        edit(stored.as_object_mut().unwrap());
        summary().first_difference(&stored, written_by)
    }

    #[test]
    fn a_sentence_may_be_reworded_and_may_not_be_removed() {
        for written_by in [WrittenBy::FirstRelease, WrittenBy::ThisRelease] {
            let with = |deviations| difference_after(written_by, |stored| stored["deviations"] = deviations);
            assert_eq!(with(json!(["other words"])), None);
            assert_eq!(with(json!([])).as_deref(), Some("deviations"));
        }
    }

    #[test]
    fn only_the_first_release_may_leave_out_a_newer_field() {
        let without = |written_by, key| difference_after(written_by, |stored| drop(stored.shift_remove(key)));
        assert_eq!(without(WrittenBy::FirstRelease, "notices"), None);
        assert_eq!(without(WrittenBy::FirstRelease, "seal").as_deref(), Some("seal"));
        assert_eq!(without(WrittenBy::ThisRelease, "notices").as_deref(), Some("notices"));
    }

    #[test]
    fn a_notice_may_not_change_its_kind() {
        let found = difference_after(WrittenBy::ThisRelease, |stored| {
            stored["notices"][0]["kind"] = json!("cut_off")
        });
        assert_eq!(found.as_deref(), Some("notices.0.kind"));
    }
}
