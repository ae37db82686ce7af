//! How many calls a track will take, and about what they will cost.

use serde_json::Value;

use crate::error::Result;
use crate::prereg::{Plan, Track, TrackArm};
use crate::score::{Scorer, ScoringContext};
use crate::seal::Items;
use crate::setting::Price;
use crate::trial::{Fields, Item, Reply, Request, Usage};

/// How long a reply is taken to be, unless its `params` set a lower limit.
pub const REPLY_TOKENS: u64 = 300;
const BYTES_PER_TOKEN: usize = 4;

/// The cost is estimated from so many items of a track.
const SAMPLE: usize = 200;

pub struct Estimate {
    pub seat_calls: u64,
    pub judge_calls: u64,
    /// None if some model has no price.
    pub usd: Option<f64>,
}

impl Estimate {
    pub const NOTHING: Self = Self {
        seat_calls: 0,
        judge_calls: 0,
        usd: Some(0.0),
    };

    /// `n` is the number of items. An adaptive design has none to read yet, and makes up to that many.
    pub fn of_track(plan: &Plan, track: &Track, items: &Items, n: usize) -> Result<Self> {
        let mut later_turns = 0;
        let mut sample = Vec::new();
        for item in items.read(&track.name)? {
            let item = item?;
            later_turns += item.turns().len().saturating_sub(1);
            if sample.len() < SAMPLE {
                sample.push(item);
            }
        }
        let mut judge_calls = 0;
        for judge in track.metrics.values().filter_map(Scorer::judge) {
            judge_calls += n * track.trials_per_item();
            if let Some(first) = sample.first() {
                judge_calls += judge.canaries(first, &ScoringContext::default())?.len();
            }
        }
        let usd_per_item = mean_usd(plan, track, &sample)?;
        Ok(Self {
            seat_calls: ((n + later_turns) * track.trials_per_item()) as u64,
            judge_calls: judge_calls as u64,
            usd: usd_per_item.map(|usd| usd * (n * track.repeats) as f64),
        })
    }

    pub fn add(&mut self, other: &Self) {
        self.seat_calls += other.seat_calls;
        self.judge_calls += other.judge_calls;
        self.usd = self.usd.zip(other.usd).map(|(own, other)| own + other);
    }

    pub fn calls(&self) -> u64 {
        self.seat_calls + self.judge_calls
    }
}

/// What it costs on average to ask every arm one item once, and to judge the replies.
fn mean_usd(plan: &Plan, track: &Track, sample: &[Item]) -> Result<Option<f64>> {
    if sample.is_empty() {
        return Ok(None);
    }
    let mut costs = Vec::new();
    for item in sample {
        for arm in &track.arms {
            costs.extend(costs_of_trial(plan, track, arm, item)?);
        }
    }
    let total: Option<f64> = costs.into_iter().sum();
    Ok(total.map(|total| total / sample.len() as f64))
}

/// The cost of each of a trial's calls. A reply is paid for again by every later call that is shown it.
fn costs_of_trial(plan: &Plan, track: &Track, arm: &TrackArm, item: &Item) -> Result<Vec<Option<f64>>> {
    let mut costs = Vec::new();
    let mut replies = Vec::new();
    let mut reply_tokens = 0;
    for _ in 0..item.turns().len().max(1) {
        let request = plan.request(arm, item, &replies, 0)?;
        let output_tokens = longest_reply(plan, &arm.endpoint, &request.params);
        costs.push(cost(arm.price, tokens_in(&request) + reply_tokens, output_tokens));
        replies.push(Reply::from_text("1"));
        reply_tokens += output_tokens;
    }
    for judge in track.metrics.values().filter_map(Scorer::judge) {
        // A template that reads a field of a real reply cannot be filled in yet.
        let request = judge.request_for_text(item, "1", &ScoringContext::default());
        let prompt_tokens = request.as_ref().map_or(0, tokens_in);
        let output_tokens = longest_reply(plan, &judge.endpoint, &Fields::new());
        let price = plan.endpoints[&judge.endpoint].price;
        costs.push(cost(price, prompt_tokens + reply_tokens, output_tokens));
    }
    Ok(costs)
}

fn cost(price: Option<Price>, input_tokens: u64, output_tokens: u64) -> Option<f64> {
    Some(price?.of(Usage {
        input_tokens,
        output_tokens,
    }))
}

fn tokens_in(request: &Request) -> u64 {
    let system = request.system.as_ref().map_or(0, String::len);
    let turns = request.messages.iter().map(|turn| turn.content.to_string().len());
    ((system + turns.sum::<usize>()) / BYTES_PER_TOKEN) as u64
}

/// An arm's `params` take precedence over its endpoint's.
fn longest_reply(plan: &Plan, endpoint: &str, params: &Fields) -> u64 {
    let limit_in = |params: &Fields| {
        let keys = ["max_tokens", "max_completion_tokens", "max_output_tokens"];
        keys.into_iter().find_map(|key| params.get(key).and_then(Value::as_u64))
    };
    let of_endpoint = plan.endpoints[endpoint].chat().and_then(|chat| limit_in(&chat.params));
    let limit = limit_in(params).or(of_endpoint);
    limit.unwrap_or(REPLY_TOKENS).min(REPLY_TOKENS)
}
