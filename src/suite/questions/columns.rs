//! A question file's own columns, and the names that a suite's `columns` gives them.

use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::Value;

use crate::diagnostic::Diagnostic;
use crate::table::{Row, column_advice, column_name, is_misspelling, quoted_columns};
use crate::trial::Fields;
use crate::trial::column::{ANSWER, HISTORY, ID, QUESTION};
use crate::words::shorten;

/// These columns stay when `columns` takes another from them, as in `{cluster: id}`.
const KEPT: [&str; 3] = [ID, QUESTION, ANSWER];

/// What published files call their question and their answer. No other column is ever suggested: a wrong guess,
/// such as a worked `solution` for the question, would show the seat the answer.
const QUESTION_NAMES: [&str; 7] = ["input", "prompt", "problem", "query", "instruction", "messages", "q"];
const ANSWER_NAMES: [&str; 12] = [
    "target",
    "ground_truth",
    "gold",
    "label",
    "ideal",
    "expected",
    "expected_output",
    "reference",
    "answerkey",
    "best_answer",
    "correct_answer",
    "final_answer",
];

pub(super) struct Columns {
    renames: Vec<Rename>,
    /// The file's columns so far, each with its spelling in the file.
    seen: IndexMap<String, String>,
}

struct Rename {
    /// The key in the suite's `columns`, as it is written.
    key: String,
    name: String,
    source: String,
    was_found: bool,
}

impl Columns {
    pub fn new(renames: &IndexMap<String, String>) -> Self {
        let renames = renames.iter().map(|(key, source)| Rename {
            key: key.clone(),
            name: column_name(key),
            source: column_name(source),
            was_found: false,
        });
        Self {
            renames: renames.collect(),
            seen: IndexMap::new(),
        }
    }

    /// The file's names for the columns that are renamed.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.renames.iter().map(|rename| rename.source.as_str())
    }

    /// A row's cells under the names that templates and scorers use.
    pub fn rename(&mut self, row: Row) -> Fields {
        let mut cells = row.cells;
        if cells.keys().any(|name| !self.seen.contains_key(name)) {
            for spelling in row.spellings.iter().filter(|spelling| !spelling.trim().is_empty()) {
                let entry = self.seen.entry(column_name(spelling));
                entry.or_insert_with(|| spelling.trim().to_owned());
            }
        }
        let mut renamed = Vec::new();
        for rename in &mut self.renames {
            if let Some(cell) = cell_at(&cells, &rename.source) {
                rename.was_found = true;
                renamed.push((rename.name.clone(), cell.clone()));
            }
        }
        for Rename { name, source, .. } in &self.renames {
            cells.shift_remove(name);
            if !KEPT.contains(&source.as_str()) {
                cells.shift_remove(source);
            }
        }
        cells.extend(renamed);
        cells
    }

    /// Refuses an entry of `columns` that matched nothing in the whole file.
    pub fn check_all_found(&self) -> Result<(), Diagnostic> {
        let Some(rename) = self.renames.iter().find(|rename| !rename.was_found) else {
            return Ok(());
        };
        let mistake = match rename.source.split_once('.') {
            Some((column, _)) if self.seen.contains_key(column) => Diagnostic::new(
                format!("no row has a value at `{}`", rename.source),
                format!("check the names of the keys inside the column `{column}`"),
            ),
            _ => self.unknown(&rename.source),
        };
        Err(mistake.under(["columns", &rename.key]))
    }

    pub fn unknown(&self, name: &str) -> Diagnostic {
        let problem = format!("no column is named `{}`", shorten(name, 80));
        Diagnostic::new(problem, column_advice(name, self.seen.values()))
    }

    /// The error for a row that lacks the column `name`. `cells` are those that it has.
    pub fn missing(&self, name: &str, cells: &Fields) -> Diagnostic {
        let rename = self.renames.iter().find(|rename| rename.name == name);
        let source = rename.map_or(name, |rename| &rename.source);
        let other_rows_have_it = rename.map_or(self.seen.contains_key(name), |rename| rename.was_found);
        if other_rows_have_it {
            return Diagnostic::new(format!("this row has no `{source}`"), "fill it in, or remove the row");
        }

        let listed = quoted_columns(self.seen.values());
        let problem = format!("no column is named `{source}`; this row has {listed}");
        let mut fix = match likely_source(name, cells) {
            Some(column) if name == QUESTION && is_chat(&cells[column]) => {
                format!("if `{column}` holds whole chats, give the suite `columns: {{{HISTORY}: {column}}}`")
            }
            Some(column) => format!("if `{column}` is that column, give the suite `columns: {{{name}: {column}}}`"),
            None => format!("give every row its `{name}`, or say which column holds it: `columns: {{{name}: NAME}}`"),
        };
        // Names are short words. A sentence or a number among them suggests that the header is missing.
        let is_data = |name: &String| name.len() > 40 || name.contains('?') || name.parse::<f64>().is_ok();
        if self.seen.keys().any(is_data) {
            fix += "; if the file's first row is data, name its columns with `header: [question, answer]`";
        }
        Diagnostic::new(problem, fix)
    }
}

/// The column of that name, or else the nested value that its dots lead to.
pub(super) fn cell_at<'a>(cells: &'a Fields, name: &str) -> Option<&'a Value> {
    if let Some(cell) = cells.get(name) {
        return Some(cell);
    }
    let mut steps = name.split('.');
    let column = cells.get(steps.next()?)?;
    steps.try_fold(column, |value, step| match value {
        Value::Object(fields) => {
            let mut fields = fields.iter();
            fields.find_map(|(key, inner)| (column_name(key) == step).then_some(inner))
        }
        Value::Array(entries) => entries.get(step.parse::<usize>().ok()?),
        _ => None,
    })
}

/// The one column that is a usual name for `name`, or a misspelling of it.
fn likely_source<'a>(name: &str, cells: &'a Fields) -> Option<&'a String> {
    let usual_names: &[&str] = match name {
        QUESTION => &QUESTION_NAMES,
        ANSWER => &ANSWER_NAMES,
        _ => &[],
    };
    let is_likely = |column: &&String| usual_names.contains(&column.as_str()) || is_misspelling(name, column);
    cells.keys().filter(is_likely).exactly_one().ok()
}

fn is_chat(cell: &Value) -> bool {
    cell[0]["role"].is_string()
}
