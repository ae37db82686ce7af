//! The rows of a question file as checked items.

use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::{Needs, Questions};
use crate::diagnostic::Diagnostic;
use crate::table::{Row, Table, cell_text, column_name, is_blank};
use crate::trial::{Fields, Item};
use crate::words::shorten;

const KNOWN: [&str; 6] = ["id", "question", "answer", "history", "cluster", "stratum"];
/// A column of these stays when `columns` takes another from it, as in `{cluster: id}`.
const MAIN: [&str; 3] = ["id", "question", "answer"];
/// A file has each of these on every row or on none.
const LABELS: [&str; 3] = ["id", "cluster", "stratum"];

const FILL: &str = "fill it in, or remove the row";

/// Gives every row to `sink` as an item, and returns their ids.
pub(super) fn each(
    suite: &Questions,
    root: &Path,
    needs: &Needs,
    sink: &mut dyn FnMut(Item) -> Result<(), Diagnostic>,
) -> Result<Vec<String>, Diagnostic> {
    let file = root.join(&suite.file);
    let renames: Vec<_> = suite
        .columns
        .iter()
        .map(|(name, from)| (column_name(name), column_name(from)))
        .collect();
    let mut expected = IndexSet::from(KNOWN);
    expected.extend(
        needs
            .columns
            .iter()
            .chain(renames.iter().map(|(_, from)| from))
            .map(String::as_str),
    );
    let expected = Vec::from_iter(expected);
    let mut reader = Reader {
        renames: &renames,
        needs,
        written: IndexSet::new(),
        lines: IndexMap::new(),
        first: None,
    };
    let table = Table {
        file: &file,
        encoding: suite.encoding.as_deref(),
        expected: &expected,
    };
    table.each_row(|row| sink(reader.item(row)?))?;
    if reader.lines.is_empty() {
        let fix = "add a row for each question; in CSV or TSV, below a header row such as `question,answer`";
        return Err(Diagnostic::new("this file has no questions", fix).in_file(&file));
    }
    match suite
        .columns
        .iter()
        .find(|(_, from)| !reader.written.contains(&column_name(from)))
    {
        Some((name, from)) => Err(Diagnostic::unknown("column", from, &reader.written).under(["columns", name])),
        None => Ok(reader.lines.into_keys().collect()),
    }
}

struct Reader<'a> {
    /// Each name that an item gets, and the file's name for it.
    renames: &'a [(String, String)],
    needs: &'a Needs<'a>,
    /// The file's own column names, so far.
    written: IndexSet<String>,
    /// The line of each id so far.
    lines: IndexMap<String, usize>,
    /// The first row's line, and which of [`LABELS`] it has.
    first: Option<(usize, [bool; 3])>,
}

