//! What `bench check` prints.

use super::outlook::{outlook, points};
use super::page::Block;
use crate::analysis::Unit;
use crate::prereg::Plan;
use crate::stats::judging::GOOD_JUDGE;
use crate::summary::{AuditForecast, Forecast, TrackForecast};
use crate::words::{count, percent};

pub fn forecast(plan: &Plan, forecast: &Forecast, is_sealed: bool) -> Vec<Block> {
    let id = &forecast.id;
    let sealed = if is_sealed { ", and sealed" } else { "" };
    let mut blocks = vec![
        Block::Text(format!("{id} is valid{sealed}.")),
        Block::Facts(facts(plan, forecast)),
    ];
    if forecast.tracks.values().any(|track| track.compares_rates) {
        blocks.push(Block::Text(format!(
            "\"Can detect\" is the smallest true gain that a run would show {} of the time, if the arms disagree on \
             {} of items.",
            percent(forecast.power),
            percent(forecast.discordance),
        )));
    }
    if plan.audit.is_some() {
        blocks.push(Block::Text(format!(
            "A good judge here is one that errs on {} of replies, and any chances below assume one.",
            percent(GOOD_JUDGE)
        )));
    }
    let chances = outlook(&forecast.conditions);
    if !chances.is_empty() {
        blocks.extend(chances);
        blocks.push(Block::Text(format!(
            "These are guesses. After `bench run {id} --dev`, `bench power {id}` gives the chances from your own data."
        )));
    }
    blocks
}

fn facts(plan: &Plan, forecast: &Forecast) -> Vec<(String, String)> {
    let mut facts = Vec::new();
    for (name, track) in &forecast.tracks {
        facts.push((format!("track {name}"), size(track)));
        if let Some(fresh) = track.fresh {
            let left = count(fresh.saturating_sub(track.n), "");
            let words = format!("{} now, and {left} after this draw", count(fresh, "fresh item|s"));
            facts.push(("  remaining".to_owned(), words));
        }
        if track.compares_rates {
            facts.push(("  can detect".to_owned(), detectable(track)));
        }
        if let Some(audit) = &track.audit {
            facts.push(("  audit".to_owned(), audit_in_words(audit)));
        }
    }
    if plan.may_stop_early() {
        let looks = plan.last_look().planned;
        let words = format!("up to {looks}: the run stops at the first that decides every rule");
        facts.push(("looks".to_owned(), words));
    }
    facts.push(("calls".to_owned(), calls(plan, forecast)));
    facts.push(("cost".to_owned(), cost(forecast)));
    facts
}

fn size(track: &TrackForecast) -> String {
    let mut words = count(track.n, if track.held_out { "held-out item|s" } else { "item|s" });
    if let Some(clusters) = track.clusters {
        words += &format!(" in {}", count(clusters, "cluster|s"));
    }
    words += &format!(", {}", count(track.arms, "arm|s"));
    if track.repeats > 1 {
        words += &format!(", {} repeats", track.repeats);
    }
    words
}

fn gain(detectable: Option<f64>) -> String {
    match detectable {
        Some(effect) => format!("a gain of {} or more", points(effect)),
        None => "no gain reliably, as the items are too few".to_owned(),
    }
}

fn audit_in_words(audit: &AuditForecast) -> String {
    format!(
        "about {}, which need {}. `{}` can then detect {} with a good judge, and {} with a useless one",
        count(audit.items, "item|s"),
        count(audit.labels, "label|s"),
        audit.metric,
        gain(audit.detectable),
        gain(audit.detectable_with_useless_judge),
    )
}

fn detectable(track: &TrackForecast) -> String {
    let gain = gain(track.detectable);
    if track.clusters.is_some() {
        format!("{gain} at worst, taking each cluster as one item")
    } else if track.repeats > 1 {
        format!("{gain} without its repeats")
    } else if track.audit.is_some() {
        format!("{gain} on a metric that is not audited")
    } else {
        gain
    }
}

fn calls(plan: &Plan, forecast: &Forecast) -> String {
    let may_take_fewer = plan.design.adaptive_limit().is_some() || plan.may_stop_early();
    let at_most = if may_take_fewer { "at most " } else { "" };
    let mut words = format!("{at_most}{}", count(forecast.calls, ""));
    if forecast.judge_calls > 0 {
        let seat = count(forecast.seat_calls, "");
        let judge = count(forecast.judge_calls, "");
        words += &format!(": {seat} to the seat, {judge} to the judge");
    }
    words
}

fn cost(forecast: &Forecast) -> String {
    match forecast.usd {
        Some(usd) => format!(
            "about {}, if replies take up to {} tokens",
            Unit::Usd.value(usd),
            forecast.reply_tokens
        ),
        None => "not estimated, as not every endpoint has a `price`".to_owned(),
    }
}
