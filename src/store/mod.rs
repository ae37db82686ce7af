//! What seals, journals and overrides share: their format's version, their clock, and writes that survive a crash.

mod files;
mod lines;

use std::path::Path;

use jiff::Timestamp;

use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};

pub use files::{digest_file, remove_file, write_file, write_json};
pub use lines::{append_line, read_lines};

/// The version of the stored formats: seals, run lists, plans, journals and overrides.
pub const FORMAT: u32 = 1;

/// Refuses a stored file of a format that this release does not know.
pub fn check_format(file: &Path, format: u64) -> Result<()> {
    if format == u64::from(FORMAT) {
        return Ok(());
    }
    let problem = format!("this file has format {format}, and this release reads format {FORMAT}");
    let fix = "use the release of bench that wrote it, or a newer one";
    Err(Error::UnknownFormat(Diagnostic::new(problem, fix).in_file(file)))
}

/// The time, to the millisecond.
pub fn now() -> Timestamp {
    Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default()
}
