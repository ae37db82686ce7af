//! The findings of the exposure, attribution and lineage designs, as parts of a page.

mod attribution;
mod exposure;
mod lineage;

use serde::Serialize;

use super::page::{Block, Page, Section, Table};
use crate::summary::Summary;
use crate::words::count;

/// The JSON has them all.
const MOST_ROWS: usize = 200;

/// Stands for a figure that could not be computed.
const ABSENT: &str = "-";

pub fn add(summary: &Summary, page: &mut Page) {
    let findings = &summary.findings;
    if let Some(utilities) = &findings.exposure {
        exposure::add(summary, utilities, page);
    }
    if let Some(certificate) = &findings.attribution {
        attribution::add(certificate, page);
    }
    if let Some(finding) = &findings.lineage {
        lineage::add(finding, page);
    }
}

/// A variant as the JSON names it.
fn name(variant: impl Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().to_owned()
}

fn two_decimals(value: Option<f64>) -> String {
    value.map_or(ABSENT.to_owned(), |value| format!("{value:.2}"))
}

/// A table of at most [`MOST_ROWS`] rows, or nothing if there are no rows.
fn table(head: &[&str], names: usize, rows: impl IntoIterator<Item = Vec<String>>) -> Vec<Block> {
    let mut table = Table::new(head, names, rows);
    if table.rows.is_empty() {
        return Vec::new();
    }
    let left_out = table.rows.len().saturating_sub(MOST_ROWS);
    table.rows.truncate(MOST_ROWS);
    let mut blocks = vec![Block::Table(table)];
    if left_out > 0 {
        blocks.push(Block::Text(format!(
            "`--json` has the other {}.",
            count(left_out, "row|s")
        )));
    }
    blocks
}

fn definitions(terms: &[(&str, &str)]) -> Vec<Block> {
    let facts = terms
        .iter()
        .map(|&(term, meaning)| (term.to_owned(), meaning.to_owned()));
    vec![Block::Facts(facts.collect())]
}

fn terms(terms: &[(&str, &str)]) -> Section {
    Section::new("Terms", definitions(terms))
}
