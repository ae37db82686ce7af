//! The record of a root: which plans were sealed, which runs were made under them, and which held-out items they used.

mod context;
mod draft;
mod held_out;
mod history;
mod merge;
mod overrides;
mod run_folders;
mod run_list;
mod sealed;
mod sealing;
mod select_run;
mod write_lock;

pub use draft::Draft;
pub use held_out::{check_uses, prior_overlap, record_look, record_overlap, used_up};
pub use history::{History, Standing};
pub use merge::merge;
pub use overrides::{Override, Overrides};
pub use run_folders::{dev_runs, next_run_name, open_dev_run};
pub use run_list::{Entry, RunList};
pub use sealed::Seal;
pub use sealing::{Amended, amend, seal};
pub use select_run::{default_run, gating_run, named_run};
pub use write_lock::WriteLock;
