use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Console, Exit};
use crate::causal;
use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::table::read_text;

/// Answer causal questions exactly
///
/// Each line has a `world` and a `query`, or a `graph` and an `ask`. The output of `bench items` on an scm track works.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench items SCM > cases.jsonl && bench oracle cases.jsonl")]
pub struct Args {
    /// A file of JSON lines
    #[arg(value_name = "FILE.jsonl")]
    file: PathBuf,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let mut answers = String::new();
        let answered = read_text(&self.file, None)?
            .lines()
            .zip(1..)
            .filter(|(line, _)| !line.trim().is_empty())
            .try_for_each(|(line, number)| {
                let answer = answer(line, number).map_err(|mistake| mistake.in_file(&self.file).at_line(number))?;
                answers += &format!("{answer}\n");
                Ok::<_, Diagnostic>(())
            });
        console.print(None, &answers)?;
        answered?;
        Ok(Exit::Done)
    }
}

fn answer(line: &str, number: usize) -> std::result::Result<Value, Diagnostic> {
    let case: Value = serde_json::from_str(line)
        .map_err(|error| Diagnostic::new(format!("this line is not JSON: {error}"), "write one case on each line"))?;
    let answer = causal::answer(&case).map_err(<Diagnostic as serde::de::Error>::custom)?;
    Ok(json!({"name": case.get("name").or(case.get("id")).cloned().unwrap_or(number.into()), "answer": answer}))
}
