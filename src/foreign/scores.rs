//! The scores that `bench compare` pairs.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use indexmap::IndexSet;
use serde_json::Value;

use super::log::{Log, Tool};
use super::{detect, promptfoo, score_table};
use crate::diagnostic::Diagnostic;
use crate::words::shorten;

/// One trial. Several rows of one item and arm are repeats.
#[derive(Clone, Debug, PartialEq)]
pub struct ScoreRow {
    pub item: String,
    pub arm: String,
    /// None is a void: an empty score, or a failed call of the judge or the model.
    pub score: Option<f64>,
    pub cluster: Option<String>,
    pub stratum: Option<String>,
}

/// Reads score tables, or logs of one tool. Arms first appear in the order of the files and their prompts.
///
/// `metric` picks among a log's scorers, metrics and filters, or names a table's column in place of `score`.
pub fn read_scores(files: &[PathBuf], metric: Option<&str>) -> Result<Vec<ScoreRow>, Diagnostic> {
    let read = |file| {
        detect::read_log(
            file,
            &detect::head(file)?,
            &[Tool::Inspect, Tool::Promptfoo, Tool::LmEval],
        )
    };
    let logs = files.iter().map(|file| read(file)).collect::<Result<Vec<_>, _>>()?;
    let kind = |log: &Option<Log>| {
        log.as_ref()
            .map_or("a table".into(), |log| format!("from {}", log.tool.name()))
    };
    if let Some(odd) = logs.iter().position(|log| kind(log) != kind(&logs[0])) {
        let problem = format!(
            "this file is {}, but `{}` is {}",
            kind(&logs[odd]),
            files[0].display(),
            kind(&logs[0])
        );
        return Err(Diagnostic::new(problem, "compare logs of one tool, or score tables").in_file(&files[odd]));
    }
    let logs: Vec<Log> = logs.into_iter().flatten().collect();
    if logs.is_empty() {
        return score_table::read(files, metric);
    }
    check_pairs(&logs)?;
    let metric = choose_metric(&logs, metric)?;
    let mut names = arm_names(&logs).into_iter();
    let mut rows = Vec::new();
    for log in &logs {
        for (arm, name) in names.by_ref().take(log.arms.len()).enumerate() {
            rows.extend(arm_rows(log, arm, &name, metric).map_err(|mistake| mistake.in_file(&log.file))?);
        }
    }
    Ok(rows)
}

fn arm_rows(log: &Log, arm: usize, name: &str, metric: Option<&str>) -> Result<Vec<ScoreRow>, Diagnostic> {
    let mut rows = Vec::new();
    for trial in log.trials.iter().filter(|trial| trial.arm == arm) {
        let value = metric
            .and_then(|metric| trial.scores.get(metric))
            .unwrap_or(&Value::Null);
        let score = score_table::score(value).map_err(|mistake| {
            let problem = format!("for item `{}`, {}", shorten(&trial.item, 80), mistake.problem());
            Diagnostic::new(
                problem,
                "choose a metric that has one number per item, with `--metric NAME`",
            )
        })?;
        rows.push(ScoreRow {
            item: trial.item.clone(),
            arm: name.to_owned(),
            score,
            cluster: None,
            stratum: None,
        });
    }
    if rows.is_empty() {
        let problem = format!("this log has no samples of `{name}`");
        return Err(Diagnostic::new(
            problem,
            "run it to its end, with the logging of samples on",
        ));
    }
    Ok(rows)
}

/// Ids are often just positions, so the same id may be another question in another log.
fn check_pairs(logs: &[Log]) -> Result<(), Diagnostic> {
    let mut first = HashMap::new();
    for log in logs {
        for trial in log.trials.iter().filter(|trial| !trial.digests.is_empty()) {
            let (digests, file) = *first.entry(&trial.item).or_insert((&trial.digests, &log.file));
            if digests.iter().zip(&trial.digests).all(|(a, b)| a != b) {
                let differs = match log.tool {
                    Tool::Inspect => "`input` and `target`",
                    Tool::Promptfoo => "`vars`",
                    Tool::LmEval => "`doc_hash`",
                };
                let (item, file) = (shorten(&trial.item, 80), file.display());
                let problem =
                    format!("item `{item}` is another question here than in `{file}`, going by its {differs}");
                return Err(Diagnostic::new(problem, "compare runs of one data set, in one order").in_file(&log.file));
            }
        }
    }
    Ok(())
}

/// None if no trial has any score, which makes them all voids.
fn choose_metric<'a>(logs: &'a [Log], asked: Option<&str>) -> Result<Option<&'a str>, Diagnostic> {
    let of = |log: &'a Log| {
        log.trials
            .iter()
            .flat_map(|trial| trial.scores.keys())
            .map(String::as_str)
    };
    let all: IndexSet<&str> = logs.iter().flat_map(of).collect();
    let is_promptfoo = logs[0].tool == Tool::Promptfoo && !all.is_empty();
    let fitting: Vec<&str> = match asked.or(is_promptfoo.then_some(promptfoo::PASSED)) {
        Some(asked) if all.contains(asked) => all.get(asked).into_iter().copied().collect(),
        Some(asked) => all
            .iter()
            .copied()
            .filter(|name| name.split(',').any(|part| part == asked))
            .collect(),
        None => all.iter().copied().collect(),
    };
    match (fitting.as_slice(), asked) {
        ([], None) => Ok(None),
        ([], Some(asked)) => Err(Diagnostic::unknown("metric", asked, all)),
        (&[metric], _) => {
            match logs
                .iter()
                .find(|log| of(log).next().is_some() && of(log).all(|name| name != metric))
            {
                Some(log) => {
                    let problem = format!("this log has no scores for `{metric}`");
                    Err(Diagnostic::new(problem, "compare logs that were scored alike").in_file(&log.file))
                }
                None => Ok(Some(metric)),
            }
        }
        (several, _) => Err(Diagnostic::new(
            format!("there are several metrics: `{}`", several.join("`, `")),
            format!("choose one, as in `--metric {}`", several[0]),
        )),
    }
}

/// The best kind of name that tells all the arms apart, or else their numbers.
fn arm_names(logs: &[Log]) -> Vec<String> {
    let arms: Vec<&Vec<String>> = logs.iter().flat_map(|log| &log.arms).collect();
    // A prompt without a label goes by its whole text.
    let tidy = |name: &String| shorten(&name.split_whitespace().collect::<Vec<_>>().join(" "), 60);
    let are_distinct = |names: &Vec<String>| {
        names
            .iter()
            .filter(|name| !name.is_empty())
            .collect::<HashSet<_>>()
            .len()
            == names.len()
    };
    let kinds = 0..arms.first().map_or(0, |names| names.len());
    let mut choices = kinds.map(|kind| arms.iter().map(|names| tidy(&names[kind])).collect());
    choices.find(are_distinct).unwrap_or_else(|| {
        let best = |names: &[String]| names.iter().map(tidy).find(|name| !name.is_empty()).unwrap_or_default();
        (1..)
            .zip(&arms)
            .map(|(number, names)| format!("{}#{number}", best(names)))
            .collect()
    })
}
