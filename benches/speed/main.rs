//! Measures the real binary beside the least that could do the same work. `cargo bench -- NAME` runs one measure.
//!
//! The server and the bare loops are this same program, started again, so that each has its own CPU time and memory.

mod bare;
mod project;
mod server;
mod usage;

use std::process::Command;

use project::Project;
use server::Server;
use usage::{Usage, again, measure};

/// For the measure of wall time.
const IN_FLIGHT: usize = 256;

const MEASURES: [(&str, fn()); 6] = [
    ("calls", calls),
    ("wall", wall),
    ("million", million),
    ("command", command),
    ("oracle", oracle),
    ("graph", graph),
];

fn main() {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with("--")).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["serve"] => server::serve(),
        ["bare-judged", url, items] => bare::http(url, "fast", items.parse().unwrap(), 32, true),
        ["bare-waiting", url, model, items] => bare::http(url, model, items.parse().unwrap(), IN_FLIGHT, false),
        ["bare-spawn", calls] => bare::spawn(calls.parse().unwrap()),
        // `cargo test --all-targets` starts this program too, without that flag.
        _ if !std::env::args().any(|arg| arg == "--bench") => {}
        ref names => MEASURES
            .iter()
            .filter(|(name, _)| names.is_empty() || names.contains(name))
            .for_each(|(_, run)| run()),
    }
}

/// The rounds in which each of two programs took its median CPU time. They take turns, to share any noise.
fn medians(rounds: usize, mut round: impl FnMut() -> [Usage; 2]) -> [Usage; 2] {
    let mut rounds: Vec<[Usage; 2]> = (0..rounds).map(|_| round()).collect();
    [0, 1].map(|side| {
        rounds.sort_by(|a, b| a[side].cpu.total_cmp(&b[side].cpu));
        rounds[rounds.len() / 2][side]
    })
}

fn calls() {
    const ITEMS: usize = 1000;
    let server = Server::start();
    let [bench, bare] = medians(9, || {
        let project = Project::sums(ITEMS, &server.endpoint("fast", 16), Some(&server.endpoint("judge", 16)));
        [
            measure(&mut project.bench(&["run", "T"])),
            measure(again("bare-judged").args([&server.url, &ITEMS.to_string()])),
        ]
    });
    let each = |usage: Usage| usage.cpu / (4 * ITEMS) as f64 * 1e6;
    println!(
        "CPU per call: {:.0} µs, the bare loop {:.0} µs: {:.2} times",
        each(bench),
        each(bare),
        bench.cpu / bare.cpu
    );
    println!(
        "peak memory: {:.1} MB, the bare loop {:.1} MB",
        bench.megabytes, bare.megabytes
    );
}

fn wall() {
    const ITEMS: usize = 40_000;
    let server = Server::start();
    for (model, mean_latency) in [
        ("slow", 0.2),
        ("uneven", 0.2 * (1.0 + 9.0 / server::ONE_SLOWER_IN as f64)),
    ] {
        let took =
            measure(&mut Project::sums(ITEMS, &server.endpoint(model, IN_FLIGHT), None).bench(&["run", "T"])).wall;
        let ideal = (2 * ITEMS) as f64 * mean_latency / IN_FLIGHT as f64;
        let bare = measure(again("bare-waiting").args([&server.url, model, &ITEMS.to_string()])).wall;
        let [over, bare_over] = [took, bare].map(|wall| (wall / ideal - 1.0) * 100.0);
        println!(
            "wall time, {model} calls: {took:.1} s, the ideal {ideal:.1} s: {over:+.1}%; the bare loop {bare_over:+.1}%"
        );
    }
}

fn million() {
    let server = Server::start();
    let [(_, tenth), (project, whole)] = [50_000, 500_000].map(|items| {
        let project = Project::sums(items, &server.endpoint("fast", 32), None);
        let usage = measure(&mut project.bench(&["run", "T"]));
        (project, usage)
    });
    println!(
        "a million trials: {:.0} MB, {:.1} s of CPU: {:.1} times 100,000",
        whole.megabytes,
        whole.cpu,
        whole.cpu / tenth.cpu
    );
    let journals = std::fs::read_dir(project.path("results/T/001/journal"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let journals: Vec<_> = journals.collect();
    let [gate, hash] = medians(3, || {
        [
            measure(&mut project.bench(&["gate", "T"])),
            measure(Command::new("sha256sum").args(&journals)),
        ]
    });
    println!(
        "gate on them: {:.1} s, sha256sum {:.1} s: {:.1} times, in {:.0} MB",
        gate.cpu,
        hash.cpu,
        gate.cpu / hash.cpu,
        gate.megabytes
    );
}

fn command() {
    const ITEMS: usize = 1000;
    let [bench, bare] = medians(5, || {
        let project = Project::sums(ITEMS, "{kind: command, run: [cat]}", None);
        [
            measure(&mut project.bench(&["run", "T"])),
            measure(again("bare-spawn").arg((2 * ITEMS).to_string())),
        ]
    });
    let each = |usage: Usage| usage.cpu / (2 * ITEMS) as f64 * 1e3;
    println!(
        "a command: {:.2} ms a call, `cat` started directly {:.2} ms: {:.2} times",
        each(bench),
        each(bare),
        bench.cpu / bare.cpu
    );
}

/// Takes the cases in the file that `ORACLE_CASES` names, or else generated worlds of 30 variables.
fn oracle() {
    let project = Project::generated(
        "{kind: scm, strata: [seeing, doing, imagining], variables: [30, 30]}",
        150,
    );
    let generated = || project.bench(&["items", "T"]).output().unwrap().stdout;
    let cases = std::env::var_os("ORACLE_CASES").map_or_else(generated, |file| std::fs::read(file).unwrap());
    std::fs::write(project.path("cases.jsonl"), &cases).unwrap();
    let [usage, _] = medians(9, || [measure(&mut project.bench(&["oracle", "cases.jsonl"])); 2]);
    println!(
        "oracle on {} cases: {:.3} s of CPU",
        cases.iter().filter(|byte| **byte == b'\n').count(),
        usage.cpu
    );
}

fn graph() {
    let n_log_n = 10.0 * 100_000f64.ln() / 10_000f64.ln();
    for kind in ["links", "lookup"] {
        let seal = |links: usize| {
            let project = Project::generated(&format!("{{kind: {kind}, graph: links.csv}}"), links / 25);
            project.write_graph(links);
            measure(&mut project.bench(&["seal", "T"]))
        };
        let [small, large] = medians(5, || [seal(10_000), seal(100_000)]);
        println!(
            "{kind} on 100,000 links: {:.2} s, {:.1} times 10,000; n log n is {n_log_n:.1}",
            large.cpu,
            large.cpu / small.cpu
        );
    }
}
