//! The examples in the manual's tables are true.

use super::*;

const PAGE: &str = include_str!("../../../docs/scorers.md");

/// The rows of every table that has this header, as cells without their backticks.
fn rows_under(header: &str) -> Vec<Vec<&'static str>> {
    let tables = PAGE.split(header).skip(1);
    let rows = tables.flat_map(|table| table.lines().skip(2).take_while(|line| line.starts_with('|')));
    let cells = |row: &'static str| {
        row.trim_matches('|')
            .split('|')
            .map(|cell| cell.trim_matches([' ', '`']))
    };
    rows.map(|row| cells(row).collect()).collect()
}

#[test]
fn each_example_reply_gets_the_score_that_the_manual_shows() {
    let rows = rows_under("| scorer | answer | reply | score |");
    assert!(!rows.is_empty());
    for row in rows {
        let [yaml, answer, text, score] = row[..] else {
            panic!("{row:?} does not have four cells");
        };
        let passed = passes(&scorer(yaml), &item(answer), &[Reply::from_text(text)]);
        assert_eq!(passed, score == "1", "{row:?}");
    }
}

#[test]
fn each_example_verdict_is_read_as_the_manual_shows() {
    let rows = rows_under("| the judge says | read as |");
    assert!(!rows.is_empty());
    for row in rows {
        assert_eq!(read("judge", row[0]), row[1].parse().ok(), "{row:?}");
    }
}
