//! Tables with the columns `item`, `arm` and `score`, and perhaps `cluster` and `stratum`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde_json::Value;

use super::ScoreRow;
use crate::diagnostic::Diagnostic;
use crate::table::{Row, Table, cell_text, column_name, is_blank, number};
use crate::trial::column::{CLUSTER, STRATUM};
use crate::words::shorten;

/// The rows of all `files`. An arm or an item may be spread over several.
pub(super) fn read(files: &[PathBuf], metric: Option<&str>) -> Result<Vec<ScoreRow>, Diagnostic> {
    let column = column_name(metric.unwrap_or("score"));
    let mut reader = Reader {
        column: &column,
        rows: Vec::new(),
        first_of: HashMap::new(),
    };
    let mut seen = HashSet::new();
    for file in files {
        if !seen.insert(
            file.canonicalize()
                .map_err(|error| Diagnostic::unreadable(file, &error))?,
        ) {
            return Err(Diagnostic::new("this table is given twice", "name it once").in_file(file));
        }
        reader.file(file).map_err(|mistake| mistake.in_file(file))?;
    }
    Ok(reader.rows)
}

struct Reader<'a> {
    column: &'a str,
    rows: Vec<ScoreRow>,
    /// Where each item first stands in `rows`, if there are clusters or strata.
    first_of: HashMap<String, usize>,
}

impl Reader<'_> {
    fn file(&mut self, file: &Path) -> Result<(), Diagnostic> {
        let (mut columns, mut marks) = (IndexSet::new(), DecimalMarks::default());
        let expected = ["item", "arm", self.column, CLUSTER, STRATUM];
        let table = Table::new(file, &expected);
        table.each_row_with_nulls(|row| {
            if row.cells.values().all(is_blank) {
                return Ok(());
            }
            if !columns.contains(self.column) {
                columns.extend(row.cells.keys().cloned());
            }
            let cell = row.cells.get(self.column).unwrap_or(&Value::Null);
            marks.check(cell)?;
            let required = |name| label(&row, name)?.ok_or_else(|| missing(name, &row));
            let (item, arm) = (required("item")?, required("arm")?);
            let (cluster, stratum) = (label(&row, "cluster")?, label(&row, "stratum")?);
            self.add(ScoreRow {
                item,
                arm,
                score: score(cell)?,
                cluster,
                stratum,
            })
        })?;
        if columns.is_empty() {
            Err(Diagnostic::new(
                "this table has no scores",
                format!("add a row for each trial; {SHAPE}"),
            ))
        } else if columns.contains(self.column) {
            Ok(())
        } else {
            Err(no_column(self.column, &columns).with_fix("name the column of scores with `--metric NAME`"))
        }
    }

    fn add(&mut self, row: ScoreRow) -> Result<(), Diagnostic> {
        let is_grouped = row.cluster.is_some() || row.stratum.is_some();
        let same_item = is_grouped.then(|| *self.first_of.entry(row.item.clone()).or_insert(self.rows.len()));
        let (first, same_item) = (
            self.rows.first().unwrap_or(&row),
            same_item.and_then(|at| self.rows.get(at)),
        );
        let same_item = same_item.unwrap_or(&row);
        for (name, here, first, earlier) in [
            ("cluster", &row.cluster, &first.cluster, &same_item.cluster),
            ("stratum", &row.stratum, &first.stratum, &same_item.stratum),
        ] {
            if here.is_some() != first.is_some() {
                let problem = format!("only one of this row and the first has a `{name}`");
                return Err(Diagnostic::new(
                    problem,
                    format!("give every row its `{name}`, or none"),
                ));
            }
            if let (Some(here), Some(earlier)) = (here, earlier)
                && here != earlier
            {
                let problem = format!(
                    "item `{}` has the {name} `{here}` here, but `{earlier}` above",
                    row.item
                );
                return Err(Diagnostic::new(
                    problem,
                    format!("give all rows of an item the same `{name}`"),
                ));
            }
        }
        self.rows.push(row);
        Ok(())
    }
}

const SHAPE: &str = "a score table has a header with `item`, `arm` and `score`";

fn no_column<'a>(name: &str, columns: impl IntoIterator<Item = &'a String>) -> Diagnostic {
    let columns: Vec<_> = columns
        .into_iter()
        .map(|column| format!("`{}`", shorten(column, 40)))
        .collect();
    Diagnostic::new(
        format!("no column is named `{name}`; there are {}", columns.join(", ")),
        SHAPE,
    )
}

fn missing(name: &str, row: &Row) -> Diagnostic {
    if row.cells.contains_key(name) {
        Diagnostic::new(
            format!("this row has an empty `{name}`"),
            "fill it in, or remove the row",
        )
    } else {
        no_column(name, row.cells.keys())
    }
}

fn label(row: &Row, name: &str) -> Result<Option<String>, Diagnostic> {
    let Some(cell) = row.cells.get(name).filter(|cell| !is_blank(cell)) else {
        return Ok(None);
    };
    match cell_text(cell) {
        Some(text) => Ok(Some(text.trim().to_owned())),
        None => Err(Diagnostic::new(
            format!("this row's `{name}` is not text"),
            "give it one name or number",
        )),
    }
}

/// None for a blank, which is a void.
pub(super) fn score(cell: &Value) -> Result<Option<f64>, Diagnostic> {
    if is_blank(cell) {
        return Ok(None);
    }
    let text = cell_text(cell).unwrap_or_else(|| cell.to_string());
    let truth = || text.trim().to_lowercase().parse::<bool>().ok().map(f64::from);
    number(&text).or_else(truth).map(Some).ok_or_else(|| {
        let shown = shorten(&text, 40);
        if number(&text.replace(',', ".")).is_some() {
            let fix = format!("write `{}` or `{}`", shown.replace(',', "."), shown.replace(',', ""));
            return Diagnostic::new(
                format!("the comma in the score `{shown}` may mark decimals or thousands"),
                fix,
            );
        }
        let fix = "write a plain number such as `0.75`, or leave it empty if nothing was measured";
        Diagnostic::new(format!("the score `{shown}` is not a finite number"), fix)
    })
}

/// Where commas mark decimals, the point in `1.234` may group thousands.
#[derive(Default)]
struct DecimalMarks {
    comma: Option<String>,
    point: Option<String>,
}

impl DecimalMarks {
    fn check(&mut self, cell: &Value) -> Result<(), Diagnostic> {
        let Some(text) = cell
            .as_str()
            .filter(|text| text.contains([',', '.']) && number(text).is_some())
        else {
            return Ok(());
        };
        if text.contains(',') {
            self.comma.get_or_insert_with(|| shorten(text, 40));
        } else if self.point.is_none() && number(&text.replace('.', ",")).is_none() {
            self.point = Some(text.to_owned());
        }
        let (Some(comma), Some(point)) = (&self.comma, &self.point) else {
            return Ok(());
        };
        let problem = format!("the score `{comma}` has a decimal comma, so the point in `{point}` may mark thousands");
        Err(Diagnostic::new(
            problem,
            "write every score with a decimal point and no thousands separator",
        ))
    }
}
