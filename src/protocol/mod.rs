//! What an experiment asks, and what its replies mean. Nothing here makes a call or writes a file.
//!
//! [`advance`] says which calls a round still needs, for a new run, a resume and `rejudge` alike. A [`Protocol`] then
//! gives each call's request and reads its reply. The runner does the rest, and so knows no scorer, suite or design.
//!
//! To add a kind of call, add a variant to `CallId`, and complete the matches that the compiler lists.

#![deny(clippy::wildcard_enum_match_arm)]

mod advance;
mod asking;
mod calibrating;
mod destination;
mod order;
mod reading;
#[cfg(test)]
mod tests;
mod transcript;

pub use advance::{advance, has_work};
pub use asking::{Protocol, RoundText};
pub use calibrating::Calibrating;
pub use destination::{Destination, expected};
pub use reading::Reading;
pub use transcript::{Reason, Transcript};
