//! The scores that `bench compare` pairs.

use std::collections::HashMap;
use std::path::PathBuf;

use indexmap::IndexSet;
use itertools::Itertools;
use serde_json::Value;

use super::log::{Log, Tool};
use super::reducer::Reducer;
use super::score_row::{ScoreRow, Scores, in_one_form, score};
use super::{detect, lm_eval, promptfoo, score_table};
use crate::diagnostic::Diagnostic;
use crate::words::shorten;

const TOOLS: [Tool; 3] = [Tool::Inspect, Tool::Promptfoo, Tool::LmEval];

/// Reads score tables, or logs of one tool. Arms first appear in the order of the files and their prompts.
///
/// `metric` picks among a log's scorers, metrics and filters, or names a table's column in place of `score`. `sheet`
/// picks a workbook's sheet.
pub fn read_scores(files: &[PathBuf], metric: Option<&str>, sheet: Option<&str>) -> Result<Scores, Diagnostic> {
    let mut logs = read_logs(files)?;
    let Some(tool) = logs.first().map(|log| log.tool) else {
        return score_table::read(files, metric, sheet);
    };
    if sheet.is_some() {
        let problem = format!("`--sheet` is for Excel files, and this file is from {}", tool.name());
        return Err(Diagnostic::new(problem, "leave it out").in_file(&logs[0].file));
    }
    let metric = choose_metric(&logs, metric)?;
    if tool == Tool::LmEval {
        logs = lm_eval::join_runs(logs);
    }
    check_same_questions(&logs)?;

    let mut names = arm_names(&logs).into_iter();
    let mut scores = Scores::default();
    for log in &logs {
        for (arm, name) in names.by_ref().take(log.arms.len()).enumerate() {
            let rows = arm_rows(log, arm, &name, metric.as_deref()).map_err(|e| e.in_file(&log.file))?;
            scores.rows.extend(rows);
        }
    }
    Ok(scores)
}

/// A log for each file, or none if they are all tables.
fn read_logs(files: &[PathBuf]) -> Result<Vec<Log>, Diagnostic> {
    let mut logs = Vec::new();
    for file in files {
        logs.push(detect::read_log(file, &detect::head(file)?, &TOOLS)?);
    }
    let kind = |log: &Option<Log>| match log {
        Some(log) => format!("from {}", log.tool.name()),
        None => "a table".to_owned(),
    };
    if let Some(odd) = logs.iter().position(|log| kind(log) != kind(&logs[0])) {
        let first = files[0].display();
        let problem = format!("this file is {}, but `{first}` is {}", kind(&logs[odd]), kind(&logs[0]));
        return Err(Diagnostic::new(problem, "compare logs of one tool, or score tables").in_file(&files[odd]));
    }
    Ok(logs.into_iter().flatten().collect())
}

