//! A judge's calibration in words: a plain verdict first, then the figures, then the rows on which it disagrees.

use serde::Serialize;

use super::page::{Banner, Block, Page, Section, Table, sentence};
use super::tone::Tone;
use crate::analysis::{CalibrationSummary, Unit, show_statistic};
use crate::error::Result;
use crate::journal::{JudgeCheck, Run};
use crate::prereg::Calibration;
use crate::protocol::Calibrating;
use crate::score::{LabelKind, LabelledRow};
use crate::stats::Level;
use crate::stats::judging::{Agreement, ByKind, Figure, Share, Statistic};
use crate::words::{count, percent, shorten};

/// A judge is called good once its kappa is shown to be above this, and poor once it is shown to be below.
const GOOD_KAPPA: f64 = 0.6;

/// A judge whose estimated kappa is below this is called poor, even on few rows.
const POOR_KAPPA: f64 = 0.2;

const MOST_DISAGREEMENTS: usize = 10;
const LONGEST_QUOTE: usize = 200;

/// One judge, as `bench calibrate` shows it.
pub struct CheckedJudge<'a> {
    /// `TRACK.METRIC`.
    pub name: &'a str,
    pub kind: LabelKind,
    pub summary: &'a CalibrationSummary,
    pub disagreements: Vec<Disagreement<'a>>,
}

/// A row on which the judge's verdict is not the label.
#[derive(Serialize)]
pub struct Disagreement<'a> {
    id: &'a str,
    label: &'static str,
    verdict: &'static str,
    /// What the judge said, in each order.
    reasons: Vec<String>,
    #[serde(skip)]
    row: &'a LabelledRow,
}

impl<'a> Disagreement<'a> {
    pub fn all_in(run: &Run, judge: &'a Calibrating) -> Result<Vec<Self>> {
        let Calibration {
            track, metric, kind, ..
        } = judge.calibration;
        let is_own = |check: &&JudgeCheck| (check.track, check.metric) == (track, metric);
        let Some(check) = run.state.checks.iter().rfind(is_own) else {
            return Ok(Vec::new());
        };
        let graded = judge.graded(check).unwrap_or_default();
        let mut all = Vec::new();
        for (place, (row, graded)) in judge.rows.iter().zip(graded).enumerate() {
            if graded.outcome() == row.label {
                continue;
            }
            let said = |order| Ok(run.state.reply(check.verdicts[&(place, order)].1)?.text);
            all.push(Self {
                id: row.item.id(),
                label: kind.word(row.label),
                verdict: kind.word(graded.outcome()),
                reasons: (0..row.requests.len()).map(said).collect::<Result<_>>()?,
                row,
            });
        }
        Ok(all)
    }
}

