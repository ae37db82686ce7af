//! Drives the `bench` binary as its users do, in scratch projects whose endpoints are loopback servers and `sh` scripts.

mod support;

mod advice;
mod budgets;
mod cheating;
mod ci_logs;
mod commands;
mod confidence;
mod designs;
mod disturbance;
mod endpoints;
mod formats;
mod gate;
mod held_out;
mod interruptions;
mod layers;
mod limits;
mod mistakes;
mod model_apis;
mod network;
mod no_panic;
mod pages;
mod plans;
mod question_files;
mod recipes;
mod reports;
mod run;
mod scorers;
mod seals;
mod secrets;
mod shards;
mod shipped;
mod stored_examples;
mod text_files;
mod voids;
mod workers;
