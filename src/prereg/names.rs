//! The names that a plan gives. They become file names, environment variables and parts of conditions.

use crate::diagnostic::Diagnostic;

pub(super) const LONGEST_NAME: usize = 100;

/// `marks` are the characters that this kind of name may have besides letters and digits.
pub(super) fn check_name(kind: &str, name: &str, marks: &str) -> Result<(), Diagnostic> {
    let starts_well = name.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || marks.contains(c));
    if starts_well && is_plain && name.len() <= LONGEST_NAME {
        return Ok(());
    }
    Err(Diagnostic::new(
        format!("this cannot be the name of a {kind}"),
        format!("use up to {LONGEST_NAME} letters, digits and `{marks}`, starting with a letter or a digit"),
    ))
}
