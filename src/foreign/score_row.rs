//! One trial's score, whichever table or log it comes from.

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::diagnostic::Diagnostic;
use crate::notice::TableNotice;
use crate::table::{cell_text, is_blank, number};
use crate::words::shorten;

#[derive(Debug, Default)]
pub struct Scores {
    pub rows: Vec<ScoreRow>,
    /// What a reader should know about how the files were read.
    pub notices: Vec<TableNotice>,
}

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

/// A name in Unicode's composed form. Systems differ in how they store `é`, and both ways look the same.
pub(super) fn in_one_form(name: &str) -> String {
    if name.is_ascii() {
        name.to_owned()
    } else {
        name.nfc().collect()
    }
}

/// A cell's score. `None` for a blank, which is a void.
pub(super) fn score(cell: &Value) -> Result<Option<f64>, Diagnostic> {
    if is_blank(cell) {
        return Ok(None);
    }
    let text = cell_text(cell).unwrap_or_else(|| cell.to_string());
    if let Some(score) = number(&text) {
        return Ok(Some(score));
    }
    if let Ok(is_true) = text.trim().to_lowercase().parse::<bool>() {
        return Ok(Some(is_true.into()));
    }
    let shown = shorten(&text, 40);
    if number(&text.replace(',', ".")).is_some() {
        let problem = format!("the comma in the score `{shown}` may mark decimals or thousands");
        let fix = format!("write `{}` or `{}`", shown.replace(',', "."), shown.replace(',', ""));
        return Err(Diagnostic::new(problem, fix));
    }
    let fix = "write a plain number such as `0.75`, or leave it empty if nothing was measured";
    Err(Diagnostic::new(
        format!("the score `{shown}` is not a finite number"),
        fix,
    ))
}
