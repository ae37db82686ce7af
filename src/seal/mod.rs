//! Freezes a plan and its items, detects change, and keeps the list of runs made under it.

mod claim;
mod draw;
mod finding;
mod fingerprint;
mod frozen;
mod held_out;
mod history;
mod lock;
mod merge;
mod overrides;
mod review;
mod run_list;
mod sealing;

pub use claim::WriteLock;
pub use draw::Draft;
pub use finding::{default_run, gating_run, named_run};
pub use fingerprint::{changed_files, checked_fingerprint, fingerprint};
pub use frozen::Items;
pub use held_out::{check_uses, exposure, record_exposure, record_look};
pub use history::{History, Standing, dev_runs, next_run_name, open_dev_run};
pub use lock::Seal;
pub use merge::merge;
pub use overrides::{Override, Overrides};
pub use review::review;
pub use run_list::{Entry, RunList};
pub use sealing::{Amended, amend, seal};
