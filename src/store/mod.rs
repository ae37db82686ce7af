//! What seals, journals and overrides share: their formats' versions, their clock, and writes that survive a crash.

mod files;
mod format;
mod lines;

use jiff::Timestamp;

pub use files::{create_ignored_folder, digest_file, remove_file, write_file, write_json};
pub use format::{Stored, from_later_release};
pub use lines::{append_line, read_lines};

/// The time, to the millisecond.
pub fn now() -> Timestamp {
    Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default()
}
