//! What seals, journals and overrides share: their formats' versions, their clock, writes that survive a crash, and git.

mod digests;
mod files;
mod format;
pub mod git;
mod lines;

use jiff::Timestamp;

pub use digests::digest_file;
pub use files::{copy_file, create_ignored_folder, remove_file, write_file, write_json};
pub use format::{Stored, from_later_release};
pub use lines::{Line, append_line, read_lines};

/// The time, to the millisecond.
pub fn now() -> Timestamp {
    Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default()
}
