//! The rows of a question file as checked items.

use std::path::Path;

use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::{Value, json};

use super::columns::{Columns, cell_at};
use super::{Needs, Questions, attachments, chat};
use crate::diagnostic::Diagnostic;
use crate::suite::Sink;
use crate::table::{Row, Table, cell_text, column_name, is_blank};
use crate::trial::column::{ANSWER, ATTACHMENTS, CLUSTER, HISTORY, ID, QUESTION, STRATUM, TURNS};
use crate::trial::{Fields, Item};
use crate::words::shorten;

const KNOWN: [&str; 6] = [ID, QUESTION, ANSWER, HISTORY, CLUSTER, STRATUM];
/// A file has each of these on every row or on none.
const LABELS: [&str; 3] = [ID, CLUSTER, STRATUM];

impl Questions {
    /// Gives every row to `sink` as an item, and returns their ids.
    pub fn each_item(&self, root: &Path, needs: &Needs, sink: &mut Sink<'_>) -> Result<Vec<String>, Diagnostic> {
        let file = root.join(&self.file);
        if matches!(file.try_exists(), Ok(false)) {
            return Err(self.missing_file(root));
        }
        let mut reader = Reader {
            root,
            folder: file.parent().unwrap_or(root),
            needs,
            columns: Columns::new(&self.columns),
            turns_column: self.turns.as_deref().map(column_name),
            attach_column: self.attach.as_deref().map(column_name),
            has_attach_column: false,
            lines_by_id: IndexMap::new(),
            first_row: None,
        };
        let expected = reader.expected_columns();
        let table = Table {
            file: &file,
            expected: &expected.iter().map(String::as_str).collect_vec(),
            encoding: self.encoding.as_deref(),
            header: self.header.as_deref(),
            sheet: self.sheet.as_deref(),
            rows: self.rows.as_deref(),
        };
        let read = table.each_row_with_nulls(|row| {
            if row.cells.values().all(is_blank) {
                return Ok(());
            }
            sink(reader.item(row)?)
        });
        read.map_err(|e| e.under(["suite"]))?;

        if reader.lines_by_id.is_empty() {
            let fix = "add a row for each question; in CSV or TSV, below a header row such as `question,answer`";
            return Err(Diagnostic::new("this file has no questions", fix).in_file(&file));
        }
        reader.columns.check_all_found().map_err(|e| e.under(["suite"]))?;
        if let Some(column) = &self.attach
            && !reader.has_attach_column
        {
            return Err(reader.columns.unknown(column).under(["suite", "attach"]));
        }
        Ok(reader.lines_by_id.into_keys().collect())
    }

    fn missing_file(&self, root: &Path) -> Diagnostic {
        let name = self.file.file_name().unwrap_or_default().to_string_lossy();
        let neighbours = std::fs::read_dir(root.join(&self.file).with_file_name(""))
            .into_iter()
            .flatten()
            .flatten();
        let names = neighbours.map(|entry| entry.file_name().to_string_lossy().into_owned());
        let near = names
            .filter(|other| strsim::damerau_levenshtein(&name, other) <= 2)
            .min();
        let fix = match near {
            Some(near) => format!("did you mean `{}`?", self.file.with_file_name(near).display()),
            None => "give its path from the project's root, the folder that holds `prereg/`".to_owned(),
        };
        let key = if self.dev_file.as_ref() == Some(&self.file) {
            "dev_file"
        } else {
            "file"
        };
        Diagnostic::new(format!("there is no file `{}`", self.file.display()), fix).under(["suite", key])
    }
}

struct Reader<'a> {
    root: &'a Path,
    /// The question file's folder.
    folder: &'a Path,
    needs: &'a Needs<'a>,
    columns: Columns,
    turns_column: Option<String>,
    attach_column: Option<String>,
    /// Whether any row so far has had that column. A row that lacks it attaches nothing.
    has_attach_column: bool,
    lines_by_id: IndexMap<String, usize>,
    /// The first row's line, and which of [`LABELS`] it has.
    first_row: Option<(usize, [bool; 3])>,
}

