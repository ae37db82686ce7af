//! Warnings about a plan that is valid, but probably not what its author means.

use serde::{Deserialize, Serialize};

use super::{Severity, Wording};
use crate::words::{count, list};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum PlanNotice {
    ClaudeTextMode {
        endpoint: String,
    },
    /// A program that reads only the prompt is given `key`, such as `system`.
    InputDropped {
        endpoint: String,
        key: String,
    },
    /// A service's `body` does not read the `field` of the JSON request that carries `key`.
    LeftOutOfBody {
        endpoint: String,
        key: String,
        field: String,
    },
    /// `at` is the place in the prereg, such as `endpoints.seat.headers.Authorization`.
    LiteralKey {
        at: String,
    },
    IdenticalArms {
        track: String,
        arms: [String; 2],
    },
    ArmIgnoresItems {
        arm: String,
    },
    ListAsText {
        track: String,
        item: String,
    },
    GraphContradicts {
        track: String,
        items: Vec<String>,
    },
    UnguardedRule {
        rule: String,
    },
    /// The prompt at `key` is `file://` and then `path`.
    PathAsPrompt {
        key: String,
        path: String,
    },
    NoFingerprint {
        endpoint: String,
        file: String,
    },
    TrackedQuestions {
        file: String,
    },
    RepeatedLabels {
        file: String,
        rows: usize,
        questions: usize,
    },
    TooFewLabels {
        file: String,
        rows: usize,
        requirement: String,
    },
    UnmeteredBudget {
        endpoint: String,
    },
    UnpricedBudget {
        endpoint: String,
    },
}

impl Wording for PlanNotice {
    fn severity(&self) -> Severity {
        Severity::Warning
    }

    fn text(&self) -> String {
        match self {
            Self::ClaudeTextMode { endpoint } => format!(
                "`{endpoint}` runs claude in text mode, where a spend-limit notice looks like an answer; \
                 add `--output-format json` to its `run` and set `output: claude`"
            ),
            Self::InputDropped { endpoint, key } => {
                format!("`{endpoint}` reads only the prompt, so `{key}` never reaches it; give it `input: json`")
            }
            Self::LeftOutOfBody { endpoint, key, field } => {
                format!("`{key}` never reaches `{endpoint}`, because its `body` does not read `{{{{ {field} }}}}`")
            }
            Self::LiteralKey { at } => format!(
                "`{at}` seems to hold a key. The prereg is committed, and is copied into its seal and its runs. \
                 Keep the key in an environment variable, and name that in `api_key_env` or as `${{NAME}}`"
            ),
            Self::IdenticalArms {
                track,
                arms: [first, second],
            } => format!(
                "the arms `{first}` and `{second}` send identical requests on `{track}`, \
                 so any difference between them is noise"
            ),
            Self::ArmIgnoresItems { arm } => {
                format!("the arm `{arm}` asks the same of every item; put `{{{{ question }}}}` in its `prompt`")
            }
            Self::ListAsText { track, item } => format!(
                "the answer of item `{item}` of `{track}` looks like a list, and is read as one text; \
                 to accept any of its entries, give it as a list in a JSONL, JSON or YAML file"
            ),
            Self::GraphContradicts { track, items } => format!(
                "today's graph contradicts {} of the frozen answers of `{track}` ({}); they are scored as frozen",
                items.len(),
                list(items, ", ")
            ),
            Self::UnguardedRule { rule } => format!(
                "luck alone can meet the rule `{rule}`, because none of its conditions allows for chance; \
                 add one on a bound, such as `diff_lower > 0`"
            ),
            Self::PathAsPrompt { key, path } => format!(
                "`{key}` would send the text `file://{path}`, and not that file's content; write `{{file: {path}}}`"
            ),
            Self::NoFingerprint { endpoint, file } => format!(
                "`{endpoint}` runs {file}, which no fingerprint covers, so a result would still gate after that file \
                 is edited; add it under `fingerprint`"
            ),
            Self::TrackedQuestions { file } => format!(
                "this plan is private, but git would commit its questions in {file}; add that file to .gitignore, \
                 and if git already has it, run `git rm --cached {file}`"
            ),
            Self::RepeatedLabels { file, rows, questions } => format!(
                "the {rows} rows of {file} are about only {}, so the intervals of the judge's calibration are too \
                 narrow; keep one row for each question",
                count(*questions, "question|s")
            ),
            Self::TooFewLabels {
                file,
                rows,
                requirement,
            } => format!(
                "even a judge that agrees with every label would fail `{requirement}` on the {} of {file}, \
                 so every run would be void; label more rows, or ask for less",
                count(*rows, "row|s")
            ),
            Self::UnmeteredBudget { endpoint } => format!(
                "`{endpoint}` reports no tokens or cost, so that budget stops the run at its first reply; \
                 budget `calls` or `time`"
            ),
            Self::UnpricedBudget { endpoint } => {
                format!(
                    "a model at `{endpoint}` has no `price`, so the `usd` budget stops the run at its first reply \
                 unless the provider reports each call's cost"
                )
            }
        }
    }
}
