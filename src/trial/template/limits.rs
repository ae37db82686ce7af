//! Keeps a template from overflowing the stack or running for ever.
//!
//! minijinja limits nested brackets and blocks. It does not limit chains, such as `a ~ b ~ c …` or a run of `elif`,
//! or how deeply a template can nest the values that it builds. It handles both by recursion.

use minijinja::value::ValueKind;
use minijinja::{Environment, Error, ErrorKind, State, Value};

use super::tags::{Edit, Tag, edited};
use crate::diagnostic::Diagnostic;

/// Instructions that one rendering may take.
const FUEL: u64 = 5_000_000;
pub(super) const MOST_TOKENS_IN_TAG: usize = 500;
/// Of `elif` and of `set`, each.
pub(super) const MOST_CHAINED_STATEMENTS: usize = 200;
const MOST_LEVELS: usize = 64;

const COPY_FILTER: &str = "_copy_for_namespace";

pub(super) fn check(source: &str, tags: &[Tag<'_>]) -> Result<(), Diagnostic> {
    if let Some(tag) = tags.iter().find(|tag| tag.tokens.len() > MOST_TOKENS_IN_TAG) {
        let line = source[..tag.inside.start].matches('\n').count() + 1;
        let problem = format!(
            "the tag on line {line} of this template is past the limit of {MOST_TOKENS_IN_TAG} words and symbols"
        );
        let fix = "check that the tag is closed, or split it into several";
        return Err(Diagnostic::new(problem, fix));
    }
    for keyword in ["elif", "set"] {
        if tags.iter().filter(|tag| tag.keyword() == Some(keyword)).count() > MOST_CHAINED_STATEMENTS {
            let problem = format!("this template is past the limit of {MOST_CHAINED_STATEMENTS} `{keyword}` tags");
            return Err(Diagnostic::new(problem, "move what varies into a column of the items"));
        }
    }
    Ok(())
}

/// Sets the limits on rendering, and returns the source to compile.
///
/// Only a namespace can carry a value from one turn of a loop to the next, or come to hold itself. So whatever a
/// template stores in one is first copied, to a limited depth.
pub(super) fn impose(env: &mut Environment<'_>, source: &str, tags: &[Tag<'_>]) -> String {
    env.set_fuel(Some(FUEL));
    env.add_filter(COPY_FILTER, |state: &State, value: Value| {
        copy(state, &value, MOST_LEVELS)
    });
    edited(source, tags.iter().filter_map(copy_before_storing).flatten().collect())
}

/// Turns `{% set space.key = VALUE %}` into `{% set space.key = (VALUE)|FILTER %}`.
fn copy_before_storing(tag: &Tag<'_>) -> Option<[Edit; 2]> {
    if tag.keyword() != Some("set") {
        return None;
    }
    // A bar before any `=` starts the filters of a `set` block, which stores text.
    let target_end = tag.tokens.iter().position(|token| matches!(token.text, "=" | "|"))?;
    let is_in_namespace = tag.tokens[..target_end].iter().any(|token| token.text == ".");
    let equals = &tag.tokens[target_end];
    if !is_in_namespace || equals.text != "=" {
        return None;
    }
    let end = tag.inside.end;
    Some([
        (equals.span.clone(), "= (".to_owned()),
        (end..end, format!(")|{COPY_FILTER} ")),
    ])
}

fn copy(state: &State, value: &Value, levels_left: usize) -> Result<Value, Error> {
    state.consume_fuel(1)?;
    if !matches!(value.kind(), ValueKind::Seq | ValueKind::Iterable | ValueKind::Map) {
        return Ok(value.clone());
    }
    let Some(levels_left) = levels_left.checked_sub(1) else {
        let problem = format!("a value in a namespace is nested past the limit of {MOST_LEVELS} levels");
        return Err(Error::new(ErrorKind::InvalidOperation, problem));
    };
    let copy_inner = |inner: &Value| copy(state, inner, levels_left);
    if value.kind() == ValueKind::Map {
        let mut pairs = Vec::new();
        for key in value.try_iter()? {
            pairs.push((copy_inner(&key)?, copy_inner(&value.get_item(&key)?)?));
        }
        return Ok(Value::from_pairs(pairs));
    }
    let entries: Result<Vec<Value>, Error> = value.try_iter()?.map(|entry| copy_inner(&entry)).collect();
    entries.map(Value::from)
}