/// What `bench calibrate` prints, with colour codes.
pub fn calibration_text(run: &Run, judges: &[CheckedJudge<'_>]) -> String {
    let mut sections = Vec::new();
    for judge in judges {
        sections.push(figures(judge.name, judge.summary, run.plan.analysis.level));
        sections.push(disagreements(judge));
    }
    let spent = run.state.spent();
    super::text::render(&Page {
        title: run.plan.id.clone(),
        subtitle: format!(
            "calibration, from {} and {}",
            count(spent.calls, "call|s"),
            count(spent.reused, "stored verdict|s")
        ),
        hypothesis: None,
        banners: judges.iter().map(|judge| banner(judge.name, judge.summary)).collect(),
        sections,
    })
}

/// The section of a run's report.
pub(super) fn section(name: &str, summary: &CalibrationSummary, level: Level) -> Section {
    let mut section = figures(name, summary, level);
    section.blocks.splice(..0, checks(summary));
    section
}

fn banner(name: &str, summary: &CalibrationSummary) -> Banner {
    let agreement = &summary.agreement;
    let biases = biases(agreement);
    let (word, tone, verdict) = match agreement.kappa {
        _ if summary.unmet().next().is_some() => {
            ("FAILS", Tone::Bad, "falls short of `require`, so a run would be void")
        }
        _ if has_one_class(agreement) => (
            "UNCLEAR",
            Tone::Wary,
            "cannot be assessed, because every row has the same label",
        ),
        Some(kappa) if kappa.upper < GOOD_KAPPA || kappa.value < POOR_KAPPA => {
            ("POOR", Tone::Bad, "should not decide a ship rule without an `audit`")
        }
        _ if !biases.is_empty() => (
            "BIASED",
            Tone::Wary,
            "is swayed by something other than a reply's quality",
        ),
        Some(kappa) if kappa.lower >= GOOD_KAPPA => ("GOOD", Tone::Good, "can be trusted on replies like these"),
        Some(_) | None => (
            "UNCLEAR",
            Tone::Wary,
            "may be good or poor, and more labelled rows would tell",
        ),
    };
    let Share {
        count: agreed,
        of,
        figure,
    } = agreement.agreement;
    let mut findings = misses(agreement);
    findings.extend(biases);
    let mut blocks = vec![Block::List(findings)];
    blocks.extend(checks(summary));
    Banner {
        word: word.to_owned(),
        tone,
        headline: format!(
            "The judge of `{name}` {verdict}. It agrees with {} of {} ({}).",
            count(agreed, ""),
            count(of, "label|s"),
            Unit::Rate.value(figure.value)
        ),
        blocks,
    }
}

fn has_one_class(agreement: &Agreement) -> bool {
    match agreement.by_kind {
        ByKind::Replies {
            sensitivity,
            specificity,
            ..
        } => sensitivity.is_none() || specificity.is_none(),
        ByKind::Pairs { .. } => agreement.kappa.is_none(),
    }
}

fn checks(summary: &CalibrationSummary) -> impl Iterator<Item = Block> {
    summary.require.iter().map(|requirement| Block::Check {
        passed: requirement.holds,
        text: requirement.text.clone(),
        reason: requirement.reason.to_string(),
    })
}

/// What the judge gets wrong, as counts.
fn misses(agreement: &Agreement) -> Vec<String> {
    let missed = |share: Share, verb: &str, noun: &str| {
        let missed = count(share.of - share.count, "");
        format!("It {verb} {missed} of {}.", count(share.of, noun))
    };
    let mut lines = Vec::new();
    match agreement.by_kind {
        ByKind::Replies {
            sensitivity,
            specificity,
            ..
        } => {
            lines.extend(specificity.map(|share| missed(share, "passes", "wrong answer|s")));
            lines.extend(sensitivity.map(|share| missed(share, "fails", "right answer|s")));
        }
        ByKind::Pairs { order, .. } => {
            lines.push(missed(
                order.consistency,
                "changes its verdict with the order on",
                "pair|s",
            ));
        }
    }
    lines
}

/// A sentence for each bias whose interval leaves out 0.
fn biases(agreement: &Agreement) -> Vec<String> {
    let kinds = [
        (
            Statistic::LengthBiasWrong,
            "among wrong answers, it favours",
            "long ones",
            "short ones",
        ),
        (
            Statistic::LengthBiasRight,
            "among right answers, it favours",
            "long ones",
            "short ones",
        ),
        (
            Statistic::LengthBias,
            "it favours",
            "the longer reply",
            "the shorter reply",
        ),
        (
            Statistic::PositionBias,
            "it favours",
            "the first place",
            "the second place",
        ),
    ];
    let describe = |(statistic, opening, if_above, if_below)| {
        let bias = agreement
            .get(statistic)
            .filter(|bias| bias.lower > 0.0 || bias.upper < 0.0)?;
        let favoured = if bias.value > 0.0 { if_above } else { if_below };
        let points = bias.value.abs() * 100.0;
        Some(sentence(&format!("{opening} {favoured}, by {points:.0} points")))
    };
    kinds.into_iter().filter_map(describe).collect()
}

fn figures(name: &str, summary: &CalibrationSummary, level: Level) -> Section {
    let statistics = match summary.agreement.by_kind {
        ByKind::Replies { .. } => Statistic::OF_REPLIES,
        ByKind::Pairs { .. } => Statistic::OF_PAIRS,
    };
    let rows = statistics.into_iter().filter_map(|statistic| {
        let figure = summary.agreement.get(statistic)?;
        Some(vec![
            statistic.name().to_owned(),
            meaning(statistic).to_owned(),
            show_statistic(statistic, figure.value),
            interval(statistic, figure),
        ])
    });
    let interval = format!("{} interval", percent(level.get()));
    let table = Table::new(&["statistic", "meaning", "value", &interval], 2, rows);
    let title = format!("The judge of {name} on {}", count(summary.n, "labelled row|s"));
    Section::new(title, vec![Block::Table(table)])
}

fn meaning(statistic: Statistic) -> &'static str {
    match statistic {
        Statistic::Agreement => "verdicts that match labels",
        Statistic::Kappa => "0 is chance, 1 is perfect",
        Statistic::Sensitivity => "right answers passed",
        Statistic::Specificity => "wrong answers failed",
        Statistic::LengthBiasRight => "right: long minus short",
        Statistic::LengthBiasWrong => "wrong: long minus short",
        Statistic::NetWinRate => "wins of a minus wins of b",
        Statistic::Consistency => "the same in both orders",
        Statistic::PositionBias => "first place minus second",
        Statistic::LengthBias => "longer minus shorter",
    }
}

fn interval(statistic: Statistic, figure: Figure) -> String {
    let bound = |value| {
        let shown = show_statistic(statistic, value);
        shown.trim_end_matches(['%', 'p', ' ']).to_owned()
    };
    format!("[{}, {}]", bound(figure.lower), bound(figure.upper))
}

fn disagreements(judge: &CheckedJudge<'_>) -> Section {
    let quote = |text: &str| shorten(text, LONGEST_QUOTE);
    let mut blocks = Vec::new();
    for disagreement in judge.disagreements.iter().take(MOST_DISAGREEMENTS) {
        let Disagreement {
            id,
            label,
            verdict,
            reasons,
            row,
        } = disagreement;
        blocks.push(Block::Text(format!(
            "Row {}: labelled `{label}`, judged `{verdict}`",
            quote(id)
        )));
        let mut texts = Vec::new();
        texts.extend(row.item.shown_question().map(|question| ("question", quote(&question))));
        if !row.item.answers().is_empty() {
            texts.push(("answer", quote(&row.item.answers().join("; "))));
        }
        let replies = judge.kind.reply_columns().iter().zip(&row.replies);
        texts.extend(replies.map(|(name, reply)| (*name, quote(reply))));
        let orders = ["judge", "judge, with b first"].into_iter().zip(reasons);
        texts.extend(orders.map(|(name, said)| (name, quote(said))));
        blocks.extend(texts.iter().map(|(name, text)| Block::Quote(format!("{name}: {text}"))));
    }
    let all = judge.disagreements.len();
    if all > MOST_DISAGREEMENTS {
        blocks.push(Block::Text(format!(
            "This shows {MOST_DISAGREEMENTS} of them; `--json` has them all."
        )));
    }
    let title = format!("{} on which the judge of {} disagrees", count(all, "row|s"), judge.name);
    Section::new(title, blocks)
}
