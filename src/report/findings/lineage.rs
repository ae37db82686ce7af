//! Whether two sources share a root.

use super::{ABSENT, name, table, terms};
use crate::design::lineage::{Conclusion, Finding, Step};
use crate::report::page::{Banner, Block, Page, Section};
use crate::report::tone::Tone;
use crate::words::shorten;

const LONGEST_OBSERVATION: usize = 60;

const TERMS: [(&str, &str); 3] = [
    (
        "candidate",
        "a way that the sources might be wired, with what each action would then show",
    ),
    (
        "purpose",
        "a `search` action tells candidates apart, and a `challenge` tries to prove the conclusion wrong",
    ),
    (
        "receipt",
        "the seat's report on whether the action did just what was meant. Only a `valid` one rules candidates out",
    ),
];

pub fn add(finding: &Finding, page: &mut Page) {
    let (word, tone) = match finding.conclusion {
        Conclusion::DependencyDetected => ("DEPENDENT", Tone::Wary),
        Conclusion::IndependentInScope => ("INDEPENDENT", Tone::Good),
        Conclusion::Unresolved => ("UNRESOLVED", Tone::Wary),
    };
    page.banners.push(Banner {
        word: word.to_owned(),
        tone,
        headline: finding.conclusion_in_words(),
        blocks: vec![Block::Text(finding.limits_in_words())],
    });
    let head = ["action", "purpose", "observed", "receipt", "ruled out"];
    let steps = table(&head, head.len(), finding.steps.iter().map(row));
    page.sections.push(Section::new("The actions that were taken", steps));
    page.sections.push(terms(&TERMS));
}

fn row(step: &Step) -> Vec<String> {
    vec![
        step.action.clone(),
        name(step.purpose),
        shorten(step.observation.as_deref().unwrap_or(ABSENT), LONGEST_OBSERVATION),
        name(step.fidelity),
        step.eliminated.join(", "),
    ]
}
