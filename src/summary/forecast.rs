//! `bench check`: what a plan will cost and what it can show, before any call.

use indexmap::IndexMap;
use serde::Serialize;

use crate::analysis::{Cell, Cells, Column, ConditionSummary, Sheet, few_clusters};
use crate::error::Result;
use crate::prereg::{Condition, Measure, Plan, Rule, Stat, Track};
use crate::score::{Scale, Scorer, ScoringContext};
use crate::seal::Items;
use crate::setting::Price;
use crate::stats::{self, Level, Look, Methods, USUAL_POWER};
use crate::trial::{Fields, Usage};
use crate::words::count;

/// What the smallest detectable effect assumes: the share of items on which two arms disagree.
const DISCORDANCE: f64 = 0.3;

/// What the cost assumes of a reply whose `params` set no lower limit, and of the text in a token.
const REPLY_TOKENS: u64 = 300;
const BYTES_PER_TOKEN: usize = 4;

/// The cost is estimated from so many items of a track.
const SAMPLE: usize = 200;

#[derive(Serialize)]
pub struct Forecast {
    pub id: String,
    /// Seat, judge and canary calls, without retries. For an adaptive design, the most that it may make.
    pub calls: u64,
    pub seat_calls: u64,
    pub judge_calls: u64,
    /// An estimate. Null unless every model has a price.
    pub usd: Option<f64>,
    pub reply_tokens: u64,
    pub discordance: f64,
    pub power: f64,
    pub level: Level,
    pub tracks: IndexMap<String, TrackForecast>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct TrackForecast {
    pub n: usize,
    pub arms: usize,
    pub repeats: usize,
    pub held_out: bool,
    /// The number of clusters, if the items have any.
    pub clusters: Option<usize>,
    /// Whether arms are compared on a yes/no score.
    pub compares_rates: bool,
    /// The smallest gain in a yes/no score that would be detected, taking each item or cluster as one pair.
    pub detectable: Option<f64>,
}

impl Forecast {
    pub fn of(plan: &Plan, items: &Items, methods: Methods, warnings: Vec<String>) -> Result<Self> {
        let level = plan.rule_level();
        let (id, tracks) = (plan.id.clone(), IndexMap::new());
        let mut forecast = Self {
            id,
            calls: 0,
            seat_calls: 0,
            judge_calls: 0,
            usd: Some(0.0),
            reply_tokens: REPLY_TOKENS,
            discordance: DISCORDANCE,
            power: USUAL_POWER,
            level,
            tracks,
            warnings,
        };
        for track in &plan.tracks {
            forecast.add(plan, track, items, methods)?;
        }
        forecast.calls = forecast.seat_calls + forecast.judge_calls;
        if let Some(calls) = plan.budget.calls.filter(|calls| *calls < forecast.calls) {
            forecast.warnings.push(format!(
                "the budget allows {}, and the run needs {}",
                count(calls, "call|s"),
                forecast.calls
            ));
        }
        if let Some((budget, usd)) = plan
            .budget
            .usd
            .zip(forecast.usd)
            .filter(|(budget, usd)| budget.0 < *usd)
        {
            forecast.warnings.push(format!(
                "the budget allows ${}, and the run may cost about ${usd:.2}",
                budget.0
            ));
        }
        Ok(forecast)
    }