fn arm_rows(log: &Log, arm: usize, name: &str, metric: Option<&str>) -> Result<Vec<ScoreRow>, Diagnostic> {
    let mut rows = Vec::new();
    for trial in log.trials.iter().filter(|trial| trial.arm == arm) {
        let value = metric.and_then(|metric| trial.scores.get(metric));
        let score = score(value.unwrap_or(&Value::Null)).map_err(|mistake| {
            let problem = format!("for item `{}`, {}", shorten(&trial.item, 80), mistake.problem());
            let fix = "choose a metric that has one number per item, with `--metric NAME`";
            Diagnostic::new(problem, fix)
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
        let fix = "run it to its end, with the logging of samples on";
        return Err(Diagnostic::new(problem, fix));
    }
    Ok(
        match log.reducer.as_deref().map(Reducer::named).transpose()?.flatten() {
            Some(reducer) => reduced(&rows, reducer),
            None => rows,
        },
    )
}

/// One row for each item, from the rows of its epochs, which stand together. One void epoch makes the item void.
fn reduced(rows: &[ScoreRow], reducer: Reducer) -> Vec<ScoreRow> {
    let reduce = |epochs: &[ScoreRow]| {
        let scores: Option<Vec<f64>> = epochs.iter().map(|row| row.score).collect();
        ScoreRow {
            score: scores.and_then(|scores| reducer.reduce(&scores)),
            ..epochs[0].clone()
        }
    };
    rows.chunk_by(|one, next| one.item == next.item).map(reduce).collect()
}

/// Ids are often just positions, so the same id may be another question in another log.
fn check_same_questions(logs: &[Log]) -> Result<(), Diagnostic> {
    let mut first_seen = HashMap::new();
    for log in logs {
        for trial in log.trials.iter().filter(|trial| !trial.digests.is_empty()) {
            let (digests, file) = *first_seen.entry(&trial.item).or_insert((&trial.digests, &log.file));
            if digests.iter().zip(&trial.digests).any(|(first, here)| first == here) {
                continue;
            }
            let fields = match log.tool {
                Tool::Inspect => "`input` and `target`",
                Tool::Promptfoo => "`vars`",
                Tool::LmEval => "`doc_hash`",
            };
            let problem = format!(
                "item `{}` is another question here than in `{}`, going by its {fields}",
                shorten(&trial.item, 80),
                file.display()
            );
            return Err(Diagnostic::new(problem, "compare runs of one data set, in one order").in_file(&log.file));
        }
    }
    Ok(())
}

/// `None` if no trial has any score, which makes them all voids.
fn choose_metric(logs: &[Log], asked: Option<&str>) -> Result<Option<String>, Diagnostic> {
    let all: IndexSet<&str> = logs.iter().flat_map(Log::metrics).collect();
    let has_default = logs[0].tool == Tool::Promptfoo && !all.is_empty();
    let wanted = asked.or(has_default.then_some(promptfoo::PASSED));
    let fits = |name: &&str| match wanted {
        Some(wanted) if all.contains(wanted) => *name == wanted,
        Some(wanted) => name.split(',').any(|part| part == wanted),
        None => true,
    };
    let fitting = all.iter().copied().filter(fits).collect_vec();
    let metric = match (fitting.as_slice(), asked) {
        ([], None) => return Ok(None),
        ([], Some(asked)) => return Err(Diagnostic::unknown("metric", asked, all)),
        (&[metric], _) => metric,
        ([first, ..], _) => {
            let problem = format!("there are several metrics: `{}`", fitting.join("`, `"));
            return Err(Diagnostic::new(
                problem,
                format!("choose one, as in `--metric {first}`"),
            ));
        }
    };
    let has_only_others = |log: &&Log| log.metrics().next().is_some() && log.metrics().all(|name| name != metric);
    if let Some(log) = logs.iter().find(has_only_others) {
        let problem = format!("this log has no scores for `{metric}`");
        return Err(Diagnostic::new(problem, "compare logs that were scored alike").in_file(&log.file));
    }
    Ok(Some(metric.to_owned()))
}

/// The best kind of name that tells all the arms apart, or else their best names with a number each.
fn arm_names(logs: &[Log]) -> Vec<String> {
    // A prompt without a label goes by its whole text.
    let tidy = |name: &String| shorten(&in_one_form(name).split_whitespace().join(" "), 60);
    let arms = logs.iter().flat_map(|log| &log.arms);
    let arms: Vec<Vec<String>> = arms.map(|names| names.iter().map(tidy).collect()).collect();

    let kinds = arms.first().map_or(0, Vec::len);
    for kind in 0..kinds {
        let names = arms.iter().map(|names| names[kind].clone()).collect_vec();
        if names.iter().all(|name| !name.is_empty()) && names.iter().all_unique() {
            return names;
        }
    }
    let numbered = |(number, names): (usize, &Vec<String>)| {
        let best = names.iter().find(|name| !name.is_empty());
        format!("{}#{number}", best.map_or("", String::as_str))
    };
    (1..).zip(&arms).map(numbered).collect()
}
