//! Tables with the columns `item`, `arm` and `score`, and perhaps `cluster` and `stratum`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde_json::Value;

use super::score_row::{ScoreRow, Scores, in_one_form, score};
use crate::diagnostic::{Diagnostic, from_here};
use crate::notice::TableNotice;
use crate::table::{Row, Table, cell_text, column_name, is_blank, number, quoted_columns};
use crate::trial::column::{CLUSTER, STRATUM};
use crate::trial::stratum_key;
use crate::words::shorten;

const ITEM: &str = "item";
const ARM: &str = "arm";

const SHAPE: &str = "a score table has a header with `item`, `arm` and `score`";

/// The rows of all `files`. An arm or an item may be spread over several.
pub(super) fn read(files: &[PathBuf], metric: Option<&str>, sheet: Option<&str>) -> Result<Scores, Diagnostic> {
    let mut reader = Reader {
        score_column: column_name(metric.unwrap_or("score")),
        ..Reader::default()
    };
    let mut real_paths = HashSet::new();
    let mut file_of_row = Vec::new();
    for file in files {
        let real_path = file.canonicalize().map_err(|e| Diagnostic::unreadable(file, &e))?;
        if !real_paths.insert(real_path) {
            return Err(Diagnostic::new("this table is given twice", "name it once").in_file(file));
        }
        reader.read_file(file, sheet).map_err(|mistake| mistake.in_file(file))?;
        file_of_row.resize(reader.rows.len(), file.as_path());
    }
    let pooled = if files.len() > 1 {
        pooled(&reader.rows, &file_of_row)
    } else {
        None
    };
    Ok(Scores {
        rows: reader.rows,
        notices: pooled.into_iter().collect(),
    })
}

/// A warning if two files score the same item and arm. They count as repeats, but may be two runs that should be
/// compared.
fn pooled(rows: &[ScoreRow], file_of_row: &[&Path]) -> Option<TableNotice> {
    let mut first_file = HashMap::new();
    let mut trials = IndexSet::new();
    let mut files = IndexSet::new();
    for (row, &file) in rows.iter().zip(file_of_row) {
        let trial = (&row.item, &row.arm);
        let first = *first_file.entry(trial).or_insert(file);
        if first != file {
            trials.insert(trial);
            files.extend([first, file]);
        }
    }
    let (item, arm) = *trials.first()?;
    Some(TableNotice::PooledFiles {
        files: files.into_iter().map(from_here).collect(),
        trials: trials.len(),
        item: shorten(item, 80),
        arm: shorten(arm, 80),
    })
}

#[derive(Default)]
struct Reader {
    score_column: String,
    rows: Vec<ScoreRow>,
    /// Where each item first stands in `rows`, if there are clusters or strata.
    first_row_of: HashMap<String, usize>,
    /// The first spelling of each stratum, by its key.
    strata: HashMap<String, String>,
}

impl Reader {
    fn read_file(&mut self, file: &Path, sheet: Option<&str>) -> Result<(), Diagnostic> {
        let score_column = self.score_column.clone();
        let expected = [ITEM, ARM, &score_column, CLUSTER, STRATUM];
        let table = Table {
            sheet,
            ..Table::new(file, &expected)
        };
        let mut columns = IndexSet::new();
        let mut marks = DecimalMarks::default();
        table.each_row_with_nulls(|row| {
            if row.cells.values().all(is_blank) {
                return Ok(());
            }
            if !columns.contains(&score_column) {
                columns.extend(row.cells.keys().cloned());
            }
            let cell = row.cells.get(&score_column).unwrap_or(&Value::Null);
            marks.check(cell)?;
            self.add(&row, cell)
        })?;

        if columns.is_empty() {
            let fix = format!("add a row for each trial; {SHAPE}");
            return Err(Diagnostic::new("this table has no scores", fix));
        }
        if !columns.contains(&score_column) {
            return Err(no_column(&score_column, &columns).with_fix("name the column of scores with `--metric NAME`"));
        }
        Ok(())
    }

