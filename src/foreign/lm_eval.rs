//! The samples that lm-eval writes with `--log_samples`: a file for each task. One run is one arm, and has no judge.

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

use indexmap::IndexMap;
use itertools::Itertools;
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::log::{Log, Tool, Trial, Verdict, digest, folder, id_text, stem};
use crate::diagnostic::Diagnostic;

/// `samples_TASK_TIME`. All files of one run have the same time.
static FILE_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^samples_(.+)_(\d{4}-\d\d-\d\dT[-\d.]+)$").expect("a fixed pattern is valid"));

pub(super) fn read(file: &Path, text: &str) -> Result<Log, Diagnostic> {
    // A document has a line for each filter, which together are one trial. A filter's second line is a repeat.
    let mut trials = IndexMap::new();
    let mut repeats = HashMap::new();
    for line in serde_json::Deserializer::from_str(text).into_iter::<Value>() {
        let line = line.map_err(|error| Tool::LmEval.damaged(error))?;
        let (Some(id), Ok(metrics)) = (line.get("doc_id"), Vec::<&str>::deserialize(&line["metrics"])) else {
            return Err(Tool::LmEval.damaged("a line has no `doc_id` or no list of `metrics`"));
        };
        let filter = line["filter"].as_str().filter(|filter| *filter != "none");
        let repeat = repeats
            .entry((id_text(id), filter.map(String::from)))
            .or_insert(0_usize);
        *repeat += 1;
        let trial = trials.entry((id_text(id), *repeat)).or_insert_with(|| Trial {
            item: id_text(id),
            arm: 0,
            digests: line.get("doc_hash").map(digest).into_iter().collect(),
            scores: IndexMap::new(),
            verdict: Verdict::NotAsked,
        });
        for metric in metrics {
            let name = filter.map_or_else(|| metric.to_owned(), |filter| format!("{metric},{filter}"));
            trial.scores.insert(name, line[metric].clone());
        }
    }
    Ok(Log {
        tool: Tool::LmEval,
        file: file.to_owned(),
        started: None,
        // lm-eval names the folder after the model.
        arms: vec![vec![folder(file), stem(file)]],
        reducer: None,
        trials: trials.into_values().collect(),
    })
}

/// Makes one log of the files of each run. Every task numbers its documents from 0, so items become `TASK/ID`.
///
/// The logs stay as they are if no run has several files, or if a file has been renamed.
pub(super) fn join_runs(logs: Vec<Log>) -> Vec<Log> {
    let Some(names) = logs
        .iter()
        .map(|log| task_and_time(&log.file))
        .collect::<Option<Vec<_>>>()
    else {
        return logs;
    };
    let mut runs = logs
        .iter()
        .zip(&names)
        .map(|(log, (_, time))| (log.file.parent(), time));
    let is_any_given_twice = !logs.iter().map(|log| &log.file).all_unique();
    if runs.all_unique() || is_any_given_twice {
        return logs;
    }

    let mut joined: IndexMap<_, Log> = IndexMap::new();
    for (mut log, (task, time)) in logs.into_iter().zip(names) {
        for trial in &mut log.trials {
            trial.item = format!("{task}/{}", trial.item);
        }
        let run = (log.file.with_file_name(""), time.clone());
        if let Some(earlier) = joined.get_mut(&run) {
            earlier.trials.append(&mut log.trials);
        } else {
            log.arms = vec![vec![folder(&log.file), time]];
            joined.insert(run, log);
        }
    }
    joined.into_values().collect()
}

fn task_and_time(file: &Path) -> Option<(String, String)> {
    let stem = stem(file);
    let (_, [task, time]) = FILE_NAME.captures(&stem)?.extract();
    Some((task.to_owned(), time.to_owned()))
}
