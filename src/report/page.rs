//! What a report says, before it has a format. Names in backticks are shown as code.

use serde::Serialize;

use super::plot::Plot;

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
    pub headline: String,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    Good,
    Wary,
    Bad,
    Plain,
}

#[derive(Serialize)]
pub struct Section {
    pub title: String,
    pub blocks: Vec<Block>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Block {
    Text(String),
    List(Vec<String>),
    /// What an endpoint said. It is never read as markup.
    Quote(String),
    /// A short name and its value on each line.
    Facts(Vec<(String, String)>),
    /// A condition, whether it holds, and why.
    Check {
        holds: bool,
        text: String,
        reason: String,
    },
    Table(Table),
    /// Only HTML shows these.
    Plot(Plot),
    Tally {
        label: String,
        wins: usize,
        ties: usize,
        losses: usize,
    },
}

#[derive(Serialize)]
pub struct Table {
    pub head: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// So many columns hold names. The rest hold numbers, and are set to the right.
    pub names: usize,
}

impl Table {
    pub fn new(head: &[&str], names: usize, rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self {
            head: head.iter().map(|name| (*name).to_owned()).collect(),
            rows: rows.into_iter().collect(),
            names,
        }
    }
}

impl Section {
    pub fn new(title: impl Into<String>, blocks: Vec<Block>) -> Self {
        Self {
            title: title.into(),
            blocks,
        }
    }
}

/// Splits text into pieces that are code and pieces that are not. With an odd backtick in it, none is code.
pub fn spans(text: &str) -> Vec<(bool, &str)> {
    if text.matches('`').count() % 2 == 1 || text.contains("``") {
        return vec![(false, text)];
    }
    text.split('`')
        .enumerate()
        .map(|(index, piece)| (index % 2 == 1, piece))
        .collect()
}

pub fn sentence(text: &str) -> String {
    let mut chars = text.chars();
    let first = chars.next().into_iter().flat_map(char::to_uppercase);
    first
        .chain(chars)
        .chain((!text.ends_with(['.', '?', '…'])).then_some('.'))
        .collect()
}
