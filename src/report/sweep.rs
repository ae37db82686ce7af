//! What `bench sweep` found, for a terminal.

use itertools::Itertools;

use super::page::Block;
use crate::foreign::{Found, Survey, TABLE};
use crate::words::{count, list, shorten};

pub fn sweep(survey: &Survey) -> Vec<Block> {
    let affected = survey.runs.iter().filter(|run| run.voids + run.unjudged > 0);
    let mut blocks = affected.flat_map(affected_run).collect_vec();
    blocks.push(Block::Text(totals(survey)));
    if survey.runs.iter().any(|run| run.tool == TABLE) {
        let rule =
            "In a log of your own, a verdict is void only if it is empty, or reads as an error or a limit notice.";
        blocks.push(Block::Text(rule.to_owned()));
    }
    if !survey.skipped.is_empty() {
        let skipped = survey
            .skipped
            .iter()
            .map(|file| format!("{} ({})", file.path, file.reason));
        blocks.push(Block::Text(format!("Skipped: {}.", list(&skipped.collect_vec(), ", "))));
    }
    blocks
}

fn totals(survey: &Survey) -> String {
    let voids: usize = survey.runs.iter().map(|run| run.voids).sum();
    let judged: usize = survey.runs.iter().map(|run| run.judged).sum();
    let mut text = format!(
        "Swept {}: {} among {}.",
        count(survey.runs.len(), "run|s"),
        count(voids, "void|s"),
        count(judged, "judged trial|s")
    );
    if survey.older > 0 {
        text += &format!(" {} left out as older.", count(survey.older, "run|s"));
    }
    text
}

fn affected_run(run: &Found) -> [Block; 2] {
    let mut headline = format!(
        "{} ({}): {} of {} verdicts are void",
        run.path, run.tool, run.voids, run.judged
    );
    if run.unjudged > 0 {
        headline += &format!(", and {} not yet judged", count(run.unjudged, "trial|s"));
    }
    let mut facts = Vec::new();
    if let Some(said) = &run.said {
        facts.push(("items", shorten(&run.items.join(", "), 1200)));
        let said = if said.trim().is_empty() { "(empty)" } else { said };
        facts.push(("first", said.to_owned()));
    }
    let repair = match &run.rejudge {
        Some(command) => format!("the replies are stored, so `{command}` can rejudge them"),
        None => "bench cannot rejudge another tool's log: judge these items again there".to_owned(),
    };
    facts.push(("repair", repair));
    let indented = facts.into_iter().map(|(name, value)| (format!("  {name}"), value));
    [Block::Text(headline + "."), Block::Facts(indented.collect())]
}
