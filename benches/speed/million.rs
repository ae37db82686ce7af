//! A run of a million trials: its memory, whether its CPU time is linear, and reading it back.

use std::path::Path;
use std::process::Command;

use crate::project::Project;
use crate::server::Server;
use crate::setup::Setup;
use crate::usage::measure;

pub fn run(setup: &Setup) {
    let trials = setup.size(1_000_000);
    let server = Server::start();
    let run_of = |trials: usize, binary: &Path| {
        let project = Project::sums(trials / 2, server.endpoint("fast", 32));
        let usage = project.measure(binary, "run T");
        (project, usage)
    };

    let (_, tenth) = run_of(trials / 10, &setup.binary);
    let (project, whole) = run_of(trials, &setup.binary);
    println!(
        "{trials} trials: {:.0} MB and {:.1} s of CPU, which is {:.1} times the CPU of a tenth as many",
        whole.megabytes,
        whole.cpu,
        whole.cpu / tenth.cpu
    );

    let journals = std::fs::read_dir(project.path("results/T/001/journal")).unwrap();
    let hashing = measure(Command::new("sha256sum").args(journals.map(|entry| entry.unwrap().path())));
    let gate = project.measure(&setup.binary, "gate T");
    println!(
        "gate on that run: {:.0} MB and {:.1} s of CPU, which is {:.1} times sha256sum of its journal",
        gate.megabytes,
        gate.cpu,
        gate.cpu / hashing.cpu
    );
    drop(project);

    if let Some(other) = &setup.beside {
        let (_, usage) = run_of(trials / 10, other);
        println!(
            "a tenth as many: {:.0} MB and {:.1} s of CPU; the other binary takes {:.0} MB and {:.1} s",
            tenth.megabytes, tenth.cpu, usage.megabytes, usage.cpu
        );
    }
}
