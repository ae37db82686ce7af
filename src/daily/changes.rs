//! What changed between two runs of a prereg.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::journal::{Fingerprint, Kind, Run};
use crate::prereg::{Difference, Plan, Snapshot, differences};
use crate::seal::changed_files;
use crate::words::{count, list};

/// A longer value is not quoted in a sentence.
const LONGEST_QUOTED: usize = 60;

/// It serialises as a sentence.
#[derive(Debug, PartialEq)]
pub enum Change {
    Plan(Difference),
    /// A track asked other items. The two numbers say how many.
    Items {
        track: String,
        before: usize,
        after: usize,
    },
    /// Files that the plan's `fingerprint` covers.
    FilesUnderTest(Vec<String>),
}

/// What is kept of a run in order to compare the next one with it.
pub(super) struct Setup {
    snapshot: Snapshot,
    is_dev: bool,
    is_narrowed: bool,
    fingerprint: Option<Fingerprint>,
}

impl Setup {
    pub fn of(run: &Run) -> Self {
        Self {
            snapshot: run.stored.snapshot.clone(),
            is_dev: run.stored.kind == Kind::Exploratory,
            is_narrowed: run.stored.narrowing.is_some(),
            fingerprint: run.fingerprint().filter(|files| !files.is_empty()).cloned(),
        }
    }

    pub fn changes_since(&self, earlier: &Self) -> Vec<Change> {
        let in_plan = differences(&earlier.snapshot.plan, &self.snapshot.plan);
        let mut changes: Vec<Change> = in_plan.into_iter().map(Change::Plan).collect();
        // It goes without saying that a dev run and a sealed run ask different items, and so does a narrowed run.
        if self.is_dev == earlier.is_dev && !self.is_narrowed && !earlier.is_narrowed {
            for (track, after) in &self.snapshot.tracks {
                let before = earlier.snapshot.tracks.get(track);
                if let Some(before) = before.filter(|before| before.items != after.items) {
                    changes.push(Change::Items {
                        track: track.clone(),
                        before: before.n,
                        after: after.n,
                    });
                }
            }
        }
        if let (Some(before), Some(after)) = (&earlier.fingerprint, &self.fingerprint)
            && before != after
        {
            changes.push(Change::FilesUnderTest(changed_files(before, after)));
        }
        changes
    }
}

/// The keys, such as `endpoints.judge.model`, in which the judges of `today` differ from those that `run` is bound to.
pub fn judge_changes(run: &Run, today: &Plan) -> Vec<String> {
    let mut judges = Vec::new();
    for track in run.plan.tracks.iter().chain(&today.tracks) {
        for (metric, name) in track.metrics.keys().enumerate() {
            let Some(endpoint) = track.judge_endpoint(metric) else {
                continue;
            };
            judges.push(format!("endpoints.{endpoint}."));
            judges.push(format!("tracks.{}.suite.score.{name}.", track.name));
            judges.push(format!("tracks.{}.score.{name}.", track.name));
        }
    }
    // A whole section may have been replaced, as when `score: judge` becomes a mapping.
    let concerns_a_judge = |path: &String| {
        let path = format!("{path}.");
        judges
            .iter()
            .any(|judge| path.starts_with(judge) || judge.starts_with(&path))
    };
    let paths = differences(&run.stored.snapshot.plan, &today.values).into_iter();
    let paths = paths.filter_map(|difference| match difference {
        Difference::Value { path, .. } => Some(path),
        Difference::Order(_) => None,
    });
    paths.filter(concerns_a_judge).collect()
}

impl Change {
    /// The key, its old text and its new text, if a prompt or another long text changed. One that is absent is empty.
    pub fn texts(&self) -> Option<(&str, &str, &str)> {
        let Self::Plan(Difference::Value { path, old, new }) = self else {
            return None;
        };
        let before = text_of(old.as_ref())?;
        let after = text_of(new.as_ref())?;
        let is_prompt = [".system", ".prompt", ".text"].iter().any(|key| path.ends_with(key));
        let is_long = before.len().max(after.len()) > LONGEST_QUOTED;
        (before != after && (is_prompt || is_long)).then_some((path, before, after))
    }
}

/// A text that is written in the plan, or that the plan took from a file.
fn text_of(value: Option<&Value>) -> Option<&str> {
    match value {
        None => Some(""),
        Some(Value::String(text)) => Some(text),
        Some(included) => included["text"].as_str(),
    }
}

/// A value as JSON, if that is short and has no line break.
fn quoted(value: &Value) -> Option<String> {
    let json = value.to_string();
    (json.chars().count() <= LONGEST_QUOTED && !json.contains("\\n")).then_some(json)
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plan(Difference::Order(section)) => write!(f, "The order of `{section}` changed."),
            Self::Plan(Difference::Value { path, old, new }) => {
                match (old.as_ref().map(quoted), new.as_ref().map(quoted)) {
                    (_, None) => write!(f, "`{path}` was removed."),
                    (None, Some(Some(new))) => write!(f, "`{path}` was set to {new}."),
                    (None, Some(None)) => write!(f, "`{path}` was added."),
                    (Some(Some(old)), Some(Some(new))) => write!(f, "`{path}` changed from {old} to {new}."),
                    (Some(_), Some(_)) => write!(f, "`{path}` was edited."),
                }
            }
            Self::Items { track, before, after } if before == after => write!(f, "The items of `{track}` changed."),
            Self::Items { track, before, after } => {
                write!(
                    f,
                    "`{track}` has {}, where it had {}.",
                    count(*after, "item|s"),
                    count(*before, "")
                )
            }
            Self::FilesUnderTest(files) => write!(f, "Files under test changed: {}.", list(files, ", ")),
        }
    }
}

impl Serialize for Change {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn changes(old: Value, new: Value) -> Vec<Change> {
        let in_plan = |arm: Value| json!({"arms": {"new": arm}});
        differences(&in_plan(old), &in_plan(new))
            .into_iter()
            .map(Change::Plan)
            .collect()
    }

    #[test]
    fn a_short_value_is_quoted_and_a_long_one_is_only_named() {
        let long = "Be brief. ".repeat(10);
        let old = json!({"model": "a", "system": long, "endpoint": "x"});
        let new = json!({"model": "b", "system": long + "Or not.", "params": {"top_p": 1}});
        let expected = [
            r#"`arms.new.model` changed from "a" to "b"."#,
            "`arms.new.system` was edited.",
            "`arms.new.endpoint` was removed.",
            r#"`arms.new.params` was set to {"top_p":1}."#,
        ];
        assert_eq!(json!(changes(old, new)), json!(expected));
    }

    #[test]
    fn a_prompt_gives_its_two_texts_even_when_it_moves_into_a_file() {
        let moved = changes(
            json!({"system": "Hi"}),
            json!({"system": {"file": "s.md", "text": "Ho"}}),
        );
        assert_eq!(moved[0].texts(), Some(("arms.new.system", "Hi", "Ho")));
        assert_eq!(changes(json!({"model": "a"}), json!({"model": "b"}))[0].texts(), None);
    }
}
