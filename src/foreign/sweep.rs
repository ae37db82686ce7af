//! The verdicts that a judge failed to give, in a file that `bench` did not write.

use std::path::Path;
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use serde_json::Value;

use super::detect;
use super::log::{Log, Tool, Verdict};
use crate::diagnostic::Diagnostic;
use crate::table::{Table, cell_text, column_name, is_blank};

/// What a home-made log has in place of a tool's name.
pub const TABLE: &str = "table";

/// How programs write a missing value, an error, and a provider's notice.
static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
    let missing = r"^(None|(?i:null|nil|nan|undefined))$";
    let error = r"(?i:^\W*(\w*(error|exception)|api error|traceback|timeout|timed out)\b)";
    let notice =
        r"(?i:(spend|rate|usage)[ _]limit|hit your .*limit|quota\b|credit balance|not logged in|invalid api key)";
    Regex::new(&[missing, error, notice].join("|")).expect("a fixed pattern")
});

/// A judge that gives one of these has answered, even if its reasons mention an error or a limit.
static VERDICT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b((in)?correct|pass(es)?|fails?|right|wrong|verdict|grade|score)\b").expect("a fixed pattern")
});

#[derive(Clone, Debug, PartialEq)]
pub struct Swept {
    pub tool: &'static str,
    /// The trials that were put to a judge, voids included.
    pub judged: usize,
    pub voids: Vec<SweptVoid>,
    /// Where the log itself says.
    pub started: Option<Timestamp>,
    /// In a run of bench's own, the stored replies that no judge has seen.
    pub unjudged: usize,
    /// The command that repairs such a run, if it needs repair.
    pub rejudge: Option<String>,
}

impl Swept {
    pub fn new(tool: &'static str, started: Option<Timestamp>) -> Self {
        Self {
            tool,
            judged: 0,
            voids: Vec::new(),
            started,
            unjudged: 0,
            rejudge: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct SweptVoid {
    pub item: String,
    /// What the log has in place of a verdict.
    pub said: String,
}

/// None unless `file` is an Inspect or promptfoo log, or a CSV, TSV or JSONL file with `verdict_field` on some row.
pub fn sweep_file(file: &Path, verdict_field: Option<&str>) -> Result<Option<Swept>, Diagnostic> {
    let head = detect::head(file)?;
    if let Some(log) = detect::read_log(file, &head, &[Tool::Inspect, Tool::Promptfoo])? {
        return Ok(Some(sweep_log(log)));
    }
    match verdict_field {
        Some(field) => sweep_table(file, &head, &column_name(field)),
        None => Ok(None),
    }
}

fn sweep_log(log: Log) -> Swept {
    let mut swept = Swept::new(log.tool.name(), log.started);
    for trial in log.trials {
        swept.judged += usize::from(!matches!(trial.verdict, Verdict::NotAsked));
        if let Verdict::Void(said) = trial.verdict {
            swept.voids.push(SweptVoid { item: trial.item, said });
        }
    }
    swept
}

fn sweep_table(file: &Path, head: &str, field: &str) -> Result<Option<Swept>, Diagnostic> {
    let is_named_early = || column_name(head).contains(field);
    let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match extension.as_str() {
        "csv" | "tsv" if is_named_early() => {}
        // The first rows may all have needed no judge.
        "jsonl" | "ndjson" => {}
        _ => return Ok(None),
    }
    let mut swept = Swept::new(TABLE, None);
    let read = Table::new(file, &[field, "id", "item"]).each_row_with_nulls(|row| {
        let Some(verdict) = row.cells.get(field) else {
            return Ok(());
        };
        swept.judged += 1;
        if let Some(said) = failure(field, verdict) {
            let id = ["id", "item"]
                .iter()
                .find_map(|name| row.cells.get(*name).and_then(cell_text));
            let item = id
                .filter(|id| !id.trim().is_empty())
                .unwrap_or_else(|| format!("line {}", row.line));
            swept.voids.push(SweptVoid { item, said });
        }
        Ok(())
    });
    match read {
        Err(mistake) if swept.judged > 0 || is_named_early() => Err(mistake),
        _ if swept.judged == 0 => Ok(None),
        _ => Ok(Some(swept)),
    }
}

/// What stands in place of a verdict, if that is not one. A log of the user's own has no format to hold it to.
fn failure(field: &str, verdict: &Value) -> Option<String> {
    if is_blank(verdict) {
        return Some(format!("`{field}` is empty"));
    }
    verdict
        .as_str()
        .map(str::trim)
        .filter(|text| FAILURE.is_match(text) && !VERDICT.is_match(text))
        .map(str::to_owned)
}
