//! The samples that lm-eval writes with `--log_samples`. One file is one arm, and has no judge.

use std::collections::HashMap;
use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use super::log::{Log, Tool, Trial, Verdict, digest, folder, id_text, stem};
use crate::diagnostic::Diagnostic;

pub(super) fn read(file: &Path, text: &str) -> Result<Log, Diagnostic> {
    // A document has a line for each filter, which together are one trial; a filter's second line is a repeat.
    let (mut trials, mut repeats) = (IndexMap::new(), HashMap::new());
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
    // lm-eval names the folder after the model.
    let arms = vec![vec![folder(file), stem(file)]];
    Ok(Log {
        tool: Tool::LmEval,
        file: file.to_owned(),
        started: None,
        arms,
        trials: trials.into_values().collect(),
    })
}
