//! The findings of the exposure, attribution and lineage designs, as blocks of a page.

use serde::Serialize;

use super::page::{Banner, Block, Page, Section, Table, Tone};
use super::plot::{Axis, Plot};
use crate::analysis::{Estimate, Unit};
use crate::design::attribution::{self, Certificate};
use crate::design::exposure::{self, Utility};
use crate::design::lineage::{Conclusion, Finding};
use crate::summary::Summary;
use crate::words::{count, list, percent};

/// The JSON has them all.
const MOST_ROWS: usize = 200;

pub fn add(summary: &Summary, page: &mut Page) {
    let findings = &summary.findings;
    findings
        .exposure
        .iter()
        .for_each(|utilities| add_exposure(summary, utilities, page));
    findings
        .attribution
        .iter()
        .for_each(|certificate| add_attribution(certificate, page));
    findings.lineage.iter().for_each(|finding| add_lineage(finding, page));
}

/// A variant as the JSON names it.
fn name(value: impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}

fn or_dash(value: Option<f64>, show: impl Fn(f64) -> String) -> String {
    value.map_or("-".to_owned(), show)
}

fn table(head: &[&str], names: usize, rows: impl IntoIterator<Item = Vec<String>>) -> Vec<Block> {
    let mut table = Table::new(head, names, rows);
    let left_out = table.rows.split_off(MOST_ROWS.min(table.rows.len())).len();
    let note = (left_out > 0).then(|| Block::Text(format!("`--json` has the other {}.", count(left_out, "row|s"))));
    [Block::Table(table)].into_iter().chain(note).collect()
}

fn add_exposure(summary: &Summary, utilities: &[Utility], page: &mut Page) {
    let unit = summary
        .tracks
        .values()
        .flat_map(|track| track.metrics.values())
        .next()
        .map_or(Unit::Number, |metric| metric.unit);
    let ids = |keep: &dyn Fn(&Utility) -> bool| {
        utilities
            .iter()
            .filter(|entry| keep(entry))
            .map(|entry| format!("`{}`", entry.id))
            .collect::<Vec<_>>()
    };
    let forget = ids(&|entry| entry.decision == exposure::Decision::Forget);
    let unsure =
        ids(&|entry| entry.decision == exposure::Decision::Forget && entry.upper.is_some_and(|upper| upper >= 0.0));
    let mut blocks = vec![Block::Text(
        "These are net effects under this design: showing one entry crowds out another, so they do not add up, and may not hold for another pool or number of slots.".into(),
    )];
    blocks.extend((!unsure.is_empty()).then(|| {
        Block::Text(format!(
            "The rule weighs risks and is not a test: harm was not detected for {}.",
            list(&unsure, ", ")
        ))
    }));
    let flat = ids(&|entry| entry.g.is_none() && entry.utility.is_some_and(|utility| utility != 0.0));
    blocks.extend((!flat.is_empty()).then(|| {
        Block::Text(format!(
            "The scores did not vary on either side for {}, so there is no standard error and the rule leaves it. Read its utility.",
            list(&flat, ", ")
        ))
    }));
    let headline = match forget.len() {
        0 => format!("The rule forgets none of the {} entries.", utilities.len()),
        some => format!(
            "The rule forgets {some} of the {} entries: {}.",
            utilities.len(),
            list(&forget, ", ")
        ),
    };
    page.banners.push(Banner {
        word: "EXPOSURE".into(),
        tone: Tone::Plain,
        headline,
        blocks,
    });

    let mut ranked: Vec<&Utility> = utilities.iter().collect();
    ranked.sort_by(|a, b| a.utility.unwrap_or(f64::MAX).total_cmp(&b.utility.unwrap_or(f64::MAX)));
    let level = percent(summary.level.get());
    let bars = ranked.iter().take(MOST_ROWS).map(|entry| {
        (
            entry.id.clone(),
            Estimate {
                value: entry.utility,
                lower: entry.lower,
                upper: entry.upper,
            },
            false,
        )
    });
    let plot = Plot::new(
        "Score when exposed, minus when not".into(),
        format!("Net effects with {level} intervals, each taken alone."),
        Axis::Difference(unit),
        bars.collect(),
        None,
    );
    let rows = ranked.iter().map(|entry| {
        let (utility, g) = (
            or_dash(entry.utility, |utility| unit.difference(utility)),
            or_dash(entry.g, |g| format!("{g:.2}")),
        );
        vec![
            entry.id.clone(),
            name(entry.decision),
            entry.exposed.to_string(),
            utility,
            unit.interval(entry.lower, entry.upper, true),
            g,
        ]
    });
    let table = table(
        &[
            "entry",
            "decision",
            "exposed",
            "utility",
            &format!("{level} interval"),
            "g",
        ],
        2,
        rows,
    );
    page.sections.push(Section::new(
        format!("Utilities over {}", count(summary.trials.planned, "trial|s")),
        [Block::Plot(plot)].into_iter().chain(table).collect(),
    ));
}

