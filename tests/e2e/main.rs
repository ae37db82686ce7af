//! Drives the `bench` binary as its users do, in scratch projects whose endpoints are loopback servers and `sh` scripts.

mod support;

mod advice;
mod budgets;
mod cheating;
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
mod no_panic;
mod pages;
mod plans;
mod question_files;
mod recipes;
mod reports;
mod run;
mod scorers;
mod seals;
mod shards;
mod shipped;
mod stored_examples;
mod voids;
mod workers;
