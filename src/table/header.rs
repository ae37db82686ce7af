//! The row that names the columns of a CSV file or a sheet.

use std::collections::HashSet;
use std::rc::Rc;

use itertools::Itertools;
use serde_json::Value;

use super::row::named_twice;
use super::{Row, column_name};
use crate::diagnostic::Diagnostic;

/// How many rows from the top the header is looked for.
pub(super) const HEAD_ROWS: usize = 50;

pub(super) struct Header {
    /// Up to the last that is not blank.
    names: Vec<String>,
    spellings: Rc<[String]>,
}

/// How much a row looks like the header. The fields count in their order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Likeness {
    expected_names: usize,
    /// A row of empty cells, split at the wrong delimiter, holds only delimiters.
    has_words: bool,
    /// A title fills just one cell.
    fills_several_cells: bool,
}

impl Likeness {
    pub fn of(cells: &[&str], expected: &[&str]) -> Self {
        let names: HashSet<String> = cells.iter().copied().map(column_name).collect();
        Self {
            expected_names: expected.iter().filter(|name| names.contains(**name)).count(),
            has_words: cells.iter().any(|cell| cell.contains(|c| !",;\t| ".contains(c))),
            fills_several_cells: cells.iter().filter(|cell| !cell.trim().is_empty()).count() > 1,
        }
    }
}

impl Header {
    /// The header that is on this line of a file.
    pub fn read(cells: &[&str], line: usize) -> Result<Self, Diagnostic> {
        let mut header = Self::of(cells.iter().copied().map(str::to_owned).collect());
        while header.names.last().is_some_and(String::is_empty) {
            header.names.pop();
        }
        match header.repeated_name() {
            Some(name) => Err(named_twice(line, name)),
            None => Ok(header),
        }
    }

    /// The header that a suite gives for a file that has none.
    pub fn given(spellings: &[String]) -> Result<Self, Diagnostic> {
        let header = Self::of(spellings.into());
        let problem = match header.repeated_name() {
            Some(name) => format!("`header` names `{name}` twice"),
            None if spellings.is_empty() => "`header` names no column".to_owned(),
            None => return Ok(header),
        };
        let fix = "list one name for each column, as in `header: [question, answer]`";
        Err(Diagnostic::new(problem, fix).under(["header"]))
    }

    fn of(spellings: Rc<[String]>) -> Self {
        Self {
            names: spellings.iter().map(|spelling| column_name(spelling)).collect(),
            spellings,
        }
    }

    fn repeated_name(&self) -> Option<&String> {
        self.names.iter().filter(|name| !name.is_empty()).duplicates().next()
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn has_any(&self, names: &[&str]) -> bool {
        self.names.iter().any(|name| names.contains(&name.as_str()))
    }

    /// Whether a row is empty, or is the header again, which joining two files leaves among the rows.
    pub fn is_filler(&self, cells: &[&str]) -> bool {
        // In a table of one column, a blank is that column's value, and its name may be one too.
        if self.names.len() < 2 {
            return false;
        }
        let is_empty = cells.iter().all(|cell| cell.trim().is_empty());
        let mut named = cells.iter().zip(&self.names);
        let is_header = cells.len() >= self.names.len() && named.all(|(cell, name)| column_name(cell) == *name);
        is_empty || is_header
    }

    /// A row of these cells. It leaves out those that are `None`, and any column with no name, such as the index of
    /// a data frame.
    pub fn row(&self, line: usize, cells: impl IntoIterator<Item = Option<Value>>) -> Row {
        let named = self.names.iter().zip(cells).filter(|(name, _)| !name.is_empty());
        Row {
            line,
            cells: named.filter_map(|(name, cell)| Some((name.clone(), cell?))).collect(),
            spellings: Rc::clone(&self.spellings),
        }
    }
}
