//! The command line: one file for each command, which parses, calls the library and prints.

mod calibrate;
mod check;
mod close;
mod compare;
mod completions;
mod console;
mod diff;
mod gate;
mod help;
mod init;
mod items;
mod label;
mod log_guard;
mod merge;
mod oracle;
mod overriding;
mod power;
mod progress;
mod reference;
mod rejudge;
mod report;
mod run;
mod runs;
mod schema;
mod seal;
mod show;
mod status;
mod sweep;
mod verify;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::error::Error;
use crate::journal::Status;
use crate::summary::Summary;
use console::Console;

/// Did this change to an LLM system help, and may it ship?
#[derive(Parser)]
#[command(name = "bench", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    Check(check::Args),
    Items(items::Args),
    Power(power::Args),
    Seal(seal::Args),
    Run(run::Args),
    Merge(merge::Args),
    Calibrate(calibrate::Args),
    Label(label::Args),
    Rejudge(rejudge::Args),
    Sweep(sweep::Args),
    Gate(gate::Args),
    Close(close::Args),
    Override(overriding::Args),
    Status(status::Args),
    Verify(verify::Args),
    Report(report::Args),
    Show(show::Args),
    Runs(runs::Args),
    Diff(diff::Args),
    Compare(compare::Args),
    Oracle(oracle::Args),
    Reference(reference::Args),
    Schema(schema::Args),
    Completions(completions::Args),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Done = 0,
    Hold = 1,
    Invalid = 2,
    Void = 3,
    Incomplete = 4,
    Broken = 5,
}

impl Exit {
    fn of_error(error: &Error) -> Self {
        match error {
            Error::Invalid(_) | Error::UnknownFormat(_) => Self::Invalid,
            Error::Unfinished(_) => Self::Incomplete,
            Error::Broken(_) => Self::Broken,
        }
    }

    fn of_status(status: Status) -> Self {
        match status {
            Status::Complete => Self::Done,
            Status::Incomplete => Self::Incomplete,
            Status::Void => Self::Void,
        }
    }

    fn of_summary(summary: &Summary) -> Self {
        if summary.stale.is_empty() {
            Self::of_status(summary.status)
        } else {
            Self::Incomplete
        }
    }
}

/// Runs the `bench` command with this process's arguments, and gives its exit code.
pub fn main() -> ExitCode {
    let matches = help::with_groups(Cli::command()).get_matches();
    let Cli { command, json } = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let console = &Console { json };
    allow_more_open_files();
    let result = match command {
        Command::Init(args) => args.run(console),
        Command::Check(args) => args.run(console),
        Command::Items(args) => args.run(console),
        Command::Power(args) => args.run(console),
        Command::Seal(args) => args.run(console),
        Command::Run(args) => args.run(console),
        Command::Merge(args) => args.run(console),
        Command::Calibrate(args) => args.run(console),
        Command::Label(args) => args.run(console),
        Command::Rejudge(args) => args.run(console),
        Command::Sweep(args) => args.run(console),
        Command::Gate(args) => args.run(console),
        Command::Close(args) => args.run(console),
        Command::Override(args) => args.run(console),
        Command::Status(args) => args.run(console),
        Command::Verify(args) => args.run(console),
        Command::Report(args) => args.run(console),
        Command::Show(args) => args.run(console),
        Command::Runs(args) => args.run(console),
        Command::Diff(args) => args.run(console),
        Command::Compare(args) => args.run(console),
        Command::Oracle(args) => args.run(console),
        Command::Reference(args) => args.run(console),
        Command::Schema(args) => args.run(console),
        Command::Completions(args) => args.run(console),
    };
    ExitCode::from(result.unwrap_or_else(|error| console.fail(&error)) as u8)
}

/// Each call in flight takes one to four file descriptors, and some systems allow only 256 at first.
fn allow_more_open_files() {
    let limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.unwrap_or(u64::MAX).min(10_240);
    let raised = Rlimit {
        current: limit.current.map(|current| current.max(wanted)),
        ..limit
    };
    // If the system refuses, the limit stays as it was, which is enough for most runs.
    let _ = setrlimit(Resource::Nofile, raised);
}

/// Reads `--reason`, which goes on record and so must say something.
fn reason(text: &str) -> Result<String, &'static str> {
    match text.trim() {
        "" => Err("say why, in a few words"),
        reason => Ok(reason.to_owned()),
    }
}
