//! What a seal is made of: a plan's drawn items, the lock file that describes them, and the files under test.
//!
//! Nothing here knows of runs. The `ledger` module decides when to seal, and keeps the record of what happened since.

mod draw;
mod fingerprint;
mod item_checks;
mod items;
mod restore;
mod seal_file;

pub use draw::{Drawing, Side};
pub use fingerprint::{changed_files, checked_fingerprint, fingerprint};
pub use items::Items;
pub use restore::restore_items;
pub use seal_file::{Amendment, SealFile};
