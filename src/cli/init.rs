use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::console::pretty;
use super::schema::Subject;
use super::{Console, Exit};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::store::write_file;

const GITIGNORE: &str = ".gitignore";

const IGNORED: &str = "\
# Frozen items stay out of git; they are drawn again from the seal.
sealed/*/
# Dev runs are scratch work.
results/*/dev-*/
";

const NEXT_STEPS: &str = "\
It runs as it is, on a built-in, rule-based calculator. To test your own Python
function or model, edit `seat` in prereg/first.yaml. Then:

  bench check first        find mistakes, and see the cost, before any call
  bench run first --dev    try it on the dev items, as often as you like
  bench seal first         freeze the plan and the held-out items
  bench run first          make the one run that counts
  bench gate first         exit 0 if it may ship; --format env gives the flags
";

/// Write a small project that runs at once
///
/// It overwrites nothing, so it is safe in your application's repository. An existing .gitignore gains two patterns.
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
        for (name, _) in &files {
            refuse_to_replace(&self.folder.join(name))?;
        }
        for (name, content) in &files {
            write_file(&self.folder.join(name), 0o666, |out| out.write_all(content.as_bytes()))?;
        }
        add_ignored_patterns(&self.folder.join(GITIGNORE))?;

        let names: Vec<&str> = files.iter().map(|(name, _)| *name).chain([GITIGNORE]).collect();
        let text = if console.json {
            pretty(&json!({"files": names}))
        } else {
            let folder = self.folder.canonicalize().unwrap_or(self.folder);
            let listing = names.join("\n  ");
            format!("Wrote, in {}:\n  {listing}\n\n{NEXT_STEPS}", folder.display())
        };
        console.print(None, &text)?;
        Ok(Exit::Done)
    }
}

fn refuse_to_replace(file: &Path) -> Result<()> {
    if file.symlink_metadata().is_err() {
        return Ok(());
    }
    let problem = "this file exists already, so nothing was written";
    let mistake = Diagnostic::new(problem, "name an empty folder: bench init DIR");
    Err(mistake.in_file(file).into())
}

fn add_ignored_patterns(gitignore: &Path) -> Result<()> {
    let before = fs::read(gitignore).unwrap_or_default();
    let mut lines = before.split(|byte| *byte == b'\n');
    if lines.any(|line| line.trim_ascii() == b"sealed/*/") {
        return Ok(());
    }
    let gap = if before.is_empty() { "" } else { "\n" };
    let file = File::options().append(true).create(true).open(gitignore);
    file.and_then(|mut file| write!(file, "{gap}{IGNORED}"))
        .map_err(|error| Error::unwritable(gitignore, &error))
}