    fn add(&mut self, row: &Row, score_cell: &Value) -> Result<(), Diagnostic> {
        let required = |name| label(row, name)?.ok_or_else(|| missing(name, row));
        let row = ScoreRow {
            item: required(ITEM)?,
            arm: required(ARM)?,
            score: score(score_cell)?,
            cluster: label(row, CLUSTER)?,
            stratum: label(row, STRATUM)?.map(|name| self.first_spelling(name)),
        };
        if row.cluster.is_some() || row.stratum.is_some() {
            self.first_row_of.entry(row.item.clone()).or_insert(self.rows.len());
        }
        self.check_group(&row, CLUSTER, |row| row.cluster.as_deref())?;
        self.check_group(&row, STRATUM, |row| row.stratum.as_deref())?;
        self.rows.push(row);
        Ok(())
    }

    fn first_spelling(&mut self, stratum: String) -> String {
        self.strata.entry(stratum_key(&stratum)).or_insert(stratum).clone()
    }

    /// Every row has a cluster or none does, and all rows of an item have the same one. Likewise for a stratum.
    fn check_group(&self, row: &ScoreRow, name: &str, group: fn(&ScoreRow) -> Option<&str>) -> Result<(), Diagnostic> {
        let first_of_table = self.rows.first().unwrap_or(row);
        if group(row).is_some() != group(first_of_table).is_some() {
            let problem = format!("only one of this row and the first has a `{name}`");
            return Err(Diagnostic::new(
                problem,
                format!("give every row its `{name}`, or none"),
            ));
        }
        let first_of_item = self.first_row_of.get(&row.item).and_then(|place| self.rows.get(*place));
        if let (Some(here), Some(above)) = (group(row), first_of_item.and_then(group))
            && here != above
        {
            let problem = format!("item `{}` has the {name} `{here}` here, but `{above}` above", row.item);
            return Err(Diagnostic::new(
                problem,
                format!("give all rows of an item the same `{name}`"),
            ));
        }
        Ok(())
    }
}

fn no_column<'a>(name: &str, columns: impl IntoIterator<Item = &'a String>) -> Diagnostic {
    let problem = format!("no column is named `{name}`; there are {}", quoted_columns(columns));
    Diagnostic::new(problem, SHAPE)
}

fn missing(name: &str, row: &Row) -> Diagnostic {
    if !row.cells.contains_key(name) {
        return no_column(name, row.cells.keys());
    }
    Diagnostic::new(
        format!("this row has an empty `{name}`"),
        "fill it in, or remove the row",
    )
}

fn label(row: &Row, name: &str) -> Result<Option<String>, Diagnostic> {
    let Some(cell) = row.cells.get(name).filter(|cell| !is_blank(cell)) else {
        return Ok(None);
    };
    let Some(text) = cell_text(cell) else {
        let problem = format!("this row's `{name}` is not text");
        return Err(Diagnostic::new(problem, "give it one name or number"));
    };
    Ok(Some(in_one_form(text.trim())))
}

/// Where commas mark decimals, the point in `1.234` may group thousands. This keeps an example of each.
#[derive(Default)]
struct DecimalMarks {
    with_comma: Option<String>,
    with_doubtful_point: Option<String>,
}

impl DecimalMarks {
    fn check(&mut self, cell: &Value) -> Result<(), Diagnostic> {
        let text = cell.as_str().unwrap_or_default();
        if !text.contains([',', '.']) || number(text).is_none() {
            return Ok(());
        }
        if text.contains(',') {
            self.with_comma.get_or_insert_with(|| shorten(text, 40));
        } else if self.with_doubtful_point.is_none() && number(&text.replace('.', ",")).is_none() {
            self.with_doubtful_point = Some(text.to_owned());
        }
        let (Some(comma), Some(point)) = (&self.with_comma, &self.with_doubtful_point) else {
            return Ok(());
        };
        let problem = format!("the score `{comma}` has a decimal comma, so the point in `{point}` may mark thousands");
        let fix = "write every score with a decimal point and no thousands separator";
        Err(Diagnostic::new(problem, fix))
    }
}
