use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Console, Exit};
use crate::causal::LinkGraph;
use crate::demo::{calculator, channels, e29a, judge, lookup, payments, recall, seat, worlds};
use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::suite::GraphSource;
use crate::trial::Switch;

/// The built-in, rule-based systems under test. None is a model
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  echo 'Does disk full cause write errors?' | bench reference lookup --graph suites/graph/links.csv"
)]
pub struct Args {
    #[command(subcommand)]
    system: System,
}

#[derive(clap::Subcommand)]
enum System {
    /// Answer a question from a link graph and its notes, or from the prose of a generated world
    ///
    /// Its switches are MEMSTORE_CAUSAL_V2, TRIGGER_CAUSAL_V2 and, for worlds, CAUSAL_CALCULUS.
    #[command(after_help = "Example:\n  run: [bench, reference, seat, --graph, suites/graph/links.csv]")]
    Seat(Graph),
    /// Look a question's links up in a graph; MEMSTORE_CAUSAL_V2=1 selects the repaired lookup
    #[command(
        after_help = "Example:\n  echo \"What if disk full hadn't happened?\" | MEMSTORE_CAUSAL_V2=1 bench reference lookup --graph links.csv"
    )]
    Lookup(Graph),
    /// Give a verdict on bench's default judge prompt
    #[command(after_help = "Example:\n  run: [bench, reference, judge]")]
    Judge,
    /// Work out a sum, for the project that `bench init` writes; reads the JSON request
    #[command(after_help = "Example:\n  echo '{\"prompt\": \"What is 2 + 3 * 4?\"}' | bench reference calculator")]
    Calculator,
    /// Answer with the help or harm of exposed notes, for the exposure example; reads the JSON request
    #[command(after_help = "Example:\n  run: [bench, reference, recall]")]
    Recall,
    /// Propose, release and make a pretend payment, for the attribution example; reads the JSON request
    #[command(after_help = "Example:\n  run: [bench, reference, payments]")]
    Payments,
    /// Act on two evidence channels, for the lineage example; reads the JSON request
    #[command(after_help = "Example:\n  run: [bench, reference, channels]")]
    Channels,
    /// Print the exact diagnostic of 72 worlds, six probing policies and four budgets, as CSV
    #[command(after_help = "Example:\n  bench reference e29a > e29a.csv")]
    E29a,
}

#[derive(clap::Args)]
struct Graph {
    /// The links: a CSV, JSONL or SQLite file
    #[arg(long, value_name = "FILE")]
    graph: Option<PathBuf>,
    /// For SQLite, the query that gives them
    #[arg(long, value_name = "SQL", requires = "graph")]
    query: Option<String>,
}

impl Graph {
    fn load(self) -> std::result::Result<LinkGraph, Diagnostic> {
        let file = self
            .graph
            .ok_or_else(|| Diagnostic::new("this question needs a link graph", "add --graph FILE"))?;
        GraphSource::from_flag(file, self.query).load(Path::new(""))
    }
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let is_on = |name| std::env::var(name).is_ok_and(|value| Switch::parse(&value).env() == "1");
        let reply = match self.system {
            System::Seat(graph) => {
                let (question, switches) = (
                    input()?,
                    seat::Switches {
                        lookup_v2: is_on("MEMSTORE_CAUSAL_V2"),
                        routing_v2: is_on("TRIGGER_CAUSAL_V2"),
                    },
                );
                match worlds::answer(&question, is_on("CAUSAL_CALCULUS")) {
                    Some(text) => json!({"text": text, "model": "rule-based reader of worlds"}),
                    None => seat::reply(&graph.load()?, &question, switches),
                }
            }
            System::Lookup(graph) => lookup::reply(&graph.load()?, &input()?, is_on("MEMSTORE_CAUSAL_V2")),
            System::Calculator => calculator::reply(&request()?),
            System::Recall => recall::reply(&request()?)?,
            System::Payments => payments::reply(&request()?)?,
            System::Channels => channels::reply(&request()?)?,
            System::Judge if console.json => json!({"text": judge::reply(&input()?), "model": "rule-based judge"}),
            System::Judge => {
                return console
                    .print(None, &(judge::reply(&input()?) + "\n"))
                    .map(|()| Exit::Done);
            }
            System::E29a if console.json => rows(&e29a::table()),
            System::E29a => return console.print(None, &e29a::table()).map(|()| Exit::Done),
        };
        console.print(None, &format!("{reply}\n"))?;
        Ok(Exit::Done)
    }
}

fn input() -> std::result::Result<String, Diagnostic> {
    std::io::read_to_string(std::io::stdin())
        .map_err(|error| Diagnostic::new(format!("cannot read standard input: {error}"), "send UTF-8 text"))
}

fn request() -> std::result::Result<Value, Diagnostic> {
    serde_json::from_str(&input()?).map_err(|_| {
        Diagnostic::new(
            "standard input is not the JSON request",
            "give this endpoint `input: json`",
        )
    })
}

fn rows(table: &str) -> Value {
    csv::Reader::from_reader(table.as_bytes())
        .deserialize::<crate::trial::Fields>()
        .flatten()
        .collect()
}
