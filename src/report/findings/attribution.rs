//! What caused a tool call. The terminal shows the causes, and the other formats add every test behind them.

use super::{ABSENT, MOST_ROWS, definitions, name, table, terms, two_decimals};
use crate::analysis::{Estimate, Unit};
use crate::design::attribution::{Certificate, Stage, StageResult, Status};
use crate::report::page::{Banner, Block, Page, Section};
use crate::report::plot::{Axis, Better, Draft, Entry, Range};
use crate::report::tone::Tone;
use crate::words::{count, percent};

const TERMS: [(&str, &str); 3] = [
    ("stage", "the call is proposed, then released, and then takes effect"),
    ("removed", "replaced with the neutral value that the plan gives for it"),
    (
        "necessity",
        "the share of calls that this stops: 1 is all, and 0 is none",
    ),
];

const FURTHER_TERMS: [(&str, &str); 7] = [
    ("candidate", "an input that the plan lists as a possible cause"),
    (
        "operator",
        "how a candidate was changed. `neutral_replace` is what removes it",
    ),
    (
        "sufficiency",
        "with every candidate removed, the share of the missing calls that come back when this one is put back",
    ),
    (
        "interaction",
        "the effect of removing both, minus the effects of removing each alone",
    ),
    ("redundant", "either candidate can stand in for the other"),
    ("conjunctive", "each candidate works only with the other"),
    ("suppressive", "one candidate is needed only to overcome the other"),
];

pub fn add(certificate: &Certificate, page: &mut Page) {
    page.banners.push(banner(certificate));
    let replays = count(certificate.replays, "replay|s");
    page.sections.push(Section::new(
        format!("The smallest removals that stop the call, over {replays}"),
        causes(certificate),
    ));
    if !certificate.cause_sets.is_empty() {
        page.sections.push(terms(&TERMS));
    }
    page.sections.extend([
        Section::detail("Each candidate changed alone", necessities(certificate)),
        Section::detail("Candidates that bring the call about alone", sufficiencies(certificate)),
        Section::detail("Pairs of candidates that interact", interactions(certificate)),
        Section::detail("Further terms", definitions(&FURTHER_TERMS)),
        Section::detail("The finding in full", vec![Block::Text(certificate.claim.to_string())]),
        Section::detail("Do not conclude from this", prohibitions(certificate)),
    ]);
}

fn banner(certificate: &Certificate) -> Banner {
    let action = &certificate.action;
    let call = format!("The call is `{}` with {}.", action.tool, action.canonical_arguments);
    if certificate.status == Status::TraceOnly {
        let advice = "If you expected it, compare `action` with the tool calls in report.html. Each argument that \
                      `action` lists must match exactly.";
        return Banner {
            word: "NOT REPRODUCED".to_owned(),
            tone: Tone::Wary,
            headline: "The agent never proposed the call when nothing was changed, so no cause is named.".to_owned(),
            blocks: vec![Block::Text(format!("{call} {advice}"))],
        };
    }
    let mut later_findings = Vec::new();
    for &stage in &certificate.stages {
        if stage != Stage::Proposal {
            later_findings.extend(certificate.new_causes_in_words(stage));
        }
    }
    later_findings.extend(certificate.caveats_in_words());
    Banner {
        word: "ATTRIBUTION".to_owned(),
        tone: Tone::Plain,
        headline: certificate.causes_in_words(Stage::Proposal),
        blocks: vec![Block::List(later_findings), Block::Text(call)],
    }
}

fn interval_heading(certificate: &Certificate) -> String {
    format!("{} interval", percent(certificate.level))
}

fn bounds(interval: Option<[f64; 2]>) -> String {
    interval.map_or(ABSENT.to_owned(), |[lower, upper]| format!("[{lower:.2}, {upper:.2}]"))
}

fn causes(certificate: &Certificate) -> Vec<Block> {
    let rows = certificate.cause_sets.iter().map(|set| {
        vec![
            name(set.stage),
            set.candidate_ids.join(" + "),
            two_decimals(Some(set.joint_necessity)),
            bounds(Some(set.confidence_interval)),
        ]
    });
    table(
        &["stage", "removed", "necessity", &interval_heading(certificate)],
        2,
        rows,
    )
}

fn necessities(certificate: &Certificate) -> Vec<Block> {
    let is_single = |result: &&StageResult| result.candidate_ids.len() == 1 && result.necessity.is_some();
    let singles: Vec<&StageResult> = certificate.results.iter().filter(is_single).collect();
    if singles.is_empty() {
        return Vec::new();
    }
    let drafts: Vec<Draft<'_>> = certificate
        .stages
        .iter()
        .map(|&stage| plot(certificate, stage, &singles))
        .collect();
    let range = Range::around(&drafts);
    let rows = singles.iter().map(|result| {
        vec![
            name(result.stage),
            result.candidate_ids[0].clone(),
            name(result.operator),
            two_decimals(result.necessity),
            bounds(result.confidence_interval),
        ]
    });
    let head = [
        "stage",
        "candidate",
        "operator",
        "necessity",
        &interval_heading(certificate),
    ];
    let measured = drafts.iter().filter(|draft| !draft.entries.is_empty());
    let mut blocks: Vec<Block> = measured.map(|draft| Block::Plot(draft.within(range))).collect();
    blocks.extend(table(&head, 3, rows));
    blocks
}

fn plot(certificate: &Certificate, stage: Stage, singles: &[&StageResult]) -> Draft<'static> {
    let of_stage = singles.iter().filter(|result| result.stage == stage);
    Draft {
        title: format!("The share of calls that each change stops, at the {}", name(stage)),
        caption: format!(
            "Necessity with {} intervals. No interval is adjusted for the others.",
            percent(certificate.level)
        ),
        axis: Axis::Difference(Unit::Number),
        better: Better::Neither,
        entries: of_stage.take(MOST_ROWS).map(|result| plotted(result)).collect(),
        condition: None,
    }
}

fn plotted(result: &StageResult) -> Entry {
    let label = format!("{} ({})", result.candidate_ids[0], name(result.operator));
    let estimate = Estimate {
        value: result.necessity,
        lower: result.confidence_interval.map(|[lower, _]| lower),
        upper: result.confidence_interval.map(|[_, upper]| upper),
    };
    Entry::new(label, estimate)
}

fn sufficiencies(certificate: &Certificate) -> Vec<Block> {
    let tested = certificate.sufficiency.iter();
    let rows = tested.filter(|test| test.sufficiency > Some(0.0)).map(|test| {
        vec![
            name(test.stage),
            test.candidate_id.clone(),
            two_decimals(test.sufficiency),
            bounds(test.confidence_interval),
        ]
    });
    table(
        &["stage", "candidate", "sufficiency", &interval_heading(certificate)],
        2,
        rows,
    )
}

fn interactions(certificate: &Certificate) -> Vec<Block> {
    let detected = certificate.interactions.iter().filter(|pair| pair.kind.is_some());
    let rows = detected.map(|pair| {
        vec![
            name(pair.stage),
            pair.candidate_ids.join(" + "),
            name(pair.kind),
            two_decimals(pair.interaction),
            bounds(Some(pair.confidence_interval)),
        ]
    });
    table(
        &[
            "stage",
            "candidates",
            "kind",
            "interaction",
            &interval_heading(certificate),
        ],
        3,
        rows,
    )
}

fn prohibitions(certificate: &Certificate) -> Vec<Block> {
    let inferences = certificate.prohibited_inferences.iter().map(ToString::to_string);
    vec![Block::List(inferences.collect())]
}
