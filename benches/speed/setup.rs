//! What to measure, and at what size.

use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Setup {
    /// The binary to measure
    #[arg(long, default_value = env!("CARGO_BIN_EXE_bench"), value_parser = existing_file)]
    pub binary: PathBuf,
    /// Another build, such as an earlier release, to measure beside it in `calls` and `million`
    #[arg(long, value_name = "BINARY", value_parser = existing_file)]
    pub beside: Option<PathBuf>,
    /// promptfoo's executable, for the section of that name
    #[arg(long, value_name = "PROGRAM", value_parser = existing_file)]
    pub promptfoo: Option<PathBuf>,
    /// Do a fiftieth of the work, once. This tries the harness; its figures mean little
    #[arg(long)]
    quick: bool,
}

impl Setup {
    /// How many items to use, where the published figure has `full`.
    pub fn size(&self, full: usize) -> usize {
        if self.quick { full.div_ceil(50) } else { full }
    }

    pub fn rounds(&self, full: usize) -> usize {
        if self.quick { 1 } else { full }
    }
}

/// The path must be absolute, since the binary runs in scratch folders.
fn existing_file(path: &str) -> std::io::Result<PathBuf> {
    std::fs::canonicalize(path)
}
