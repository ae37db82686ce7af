//! Measures the real binary beside the least that could do the same work. See docs/performance.md.
//!
//! The server and the bare loops are this same program, started again, so that each has its own CPU time and memory.

mod bare;
mod project;
mod server;
mod setup;
mod usage;

mod calls;
mod causal;
mod files;
mod images;
mod limits;
mod million;
mod preregs;
mod promptfoo;
mod python;
mod reply;
mod reuse;
mod statistics;

use std::time::Instant;

use clap::builder::PossibleValuesParser;
use clap::{Parser, Subcommand};

use setup::Setup;

type Section = fn(&Setup);

const SECTIONS: &[(&str, Section)] = &[
    ("calls", calls::cpu_per_call),
    ("wall", calls::wall_time),
    ("command", calls::cpu_per_command),
    ("million", million::run),
    ("limits", limits::run),
    ("python", python::run),
    ("images", images::run),
    ("reuse", reuse::run),
    ("preregs", preregs::status_and_verify),
    ("held-out", preregs::held_out_uses),
    ("looks", statistics::looks),
    ("bound", statistics::bound),
    ("reply", reply::run),
    ("files", files::run),
    ("oracle", causal::oracle),
    ("graph", causal::graph),
    ("promptfoo", promptfoo::run),
];

#[derive(Parser)]
#[command(name = "cargo bench --")]
struct Args {
    /// The sections to run [default: all]
    #[arg(value_parser = PossibleValuesParser::new(SECTIONS.iter().map(|(name, _)| *name)))]
    sections: Vec<String>,
    #[command(flatten)]
    setup: Setup,
    /// `cargo bench` passes this flag, and `cargo test --all-targets` does not.
    #[arg(long, hide = true)]
    bench: bool,
    #[command(subcommand)]
    role: Option<Role>,
}

#[derive(Subcommand)]
enum Role {
    #[command(hide = true)]
    Serve,
    #[command(hide = true)]
    BareHttp(bare::Http),
    #[command(hide = true)]
    BareSpawn { calls: usize },
}

fn main() {
    let args = Args::parse();
    match &args.role {
        Some(Role::Serve) => server::serve(),
        Some(Role::BareHttp(calls)) => calls.make(),
        Some(Role::BareSpawn { calls }) => bare::spawn(*calls),
        None if args.bench => run_sections(&args),
        None => {}
    }
}

fn run_sections(args: &Args) {
    for (name, section) in SECTIONS {
        let is_chosen = args.sections.is_empty() || args.sections.iter().any(|chosen| chosen == name);
        if is_chosen {
            println!("== {name}");
            let began = Instant::now();
            section(&args.setup);
            println!("(took {:.0} s)\n", began.elapsed().as_secs_f64());
        }
    }
}
