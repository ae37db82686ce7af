//! Inspect AI's logs, as `.eval` archives and as JSON. One log is one arm.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use zip::ZipArchive;

use super::log::{Log, Tool, Trial, Verdict, digest, folder, id_text, stem};
use crate::diagnostic::Diagnostic;
use crate::table::nan_as_null;

const LARGEST_MEMBER: u64 = 1 << 30;

#[derive(Deserialize)]
struct Header {
    eval: Eval,
    samples: Option<Vec<Sample>>,
}

#[derive(Deserialize)]
struct Eval {
    task: String,
    model: String,
    created: Option<String>,
    config: Option<Config>,
}

#[derive(Deserialize)]
struct Config {
    epochs_reducer: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Sample {
    id: Value,
    #[serde(default)]
    epoch: u64,
    #[serde(default)]
    input: Value,
    #[serde(default)]
    target: Value,
    scores: Option<IndexMap<String, Score>>,
    error: Option<Failure>,
    /// Set when someone has marked the sample as not to be counted.
    invalidation: Option<IgnoredAny>,
    #[serde(default)]
    events: Vec<Event>,
}

#[derive(Deserialize)]
struct Score {
    #[serde(default)]
    value: Value,
    reason: Option<String>,
    explanation: Option<String>,
    metadata: Option<Metadata>,
}

#[derive(Deserialize)]
struct Metadata {
    grading: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Failure {
    #[serde(default)]
    message: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    event: Value,
    origin: Value,
    role: Value,
    error: Value,
}

pub(super) fn read_json(file: &Path, text: &str) -> Result<Log, Diagnostic> {
    let Header { eval, samples } = serde_json::from_str(text).map_err(|error| Tool::Inspect.damaged(error))?;
    log(file, eval, samples.into_iter().flatten().map(Ok))
}

/// None for a zip file of another kind.
pub(super) fn read_archive(file: &Path, head: &str) -> Result<Option<Log>, Diagnostic> {
    let open = File::open(file).map_err(|error| Diagnostic::unreadable(file, &error))?;
    // A run that was killed has only the second.
    let headers = ["header.json", "_journal/start.json"];
    let mut archive = match ZipArchive::new(BufReader::new(open)) {
        Ok(archive) => archive,
        Err(error) if head.contains(headers[1]) || head.contains("_epoch_") => return Err(Tool::Inspect.damaged(error)),
        Err(_) => return Ok(None),
    };
    let Some(header) = headers.into_iter().find(|name| archive.index_for_name(name).is_some()) else {
        return Ok(None);
    };
    let is_sample = |name: &String| name.starts_with("samples/") && name.ends_with(".json");
    let names: Vec<String> = archive
        .file_names()
        .flatten()
        .map(String::from)
        .filter(is_sample)
        .collect();
    match member::<Header>(&mut archive, header) {
        Ok(Header { eval, .. }) => log(file, eval, names.iter().map(|name| member(&mut archive, name))).map(Some),
        Err(_) if names.is_empty() => Ok(None),
        Err(mistake) => Err(mistake),
    }
}

fn member<T: DeserializeOwned>(archive: &mut ZipArchive<BufReader<File>>, name: &str) -> Result<T, Diagnostic> {
    let damaged = |cause: &dyn std::fmt::Display| Tool::Inspect.damaged(format!("`{name}`: {cause}"));
    let member = archive.by_name(name).map_err(|error| damaged(&error))?;
    if member.size() > LARGEST_MEMBER {
        let problem = format!("`{name}` in this log is over the limit of {} GiB", LARGEST_MEMBER >> 30);
        return Err(Diagnostic::new(
            problem,
            "export the scores as a table with `item`, `arm` and `score`",
        ));
    }
    let size = member.size();
    let mut text = String::new();
    // One byte more than it claims, so that the end is reached and the checksum is compared.
    member
        .take(size + 1)
        .read_to_string(&mut text)
        .map_err(|error| damaged(&error))?;
    serde_json::from_str(&nan_as_null(text)).map_err(|error| damaged(&error))
}

fn log(file: &Path, eval: Eval, samples: impl Iterator<Item = Result<Sample, Diagnostic>>) -> Result<Log, Diagnostic> {
    // Samples come in no set order, and a resumed run may log one twice: the last counts.
    let mut trials = BTreeMap::new();
    for sample in samples {
        let sample = sample?;
        trials.insert((id_text(&sample.id), sample.epoch), sample.trial());
    }
    // When a scorer with several parts fails it leaves one NaN, which is no metric beside those parts.
    let names = trials.values().flat_map(|trial| trial.scores.keys());
    let in_parts: HashSet<String> = names
        .filter_map(|name| Some(name.split_once(',')?.0.to_owned()))
        .collect();
    for trial in trials.values_mut() {
        trial
            .scores
            .retain(|name, score| !(score.is_null() && in_parts.contains(name)));
    }
    let Eval {
        task,
        model,
        created,
        config,
    } = eval;
    // Of several reducers, the first gives the figure that Inspect shows first.
    let reducer = config.and_then(|config| config.epochs_reducer?.into_iter().next());
    let both = format!("{task} {model}");
    Ok(Log {
        tool: Tool::Inspect,
        file: file.to_owned(),
        started: created.and_then(|created| created.parse().ok()),
        arms: vec![vec![task, model, both, stem(file), folder(file)]],
        reducer,
        trials: trials.into_values().collect(),
    })
}

impl Sample {
    fn trial(self) -> Trial {
        let verdict = self.verdict();
        let mut scores = IndexMap::new();
        for (scorer, score) in self.scores.into_iter().flatten() {
            // With `score_on_error`, Inspect scores what a failed run left behind.
            let is_void = self.error.is_some() || self.invalidation.is_some() || score.grader_failed();
            let read = |value: Value| if is_void { Value::Null } else { grade(value) };
            match score.value {
                Value::Object(parts) => {
                    for (part, value) in parts {
                        scores.insert(format!("{scorer},{part}"), read(value));
                    }
                }
                value => {
                    scores.insert(scorer, read(value));
                }
            }
        }
        // An arm may reword the input or shuffle the choices, but it does not change both input and target.
        let digests = vec![digest(&self.input), digest(&self.target)];
        Trial {
            item: id_text(&self.id),
            arm: 0,
            digests,
            scores,
            verdict,
        }
    }

