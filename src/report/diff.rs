//! Two texts compared line by line, with the words that changed marked.

use serde::Serialize;
use similar::{ChangeTag, TextDiff};

/// How many unchanged lines are shown on each side of a change.
const CONTEXT_LINES: usize = 2;
const MOST_LINES: usize = 80;

/// Comparing takes time that grows with the square of the length, so longer texts are only said to differ.
const MOST_LINES_TO_COMPARE: usize = 5_000;
const LONGEST_LINE_TO_MARK: usize = 4_000;

#[derive(Debug, PartialEq, Serialize)]
pub struct Line {
    pub change: Change,
    /// Its text in pieces, each with whether it is one of the words that changed.
    pub pieces: Vec<(String, bool)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Kept,
    Removed,
    Added,
    /// Stands for lines that are not shown.
    Skipped,
}

pub fn lines(old: &str, new: &str) -> Vec<Line> {
    let [old, new]: [Vec<&str>; 2] = [old, new].map(|text| text.lines().collect());
    if old.len().max(new.len()) > MOST_LINES_TO_COMPARE {
        return vec![Line::whole(Change::Skipped, "(too long to compare here)")];
    }
    let mut lines = Vec::new();
    for group in TextDiff::from_slices(&old, &new).grouped_ops(CONTEXT_LINES) {
        if group[0].old_range().start > 0 {
            lines.push(Line::whole(Change::Skipped, "…"));
        }
        for step in group {
            let before = &old[step.old_range()];
            let after = &new[step.new_range()];
            if before == after {
                lines.extend(before.iter().map(|line| Line::whole(Change::Kept, line)));
            } else {
                lines.extend(replaced(before, after));
            }
        }
    }
    if lines.is_empty() {
        lines.push(Line::whole(Change::Skipped, "(they differ only in their line endings)"));
    }
    if lines.len() > MOST_LINES {
        lines.truncate(MOST_LINES);
        lines.push(Line::whole(Change::Skipped, "(the rest is left out)"));
    }
    lines
}

/// The lines that were removed, and then those that were added. The first of each are compared word by word, and so on.
fn replaced(before: &[&str], after: &[&str]) -> Vec<Line> {
    let mut removed: Vec<Line> = before.iter().map(|line| Line::whole(Change::Removed, line)).collect();
    let mut added: Vec<Line> = after.iter().map(|line| Line::whole(Change::Added, line)).collect();
    for (index, (&old, &new)) in before.iter().zip(after).enumerate().take(MOST_LINES) {
        if old.len().max(new.len()) > LONGEST_LINE_TO_MARK {
            continue;
        }
        let words = TextDiff::from_words(old, new);
        let pieces_without = |other_side: ChangeTag| {
            let own = words.iter_all_changes().filter(|word| word.tag() != other_side);
            own.map(|word| (word.value().to_owned(), word.tag() != ChangeTag::Equal))
                .collect()
        };
        removed[index].pieces = pieces_without(ChangeTag::Insert);
        added[index].pieces = pieces_without(ChangeTag::Delete);
    }
    removed.extend(added);
    removed
}

impl Line {
    fn whole(change: Change, text: &str) -> Self {
        Self {
            change,
            pieces: vec![(text.to_owned(), false)],
        }
    }

    /// As in a unified diff.
    pub fn with_sign(&self) -> String {
        let sign = match self.change {
            Change::Removed => '-',
            Change::Added => '+',
            Change::Kept | Change::Skipped => ' ',
        };
        let text: String = self.pieces.iter().map(|(piece, _)| piece.as_str()).collect();
        format!("{sign} {text}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_shown_with_the_lines_around_it_and_its_words_marked() {
        let lines = lines("a\nb\nc\nBe brief.\nd", "a\nb\nc\nBe kind.\nd");
        let shown: Vec<String> = lines.iter().map(Line::with_sign).collect();
        assert_eq!(shown, ["  …", "  b", "  c", "- Be brief.", "+ Be kind.", "  d"]);
        let pieces = lines.iter().flat_map(|line| &line.pieces);
        let marked: Vec<&String> = pieces
            .filter(|(_, is_marked)| *is_marked)
            .map(|(word, _)| word)
            .collect();
        assert_eq!(marked, ["brief.", "kind."]);
    }
}
