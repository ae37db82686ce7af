//! Results go to standard output and everything else to standard error. A closed pipe changes no exit code.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anstream::AutoStream;
use anstyle::AnsiColor;
use serde::Serialize;

use super::Exit;
use super::log_guard::{LogGuard, Reader, defuse};
use crate::diagnostic::{Diagnostic, from_here};
use crate::error::{Error, Result};
use crate::journal::Run;
use crate::ledger::Seal;
use crate::prereg::Plan;
use crate::report::{self, Block, printable};
use crate::store::git::{self, Treatment};
use crate::store::write_file;
use crate::summary::Summary;

pub struct Console {
    pub json: bool,
}

impl Console {
    /// Writes to `file` if there is one, and otherwise to standard output.
    pub fn write(&self, file: Option<&Path>, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        match file {
            Some(file) if file.is_dir() => Err(Diagnostic::new("this is a folder", "name a file").in_file(file).into()),
            // Renaming over a device, a pipe or a link would replace it.
            Some(file) if file.symlink_metadata().is_ok_and(|found| !found.is_file()) => std::fs::File::create(file)
                .and_then(|mut out| fill(&mut out))
                .map_err(|error| Error::unwritable(file, &error)),
            Some(file) => write_file(file, 0o666, fill),
            None => to_standard_output(|out| {
                let mut guarded = LogGuard::new(out, Reader::Program);
                fill(&mut guarded)?;
                guarded.flush()
            }),
        }
    }

    pub fn print(&self, file: Option<&Path>, text: &str) -> Result<()> {
        self.write(file, |out| out.write_all(text.as_bytes()))
    }

    /// The same for text that a shell will read, and in which no byte may be changed for the sake of a CI log.
    pub fn print_verbatim(&self, file: Option<&Path>, text: &str) -> Result<()> {
        match file {
            Some(_) => self.print(file, text),
            None => to_standard_output(|out| out.write_all(text.as_bytes())),
        }
    }

    /// The same for text with colour codes, which reach only a terminal that wants them.
    pub fn styled(&self, file: Option<&Path>, text: &str) -> Result<()> {
        let in_colour = file.is_none() && AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        let text = if in_colour {
            text.to_owned()
        } else {
            anstream::adapter::strip_str(text).to_string()
        };
        self.print(file, &defuse(&text, Reader::Person))
    }

    /// Prints `value` under `--json`, and otherwise the blocks for people.
    pub fn result(&self, value: &impl Serialize, blocks: impl FnOnce() -> Vec<Block>) -> Result<()> {
        if self.json {
            self.print(None, &pretty(value))
        } else {
            self.styled(None, &report::blocks(&blocks(), ""))
        }
    }

    pub fn summary(&self, file: Option<&Path>, summary: &Summary, plan: Option<&Plan>) -> Result<Exit> {
        if self.json {
            self.print(file, &pretty(summary))?;
            self.explain(summary);
        } else {
            self.styled(file, &report::text(summary, plan))?;
        }
        Ok(Exit::of_summary(summary))
    }

    /// Stores and prints a run as an invocation left it.
    pub fn conclude(&self, run: &Run, seal: Option<&Seal>) -> Result<Exit> {
        let summary = report::store(run, seal)?;
        let exit = self.summary(None, &summary, Some(&run.plan))?;
        self.show_private_failures(run, &summary);
        if run.page_file().is_file() {
            self.note(&format!("\nReport: {}", from_here(&run.page_file())));
        }
        Ok(exit)
    }

    /// Warns if `file`, which has just been given a private run's text, is one that git would commit.
    pub fn warn_if_text_is_exposed(&self, run: &Run, file: &Path) {
        if run.plan.private && git::treatment(Path::new("."), file) == Treatment::Committed {
            self.warn(&format!(
                "{} holds private text, and git would commit it; add it to .gitignore, or move it out of the repository",
                from_here(file)
            ));
        }
    }

    /// A private run's summary leaves out what its failures said. Whoever has the private folder is told here.
    pub fn show_private_failures(&self, run: &Run, summary: &Summary) {
        if !run.plan.private {
            return;
        }
        for message in summary.causes.iter().flat_map(|group| group.private_message(run)) {
            self.note(&format!("\nFrom the private folder: {message}"));
        }
    }

    /// Says on standard error why a run has no result, where standard output is not for people.
    pub fn explain(&self, summary: &Summary) {
        if let Some(why) = summary.no_result() {
            self.fail(&Error::unfinished(why, summary.next.as_deref().unwrap_or_default()));
        }
    }

    pub fn note(&self, text: &str) {
        say(&printable(text));
    }

    pub fn warn(&self, text: &str) {
        let style = AnsiColor::Yellow.on_default().bold();
        say(&format!("{style}warning{style:#}: {}", printable(text)));
    }

    pub fn fail(&self, error: &Error) -> Exit {
        let style = AnsiColor::Red.on_default().bold();
        say(&printable(&error.to_string()).replacen("error", &format!("{style}error{style:#}"), 1));
        Exit::of_error(error)
    }
}

pub fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("a result has only text keys") + "\n"
}

fn to_standard_output(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match fill(&mut out).and_then(|()| out.flush()) {
        Err(error) if !is_closed_pipe(&error) => Err(Error::unwritable(Path::new("standard output"), &error)),
        _ => Ok(()),
    }
}

fn say(text: &str) {
    let text = defuse(text, Reader::Person);
    // With standard error gone there is nowhere left to complain.
    let _ = anstream::stderr().write_all(format!("{text}\n").as_bytes());
}

/// The CSV writer wraps the error that it met.
fn is_closed_pipe(error: &io::Error) -> bool {
    let wrapped = error
        .get_ref()
        .and_then(|inner| inner.downcast_ref::<csv::Error>())
        .map(csv::Error::kind);
    error.kind() == io::ErrorKind::BrokenPipe
        || matches!(wrapped, Some(csv::ErrorKind::Io(inner)) if is_closed_pipe(inner))
}
