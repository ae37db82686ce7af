//! promptfoo's JSON output. One file holds an arm for each prompt and provider.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::log::{Log, Tool, Trial, Verdict, digest, stem};
use super::promptfoo_grading::Grading;
use crate::diagnostic::Diagnostic;
use crate::table::cell_text;
use crate::trial::Fields;

/// The metric that is compared unless another is asked for.
pub(super) const PASSED: &str = "success";

/// The `failureReason` of a row whose model call failed.
const CALL_FAILED: u8 = 2;

#[derive(Deserialize)]
struct Output {
    results: Results,
}

#[derive(Deserialize)]
struct Results {
    timestamp: Option<String>,
    prompts: Vec<Prompt>,
    results: Vec<Row>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Prompt {
    label: String,
    provider: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    test_idx: u64,
    prompt_idx: usize,
    success: bool,
    #[serde(default)]
    score: Value,
    named_scores: Option<Fields>,
    failure_reason: Option<u8>,
    grading_result: Option<Grading>,
    vars: Option<Fields>,
    test_case: Option<TestCase>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TestCase {
    description: Value,
    assert: Value,
}

pub(super) fn read(file: &Path, text: &str) -> Result<Log, Diagnostic> {
    let Output { results } = serde_json::from_str(text).map_err(|error| Tool::Promptfoo.damaged(error))?;
    let Results {
        timestamp,
        prompts,
        results: mut rows,
    } = results;
    if let Some(row) = rows.iter().find(|row| row.prompt_idx >= prompts.len()) {
        return Err(Tool::Promptfoo.damaged(format!("`promptIdx` {} is not among its prompts", row.prompt_idx)));
    }
    rows.sort_by_key(|row| (row.test_idx, row.prompt_idx));
    let tests = tests_by_index(&rows);
    let names = |Prompt { label, provider }| {
        vec![
            label.clone(),
            provider.clone(),
            format!("{provider} {label}"),
            stem(file),
            format!("{} {label}", stem(file)),
        ]
    };
    Ok(Log {
        tool: Tool::Promptfoo,
        file: file.to_owned(),
        started: timestamp.and_then(|timestamp| timestamp.parse().ok()),
        arms: prompts.into_iter().map(names).collect(),
        reducer: None,
        trials: rows.iter().map(|row| row.trial(&tests[&row.test_idx])).collect(),
    })
}

/// What identifies a test across logs.
struct Test {
    item: String,
    /// The digest of its variables.
    vars: u64,
}

/// The test of each `testIdx`. `--repeat` gives one test several indices.
///
/// Tests go by their `id` variables if each has its own, and otherwise by their places.
fn tests_by_index(rows: &[Row]) -> BTreeMap<u64, Test> {
    let mut distinct = IndexMap::new();
    let mut places = BTreeMap::new();
    for row in rows {
        if places.contains_key(&row.test_idx) {
            continue;
        }
        let mut vars = row.vars.clone().unwrap_or_default();
        // promptfoo's own variables, such as the number of the repeat.
        vars.retain(|name, _| !name.starts_with("__"));
        let vars = Value::Object(vars);
        let case = row.test_case.as_ref().map(|case| [&case.description, &case.assert]);
        let (place, _) = distinct.insert_full(digest(&json!([vars, case])), (cell_text(&vars["id"]), digest(&vars)));
        places.insert(row.test_idx, place);
    }
    let ids: HashSet<_> = distinct.values().filter_map(|(id, _)| id.as_ref()).collect();
    let test_at = |place: usize| {
        let (id, vars) = &distinct[place];
        let item = match id {
            Some(id) if ids.len() == distinct.len() => id.clone(),
            _ => place.to_string(),
        };
        Test { item, vars: *vars }
    };
    places
        .into_iter()
        .map(|(index, place)| (index, test_at(place)))
        .collect()
}

impl Row {
    fn trial(&self, test: &Test) -> Trial {
        let verdict = self.grading_result.as_ref().map_or(Verdict::NotAsked, Grading::verdict);
        let mut scores = IndexMap::from([
            (PASSED.to_owned(), self.success.into()),
            ("score".into(), self.score.clone()),
        ]);
        for (name, score) in self.named_scores.iter().flatten() {
            scores.entry(name.clone()).or_insert_with(|| score.clone());
        }
        if self.failure_reason == Some(CALL_FAILED) || matches!(verdict, Verdict::Void(_)) {
            for score in scores.values_mut() {
                *score = Value::Null;
            }
        }
        Trial {
            item: test.item.clone(),
            arm: self.prompt_idx,
            digests: vec![test.vars],
            scores,
            verdict,
        }
    }
}
