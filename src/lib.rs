//! Sealed, paired experiments for LLM systems: did this change help, and may it ship?
//!
//! The product is the `bench` command, and its stable interface is its commands, exit codes and JSON. This library
//! has one public item, [`main`].

// A module imports only from those above it.
mod words;

mod diagnostic;

mod notice;

mod error;

mod store;

mod stats;

mod causal;

mod trial;

mod yaml;

mod setting;

mod table;

mod endpoint;

mod score;

mod suite;

mod design;

mod prereg;

mod looks;

mod journal;

mod protocol;

mod analysis;

mod audit;

mod seal;

mod lint;

mod ledger;

mod runner;

mod summary;

mod foreign;

mod daily;

mod report;

mod demo;

mod cli;

pub use cli::main;
