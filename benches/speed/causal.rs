//! Exact inference on generated worlds, and drawing items from a large graph.

use serde_json::{Value, json};

use crate::project::Project;
use crate::setup::Setup;
use crate::usage::medians;

/// Takes the cases in the file that `ORACLE_CASES` names, or else generated worlds of 30 variables.
pub fn oracle(setup: &Setup) {
    let suite = json!({"kind": "scm", "strata": ["seeing", "doing", "imagining"], "variables": [30, 30]});
    let project = generated_project(suite, setup.size(150));
    let cases = match std::env::var_os("ORACLE_CASES") {
        Some(file) => std::fs::read(file).unwrap(),
        None => project.command(&setup.binary, "items T").output().unwrap().stdout,
    };
    project.write("cases.jsonl", &cases);
    let [usage] = medians(setup.rounds(9), || {
        [project.measure(&setup.binary, "oracle cases.jsonl")]
    });
    let count = cases.iter().filter(|byte| **byte == b'\n').count();
    println!("{count} queries: {:.3} s of CPU", usage.cpu);
}

pub fn graph(setup: &Setup) {
    let links = setup.size(100_000);
    let n_log_n = 10.0 * (links as f64).ln() / (links as f64 / 10.0).ln();
    for kind in ["links", "lookup"] {
        let seal = |links: usize| {
            let project = generated_project(json!({"kind": kind, "graph": "links.csv"}), links / 25);
            project.write_table("links.csv", "from,to,sign", (0..links).map(link_row));
            project.measure(&setup.binary, "seal T")
        };
        let [tenth, whole] = medians(setup.rounds(3), || [seal(links / 10), seal(links)]);
        println!(
            "sealing `{kind}` items from {links} links: {:.2} s of CPU, {:.1} times a tenth as many; n log n gives {n_log_n:.1}",
            whole.cpu,
            whole.cpu / tenth.cpu
        );
    }
}

fn generated_project(suite: Value, items: usize) -> Project {
    let seat = json!({"kind": "command", "run": ["cat"], "input": "json"});
    Project::new(
        seat,
        json!({"suite": suite, "n": items, "seeds": {"dev": 1, "held_out": 2}}),
    )
}

/// A connected graph with two links from each node, each to a node up to 1,000 places further on.
fn link_row(link: usize) -> String {
    let name = |node: usize| format!("service {} fault {}", node % 997, node / 997);
    let from = link / 2;
    let step = 1 + link.wrapping_mul(2_654_435_761) % 1000;
    let sign = if link.is_multiple_of(4) { "-" } else { "+" };
    format!("{},{},{sign}", name(from), name(from + step))
}
