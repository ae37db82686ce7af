//! What a seal is made of: a plan's drawn items, the lock file that describes them, and the files under test.
//!
//! Nothing here knows of runs. The `ledger` module decides when to seal, and keeps the record of what happened since.

mod cohorts;
mod covered_files;
mod draw;
mod edited_rows;
mod fingerprint;
mod identity;
mod identity_index;
mod item_checks;
mod items;
mod restore;
mod rows;
mod seal_file;
mod short_digest;
mod source;

pub use cohorts::{DevLimits, FreshDev};
pub use covered_files::edited_files;
pub use draw::{Drawing, Written};
pub use edited_rows::changed_rows;
pub use fingerprint::{changed_files, check_globs, files_under_test, fingerprint};
pub use identity::{Identities, Identity, Shown};
pub use identity_index::IdentityIndex;
pub use items::Items;
pub use restore::{find_again, restore_items};
pub use rows::FrozenRows;
pub use seal_file::{Amendment, Closing, SealFile};
pub use source::Source;
