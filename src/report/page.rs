//! What a report says, before it has a format. Names in backticks are shown as code.

use serde::Serialize;

use super::diff::Line;
use super::plot::Plot;
use super::tally::Tally;
use super::tone::Tone;
use crate::words::capitalised;

#[derive(Serialize)]
pub struct Page {
    pub title: String,
    /// The run's name and kind.
    pub subtitle: String,
    pub hypothesis: Option<String>,
    /// The decisions, which come first in every format.
    pub banners: Vec<Banner>,
    pub sections: Vec<Section>,
}

#[derive(Serialize)]
pub struct Banner {
    /// Such as SHIP or VOID. The word carries the meaning; colour only repeats it.
    pub word: String,
    pub tone: Tone,
    /// The finding, in a sentence that needs no other part of the report.
    pub headline: String,
    pub blocks: Vec<Block>,
}

#[derive(Serialize)]
pub struct Section {
    pub title: String,
    pub blocks: Vec<Block>,
    /// The terminal leaves such a section out, so that its summary fits a screen.
    pub is_detail: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Block {
    Text(String),
    /// Help with reading what follows. The terminal leaves it out, so that its summary fits a screen.
    Aside(String),
    List(Vec<String>),
    /// What an endpoint said. It is never read as markup.
    Quote(String),
    /// A short name and its value on each line.
    Facts(Vec<(String, String)>),
    /// A rule's condition, whether it passed, and why.
    Check {
        passed: bool,
        text: String,
        reason: String,
    },
    Table(Table),
    /// Only HTML shows a plot.
    Plot(Plot),
    /// Only HTML shows a tally. The other formats have its numbers in a table.
    Tally(Tally),
    /// Two texts, line by line. The terminal leaves it out.
    Diff(Vec<Line>),
}

#[derive(Serialize)]
pub struct Table {
    pub head: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// So many columns hold names. The rest hold numbers, and are set to the right.
    pub names: usize,
}

#[derive(Default, Serialize)]
pub struct Cell {
    pub text: String,
    /// Where the HTML report lists the items that it counts.
    pub link: Option<String>,
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self { text, link: None }
    }
}

impl Table {
    pub fn new(head: &[&str], names: usize, rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        let cells = |row: Vec<String>| row.into_iter().map(Cell::from).collect();
        Self {
            head: head.iter().map(|name| (*name).to_owned()).collect(),
            rows: rows.into_iter().map(cells).collect(),
            names,
        }
    }
}

impl Section {
    pub fn new(title: impl Into<String>, blocks: Vec<Block>) -> Self {
        Self {
            title: title.into(),
            blocks,
            is_detail: false,
        }
    }

    pub fn detail(title: impl Into<String>, blocks: Vec<Block>) -> Self {
        Self {
            is_detail: true,
            ..Self::new(title, blocks)
        }
    }
}

/// A piece of a line of text.
#[derive(Debug, PartialEq)]
pub enum Span<'a> {
    Plain(&'a str),
    Code(&'a str),
}

/// Splits text at its backticks. If they do not pair up, none of it is code.
pub fn spans(text: &str) -> Vec<Span<'_>> {
    if text.matches('`').count() % 2 == 1 || text.contains("``") {
        return vec![Span::Plain(text)];
    }
    let span = |(index, piece)| {
        if index % 2 == 1 {
            Span::Code(piece)
        } else {
            Span::Plain(piece)
        }
    };
    text.split('`').enumerate().map(span).collect()
}

/// The text with a capital first letter and a full stop.
pub fn sentence(text: &str) -> String {
    let mut sentence = capitalised(text);
    if !sentence.ends_with(['.', '?', '…']) {
        sentence.push('.');
    }
    sentence
}

#[cfg(test)]
mod tests {
    use super::Span::{Code, Plain};
    use super::*;

    #[test]
    fn only_backticks_that_pair_up_mark_code() {
        assert_eq!(spans("a `b` c"), [Plain("a "), Code("b"), Plain(" c")]);
        assert_eq!(spans("a `b` c`"), [Plain("a `b` c`")]);
        assert_eq!(spans("a `` b"), [Plain("a `` b")]);
    }
}
