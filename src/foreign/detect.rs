//! Tells from a file's content which tool wrote it, reading only the start of most files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::log::{Log, Tool};
use super::{inspect, lm_eval, promptfoo};
use crate::diagnostic::Diagnostic;
use crate::table::{nan_as_null, read_text};

const HEAD_BYTES: u64 = 256 << 10;

/// The start of a file, to search for names. Nothing else is taken from it, so undecodable bytes do no harm.
pub(super) fn head(file: &Path) -> Result<String, Diagnostic> {
    let unreadable = |error| Diagnostic::unreadable(file, &error);
    let mut bytes = Vec::new();
    // Opening a pipe would wait for its writer.
    if file.metadata().map_err(unreadable)?.is_file() {
        File::open(file)
            .and_then(|open| open.take(HEAD_BYTES).read_to_end(&mut bytes))
            .map_err(unreadable)?;
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// None unless one of `tools` wrote the file that starts with `head`.
pub(super) fn read_log(file: &Path, head: &str, tools: &[Tool]) -> Result<Option<Log>, Diagnostic> {
    let read = if head.starts_with("PK\x03\x04") {
        inspect::read_archive(file, head)
    } else if head.trim_start().starts_with('{') && tools.iter().any(|tool| head.contains(hint(*tool))) {
        read_json(file, head)
    } else {
        Ok(None)
    };
    read.map(|log| log.filter(|log| tools.contains(&log.tool)))
        .map_err(|mistake| mistake.in_file(file))
}

/// A key that comes early in each of the tool's logs.
fn hint(tool: Tool) -> &'static str {
    match tool {
        Tool::Inspect => "\"eval\"",
        Tool::Promptfoo => "\"prompts\"",
        Tool::LmEval => "\"doc_id\"",
    }
}

type Object<'a> = IndexMap<String, &'a RawValue>;

fn read_json(file: &Path, head: &str) -> Result<Option<Log>, Diagnostic> {
    let text = nan_as_null(read_text(file, None)?);
    let first = match serde_json::Deserializer::from_str(&text).into_iter::<Object>().next() {
        Some(Ok(first)) => first,
        // A log that is cut short must not pass for some other file, or its voids would go unseen.
        Some(Err(error)) if head.contains("\"task_id\"") && head.contains(hint(Tool::Inspect)) => {
            return Err(Tool::Inspect.damaged(error));
        }
        Some(Err(error)) if head.contains("\"evalId\"") => return Err(Tool::Promptfoo.damaged(error)),
        _ => return Ok(None),
    };
    let has = |key: &str, inner: [&str; 2]| {
        let object = first
            .get(key)
            .and_then(|raw| serde_json::from_str::<Object>(raw.get()).ok());
        object.is_some_and(|object| inner.iter().all(|key| object.contains_key(*key)))
    };
    if has("eval", ["task", "model"]) {
        inspect::read_json(file, &text).map(Some)
    } else if has("results", ["prompts", "results"]) {
        promptfoo::read(file, &text).map(Some)
    } else if ["doc_id", "metrics"].iter().all(|key| first.contains_key(*key)) {
        lm_eval::read(file, &text).map(Some)
    } else {
        Ok(None)
    }
}
