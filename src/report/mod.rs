//! A summary as people and programs read it. Users' and models' text stays text in every format.
//!
//! A summary first becomes a [`page::Page`] of plain blocks, so that the terminal, Markdown and HTML say the same.

mod banners;
mod calibration;
mod csv;
mod diff;
mod facts;
mod findings;
mod flags;
mod forecast;
mod headline;
mod html;
mod intervals;
mod judged;
mod junit;
mod labelling;
mod looks;
mod markdown;
mod numbers;
mod outlook;
mod overview;
mod page;
mod plot;
mod prompts;
mod runs;
mod show;
mod sweep;
mod tally;
mod text;
mod tone;
mod transcript;

use std::io::{self, Write};

pub use calibration::{CheckedJudge, Disagreement, calibration_text};
pub use flags::{env, flagd, flags_table, github, is_shell_name};
pub use forecast::forecast;
pub use junit::junit;
pub use labelling::{write_labelling_page, write_labelling_sheet};
pub use outlook::{chance, outlook, points};
pub use page::{Block, Table};
pub use runs::{comparison, listing};
pub use show::{Show, where_to_look};
pub use sweep::sweep;
pub use text::{blocks, printable};

use crate::error::Result;
use crate::journal::Run;
use crate::ledger::Seal;
use crate::prereg::Plan;
use crate::store::{write_file, write_json};
use crate::summary::Summary;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// For a terminal of 80 columns
    Text,
    /// For a pull-request comment
    Markdown,
    /// One self-contained page, with the items
    Html,
    /// A row for each trial
    Csv,
}

impl Format {
    /// Whether it shows items and replies, which a private run keeps in its private folder.
    pub fn holds_text(self) -> bool {
        match self {
            Self::Html | Self::Csv => true,
            Self::Text | Self::Markdown => false,
        }
    }

    pub fn write(self, run: &Run, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Text => out.write_all(text(summary, Some(&run.plan)).as_bytes()),
            Self::Markdown => out.write_all(markdown::render(&overview::page(summary, Some(&run.plan))).as_bytes()),
            Self::Html => html::write(&overview::page(summary, Some(&run.plan)), run, summary, out),
            Self::Csv => csv::write(run, summary, out),
        }
    }
}

/// The terminal summary, with colour codes. A comparison of existing scores has no plan.
pub fn text(summary: &Summary, plan: Option<&Plan>) -> String {
    text::render(&overview::page(summary, plan))
}

/// Writes a run's derived files unless they are there, and gives its summary as it stands today.
///
/// Without its private folder, a private run gets only `summary.json`.
pub fn store(run: &Run, seal: Option<&Seal>) -> Result<Summary> {
    let summary = Summary::of(run, &run.terms())?;
    let is_summary_stored = run.summary_file().is_file();
    if run.state.require_text().is_ok() {
        for (file, format) in [(run.csv_file(), Format::Csv), (run.page_file(), Format::Html)] {
            if !is_summary_stored || !file.is_file() {
                run.create_text_folder()?;
                write_file(&file, 0o666, |out| format.write(run, &summary, out))?;
            }
        }
    }
    if !is_summary_stored {
        write_json(&run.summary_file(), &summary)?;
    }
    Summary::today(run, seal, Some(summary))
}
