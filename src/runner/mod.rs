//! Makes every call, so that pacing, retrying, spending, stopping and going on are each written once.
//!
//! `launch` and `rejudge` choose a run, `invoke` opens its journal, and `event_loop` turns a dispatcher until it has
//! nothing left to do. What to ask, and what a reply means, is left to the `protocol` module.

mod allowance;
mod auditing;
mod calibrate;
mod call;
mod dev;
mod dispatch;
mod event_loop;
mod feed;
mod invoke;
mod lane;
mod launch;
mod progress;
mod queue;
mod rejudge;
mod reuse;
mod sealed;
mod tally;

pub use auditing::{draw_audit_if_due, record_audit};
pub use calibrate::calibrate;
pub use dev::{DevOptions, run_dev};
pub use launch::{Ran, preflight};
pub use progress::{Progress, TrackProgress, Waiting, Watcher};
pub use queue::Delay;
pub use rejudge::{Rejudging, Replacement, unjudged};
pub use sealed::{SealedOptions, run_sealed};