    fn add(&mut self, plan: &Plan, track: &Track, items: &Items, methods: Methods) -> Result<()> {
        let mut failure = Ok(());
        let groups = items
            .read(&track.name)?
            .map_while(|item| item.map_err(|error| failure = Err(error)).ok());
        let groups = groups.map(|item| {
            (
                item.text("cluster").map(str::to_owned),
                item.text("stratum").map(str::to_owned),
            )
        });
        let sheet = Sheet::new(track.arms.iter().map(|arm| arm.name.clone()).collect(), methods, groups);
        failure?;
        let n = plan.design.adaptive_limit().unwrap_or(sheet.whole().items.len());
        let trials = (n * track.trials_per_item()) as u64;
        self.seat_calls += trials;
        for judge in track.metrics.values().filter_map(Scorer::judge) {
            let first = items.read(&track.name)?.next().transpose()?;
            self.judge_calls += trials;
            if let Some(item) = first {
                self.judge_calls += judge.canaries(&item, &ScoringContext::default())?.len() as u64;
            }
        }
        self.usd = self
            .usd
            .zip(usd_per_item(plan, track, items)?)
            .map(|(sum, each)| sum + each * (n * track.repeats) as f64);

        let clusters = sheet.whole().clusters();
        self.warnings.extend(
            few_clusters(plan, track, &sheet)
                .into_iter()
                .map(|notice| crate::notice::Notice::from(notice).to_string()),
        );
        let compares_rates = plan.design.is_paired()
            && track.arms.len() > 1
            && track.metrics.values().any(|scorer| scorer.scale() == Scale::YesNo);
        let detectable = compares_rates
            .then(|| stats::detectable(clusters.unwrap_or(n) as u64, DISCORDANCE, USUAL_POWER, self.level))
            .flatten();
        let (arms, repeats, held_out) = (track.arms.len(), track.repeats, track.held_out_seed().is_some());
        self.tracks.insert(
            track.name.clone(),
            TrackForecast {
                n,
                arms,
                repeats,
                held_out,
                clusters,
                compares_rates,
                detectable,
            },
        );
        for rule in &plan.rules {
            for condition in rule.when.iter().filter(|condition| condition.track == track.name) {
                let why = hopeless(plan, track, &sheet, rule, condition, self.level);
                self.warnings.extend(why.map(|why| {
                    format!(
                        "the rule `{}` can never ship: no outcome meets `{}`, as {why}",
                        rule.name, condition.text
                    )
                }));
            }
        }
        Ok(())
    }
}

fn usd_per_item(plan: &Plan, track: &Track, items: &Items) -> Result<Option<f64>> {
    let limit = |params: &[&Fields]| {
        let named = params
            .iter()
            .flat_map(|params| ["max_tokens", "max_completion_tokens"].map(|key| params.get(key)));
        named
            .flatten()
            .find_map(serde_json::Value::as_u64)
            .unwrap_or(REPLY_TOKENS)
            .min(REPLY_TOKENS)
    };
    let cost = |price: Option<Price>, bytes: usize, more: u64, output_tokens| {
        Some(price?.of(Usage {
            input_tokens: (bytes / BYTES_PER_TOKEN) as u64 + more,
            output_tokens,
        }))
    };
    let (mut costs, mut sampled, none) = (Vec::new(), 0, Fields::new());
    let params = |endpoint: &str| plan.endpoints[endpoint].chat().map_or(&none, |chat| &chat.params);
    for item in items.read(&track.name)?.take(SAMPLE) {
        let item = item?;
        sampled += 1;
        for arm in &track.arms {
            let request = plan.arms[&arm.name].request(&item, 0)?;
            let bytes = request.system.as_ref().map_or(0, String::len)
                + request
                    .messages
                    .iter()
                    .map(|turn| turn.content.to_string().len())
                    .sum::<usize>();
            let reply = limit(&[&request.params, params(&arm.endpoint)]);
            costs.push(cost(arm.price, bytes, 0, reply));
            for judge in track.metrics.values().filter_map(Scorer::judge) {
                let request = judge.request_for_text(&item, "1", &ScoringContext::default());
                let bytes = request.map_or(0, |request| request.prompt.len());
                costs.push(cost(
                    plan.endpoints[&judge.endpoint].price,
                    bytes,
                    reply,
                    limit(&[params(&judge.endpoint)]),
                ));
            }
        }
    }
    Ok(costs
        .into_iter()
        .sum::<Option<f64>>()
        .filter(|_| sampled > 0)
        .map(|sum| sum / f64::from(sampled)))
}

/// Why no outcome could meet a condition, if none could. It is tried on the extremes: every item won, tied or lost.
fn hopeless(
    plan: &Plan,
    track: &Track,
    sheet: &Sheet,
    rule: &Rule,
    condition: &Condition,
    level: Level,
) -> Option<String> {
    let (measure, ruled) = (track.measure(&condition.metric)?, track.arm(&rule.arm)?);
    let against = rule
        .against
        .as_ref()
        .filter(|_| !matches!(condition.stat, Stat::Mean(_)))
        .and_then(|against| track.arm(against));
    for arm in against.into_iter().chain([ruled]).map(|arm| &track.arms[arm]) {
        let endpoint = &plan.endpoints[&arm.endpoint];
        match measure {
            Measure::Usd if endpoint.chat().is_some() && arm.price.is_none() => {
                return Some(format!("the arm `{}` has no `price`", arm.name));
            }
            Measure::Usd | Measure::Tokens | Measure::ToolCalls if endpoint.gives_text_only() => {
                return Some("a command that prints plain text does not report that".into());
            }
            _ => {}
        }
    }
    let scale = track.scale(measure);
    let (low, high) = scale.limits().unwrap_or((1e-9, 1e9));
    // Values that do not vary give no t interval, so those of other than yes/no metrics are nudged inwards.
    let nudge = |value: f64, item: usize, arm: usize| {
        if scale == Scale::YesNo {
            value
        } else {
            value + ((low + high) / 2.0 - value) * 1e-9 * ((item * (arm + 2)) % 7) as f64
        }
    };
    let outcome = |(own, other): (f64, f64)| {
        let cell = |arm, item| {
            let mut cell = Cell::default();
            (0..track.repeats.min(2))
                .for_each(|_| cell.add(Some(nudge(if arm == ruled { own } else { other }, item, arm))));
            cell
        };
        let cells =
            (0..track.arms.len()).map(|arm| Some((0..sheet.whole().items.len()).map(|item| cell(arm, item)).collect()));
        ConditionSummary::read(
            rule,
            condition,
            sheet,
            &Column::Averaged(Cells {
                scale,
                by_arm: cells.collect(),
            }),
            Look::ONLY,
            level,
        )
    };
    let tried = [(high, low), (low, high), (high, high), (low, low)].map(outcome);
    let margin = |read: &&ConditionSummary| read.value.map_or(f64::NEG_INFINITY, |value| condition.margin(value));
    let best = tried.iter().max_by(|a, b| margin(a).total_cmp(&margin(b)))?;
    // A value between the extremes may still be met exactly, and a metric without limits has no extremes.
    let is_certain =
        best.value.is_none() || scale != Scale::Unbounded && margin(&best) < -1e-6 || scale == Scale::YesNo;
    (!best.holds && is_certain && condition.op != crate::prereg::Op::Equal).then(|| {
        format!(
            "at best, on {}, {}",
            count(sheet.whole().items.len(), "item|s"),
            best.reason.clone().unwrap_or_default()
        )
    })
}
