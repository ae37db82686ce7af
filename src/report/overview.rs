//! Lays a summary out as a page: the decision and its reason first, then the evidence, then the record.

use super::page::{Banner, Block, Page, Section, Tone, sentence};
use super::{findings, numbers, plot};
use crate::analysis::{Decision, RuleSummary, Unit};
use crate::journal::{Kind, Status};
use crate::prereg::Plan;
use crate::summary::{Cost, Origin, Summary, VoidGroup};
use crate::words::{count, list, percent};

pub fn page(summary: &Summary, plan: Option<&Plan>) -> Page {
    let subtitle = match (summary.run.as_str(), summary.kind) {
        ("", _) => "existing scores, exploratory".to_owned(),
        (run, Kind::Confirmatory) => format!("run {run}, confirmatory"),
        (run, kind) => format!("run {run}, {kind}: it does not gate"),
    };
    let (title, hypothesis) = (summary.id.clone(), summary.hypothesis.clone());
    let mut page = Page {
        title,
        subtitle,
        hypothesis,
        banners: Vec::new(),
        sections: Vec::new(),
    };
    if summary.status != Status::Complete {
        page.banners.push(unfinished(summary));
    } else if plan.is_none_or(|plan| plan.design.is_paired()) {
        page.banners.extend(stale(summary));
        page.banners
            .extend(summary.rules.iter().map(|(name, rule)| decision(summary, name, rule)));
        if summary.rules.is_empty() {
            page.banners.push(numbers::without_rules(summary));
        }
        page.sections
            .push(Section::new("Intervals", plot::of_summary(summary, plan)));
        page.sections.extend(
            summary
                .tracks
                .iter()
                .map(|(name, track)| numbers::section(summary, name, track)),
        );
    } else {
        page.banners.extend(stale(summary));
        findings::add(summary, &mut page);
    }
    if summary.status == Status::Complete && !summary.causes.is_empty() {
        page.sections.push(Section::new(
            "Tolerated voids",
            summary.causes.iter().flat_map(cause).collect(),
        ));
    }
    for (title, lines) in [
        ("Deviations", &summary.notices.deviations()),
        ("Warnings", &summary.notices.warnings()),
    ] {
        page.sections.extend((!lines.is_empty()).then(|| {
            Section::new(
                title,
                vec![Block::List(lines.iter().map(|line| sentence(line)).collect())],
            )
        }));
    }
    page.sections
        .extend(plan.map(|plan| Section::new("The run", vec![Block::Facts(facts(summary, plan))])));
    page
}

fn unfinished(summary: &Summary) -> Banner {
    let (word, tone) = if summary.status == Status::Void {
        ("VOID", Tone::Bad)
    } else {
        ("INCOMPLETE", Tone::Wary)
    };
    let trials = summary.trials;
    let mut blocks: Vec<Block> = summary.causes.iter().flat_map(cause).collect();
    let stored = format!(
        "Of {}, {} have a stored reply and {} are scored.",
        count(trials.planned, "trial|s"),
        count(trials.answered, ""),
        count(trials.scored, "")
    );
    blocks.extend(summary.cost.as_ref().map(|_| Block::Text(stored)));
    blocks.extend(summary.next.clone().map(Block::Text));
    Banner {
        word: word.into(),
        tone,
        headline: sentence(&format!(
            "No result: {}",
            summary.stopped.as_deref().unwrap_or_default()
        )),
        blocks,
    }
}

fn cause(group: &VoidGroup) -> [Block; 2] {
    let on = if group.count == 0 {
        String::new()
    } else {
        format!(", on {}", count(group.count, "trial|s"))
    };
    [
        Block::Text(format!("`{}` {}{on}:", group.endpoint, group.cause)),
        Block::Quote(group.said.clone()),
    ]
}

fn stale(summary: &Summary) -> Option<Banner> {
    (!summary.stale.is_empty()).then(|| Banner {
        word: "STALE".into(),
        tone: Tone::Bad,
        headline: format!(
            "This result no longer gates. Changed since the run: {}.",
            list(&summary.stale, ", ")
        ),
        blocks: summary.next.clone().map(Block::Text).into_iter().collect(),
    })
}