impl Reader<'_> {
    fn item(&mut self, Row { line, mut cells }: Row) -> Result<Item, Diagnostic> {
        for name in cells.keys() {
            if !self.written.contains(name) {
                self.written.insert(name.clone());
            }
        }
        self.rename(&mut cells);
        self.check_needed(&cells)?;
        for name in LABELS {
            label(&mut cells, name)?;
        }
        self.check_labels(line, &cells)?;
        if let Some(question) = cells.get_mut("question") {
            make_text(question, "question")?;
        }
        match cells.get_mut("answer") {
            Some(Value::Array(answers)) => answers.iter_mut().try_for_each(|answer| make_text(answer, "answer"))?,
            Some(answer) => make_text(answer, "answer")?,
            None => {}
        }
        self.read_history(&mut cells)?;
        let id = cells
            .shift_remove("id")
            .unwrap_or_else(|| (self.lines.len() + 1).to_string().into());
        cells.shift_insert(0, "id".into(), id);
        let item = Item { columns: cells };
        if let Some(earlier) = self.lines.insert(item.id().to_owned(), line) {
            let problem = format!(
                "the id `{}` is on line {earlier} and on line {line}",
                shorten(item.id(), 80)
            );
            return Err(Diagnostic::new(
                problem,
                "give each row an id of its own, or remove the duplicate",
            ));
        }
        (self.needs.check)(&item)?;
        Ok(item)
    }

    fn rename(&self, cells: &mut Fields) {
        let taken: Vec<_> = self
            .renames
            .iter()
            .map(|(name, from)| (name, cells.get(from).cloned()))
            .collect();
        for (name, from) in self.renames {
            cells.shift_remove(name);
            if !MAIN.contains(&from.as_str()) {
                cells.shift_remove(from);
            }
        }
        cells.extend(taken.into_iter().filter_map(|(name, cell)| Some((name.clone(), cell?))));
    }

    fn check_needed(&self, cells: &Fields) -> Result<(), Diagnostic> {
        let is_empty = |cell: &Value| match cell {
            Value::Array(entries) => entries.is_empty() || entries.iter().any(is_blank),
            _ => is_blank(cell),
        };
        for name in self.needs.columns {
            match (name.as_str(), cells.get(name)) {
                ("id" | "history", _) => {}
                (_, None) => return Err(self.missing(name, cells)),
                ("question" | "answer", Some(cell)) if is_empty(cell) => {
                    return Err(Diagnostic::new(format!("this row has an empty `{name}`"), FILL));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn missing(&self, name: &str, cells: &Fields) -> Diagnostic {
        let renamed = self.renames.iter().find(|(to, _)| to == name).map(|(_, from)| from);
        let written = renamed.map_or(name, String::as_str);
        if self.written.contains(written) && !self.lines.is_empty() {
            return Diagnostic::new(format!("this row has no `{written}`"), FILL);
        }
        let listed: Vec<String> = self
            .written
            .iter()
            .take(12)
            .map(|name| format!("`{}`", shorten(name, 40)))
            .collect();
        let problem = format!("no column is named `{written}`; this row has {}", listed.join(", "));
        let likeness = |other: &str| strsim::jaro(written, &shorten(other, 80));
        let spare = cells
            .keys()
            .filter(|key| !KNOWN.contains(&key.as_str()) && !self.needs.columns.contains(key));
        let fix = match spare.rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            Some(nearest) => {
                let nearest = shorten(nearest, 40);
                format!("if `{nearest}` is that column, give the suite `columns: {{{name}: {nearest}}}`")
            }
            None => format!("give every row its `{written}`"),
        };
        if MAIN.iter().any(|name| cells.contains_key(*name)) {
            return Diagnostic::new(problem, fix);
        }
        Diagnostic::new(
            problem,
            format!("{fix}; if the file's first row is data, put a header row above it"),
        )
    }

    fn check_labels(&mut self, line: usize, cells: &Fields) -> Result<(), Diagnostic> {
        let here = LABELS.map(|name| cells.contains_key(name));
        let (first_line, first) = *self.first.get_or_insert((line, here));
        let Some(odd) = (0..LABELS.len()).find(|&label| here[label] != first[label]) else {
            return Ok(());
        };
        let (name, (with, without)) = (
            LABELS[odd],
            if here[odd] {
                (line, first_line)
            } else {
                (first_line, line)
            },
        );
        let problem = format!("`{name}` is given on line {with} but not on line {without}");
        Err(Diagnostic::new(problem, format!("give every row its `{name}`, or none")).at_line(without))
    }

    fn read_history(&self, cells: &mut Fields) -> Result<(), Diagnostic> {
        let refuse = |problem: String| {
            Diagnostic::new(
                problem,
                r#"write it as `[{"role": "user", "content": "Hi"}, …]`, or leave it blank"#,
            )
        };
        let turns = match cells.shift_remove("history") {
            Some(Value::String(text)) if !text.trim().is_empty() => serde_json::from_str(&text)
                .map_err(|error| refuse(format!("this row's `history` is not valid JSON: {error} of the cell")))?,
            Some(Value::String(_)) | None => Value::Array(Vec::new()),
            Some(other) => other,
        };
        let Value::Array(turns) = turns else {
            return Err(refuse("this row's `history` is not a list".into()));
        };
        let is_turn = |turn: &Value| turn["role"].is_string() && !is_blank(&turn["role"]) && !turn["content"].is_null();
        if let Some(bad) = turns.iter().position(|turn| !is_turn(turn)) {
            return Err(refuse(format!(
                "turn {} of this row's `history` lacks a `role` or a `content`",
                bad + 1
            )));
        }
        if !turns.is_empty() || self.needs.columns.iter().any(|name| name == "history") {
            cells.insert("history".into(), turns.into());
        }
        Ok(())
    }
}

fn make_text(cell: &mut Value, name: &str) -> Result<(), Diagnostic> {
    if !cell.is_string() {
        let refuse = || Diagnostic::new(format!("this row's `{name}` is not text"), "put it in quotes");
        *cell = cell_text(cell).ok_or_else(refuse)?.into();
    }
    Ok(())
}

/// A stray space would make a cluster or stratum of its own, and would hide a duplicate id.
fn label(cells: &mut Fields, name: &str) -> Result<(), Diagnostic> {
    let Some(cell) = cells.get_mut(name) else { return Ok(()) };
    make_text(cell, name)?;
    match cell.as_str().unwrap_or_default().trim() {
        "" => drop(cells.shift_remove(name)),
        text => *cell = text.into(),
    }
    Ok(())
}
