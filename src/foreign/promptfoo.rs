//! promptfoo's JSON output. One file holds an arm for each prompt and provider.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::log::{Log, Tool, Trial, Verdict, digest, stem};
use crate::diagnostic::Diagnostic;
use crate::table::cell_text;
use crate::trial::Fields;

/// The metric that is compared unless another is asked for.
pub(super) const PASSED: &str = "success";

/// Assertions that ask a model, by the start of their type.
const JUDGES: [&str; 10] = [
    "llm-rubric",
    "agent-rubric",
    "search-rubric",
    "model-graded-",
    "factuality",
    "g-eval",
    "answer-relevance",
    "conversation-relevance",
    "context-",
    "select-best",
];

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

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Grading {
    reason: Value,
    assertion: Value,
    metadata: Option<Metadata>,
    component_results: Option<Vec<Grading>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    grader_error: Option<bool>,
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
    let items = items(&rows);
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
        trials: rows.iter().map(|row| row.trial(&items[&row.test_idx])).collect(),
    })
}

/// The item of each `testIdx`, and the digest of its variables. `--repeat` gives one test several indices.
fn items(rows: &[Row]) -> BTreeMap<u64, (String, u64)> {
    let (mut tests, mut places) = (IndexMap::new(), BTreeMap::new());
    for row in rows {
        places.entry(row.test_idx).or_insert_with(|| {
            let mut vars = row.vars.clone().unwrap_or_default();
            // promptfoo's own variables, such as the number of the repeat.
            vars.retain(|name, _| !name.starts_with("__"));
            let (id, vars) = (vars.get("id").and_then(cell_text), Value::Object(vars));
            let test = json!([
                vars,
                row.test_case.as_ref().map(|case| [&case.description, &case.assert])
            ]);
            tests.insert_full(digest(&test), (id, digest(&vars))).0
        });
    }
    let ids: HashSet<_> = tests.values().filter_map(|(id, _)| id.as_ref()).collect();
    let item = |place: usize| match &tests[place] {
        (Some(id), vars) if ids.len() == tests.len() => (id.clone(), *vars),
        (_, vars) => (place.to_string(), *vars),
    };
    places.into_iter().map(|(index, place)| (index, item(place))).collect()
}

impl Row {
    fn trial(&self, (item, vars): &(String, u64)) -> Trial {
        let verdict = self.grading_result.as_ref().map_or(Verdict::NotAsked, Grading::verdict);
        let mut scores = IndexMap::from([
            (PASSED.to_owned(), self.success.into()),
            ("score".into(), self.score.clone()),
        ]);
        for (name, score) in self.named_scores.iter().flatten() {
            scores.entry(name.clone()).or_insert_with(|| score.clone());
        }
        if self.failure_reason == Some(CALL_FAILED) || matches!(verdict, Verdict::Void(_)) {
            scores.values_mut().for_each(|score| *score = Value::Null);
        }
        Trial {
            item: item.clone(),
            arm: self.prompt_idx,
            digests: vec![*vars],
            scores,
            verdict,
        }
    }
}

impl Grading {
    /// Void if any judge among the assertions, or in their nested sets, failed.
    fn verdict(&self) -> Verdict {
        let reason = self.reason.as_str().unwrap_or_default();
        let kind = self.assertion["type"]
            .as_str()
            .unwrap_or_default()
            .trim_start_matches("not-");
        let is_judge = JUDGES.iter().any(|judge| kind.starts_with(judge));
        let is_marked = self
            .metadata
            .as_ref()
            .is_some_and(|metadata| metadata.grader_error == Some(true));
        if is_marked || is_judge && (reason == "No output" || reason.starts_with("Could not extract JSON")) {
            return Verdict::Void(reason.to_owned());
        }
        let own = if is_judge { Verdict::Given } else { Verdict::NotAsked };
        self.component_results
            .iter()
            .flatten()
            .map(Self::verdict)
            .fold(own, |so_far, next| match (so_far, next) {
                (kept @ Verdict::Void(_), _) | (kept, Verdict::NotAsked) => kept,
                (_, next) => next,
            })
    }
}
