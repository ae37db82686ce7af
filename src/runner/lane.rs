//! An endpoint as the runner sees it: a client, and a queue of the calls that wait for it.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use indexmap::IndexMap;

use super::call::Call;
use super::queue::{Limits, Queue};
use crate::diagnostic::Diagnostic;
use crate::endpoint::{Client, ClientContext, Endpoint, Secrets};
use crate::journal::Mode;
use crate::prereg::{Plan, Root};
use crate::protocol::Destination;
use crate::trial::CallId;

pub struct Lane {
    pub name: String,
    pub endpoint: Endpoint,
    pub client: Rc<Client>,
    /// Whether its calls count against the budget.
    pub is_metered: bool,
    pub queue: Queue<Box<Call>>,
    /// What its last failed attempt said.
    pub last_failure: String,
}

pub struct Lanes(IndexMap<Destination, Lane>);

impl Lanes {
    /// Connects what `mode` needs of `plan`, with the settings in `endpoints`.
    pub fn connect(
        root: &Root,
        plan: &Plan,
        endpoints: &IndexMap<String, Endpoint>,
        mode: Mode,
    ) -> Result<Self, Diagnostic> {
        let context = ClientContext {
            root: root.path().to_owned(),
            secrets: Secrets::of(endpoints.values().chain(plan.endpoints.values())),
            switches: plan.switches.keys().cloned().collect(),
            per_item: plan.budget.per_item.time,
        };
        let mut lanes = IndexMap::new();
        for destination in Destination::all(plan, mode) {
            let name = destination.name(plan);
            let endpoint = destination.endpoint(plan, |name| endpoints[name].clone());
            let client = Client::new(&endpoint, &context).map_err(|e| e.under(["endpoints", &name]))?;
            let lane = Lane {
                name,
                client: Rc::new(client),
                is_metered: matches!(destination, Destination::Endpoint(_)),
                queue: Queue::new(limits(&endpoint)),
                endpoint,
                last_failure: String::new(),
            };
            lanes.insert(destination, lane);
        }
        Ok(Self(lanes))
    }

    /// The place of the lane that `call` goes to.
    pub fn of(&self, plan: &Plan, call: CallId) -> usize {
        let place = self.0.keys().position(|destination| destination.takes(plan, call));
        place.expect("every destination that the mode calls is connected")
    }

    pub fn iter(&self) -> impl Iterator<Item = &Lane> {
        self.0.values()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Lane> {
        self.0.values_mut()
    }

    /// The digest of the address of each endpoint that has one.
    pub fn addresses(&self) -> BTreeMap<String, String> {
        let address_of = |lane: &Lane| Some((lane.name.clone(), lane.client.address_digest()?.to_owned()));
        self.iter().filter_map(address_of).collect()
    }

    /// Whether another round may begin. It waits until every arm of the last one has started, so that no arm runs
    /// ahead of another. It also waits for a slow judge, which bounds both memory and what a failing judge can waste.
    pub fn have_room_for_a_round(&self) -> bool {
        let concurrency: usize = self.iter().map(|lane| lane.endpoint.concurrency.get() as usize).sum();
        let has_room = |lane: &Lane| !lane.queue.has_new_calls() && lane.queue.urgent_calls() <= 2 * concurrency;
        self.iter().all(has_room)
    }
}

impl Index<usize> for Lanes {
    type Output = Lane;

    fn index(&self, place: usize) -> &Lane {
        &self.0[place]
    }
}

impl IndexMut<usize> for Lanes {
    fn index_mut(&mut self, place: usize) -> &mut Lane {
        &mut self.0[place]
    }
}

fn limits(endpoint: &Endpoint) -> Limits {
    Limits {
        concurrency: endpoint.concurrency.get() as usize,
        gap: endpoint.rate.map_or(0.0, |rate| rate.gap.as_secs_f64()),
        retries: endpoint.retries,
        wait: endpoint.wait.0.as_secs_f64(),
    }
}
