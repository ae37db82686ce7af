use std::path::PathBuf;

use jiff::Timestamp;

use super::{Console, Exit};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::foreign::{Found, Survey, TABLE};
use crate::prereg::Root;
use crate::report::Block;
use crate::words::{count, list};

/// Find verdicts that a failed judge left void
///
/// Reads bench's runs, and the logs of Inspect and promptfoo. Exits 3 if it finds any, and 2 if it recognises nothing or
/// cannot read a log that it recognises.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bench sweep logs/ --since 2026-09-25\n  bench sweep old-runs/ --verdict-field verdict"
)]
pub struct Args {
    /// Files and folders; the root unless given
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also read any CSV or JSONL file, whose verdicts are in this field
    #[arg(long, value_name = "NAME")]
    verdict_field: Option<String>,
    /// Leave out runs from before this day, in UTC
    #[arg(long, value_name = "DATE", value_parser = date)]
    since: Option<Timestamp>,
}

fn date(text: &str) -> std::result::Result<Timestamp, &'static str> {
    text.parse()
        .or_else(|_| format!("{text}T00:00Z").parse())
        .map_err(|_| "write a date as 2026-09-25")
}

impl Args {
    pub fn run(mut self, console: &Console) -> Result<Exit> {
        if self.paths.is_empty() {
            self.paths.push(Root::around_here()?.path().to_owned());
        }
        let survey = Survey::of(&self.paths, self.verdict_field.as_deref(), self.since)?;
        console.result(&survey, || blocks(&survey))?;
        let failed = survey.failures.iter().map(|error| console.fail(error)).max();
        if survey.runs.iter().any(|run| run.voids > 0) {
            Ok(Exit::Void)
        } else if let Some(failed) = failed {
            Ok(failed)
        } else if survey.runs.is_empty() && survey.older == 0 {
            let fix = "name a folder with bench's runs or Inspect or promptfoo logs; for logs of your own, add --verdict-field NAME";
            Err(Error::Invalid(Diagnostic::new(
                "nothing was recognised, so nothing was checked",
                fix,
            )))
        } else {
            Ok(Exit::Done)
        }
    }
}

fn blocks(survey: &Survey) -> Vec<Block> {
    let mut blocks: Vec<Block> = survey
        .runs
        .iter()
        .filter(|run| run.voids + run.unjudged > 0)
        .flat_map(affected)
        .collect();
    let (voids, judged) = survey
        .runs
        .iter()
        .fold((0, 0), |(voids, judged), run| (voids + run.voids, judged + run.judged));
    let older = if survey.older > 0 {
        format!(" {} left out as older.", count(survey.older, "run|s"))
    } else {
        String::new()
    };
    blocks.push(Block::Text(format!(
        "Swept {}: {} among {}.{older}",
        count(survey.runs.len(), "run|s"),
        count(voids, "void|s"),
        count(judged, "judged trial|s")
    )));
    if survey.runs.iter().any(|run| run.tool == TABLE) {
        let rule =
            "In a log of your own, a verdict is void only if it is empty, or reads as an error or a limit notice.";
        blocks.push(Block::Text(rule.to_owned()));
    }
    if !survey.skipped.is_empty() {
        let skipped: Vec<String> = survey
            .skipped
            .iter()
            .map(|skipped| format!("{} ({})", skipped.path, skipped.reason))
            .collect();
        blocks.push(Block::Text(format!("Skipped: {}.", list(&skipped, ", "))));
    }
    blocks
}

fn affected(run: &Found) -> Vec<Block> {
    let unjudged = if run.unjudged > 0 {
        format!(", and {} not yet judged", count(run.unjudged, "trial|s"))
    } else {
        String::new()
    };
    let mut facts = Vec::new();
    facts.extend((run.voids > 0).then(|| ("  items".to_owned(), crate::words::shorten(&run.items.join(", "), 1200))));
    facts.extend(run.said.as_ref().map(|said| {
        (
            "  first".to_owned(),
            if said.trim().is_empty() {
                "(empty)".to_owned()
            } else {
                said.clone()
            },
        )
    }));
    let repair = run.rejudge.as_ref().map_or(
        "bench cannot rejudge another tool's log: judge these items again there".to_owned(),
        |command| format!("the replies are stored, so `{command}` can rejudge them"),
    );
    facts.push(("  repair".to_owned(), repair));
    vec![
        Block::Text(format!(
            "{} ({}): {} of {} verdicts are void{unjudged}.",
            run.path, run.tool, run.voids, run.judged
        )),
        Block::Facts(facts),
    ]
}
