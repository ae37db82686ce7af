//! An endpoint as the runner sees it: a client, so many calls in flight, and a pace.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use indexmap::IndexMap;
use tokio::time::Instant;

use super::call::Call;
use crate::diagnostic::Diagnostic;
use crate::endpoint::{Client, ClientContext, Endpoint, Secrets};
use crate::journal::Mode;
use crate::prereg::{Plan, Root};
use crate::score::Scorer;

/// Timers fire up to a millisecond late, which a lane may make up for, so that a high `rate` is reached.
const SLACK: Duration = Duration::from_millis(2);

pub struct Lane {
    pub name: String,
    pub endpoint: Endpoint,
    pub client: Rc<Client>,
    /// A scoring program is the user's own code, so no budget counts it.
    pub is_metered: bool,
    /// Calls in flight or waiting to be tried again. A waiting call keeps its place, which eases an overloaded server.
    pub busy: u32,
    /// Retries, verdicts and canaries. They go before new trials.
    pub queue: VecDeque<Box<Call>>,
    next_start: Option<Instant>,
}

pub struct Lanes(pub Vec<Lane>);

impl Lanes {
    /// Connects what `mode` needs, and nothing else, so that `rejudge` needs no key for the seat.
    pub fn connect(
        root: &Root,
        plan: &Plan,
        endpoints: &IndexMap<String, Endpoint>,
        mode: Mode,
    ) -> Result<Self, Diagnostic> {
        let around = ClientContext {
            root: root.path().to_owned(),
            secrets: Secrets::of(endpoints.values().chain(plan.endpoints.values())),
            switches: plan.switches.keys().cloned().collect(),
            per_item: plan.budget.per_item.time,
        };
        let mut wanted: IndexMap<String, (Endpoint, bool)> = IndexMap::new();
        for track in &plan.tracks {
            let arms = track
                .arms
                .iter()
                .map(|arm| &arm.endpoint)
                .filter(|_| mode != Mode::JudgeOnly);
            let judges = track
                .metrics
                .values()
                .filter_map(Scorer::judge)
                .map(|judge| &judge.endpoint)
                .filter(|_| mode != Mode::AskOnly);
            wanted.extend(
                arms.chain(judges)
                    .map(|name| (name.clone(), (endpoints[name].clone(), true))),
            );
            for (metric, scorer) in &track.metrics {
                if let Some(program) = scorer.program() {
                    wanted.insert(program_name(&track.name, metric), (program, false));
                }
            }
        }
        let connect = |(name, (endpoint, is_metered)): (String, (Endpoint, bool))| {
            let client = Rc::new(Client::new(&endpoint, &around).map_err(|e| e.under(["endpoints", &name]))?);
            Ok(Lane {
                name,
                endpoint,
                client,
                is_metered,
                busy: 0,
                queue: VecDeque::new(),
                next_start: None,
            })
        };
        wanted.into_iter().map(connect).collect::<Result<_, _>>().map(Self)
    }

    pub fn named(&self, name: &str) -> usize {
        self.0
            .iter()
            .position(|lane| lane.name == name)
            .expect("every endpoint that the mode calls is connected")
    }

    /// The lane of a metric that asks a judge or a program.
    pub fn of_metric(&self, plan: &Plan, track: usize, metric: usize) -> usize {
        let track = &plan.tracks[track];
        match track.metrics.get_index(metric) {
            Some((_, Scorer::Judge(judge))) => self.named(&judge.endpoint),
            other => self.named(&program_name(&track.name, other.map_or("", |(name, _)| name))),
        }
    }

    /// Whether so many verdicts are waiting that new items should wait too, which bounds both memory and loss.
    pub fn is_backed_up(&self) -> bool {
        let in_flight: usize = self.0.iter().map(|lane| lane.endpoint.concurrency.get() as usize).sum();
        self.0.iter().any(|lane| lane.queue.len() > 2 * in_flight)
    }
}

fn program_name(track: &str, metric: &str) -> String {
    format!("scorer of {track}.{metric}")
}

impl Lane {
    pub fn has_room(&self) -> bool {
        self.busy < self.endpoint.concurrency.get()
    }

    /// When its `rate` lets the next call start, if that is later than `now`.
    pub fn paced_until(&self, now: Instant) -> Option<Instant> {
        self.next_start.filter(|next| *next > now)
    }

    pub fn begin(&mut self, now: Instant) {
        self.busy += 1;
        if let Some(rate) = self.endpoint.rate {
            self.next_start = Some(self.next_start.map_or(now, |next| next.max(now - SLACK)) + rate.gap);
        }
    }
}
