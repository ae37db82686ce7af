//! How many calls a track will take, and about what they will cost.

use serde_json::Value;

use crate::error::Result;
use crate::prereg::{Plan, Root, Track, TrackArm};
use crate::score::{Judging, Scorer, ScoringContext};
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
    pub fn of_track(root: &Root, plan: &Plan, track: &Track, items: &Items, n: usize) -> Result<Self> {
        let mut later_turns = 0;
        let mut sample = Vec::new();
        for item in items.read(&track.name)? {
            let item = item?;
            later_turns += item.turns().len().saturating_sub(1);
            if sample.len() < SAMPLE {
                sample.push(item);
            } else if item.turns().is_empty() {
                // Either all of a track's items are conversations or none is, so the rest need not be read.
                break;
            }
        }
        let mut judge_calls = 0;
        for judge in track.metrics.values().filter_map(Scorer::judge) {
            judge_calls += n * track.repeats * calls_per_round(plan, track, judge);
            if let Some(first) = sample.first() {
                judge_calls += judge.canaries(first, &ScoringContext::default())?.len();
            }
        }
        let usd_per_item = mean_usd(plan, track, &sample)?;
        let mut estimate = Self {
            seat_calls: ((n + later_turns) * track.trials_per_item()) as u64,
            judge_calls: judge_calls as u64,
            usd: usd_per_item.map(|usd| usd * (n * track.repeats) as f64),
        };
        estimate.add(&Self::of_calibrations(root, plan, track)?);
        Ok(estimate)
    }

    /// The verdicts on labelled rows that `require` adds to a run.
    fn of_calibrations(root: &Root, plan: &Plan, track: &Track) -> Result<Self> {
        let mut estimate = Self::NOTHING;
        for calibration in &plan.calibrations {
            let is_own = plan.tracks[calibration.track].name == track.name && !calibration.require.is_empty();
            if !is_own {
                continue;
            }
            let endpoint = track.judge_endpoint(calibration.metric).unwrap_or_default();
            for request in calibration
                .rows(root.path(), track)?
                .iter()
                .flat_map(|row| &row.requests)
            {
                estimate.add(&Self {
                    seat_calls: 0,
                    judge_calls: 1,
                    usd: cost_of_verdict(plan, endpoint, tokens_in(request)),
                });
            }
        }
        Ok(estimate)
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
        let (request, replies_shown) = match judge {
            Judging::Single(judge) => (judge.request_for_text(item, "1", &ScoringContext::default()), 1),
            Judging::Pairwise(judge) => (judge.request_for_texts(item, ["1", "2"]), 2),
        };
        // A template that reads a field of a real reply cannot be filled in yet.
        let prompt_tokens = request.as_ref().map_or(0, tokens_in);
        let each = cost_of_verdict(plan, judge.endpoint(), prompt_tokens + replies_shown * reply_tokens);
        let calls_per_trial = calls_per_round(plan, track, judge) as f64 / track.arms.len() as f64;
        costs.push(each.map(|each| each * calls_per_trial));
    }
    Ok(costs)
}

/// How often a judge is asked about one repeat of one item.
fn calls_per_round(plan: &Plan, track: &Track, judge: Judging<'_>) -> usize {
    match judge {
        Judging::Single(_) => track.arms.len(),
        Judging::Pairwise(_) => 2 * plan.compared_arms(track).len(),
    }
}

fn cost_of_verdict(plan: &Plan, endpoint: &str, input_tokens: u64) -> Option<f64> {
    let output_tokens = longest_reply(plan, endpoint, &Fields::new());
    cost(plan.endpoints[endpoint].price, input_tokens, output_tokens)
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
