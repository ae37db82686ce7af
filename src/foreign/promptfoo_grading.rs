//! Tells a promptfoo assertion that failed to run from one that the reply failed. Both are logged as a score of 0.

use serde::Deserialize;
use serde_json::Value;

use super::log::Verdict;

/// Assertions that ask a model which gives its own reasons, by the start of their type.
const JUDGES: [&str; 7] = [
    "llm-rubric",
    "agent-rubric",
    "search-rubric",
    "model-graded-",
    "factuality",
    "g-eval",
    "conversation-relevance",
];

/// How the reason starts when one of those judges gave no verdict.
const JUDGE_FAILURES: [&str; 4] = [
    "Could not extract JSON",
    "Could not perform remote grading",
    "Error parsing output",
    "API error: ",
];

/// Assertions that ask a model and word the reason themselves, each with the ways that a real verdict's reason starts.
/// Any other reason is the provider's error.
const WORDED_VERDICTS: [(&str, &[&str]); 7] = [
    ("select-best", &["Output selected", "Output not selected"]),
    ("similar", &["Similarity ", "Distance ", "None of the provided values"]),
    ("answer-relevance", &["Relevance "]),
    ("context-recall", &["Recall "]),
    ("context-relevance", &["Context relevance "]),
    ("context-faithfulness", &["Faithfulness "]),
    ("classifier", &["Classification ", "Maximum classification "]),
];

/// Assertions that run the user's code or call a service, each with how the reason starts when that fails.
const PROGRAM_FAILURES: [(&str, &str); 5] = [
    ("javascript", "Custom function threw error"),
    ("python", "Python code execution failed"),
    ("ruby", "Ruby code execution failed"),
    ("webhook", "Webhook error"),
    ("moderation", "Moderation API error"),
];

/// The result of one assertion, or of a set of them.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Grading {
    pass: Value,
    score: Value,
    reason: Value,
    assertion: Value,
    metadata: Value,
    component_results: Option<Vec<Grading>>,
}

impl Grading {
    /// Void if any of the assertions, also in nested sets, failed to run.
    pub fn verdict(&self) -> Verdict {
        let components = self.component_results.iter().flatten().map(Self::verdict);
        components.fold(self.own_verdict(), |so_far, next| match (so_far, next) {
            (kept @ Verdict::Void(_), _) | (kept, Verdict::NotAsked) => kept,
            (_, next) => next,
        })
    }

    fn own_verdict(&self) -> Verdict {
        let reason = self.reason.as_str().unwrap_or_default();
        let kind = self.assertion["type"].as_str().unwrap_or_default();
        let kind = kind.trim_start_matches("not-");
        let void = || Verdict::Void(reason.to_owned());
        if self.metadata["graderError"] == true {
            return void();
        }
        if JUDGES.iter().any(|judge| kind.starts_with(judge)) {
            // Only these two words alone: a judge's own reasons may begin "No output was given".
            let has_failed = reason == "No output" || starts_with_any(reason, &JUDGE_FAILURES);
            return if has_failed { void() } else { Verdict::Given };
        }
        if let Some((_, verdicts)) = WORDED_VERDICTS.iter().find(|(name, _)| kind.starts_with(name)) {
            let has_scored = self.pass == true || self.score.as_f64().is_some_and(|score| score != 0.0);
            let is_verdict = has_scored || starts_with_any(reason, verdicts);
            return if is_verdict { Verdict::Given } else { void() };
        }
        let has_failed = |(name, failure): &(&str, &str)| kind == *name && reason.starts_with(failure);
        if PROGRAM_FAILURES.iter().any(has_failed) {
            void()
        } else {
            Verdict::NotAsked
        }
    }
}

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}
