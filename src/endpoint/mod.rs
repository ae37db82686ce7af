//! Endpoints: a request goes in, and a reply or a classified failure comes out. One attempt; the runner retries.

mod address;
mod api;
mod client;
mod failure;
mod http;
mod json;
mod json_reply;
mod program;
mod secrets;
mod settings;
#[cfg(test)]
mod tests;
mod tools;
mod usage;
mod web;

pub use client::{Client, ClientContext, Expected};
pub use failure::{Attempt, Failure, Retry};
pub use program::Function;
pub use secrets::{Secrets, names_a_secret};
pub use settings::{Endpoint, Kind};
pub use tools::Tools;
