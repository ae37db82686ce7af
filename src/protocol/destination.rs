//! Where each call goes, and what is expected of the reply.

use std::time::Duration;

use indexmap::IndexSet;

use crate::endpoint::{Endpoint, Expected};
use crate::journal::{Mode, Run};
use crate::prereg::Plan;
use crate::trial::CallId;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Destination {
    /// One of the plan's endpoints, by name.
    Endpoint(String),
    /// The scoring program of a metric. It is the user's own code, so no budget counts it.
    Program { track: usize, metric: usize },
}

impl Destination {
    /// Whether `call` goes here.
    pub fn takes(&self, plan: &Plan, call: CallId) -> bool {
        match (self, plan.endpoint_of(call)) {
            (Self::Endpoint(name), endpoint) => endpoint == Some(name),
            (Self::Program { track, metric }, None) => call.track() == *track && call.metric() == Some(*metric),
            (Self::Program { .. }, Some(_)) => false,
        }
    }

    /// Every destination that an invocation in this mode may call. So `rejudge` needs no key for the seat.
    pub fn all(plan: &Plan, mode: Mode) -> IndexSet<Self> {
        if mode == Mode::Calibrate {
            let calibrated = plan.calibrations.iter();
            let judges = calibrated.filter_map(|one| plan.tracks[one.track].judge_endpoint(one.metric));
            return judges.map(|name| Self::Endpoint(name.to_owned())).collect();
        }
        let mut all = IndexSet::new();
        for (index, track) in plan.tracks.iter().enumerate() {
            if mode.asks_seat() {
                all.extend(track.arms.iter().map(|arm| Self::Endpoint(arm.endpoint.clone())));
            }
            if mode != Mode::AskOnly {
                all.extend(track.judge_endpoints().map(|name| Self::Endpoint(name.to_owned())));
            }
            for (metric, scorer) in track.metrics.values().enumerate() {
                if scorer.program().is_some() {
                    all.insert(Self::Program { track: index, metric });
                }
            }
        }
        all
    }

    /// What messages and the journal call it.
    pub fn name(&self, plan: &Plan) -> String {
        match self {
            Self::Endpoint(name) => name.clone(),
            Self::Program { track, metric } => {
                let track = &plan.tracks[*track];
                format!("scorer of {}.{}", track.name, track.metrics.keys()[*metric])
            }
        }
    }

    /// Its settings. `named` gives those of the plan's endpoints, which may have changed in their unsealed keys.
    pub fn endpoint(&self, plan: &Plan, named: impl Fn(&str) -> Endpoint) -> Endpoint {
        match self {
            Self::Endpoint(name) => named(name),
            Self::Program { track, metric } => {
                let program = plan.tracks[*track].metrics[*metric].program();
                program.expect("only a metric with a program has this destination")
            }
        }
    }
}

/// What is expected of one attempt at `call`, which goes to `endpoint`.
pub fn expected(run: &Run, call: CallId, endpoint: &Endpoint) -> Expected<'static> {
    match call {
        CallId::Seat { trial, .. } => {
            let used = run.state.tracks[trial.track].earlier_totals(trial).seconds();
            let limit = match run.plan.budget.per_item.time {
                Some(for_all_turns) => for_all_turns.0.saturating_sub(Duration::from_secs_f64(used)),
                None => endpoint.timeout.0,
            };
            Expected {
                fields: wanted_fields(&run.plan, trial.track),
                limit,
                price: run.plan.tracks[trial.track].arms[trial.arm].price,
            }
        }
        CallId::Grade { .. } | CallId::Compare { .. } | CallId::Calibrate { .. } | CallId::Canary { .. } => Expected {
            fields: &["text"],
            limit: endpoint.timeout.0,
            price: endpoint.price,
        },
    }
}

/// The fields of the seat's JSON reply that a track reads.
pub(super) fn wanted_fields(plan: &Plan, track: usize) -> &'static [&'static str] {
    if plan.tracks[track].is_lookup() {
        &["text", "links"]
    } else {
        plan.design.wanted_fields()
    }
}
