//! Programs as endpoints: a command that is started for each call, a worker that is kept running, and a Python
//! function, which is served by a worker of ours.

pub(super) mod claude;
mod command;
mod launcher;
mod lines;
mod one_call;
mod pool;
mod python;
mod worker;

pub use command::{Command, Output};
pub use launcher::Launcher;
pub use pool::{Role, Workers};
pub use python::{Function, Python};
pub use worker::Job;
