//! The facts around a result: what each arm was, what judged it, what it cost, and which flags follow.

use std::time::Duration;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::page::{Block, Section};
use crate::analysis::Unit;
use crate::prereg::Plan;
use crate::summary::{Cost, Summary};
use crate::trial::Cause;
use crate::words::count;

/// A seal is named by the start of its hash, as git names a commit.
const SHORT_HASH: usize = 12;

type Fact = (String, String);

pub fn compared(summary: &Summary, plan: &Plan) -> Section {
    let mut facts: Vec<Fact> = summary.arms.keys().map(|name| arm(summary, plan, name)).collect();
    facts.extend(endpoints(summary));
    Section::new("What was compared", vec![Block::Facts(facts)])
}

pub fn record(summary: &Summary, plan: &Plan) -> Section {
    let mut facts = Vec::new();
    if !plan.design.is_paired() {
        facts.extend(endpoints(summary));
    }
    if let Some(spent) = &summary.cost {
        facts.push(("cost".to_owned(), cost(spent)));
    }
    if plan.design.is_paired() {
        facts.extend(failures(summary));
    }
    if summary.gates() && !summary.rules.is_empty() && !summary.switches.is_empty() {
        facts.push(("flags".to_owned(), flags(summary)));
    }
    if let Some(hash) = &summary.seal {
        let mut seal = format!("`{}`", &hash[..SHORT_HASH]);
        if summary.notices.deviations().is_empty() {
            seal += ", no deviations";
        }
        facts.push(("seal".to_owned(), seal));
    }
    Section::new("The run", vec![Block::Facts(facts)])
}

/// What sets an arm apart from the others.
fn arm(summary: &Summary, plan: &Plan, name: &str) -> Fact {
    let arm = &summary.arms[name];
    let mut parts = Vec::new();
    if !arms_share_a_seat(summary) {
        parts.extend(arm.asks.iter().map(ToString::to_string));
    }
    for (switch, value) in &arm.switches {
        let is_varied = summary
            .arms
            .values()
            .any(|arm| arm.switches[switch] != plan.switches[switch]);
        if is_varied {
            parts.push(format!("{switch}={value}"));
        }
    }
    for key in &arm.differs_in {
        let noun = if key == "system" { " prompt" } else { "" };
        parts.push(format!("its own `{key}`{noun}"));
    }
    let mut description = parts.join(", ");
    if parts.is_empty() {
        description += "the seat as it is";
    }
    if is_live(summary, plan, name) {
        description += " (the live flags)";
    }
    (format!("arm {name}"), description)
}

/// Whether this arm is known to be the system as it was live. A plan states only the live switches, and an arm may have
/// those and still try another model or prompt.
fn is_live(summary: &Summary, plan: &Plan, name: &str) -> bool {
    let with_live_switches = summary.arms.values().filter(|arm| arm.live).count();
    let switches_tell_arms_apart = with_live_switches < summary.arms.len();
    if !summary.arms[name].live || !switches_tell_arms_apart {
        return false;
    }
    let arm = &plan.arms[name];
    let has_own_seat = arm.model.is_some() || arm.endpoint.as_ref().is_some_and(|endpoint| endpoint != "seat");
    if has_own_seat && !arms_share_a_seat(summary) {
        return false;
    }
    with_live_switches == 1 || summary.arms[name].differs_in.is_empty()
}

fn arms_share_a_seat(summary: &Summary) -> bool {
    summary.arms.values().map(|arm| &arm.asks).all_equal()
}

/// The seat, if all arms ask the same one, and the judges.
fn endpoints(summary: &Summary) -> Vec<Fact> {
    let mut facts = Vec::new();
    if let Some(arm) = summary.arms.values().next()
        && arms_share_a_seat(summary)
    {
        facts.push(("seat".to_owned(), arm.asks.iter().join(", ")));
    }
    let judges: IndexSet<_> = summary.tracks.values().flat_map(|track| &track.judges).collect();
    facts.extend(judges.iter().map(|judge| ("judge".to_owned(), judge.to_string())));
    facts
}

/// For each track on which an attempt of the seat failed, every arm's count. Retries can hide that one arm fails more.
fn failures(summary: &Summary) -> Vec<Fact> {
    let mut facts = Vec::new();
    for (name, track) in &summary.tracks {
        let Some(by_arm) = &track.failures else { continue };
        if by_arm.values().all(IndexMap::is_empty) {
            continue;
        }
        let mut arms = by_arm
            .iter()
            .map(|(arm, by_cause)| format!("`{arm}` {}", failed_attempts(by_cause)));
        let mut text = arms.join("; ");
        if summary.tracks.len() > 1 {
            text = format!("on `{name}`, {text}");
        }
        facts.push(("failures".to_owned(), text));
    }
    facts
}

fn failed_attempts(by_cause: &IndexMap<Cause, u64>) -> String {
    if by_cause.is_empty() {
        return "never failed".to_owned();
    }
    let mut causes = by_cause
        .iter()
        .map(|(cause, &times)| format!("{cause} {}", count(times, "time|s")));
    causes.join(" and ")
}

fn flags(summary: &Summary) -> String {
    let mut flags = Vec::new();
    for (name, value) in &summary.switches {
        flags.push(match summary.overrides.get(name) {
            Some(set) => format!("{name}={value} (an override: {})", set.reason),
            None => format!("{name}={value}"),
        });
    }
    let flags = flags.join(", ");
    if !summary.overrides.is_empty() {
        return flags;
    }
    match summary.shipping() {
        Some((_, rule)) => format!("{flags} (as in `{}`)", rule.arm),
        None => format!("{flags} (unchanged from their live values)"),
    }
}

fn cost(cost: &Cost) -> String {
    let mut text = count(cost.calls, "call|s");
    if cost.retries > 0 {
        text += &format!(" ({} failed and retried)", count(cost.retries, ""));
    }
    text += &format!(" in {}", duration(cost.seconds));
    let at_least = if cost.overruns > 0 { "at least " } else { "" };
    let mut totals = Vec::new();
    if let Some(tokens @ 1..) = cost.tokens {
        totals.push(format!(", {at_least}{}", count(tokens, "token|s")));
    }
    if let Some(usd) = cost.usd.filter(|usd| *usd > 0.0) {
        totals.push(format!(", {at_least}{}", Unit::Usd.value(usd)));
    }
    text += &totals.concat();
    if cost.overruns > 0 && !totals.is_empty() {
        text += &format!(
            " ({} overran `per_item.time`, at an unknown cost)",
            count(cost.overruns, "call|s")
        );
    }
    if cost.reused > 0 {
        let replies = if cost.reused == 1 { "reply" } else { "replies" };
        text += &format!("; {} reused from earlier dev runs", count(cost.reused, replies));
    }
    text
}

fn duration(seconds: f64) -> String {
    if seconds < 120.0 {
        Unit::Seconds.value(seconds)
    } else {
        humantime::format_duration(Duration::from_secs(seconds as u64)).to_string()
    }
}
