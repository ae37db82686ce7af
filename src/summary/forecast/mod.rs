//! `bench check`: what a plan will cost and what it can show, before any call.

mod audit;
mod cost;
mod hopeless;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use crate::analysis::{DISCORDANCE, Outlook, Sheet, few_clusters};
use crate::error::Result;
use crate::notice::{AnalysisNotice, Notices};
use crate::prereg::{Plan, Root, Snapshot, Track};
use crate::score::Scale;
use crate::seal::Items;
use crate::stats::{Level, USUAL_POWER, YesNoPair};
use crate::trial::Item;
use crate::words::count;
pub use audit::AuditForecast;
use cost::{Estimate, REPLY_TOKENS};

#[derive(Serialize)]
pub struct Forecast {
    pub id: String,
    /// Seat, judge, canary and calibration calls, without retries. With looks or an adaptive design, the most that it may make.
    pub calls: u64,
    pub seat_calls: u64,
    pub judge_calls: u64,
    /// An estimate. Null unless every model has a price.
    pub usd: Option<f64>,
    pub reply_tokens: u64,
    pub discordance: f64,
    pub power: f64,
    /// Each rule's level, at the last look.
    pub level: Level,
    pub tracks: IndexMap<String, TrackForecast>,
    pub conditions: Vec<Outlook>,
    #[serde(flatten)]
    pub notices: Notices,
}

#[derive(Serialize)]
pub struct TrackForecast {
    pub n: usize,
    pub arms: usize,
    pub repeats: usize,
    pub held_out: bool,
    /// For a `fresh` track that is not sealed yet, how many fresh items it can draw from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fresh: Option<usize>,
    /// The number of clusters, if the items have any.
    pub clusters: Option<usize>,
    /// Whether arms are compared on a yes/no score.
    pub compares_rates: bool,
    /// The smallest gain in a yes/no score that would be detected, taking each item or cluster as one pair.
    pub detectable: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audit: Option<AuditForecast>,
}

impl Forecast {
    /// `notices` are those that are known already. The forecast adds its own.
    pub fn of(root: &Root, plan: &Plan, snapshot: &Snapshot, items: &Items, mut notices: Notices) -> Result<Self> {
        let level = plan.last_look().level(plan.rule_level());
        let sheets = planned_sheets(plan, snapshot, items)?;
        let mut tracks = IndexMap::new();
        let mut cost = Estimate::NOTHING;
        for (track, sheet) in plan.tracks.iter().zip(&sheets) {
            let forecast = TrackForecast::of(plan, track, sheet, level);
            cost.add(&Estimate::of_track(root, plan, track, items, forecast.n)?);
            tracks.insert(track.name.clone(), forecast);
            for rule in &plan.rules {
                notices.extend(few_clusters(rule, track, sheet));
                notices.extend(hopeless::conditions(plan, rule, track, sheet));
            }
        }
        notices.extend(budget_notices(plan, &cost));
        Ok(Self {
            id: plan.id.clone(),
            calls: cost.calls(),
            seat_calls: cost.seat_calls,
            judge_calls: cost.judge_calls,
            usd: cost.usd,
            reply_tokens: REPLY_TOKENS,
            discordance: DISCORDANCE,
            power: USUAL_POWER,
            level,
            tracks,
            conditions: Outlook::guessed(plan, &sheets),
            notices,
        })
    }
}

impl TrackForecast {
    fn of(plan: &Plan, track: &Track, sheet: &Sheet, level: Level) -> Self {
        let n = plan.design.adaptive_limit().unwrap_or(sheet.whole().items.len());
        let clusters = sheet.whole().clusters();
        let has_yes_no_score = track.metrics.values().any(|scorer| scorer.scale() == Scale::YesNo);
        let compares_rates = plan.design.is_paired() && track.arms.len() > 1 && has_yes_no_score;
        let any_gain = YesNoPair {
            discordance: DISCORDANCE,
            threshold: 0.0,
        };
        let detectable = if compares_rates {
            any_gain.detectable(clusters.unwrap_or(n) as u64, USUAL_POWER, level)
        } else {
            None
        };
        Self {
            n,
            arms: track.arms.len(),
            repeats: track.repeats,
            held_out: track.held_out_seed().is_some(),
            fresh: None,
            clusters,
            compares_rates,
            detectable,
            audit: AuditForecast::of(plan, track, n, level),
        }
    }
}

/// For each track, how the items that a run would ask are grouped.
pub fn planned_sheets(plan: &Plan, snapshot: &Snapshot, items: &Items) -> Result<Vec<Sheet>> {
    let groups_of = |item: Item| (item.cluster().map(str::to_owned), item.stratum().map(str::to_owned));
    let sheet_of = |track: &Track| {
        let groups = items.read(&track.name)?.map_ok(groups_of);
        groups.process_results(|groups| Sheet::of_track(plan, snapshot, track, groups))
    };
    plan.tracks.iter().map(sheet_of).collect()
}

fn budget_notices(plan: &Plan, cost: &Estimate) -> Vec<AnalysisNotice> {
    let mut notices = Vec::new();
    if let Some(allowed) = plan.budget.calls
        && allowed < cost.calls()
    {
        notices.push(AnalysisNotice::BudgetTooSmall {
            allowed: count(allowed, "call|s"),
            needed: count(cost.calls(), ""),
        });
    }
    if let Some((allowed, usd)) = plan.budget.usd.zip(cost.usd)
        && allowed.0 < usd
    {
        notices.push(AnalysisNotice::BudgetTooSmall {
            allowed: format!("${}", allowed.0),
            needed: format!("about ${usd:.2}"),
        });
    }
    notices
}
