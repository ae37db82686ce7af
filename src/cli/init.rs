use std::io::Write;
use std::path::PathBuf;

use serde_json::json;

use super::schema::Subject;
use super::{Console, Exit};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::store::write_file;

const IGNORED: &str = "# Frozen items stay out of git; they are drawn again from the seal.\nsealed/*/\n# Dev runs are scratch work.\nresults/*/dev-*/\n";

const NEXT: &str = "\
It runs as it is, on a built-in, rule-based calculator. Next:

  1. Point it at a real model: edit `seat` in prereg/first.yaml.
  2. bench check first        validate it; see calls, cost and what it can detect
  3. bench run first --dev    try it on the dev items, as often as you like
  4. bench seal first         freeze the plan and the held-out items
  5. bench run first          the one run that counts
  6. bench gate first         exit 0 if it may ship; --format env gives the flags
";

/// Write a small project that runs at once
///
/// It overwrites nothing. An existing .gitignore gains two patterns.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench init evals && cd evals && bench run first --dev")]
pub struct Args {
    /// Where to write it
    #[arg(default_value = ".", value_name = "DIR")]
    folder: PathBuf,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let files = [
            ("prereg/first.yaml", include_str!("starter/first.yaml").to_owned()),
            ("suites/sums.csv", include_str!("starter/sums.csv").to_owned()),
            ("schemas/prereg.schema.json", Subject::Prereg.schema()),
            ("schemas/suite.schema.json", Subject::Suite.schema()),
        ];
        if let Some(file) = files
            .iter()
            .map(|(name, _)| self.folder.join(name))
            .find(|file| file.symlink_metadata().is_ok())
        {
            return Err(Diagnostic::new(
                "this file exists already, so nothing was written",
                "name an empty folder: bench init DIR",
            )
            .in_file(&file)
            .into());
        }
        for (name, content) in &files {
            write_file(&self.folder.join(name), 0o666, |out| out.write_all(content.as_bytes()))?;
        }
        let ignore = self.folder.join(".gitignore");
        let before = std::fs::read(&ignore).unwrap_or_default();
        if !before
            .split(|byte| *byte == b'\n')
            .any(|line| line.trim_ascii() == b"sealed/*/")
        {
            let gap = if before.is_empty() { "" } else { "\n" };
            let file = std::fs::File::options().append(true).create(true).open(&ignore);
            file.and_then(|mut file| write!(file, "{gap}{IGNORED}"))
                .map_err(|error| Error::unwritable(&ignore, &error))?;
        }
        let names: Vec<&str> = files.iter().map(|(name, _)| *name).chain([".gitignore"]).collect();
        let text = format!(
            "Wrote, in {}:\n  {}\n\n{NEXT}",
            self.folder.canonicalize().unwrap_or(self.folder).display(),
            names.join("\n  ")
        );
        console.print(
            None,
            &if console.json {
                super::console::pretty(&json!({"files": names}))
            } else {
                text
            },
        )?;
        Ok(Exit::Done)
    }
}
