//! How scorers and templates read an item's columns, and what they say of one that is missing.

use std::borrow::Cow;

use serde_json::Value;

use crate::diagnostic::Diagnostic;
use crate::table::{column_advice, column_name};
use crate::trial::{Item, Template};
use crate::words::shorten;

/// Renders a template for one item, and names the missing column if that is why it fails.
pub fn render<'a>(
    template: &Template,
    item: &Item,
    lookup: impl Fn(&str) -> Option<&'a Value>,
) -> Result<String, Diagnostic> {
    let rendered = template.render(&lookup);
    rendered.map_err(|error| template_failure(item, template.missing_name(&lookup), &error))
}

/// Why a template failed on an item: it reads the `missing` column, or else `error` says why.
pub(super) fn template_failure(item: &Item, missing: Option<&str>, error: &str) -> Diagnostic {
    let id = shorten(item.id(), 80);
    match missing {
        Some(name) => Diagnostic::new(
            format!("this template reads `{name}`, and item `{id}` has no such column"),
            column_advice(name, item.columns.keys()),
        ),
        None => Diagnostic::new(
            format!("this template fails on item `{id}`: {error}"),
            "correct the template or the item",
        ),
    }
}

/// The cell in the column that a plan calls `name`. A file's column names are stored without capitals or spaces.
fn cell<'i>(item: &'i Item, name: &str) -> Option<&'i Value> {
    item.columns.get(name).or_else(|| item.columns.get(&column_name(name)))
}

/// A cell that holds a list or an object, or JSON text as a CSV file has it. Other text is given as it is.
pub(super) fn nested_cell<'i>(item: &'i Item, name: &str) -> Result<Cow<'i, Value>, Diagnostic> {
    let Some(cell) = cell(item, name) else {
        let problem = format!("item `{}` has no column `{name}`", shorten(item.id(), 80));
        return Err(Diagnostic::new(problem, column_advice(name, item.columns.keys())));
    };
    let parsed = cell.as_str().and_then(|text| serde_json::from_str(text).ok());
    Ok(parsed.map_or(Cow::Borrowed(cell), Cow::Owned))
}