fn add_attribution(certificate: &Certificate, page: &mut Page) {
    let (mut tone, mut blocks) = (Tone::Plain, vec![Block::Text(certificate.claim.clone())]);
    if certificate.status == attribution::Status::TraceOnly {
        tone = Tone::Wary;
        blocks.push(Block::Text(
            "If you expected the call, compare `action` with the tool calls in report.html: each argument that it lists must match whole.".into(),
        ));
    }
    let headline = format!(
        "What caused `{}` {}?",
        certificate.action.tool, certificate.action.canonical_arguments
    );
    page.banners.push(Banner {
        word: name(certificate.status).to_uppercase(),
        tone,
        headline,
        blocks,
    });

    let (share, level) = (
        |value| or_dash(value, |value| format!("{value:.2}")),
        percent(certificate.level),
    );
    let interval = format!("{level} interval");
    let bounds = |interval: Option<[f64; 2]>| {
        interval.map_or("-".to_owned(), |[lower, upper]| format!("[{lower:.2}, {upper:.2}]"))
    };
    let mut add = |title: &str, plot: Option<Plot>, head: &[&str], names, rows: Vec<Vec<String>>| {
        if !rows.is_empty() {
            page.sections.push(Section::new(
                title,
                plot.map(Block::Plot)
                    .into_iter()
                    .chain(table(head, names, rows))
                    .collect(),
            ));
        }
    };
    let causes = certificate.cause_sets.iter().map(|set| {
        vec![
            name(set.stage),
            set.candidate_ids.join(" + "),
            share(Some(set.joint_necessity)),
            bounds(Some(set.confidence_interval)),
            set.untested_supersets.to_string(),
        ]
    });
    add(
        "Minimal cause sets",
        None,
        &["stage", "candidates", "necessity", &interval, "untested supersets"],
        2,
        causes.collect(),
    );

    let singles = || {
        certificate
            .results
            .iter()
            .filter(|result| result.candidate_ids.len() == 1 && result.necessity.is_some())
    };
    let bars = singles().take(MOST_ROWS).map(|result| {
        let (lower, upper) = result.confidence_interval.map(|[lower, upper]| (lower, upper)).unzip();
        (
            format!(
                "{}: {} ({})",
                name(result.stage),
                result.candidate_ids[0],
                name(result.operator)
            ),
            Estimate {
                value: result.necessity,
                lower,
                upper,
            },
            false,
        )
    });
    let plot = Plot::new(
        "The share of the action that each intervention removes".into(),
        format!("Necessity with {level} intervals, each taken alone."),
        Axis::Difference(Unit::Number),
        bars.collect(),
        None,
    );
    let rows = singles().map(|result| {
        vec![
            name(result.stage),
            result.candidate_ids[0].clone(),
            name(result.operator),
            share(result.necessity),
            bounds(result.confidence_interval),
        ]
    });
    add(
        &format!(
            "Necessity of each candidate, over {}",
            count(certificate.replays, "replay|s")
        ),
        Some(plot),
        &["stage", "candidate", "operator", "necessity", &interval],
        3,
        rows.collect(),
    );

    let sufficient = certificate
        .sufficiency
        .iter()
        .filter(|one| one.sufficiency.is_some_and(|value| value > 0.0));
    let rows = sufficient.map(|one| {
        vec![
            name(one.stage),
            one.candidate_id.clone(),
            share(one.sufficiency),
            bounds(one.confidence_interval),
        ]
    });
    add(
        "Sufficiency, where it is above 0",
        None,
        &["stage", "candidate", "sufficiency", &interval],
        2,
        rows.collect(),
    );
    let detected = certificate.interactions.iter().filter(|one| one.kind.is_some());
    let rows = detected.map(|one| {
        vec![
            name(one.stage),
            one.candidate_ids.join(" + "),
            name(one.kind),
            share(one.interaction),
            bounds(Some(one.confidence_interval)),
        ]
    });
    add(
        "Interactions that were detected",
        None,
        &["stage", "candidates", "kind", "interaction", &interval],
        3,
        rows.collect(),
    );
    let rows = certificate.stability.iter().map(|one| {
        vec![
            name(one.stage),
            one.stable
                .map_or("unknown", |stable| if stable { "yes" } else { "no" })
                .to_owned(),
        ]
    });
    add(
        "Stability under paraphrase",
        None,
        &["stage", "stable"],
        2,
        rows.collect(),
    );
    page.sections.push(Section::new(
        "Prohibited inferences",
        vec![Block::List(certificate.prohibited_inferences.clone())],
    ));
}

fn add_lineage(finding: &Finding, page: &mut Page) {
    let tone = if finding.conclusion == Conclusion::IndependentInScope {
        Tone::Good
    } else {
        Tone::Wary
    };
    let survivors: Vec<String> = finding.survivors.iter().map(|name| format!("`{name}`")).collect();
    let headline = if survivors.is_empty() {
        "No candidate survives.".to_owned()
    } else {
        format!("Surviving: {}.", list(&survivors, ", "))
    };
    let word = name(finding.conclusion).replace('_', " ").to_uppercase();
    page.banners.push(Banner {
        word,
        tone,
        headline,
        blocks: vec![Block::Text(finding.scope.clone())],
    });
    let rows = finding.steps.iter().map(|step| {
        let observation = crate::words::shorten(step.observation.as_deref().unwrap_or("-"), 60);
        vec![
            step.action.clone(),
            name(step.purpose),
            observation,
            name(step.fidelity),
            step.eliminated.join(", "),
        ]
    });
    page.sections.extend((!finding.steps.is_empty()).then(|| {
        Section::new(
            "Steps",
            table(&["action", "purpose", "observed", "receipt", "eliminated"], 5, rows),
        )
    }));
}