    fn verdict(&self) -> Verdict {
        let is_judge = |event: &&Event| event.event == "model" && (event.origin == "scorer" || event.role == "grader");
        let last_call = self.events.iter().rfind(is_judge);
        let mut scores: Vec<&Score> = self.scores.iter().flat_map(IndexMap::values).collect();
        // A user's own scorer leaves no mark on its score: only its call shows that it is a judge.
        if scores.iter().any(|score| score.is_graded()) {
            scores.retain(|score| score.is_graded());
        } else if last_call.is_none() {
            return Verdict::NotAsked;
        }
        if self.invalidation.is_some() {
            return Verdict::Void("the sample was invalidated".into());
        }
        if let Some(score) = scores
            .iter()
            .find(|score| score.grader_failed() || score.value.is_null())
        {
            return Verdict::Void(score.explanation.clone().unwrap_or_default());
        }
        let call_error = last_call.map(|call| &call.error).filter(|error| !error.is_null());
        match &self.error {
            Some(failure) if scores.is_empty() || call_error.is_some() => Verdict::Void(
                call_error
                    .and_then(Value::as_str)
                    .unwrap_or(&failure.message)
                    .to_owned(),
            ),
            None if scores.is_empty() => Verdict::Void("no score was recorded".into()),
            _ => Verdict::Given,
        }
    }
}

impl Score {
    fn is_graded(&self) -> bool {
        self.grader_failed()
            || self
                .metadata
                .as_ref()
                .is_some_and(|metadata| metadata.grading.is_some())
    }

    /// Some releases score an unreadable verdict as incorrect, and tell it apart by the explanation alone.
    fn grader_failed(&self) -> bool {
        self.reason.as_deref() == Some("grader_failed")
            || self
                .explanation
                .as_ref()
                .is_some_and(|text| text.starts_with("Grade not found in model output"))
    }
}

/// A score as Inspect reads it: its grades are capital letters, and `yes` and `no` may be in any case.
fn grade(value: Value) -> Value {
    match value.as_str() {
        Some("C") => 1.into(),
        Some("P") => 0.5.into(),
        Some("I" | "N") => 0.into(),
        Some(word) if word.eq_ignore_ascii_case("yes") => 1.into(),
        Some(word) if word.eq_ignore_ascii_case("no") => 0.into(),
        _ => value,
    }
}