impl Reader<'_> {
    /// The names by which the header can be told from any title rows above it.
    fn expected_columns(&self) -> Vec<String> {
        let named_by_suite = self.turns_column.iter().chain(&self.attach_column);
        let read = self.needs.columns.iter().chain(named_by_suite).map(String::as_str);
        let all = read.chain(KNOWN).chain(self.columns.sources());
        all.unique().map(str::to_owned).collect()
    }

    /// The order of an item's columns is part of its hash, so these steps must keep their order.
    fn item(&mut self, row: Row) -> Result<Item, Diagnostic> {
        let line = row.line;
        let mut cells = self.columns.rename(row);
        read_history(&mut cells)?;
        self.read_turns(&mut cells)?;
        self.check_needed(&cells)?;
        // Templates see other nulls as `none`. In these columns, a null means that the row has no such thing.
        cells.retain(|name, cell| !(cell.is_null() && KNOWN.contains(&name.as_str())));
        for name in LABELS {
            trim_label(&mut cells, name)?;
        }
        self.check_labels(line, &cells)?;
        read_question_and_answer(&mut cells)?;
        self.read_attachments(&mut cells)?;

        let row_number = self.lines_by_id.len() + 1;
        let id = cells.shift_remove(ID).unwrap_or_else(|| row_number.to_string().into());
        cells.shift_insert(0, ID.into(), id);
        let item = Item { columns: cells };
        self.check_id_is_new(item.id(), line)?;
        (self.needs.check)(&item)?;
        Ok(item)
    }

    fn read_turns(&self, cells: &mut Fields) -> Result<(), Diagnostic> {
        let Some(column) = &self.turns_column else {
            return Ok(());
        };
        let Some(cell) = cell_at(cells, column) else {
            return Err(self.columns.missing(column, cells));
        };
        let turns = chat::user_turns(column, cell)?;
        // Scorers read the last reply, so the question that they see is the last turn.
        cells.insert(QUESTION.into(), json!(turns.last()));
        cells.insert(TURNS.into(), turns.into());
        Ok(())
    }

    fn read_attachments(&mut self, cells: &mut Fields) -> Result<(), Diagnostic> {
        let Some(column) = &self.attach_column else {
            return Ok(());
        };
        let cell = cell_at(cells, column);
        self.has_attach_column |= cell.is_some();
        let attachments = attachments::named_by(cell.unwrap_or(&Value::Null), self.folder, self.root)?;
        cells.insert(ATTACHMENTS.into(), json!(attachments));
        Ok(())
    }

    fn check_needed(&self, cells: &Fields) -> Result<(), Diagnostic> {
        let is_empty = |cell: &Value| match cell {
            Value::Array(entries) => entries.is_empty() || entries.iter().any(is_blank),
            _ => is_blank(cell),
        };
        let is_whole_chat = cells.contains_key(HISTORY) && cells.get(QUESTION).is_none_or(Value::is_null);
        for name in self.needs.columns {
            match (name.as_str(), cells.get(name)) {
                (QUESTION, _) if is_whole_chat => {}
                (_, None) => return Err(self.columns.missing(name, cells)),
                (QUESTION | ANSWER, Some(cell)) if is_empty(cell) => {
                    let problem = format!("this row has an empty `{name}`");
                    return Err(Diagnostic::new(problem, "fill it in, or remove the row"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn check_labels(&mut self, line: usize, cells: &Fields) -> Result<(), Diagnostic> {
        let here = LABELS.map(|name| cells.contains_key(name));
        let (first_line, first) = *self.first_row.get_or_insert((line, here));
        let Some(uneven) = (0..LABELS.len()).find(|&label| here[label] != first[label]) else {
            return Ok(());
        };
        let name = LABELS[uneven];
        let (with, without) = if here[uneven] {
            (line, first_line)
        } else {
            (first_line, line)
        };
        let problem = format!("`{name}` is given on line {with} but not on line {without}");
        Err(Diagnostic::new(problem, format!("give every row its `{name}`, or none")).at_line(without))
    }

    fn check_id_is_new(&mut self, id: &str, line: usize) -> Result<(), Diagnostic> {
        let Some(earlier) = self.lines_by_id.insert(id.to_owned(), line) else {
            return Ok(());
        };
        let problem = format!("the id `{}` is on line {earlier} and on line {line}", shorten(id, 80));
        let fix = "give each row an id of its own, or remove the duplicate";
        Err(Diagnostic::new(problem, fix))
    }
}

/// Leaves a `history` only where it has turns.
fn read_history(cells: &mut Fields) -> Result<(), Diagnostic> {
    let Some(cell) = cells.shift_remove(HISTORY) else {
        return Ok(());
    };
    let turns = chat::history(&cell)?;
    if !turns.is_empty() {
        cells.insert(HISTORY.into(), turns.into());
    }
    Ok(())
}

/// Makes both text, except that a question may have nested values for a template to read.
fn read_question_and_answer(cells: &mut Fields) -> Result<(), Diagnostic> {
    if let Some(question @ (Value::Bool(_) | Value::Number(_))) = cells.get_mut(QUESTION) {
        make_text(question, QUESTION)?;
    }
    match cells.get_mut(ANSWER) {
        Some(Value::Array(answers)) => answers.iter_mut().try_for_each(|answer| make_text(answer, ANSWER)),
        Some(answer) => make_text(answer, ANSWER),
        None => Ok(()),
    }
}

fn make_text(cell: &mut Value, name: &str) -> Result<(), Diagnostic> {
    if cell.is_string() {
        return Ok(());
    }
    let Some(text) = cell_text(cell) else {
        let fix = format!("put it in quotes, or pick the text inside it with `columns: {{{name}: COLUMN.KEY}}`");
        return Err(Diagnostic::new(format!("this row's `{name}` is not text"), fix));
    };
    *cell = text.into();
    Ok(())
}

/// A stray space would make a cluster or stratum of its own, and would hide a duplicate id.
fn trim_label(cells: &mut Fields, name: &str) -> Result<(), Diagnostic> {
    let Some(cell) = cells.get_mut(name) else { return Ok(()) };
    make_text(cell, name)?;
    let label = cell.as_str().unwrap_or_default().trim();
    if label.is_empty() {
        cells.shift_remove(name);
    } else {
        *cell = label.into();
    }
    Ok(())
}