fn decision(summary: &Summary, name: &str, rule: &RuleSummary) -> Banner {
    let (word, tone) = if rule.outcome == Decision::Ship {
        ("SHIP", Tone::Good)
    } else {
        ("HOLD", Tone::Wary)
    };
    let (word, tone) = if summary.gates() {
        (word.to_owned(), tone)
    } else {
        (format!("WOULD {word}"), Tone::Plain)
    };
    let mut blocks = Vec::new();
    for condition in &rule.conditions {
        blocks.push(Block::Check {
            holds: condition.holds,
            text: condition.text.clone(),
            reason: condition.reason.as_deref().unwrap_or_default().to_owned(),
        });
        blocks.extend(condition.advice.as_deref().map(str::to_owned).map(Block::Text));
    }
    if rule.level != summary.level {
        blocks.push(Block::Text(format!(
            "As {} rules share the error rate, its bounds are at {}.",
            summary.rules.len(),
            percent(rule.level.get())
        )));
    }
    if rule.outcome == Decision::Ship && !summary.notices.deviations().is_empty() {
        blocks.push(Block::Text(format!(
            "Read the {} below before relying on this.",
            count(summary.notices.deviations().len(), "deviation|s")
        )));
    }
    Banner {
        word,
        tone,
        headline: format!("{name}: {}.", rule.reason),
        blocks,
    }
}

fn facts(summary: &Summary, plan: &Plan) -> Vec<(String, String)> {
    let mut facts = Vec::new();
    let first = summary.arms.values().next();
    let shared_seat = first.filter(|first| summary.arms.values().all(|arm| arm.asks == first.asks));
    let varies = |switch: &String| {
        summary
            .arms
            .values()
            .any(|arm| arm.switches[switch] != plan.switches[switch])
    };
    for (name, arm) in summary.arms.iter().filter(|_| plan.design.is_paired()) {
        let mut parts = if shared_seat.is_some() {
            Vec::new()
        } else {
            arm.asks.clone()
        };
        parts.extend(
            arm.switches
                .iter()
                .filter(|(switch, _)| varies(switch))
                .map(|(switch, value)| format!("{switch}={value}")),
        );
        parts.extend(arm.differs_in.iter().map(|key| format!("its own `{key}`")));
        let live = if arm.live && summary.arms.values().any(|other| !other.live) {
            " (live at sealing)"
        } else {
            ""
        };
        facts.push((
            format!("arm {name}"),
            if parts.is_empty() {
                "the seat as it is".to_owned()
            } else {
                parts.join(", ") + live
            },
        ));
    }
    facts.extend(shared_seat.map(|arm| ("seat".to_owned(), arm.asks.join(", "))));
    let judges: indexmap::IndexSet<&String> = summary.tracks.values().flat_map(|track| &track.judges).collect();
    facts.extend(judges.into_iter().map(|judge| ("judge".to_owned(), judge.clone())));
    facts.extend(summary.cost.as_ref().map(|spent| ("cost".to_owned(), cost(spent))));
    if summary.gates() && !summary.rules.is_empty() && !summary.switches.is_empty() {
        let flag = |(name, value): (&String, _)| match summary.origin(name) {
            Origin::Override(reason) => format!("{name}={value} (an override: {reason})"),
            Origin::Live | Origin::Rule(_) => format!("{name}={value}"),
        };
        let origin = summary.shipping().map_or("as live at sealing".to_owned(), |(_, rule)| {
            format!("as in `{}`", rule.arm)
        });
        let origin = if summary.overrides.is_empty() {
            format!(" ({origin})")
        } else {
            String::new()
        };
        facts.push((
            "flags".to_owned(),
            summary.switches.iter().map(flag).collect::<Vec<_>>().join(", ") + &origin,
        ));
    }
    let deviations = if summary.notices.deviations().is_empty() {
        ", no deviations"
    } else {
        ""
    };
    facts.extend(
        summary
            .seal
            .as_ref()
            .map(|seal| ("seal".to_owned(), format!("`{}`{deviations}", &seal[..12]))),
    );
    facts
}

fn cost(cost: &Cost) -> String {
    let retries = if cost.retries > 0 {
        format!(" ({} failed and retried)", count(cost.retries, ""))
    } else {
        String::new()
    };
    let time = if cost.seconds < 120.0 {
        Unit::Seconds.value(cost.seconds)
    } else {
        humantime::format_duration(std::time::Duration::from_secs(cost.seconds as u64)).to_string()
    };
    let mut parts = vec![format!("{}{retries} in {time}", count(cost.calls, "call|s"))];
    parts.extend(
        cost.tokens
            .filter(|tokens| *tokens > 0)
            .map(|tokens| count(tokens, "token|s")),
    );
    parts.extend(cost.usd.filter(|usd| *usd > 0.0).map(|usd| Unit::Usd.value(usd)));
    parts.join(", ")
}
