//! What people ask of stored runs while they work on a change: which runs there are, what was said on each item, and
//! how two runs differ. Nothing here decides anything or writes a file.

mod changes;
mod diff;
mod exchange;
mod runs;
mod selection;

pub use changes::{Change, judge_changes};
pub use diff::{ArmChange, RunDiff};
pub use exchange::{Exchange, Mark, ShownItem};
pub use runs::{ListedRun, RunListing, last_begun};
pub use selection::{Filter, Only, Selection};
