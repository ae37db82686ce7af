//! Opens a YAML file of configuration: a prereg, a suite or an endpoint.

use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::table::read_text;
use crate::yaml::Document;

const LARGEST: u64 = 1 << 20;

pub fn read_document(file: &Path) -> Result<Document, Diagnostic> {
    let metadata = file.metadata().map_err(|error| Diagnostic::unreadable(file, &error))?;
    if metadata.len() > LARGEST {
        let problem = "this file is past the limit of 1 MiB";
        return Err(Diagnostic::new(problem, "move the questions to a file of their own").in_file(file));
    }
    let text = read_text(file, None).map_err(|e| e.with_fix("give a file of text, saved as UTF-8"))?;
    Document::parse(file, text)
}

pub(super) fn is_yaml(file: &Path) -> bool {
    file.extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("yaml") || ending.eq_ignore_ascii_case("yml"))
}
