//! Which entries of a pool help, and which harm.

use super::{ABSENT, MOST_ROWS, name, table, terms, two_decimals};
use crate::analysis::{Estimate, Unit};
use crate::design::exposure::{Decision, Utility};
use crate::report::page::{Banner, Block, Page, Section};
use crate::report::plot::{Axis, Better, Draft, Entry};
use crate::report::tone::Tone;
use crate::summary::Summary;
use crate::words::{count, list, percent};

const TERMS: [(&str, &str); 4] = [
    ("exposed", "the number of trials that were shown the entry"),
    (
        "utility",
        "the mean score with the entry minus the mean without. Showing one entry crowds out another, so utilities do \
         not add up, and may differ for another pool or number of slots",
    ),
    ("g", "the expected worth of keeping the entry, in standard errors"),
    ("decision", "`forget` if g is below 0, and otherwise `noop`: keep it"),
];

pub fn add(summary: &Summary, utilities: &[Utility], page: &mut Page) {
    let outcome = summary.tracks.values().flat_map(|track| track.metrics.values()).next();
    let unit = outcome.map_or(Unit::Number, |metric| metric.unit);
    let level = percent(summary.level.get());
    page.banners.push(banner(utilities, summary.trials.planned));

    let mut ranked: Vec<&Utility> = utilities.iter().collect();
    let rank = |entry: &Utility| entry.utility.unwrap_or(f64::MAX);
    ranked.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
    let mut blocks = vec![plot(&ranked, unit, &level)];
    let head = [
        "entry",
        "decision",
        "exposed",
        "utility",
        &format!("{level} interval"),
        "g",
    ];
    blocks.extend(table(&head, 2, ranked.iter().map(|entry| row(entry, unit))));
    page.sections
        .push(Section::new("What each entry adds to the score", blocks));
    page.sections.push(terms(&TERMS));
}

fn banner(utilities: &[Utility], trials: usize) -> Banner {
    let ids = |is_wanted: fn(&Utility) -> bool| -> Vec<String> {
        let wanted = utilities.iter().filter(|entry| is_wanted(entry));
        wanted.map(|entry| format!("`{}`", entry.id)).collect()
    };
    let harmful = ids(lowers_the_score);
    let helpful = ids(|entry| entry.lower.is_some_and(|lower| lower > 0.0));
    let to_forget = ids(|entry| entry.decision == Decision::Forget);
    let unproven = ids(|entry| entry.decision == Decision::Forget && !lowers_the_score(entry));
    let unvarying = ids(|entry| entry.g.is_none() && entry.utility.is_some_and(|utility| utility != 0.0));

    let mut blocks = Vec::new();
    if to_forget.is_empty() {
        blocks.push(Block::Text("The decision is to keep every entry.".to_owned()));
    } else {
        blocks.push(Block::Text(format!(
            "The decision is to forget {}.",
            list(&to_forget, ", ")
        )));
    }
    if !unproven.is_empty() {
        blocks.push(Block::Text(format!(
            "That decision weighs risks, and is not a test: no harm was shown for {}.",
            list(&unproven, ", ")
        )));
    }
    if !unvarying.is_empty() {
        blocks.push(Block::Text(format!(
            "The scores did not vary with or without {}, so there is no interval and the entry is kept. Read its \
             utility below.",
            list(&unvarying, ", ")
        )));
    }
    Banner {
        word: "EXPOSURE".to_owned(),
        tone: Tone::Plain,
        headline: format!(
            "Of the {} entries that were shown at random over {}, {} clearly lowered the score and {} clearly raised it.",
            utilities.len(),
            count(trials, "trial|s"),
            counted(&harmful),
            counted(&helpful)
        ),
        blocks,
    }
}

fn lowers_the_score(entry: &Utility) -> bool {
    entry.upper.is_some_and(|upper| upper < 0.0)
}

fn counted(ids: &[String]) -> String {
    if ids.is_empty() {
        "none".to_owned()
    } else {
        format!("{} ({})", ids.len(), list(ids, ", "))
    }
}

fn plot(ranked: &[&Utility], unit: Unit, level: &str) -> Block {
    let entry = |entry: &&Utility| {
        let estimate = Estimate {
            value: entry.utility,
            lower: entry.lower,
            upper: entry.upper,
        };
        Entry::new(&entry.id, estimate)
    };
    let draft = Draft {
        title: "The score with the entry, minus the score without it".to_owned(),
        caption: format!("Utilities with {level} intervals. No interval is adjusted for the others."),
        axis: Axis::Difference(unit),
        better: Better::Higher,
        entries: ranked.iter().take(MOST_ROWS).map(entry).collect(),
        condition: None,
    };
    Block::Plot(draft.alone())
}

fn row(entry: &Utility, unit: Unit) -> Vec<String> {
    vec![
        entry.id.clone(),
        name(entry.decision),
        entry.exposed.to_string(),
        entry
            .utility
            .map_or(ABSENT.to_owned(), |utility| unit.difference(utility)),
        unit.interval(entry.lower, entry.upper, true),
        two_decimals(entry.g),
    ]
}
