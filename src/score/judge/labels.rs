//! Labels, which say what a reply really deserves, and the rows of a file that has them.

use serde_json::Value;

use super::asking::fields_read;
use super::judging::Judging;
use super::pairwise::SIDES;
use super::single::{REPLY, SEAT};
use crate::diagnostic::Diagnostic;
use crate::score::columns::nested_cell;
use crate::score::scoring::{Grader, ScoringContext};
use crate::score::seat::Seat;
use crate::stats::judging::Winner;
use crate::table::{cell_text, number};
use crate::trial::column::{ANSWER, HISTORY, QUESTION};
use crate::trial::{Fields, Item, Reply, Request};
use crate::words::{listed, shorten};

pub const LABEL: &str = "label";

/// What a label is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LabelKind {
    /// Whether one reply is correct. Its score is 1 or 0.
    YesNo,
    /// Which of two replies is better. Its score is that of a [`Winner`].
    Preference,
}

/// A row of a `labels` file, ready to be put to the judge.
pub struct LabelledRow {
    /// The row's other columns. Its id is its number, unless the file gives one.
    pub item: Item,
    /// The text of the reply, or of `a` and `b`.
    pub replies: Vec<String>,
    pub label: f64,
    /// One for a reply. For a pair, the order as given and then the other.
    pub requests: Vec<Request>,
}

impl Judging<'_> {
    pub fn label_kind(self) -> LabelKind {
        match self {
            Self::Single(_) => LabelKind::YesNo,
            Self::Pairwise(_) => LabelKind::Preference,
        }
    }
}

impl LabelKind {
    /// The columns that hold the replies.
    pub fn reply_columns(self) -> &'static [&'static str] {
        match self {
            Self::YesNo => &[REPLY],
            Self::Preference => &[SIDES[0].0, SIDES[1].0],
        }
    }

    /// The score that a cell stands for.
    pub fn read(self, cell: &Value) -> Result<f64, Diagnostic> {
        let written = cell_text(cell).unwrap_or_default();
        let score = match (self, written.trim().to_lowercase().as_str()) {
            (Self::YesNo, "correct" | "yes" | "y" | "true") => Some(1.0),
            (Self::YesNo, "incorrect" | "no" | "n" | "false") => Some(0.0),
            // A spreadsheet may have turned 1 into 1.00.
            (Self::YesNo, other) => number(other).filter(|score| [0.0, 1.0].contains(score)),
            (Self::Preference, "a") => Some(Winner::A.score()),
            (Self::Preference, "b") => Some(Winner::B.score()),
            (Self::Preference, "tie") => Some(Winner::Tie.score()),
            (Self::Preference, _) => None,
        };
        score.ok_or_else(|| {
            let problem = match written.trim() {
                "" => "this row has no label".to_owned(),
                label => format!("`{}` is not a label", shorten(label, 80)),
            };
            let fix = match self {
                Self::YesNo => "write `correct` or `incorrect`, `yes` or `no`, or 1 or 0",
                Self::Preference => "write `a`, `b` or `tie`",
            };
            Diagnostic::new(problem, fix)
        })
    }

    /// A label or a verdict as people write it.
    pub fn word(self, score: f64) -> &'static str {
        match (self, Winner::of_score(score)) {
            (Self::YesNo, Winner::A) => "correct",
            (Self::YesNo, Winner::B | Winner::Tie) => "incorrect",
            (Self::Preference, Winner::A) => "a",
            (Self::Preference, Winner::B) => "b",
            (Self::Preference, Winner::Tie) => "tie",
        }
    }
}

impl LabelledRow {
    /// Takes the label and the replies out of a row, so that the judge's template cannot read the label.
    pub fn new(judging: Judging<'_>, mut row: Item, context: &ScoringContext) -> Result<Self, Diagnostic> {
        check_columns(judging, &row)?;
        let kind = judging.label_kind();
        let label = kind.read(&row.columns.shift_remove(LABEL).unwrap_or_default())?;
        let (replies, requests) = match judging {
            Judging::Single(judge) => {
                let reply = [take_reply(judging, &mut row, (REPLY, SEAT))?];
                let request = judge.request(&Seat::new(&row, &reply), context);
                (reply.to_vec(), vec![request])
            }
            Judging::Pairwise(judge) => {
                let a = [take_reply(judging, &mut row, SIDES[0])?];
                let b = [take_reply(judging, &mut row, SIDES[1])?];
                let requests = vec![judge.request(&row, &a, &b), judge.request(&row, &b, &a)];
                ([a, b].concat(), requests)
            }
        };
        Ok(Self {
            item: row,
            replies: replies.iter().map(|reply| reply.answer().to_owned()).collect(),
            label,
            requests: requests.into_iter().collect::<Result<_, _>>()?,
        })
    }
}

fn check_columns(judging: Judging<'_>, row: &Item) -> Result<(), Diagnostic> {
    let is_whole_chat = row.columns.contains_key(HISTORY);
    let mut needed = vec![QUESTION, ANSWER];
    needed.retain(|column| judging.reads(column) && !(*column == QUESTION && is_whole_chat));
    needed.extend(judging.label_kind().reply_columns());
    needed.push(LABEL);
    match needed.iter().find(|column| !row.columns.contains_key(**column)) {
        Some(missing) => Err(Diagnostic::new(
            format!("this row has no `{missing}`"),
            format!("give every row the columns {}", listed(&needed)),
        )),
        None => Ok(()),
    }
}

/// A reply's other fields are an object in the column `whole`, or each has a column such as `seat.context`.
fn take_reply(judging: Judging<'_>, row: &mut Item, (text, whole): (&str, &str)) -> Result<Reply, Diagnostic> {
    let cell = row.columns.shift_remove(text).unwrap_or_default();
    let mut reply = match cell_text(&cell) {
        Some(text) => Reply::from_text(&text),
        None if cell.is_null() => Reply::default(),
        None => Reply::from_text(&cell.to_string()),
    };
    let mut fields = Fields::new();
    if let Ok(Some(object)) = nested_cell(row, whole).map(|cell| cell.as_object().cloned()) {
        fields = object;
        row.columns.shift_remove(whole);
    }
    for name in row.columns.keys() {
        if let Some(field) = name.strip_prefix(&format!("{whole}.")) {
            fields.insert(field.to_owned(), nested_cell(row, name)?.into_owned());
        }
    }
    if let Some(calls) = fields.shift_remove("tool_calls").filter(|calls| calls != "") {
        reply.tool_calls = serde_json::from_value(calls).map_err(|_| {
            let problem = format!("this row's `{whole}.tool_calls` is not a list of calls");
            Diagnostic::new(problem, r#"write it as [{"name": "search", "arguments": {…}}]"#)
        })?;
    }
    reply.fields = fields;

    let replies = [reply];
    let view = Seat::new(row, &replies).to_json();
    let mut read = judging
        .prompt()
        .into_iter()
        .flat_map(|prompt| fields_read(prompt, whole));
    if let Some(field) = read.find(|field| view.get(field).is_none()) {
        let problem = format!("the judge reads `{whole}.{field}`, and this row does not have it");
        return Err(Diagnostic::new(
            problem,
            format!("add a column named `{whole}.{field}`"),
        ));
    }
    let [reply] = replies;
    Ok(reply)
}
