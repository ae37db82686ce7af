//! What to tell someone who named a column that is not there.

use itertools::Itertools;

use super::column_name;
use crate::trial::column::ANSWER;
use crate::words::shorten;

const MOST_LISTED: usize = 20;

/// The fix for a `name` that is not among `columns`.
///
/// Only a plain misspelling gets a suggestion, and `answer` never does. A column that merely looks alike, as
/// `solution` does for `question`, could show the seat the answer.
pub fn column_advice<'a>(name: &str, columns: impl IntoIterator<Item = &'a String>) -> String {
    let columns = columns.into_iter().collect_vec();
    let name = column_name(name);
    let is_meant = |column: &&&String| {
        let column = column_name(column);
        column != ANSWER && is_misspelling(&name, &column)
    };
    match columns.iter().filter(is_meant).exactly_one() {
        Ok(column) => format!("did you mean `{column}`?"),
        Err(_) => format!("the columns are {}", quoted_columns(columns.iter().copied())),
    }
}

/// Whether one letter is added, dropped or changed, or two are swapped.
pub fn is_misspelling(name: &str, column: &str) -> bool {
    // `a` is no misspelling of `b`. The test of lengths also spares the comparison of a very long name.
    let lengths_fit = (3..=100).contains(&name.len()) && name.len().abs_diff(column.len()) <= 1;
    lengths_fit && strsim::damerau_levenshtein(name, column) <= 1
}

pub fn quoted_columns<'a>(columns: impl IntoIterator<Item = &'a String>) -> String {
    let mut columns = columns.into_iter().map(|column| format!("`{}`", shorten(column, 40)));
    let listed = columns.by_ref().take(MOST_LISTED).join(", ");
    match columns.count() {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_misspelling_is_suggested_and_never_the_answer() {
        let columns = ["Context", "solution", "answer"].map(String::from);
        assert_eq!(column_advice("contxet", &columns), "did you mean `Context`?");
        for name in ["question", "situation", "answers"] {
            assert_eq!(
                column_advice(name, &columns),
                "the columns are `Context`, `solution`, `answer`"
            );
        }
    }
}
