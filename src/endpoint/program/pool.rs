//! The workers of one endpoint: which of them gets a request, and how its reply is read.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::Value;
use tokio::sync::OwnedMutexGuard;

use super::launcher::Launcher;
use super::worker::{Job, Worker};
use crate::endpoint::failure::{Attempt, Failure};
use crate::endpoint::json_reply;
use crate::setting::TimeSpan;
use crate::trial::{Cause, Reply, Request, Switches};

/// How long workers get to exit by themselves at the end, for example to flush their logs, before they are killed.
const TIME_TO_LEAVE: Duration = Duration::from_secs(2);

/// What a program is asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Role {
    /// It is a seat or a judge: it gets the JSON request, and gives the JSON reply.
    #[default]
    Answering,
    /// It is a scorer: it gets `{item, reply, seat}`, and gives a score.
    Scoring,
}

#[derive(Clone, Copy)]
pub enum WorkerKind {
    /// The user's own program, which prints the reply itself.
    Users(Role),
    /// `serve.py`, which prints what the user's function `returned` or `raised`.
    Python(Role),
}

pub struct Workers {
    launcher: Launcher,
    kind: WorkerKind,
    start_limit: TimeSpan,
    pools: Mutex<Vec<Pool>>,
}

/// The workers for one set of switches. Switches are in a process's environment, so it can serve no other set.
struct Pool {
    switches: Switches,
    slots: Vec<Slot>,
    slot_of_conversation: HashMap<String, usize>,
}

/// The place of one worker, locked for the length of a call. It is empty at first, and after its worker has failed.
type Slot = Arc<tokio::sync::Mutex<Option<Worker>>>;

enum Assignment {
    Free(OwnedMutexGuard<Option<Worker>>),
    /// The conversation's own worker, which may be busy.
    Own(Slot),
}

impl Workers {
    pub fn new(launcher: Launcher, kind: WorkerKind, start_limit: TimeSpan) -> Self {
        Self {
            launcher,
            kind,
            start_limit,
            pools: Mutex::default(),
        }
    }

    pub fn role(&self) -> Role {
        match self.kind {
            WorkerKind::Users(role) | WorkerKind::Python(role) => role,
        }
    }

    pub async fn ask(&self, request: &Request, mut job: Job<'_>) -> Attempt {
        if self.role() == Role::Scoring {
            job.fields = &["score"];
        }
        let mut slot = match self.assign(request) {
            Assignment::Free(slot) => slot,
            Assignment::Own(slot) => slot.lock_owned().await,
        };
        // The worker leaves its slot for the call, so that it is killed if the call fails or is cancelled.
        let mut worker = match self.take_or_start(&mut slot, &request.switches).await {
            Ok(worker) => worker,
            Err(failure) => return Attempt::not_made(failure),
        };
        let began = Instant::now();
        let printed = worker.ask(job).await;
        if printed.is_ok() {
            *slot = Some(worker);
        }
        Attempt::since(began, printed.and_then(|printed| self.read(printed, job.fields)))
    }

    fn assign(&self, request: &Request) -> Assignment {
        let mut pools = self.pools.lock().unwrap_or_else(PoisonError::into_inner);
        let known = pools.iter().position(|pool| pool.switches == request.switches);
        let pool = match known {
            Some(index) => &mut pools[index],
            None => pools.push_mut(Pool::new(request.switches.clone())),
        };
        pool.assign(request.conversation.as_deref())
    }

    async fn take_or_start(&self, slot: &mut Option<Worker>, switches: &Switches) -> Result<Worker, Failure> {
        if let Some(mut worker) = slot.take()
            && worker.is_running()
        {
            return Ok(worker);
        }
        Worker::start(self.launcher.command(switches), self.start_limit).await
    }

    fn read(&self, mut printed: Value, fields: &[&str]) -> Result<Reply, Failure> {
        if let WorkerKind::Python(_) = self.kind {
            if let Some(traceback) = printed["raised"].as_str() {
                return Err(Failure::permanent(Cause::Command, "Python raised an exception:").followed_by(traceback));
            }
            printed = printed["returned"].take();
        }
        match self.role() {
            Role::Answering => json_reply::read(printed, fields),
            Role::Scoring => json_reply::read_score(&printed),
        }
    }
}

impl Pool {
    fn new(switches: Switches) -> Self {
        Self {
            switches,
            slots: Vec::new(),
            slot_of_conversation: HashMap::new(),
        }
    }

    fn assign(&mut self, conversation: Option<&str>) -> Assignment {
        if let Some(&index) = conversation.and_then(|id| self.slot_of_conversation.get(id)) {
            return Assignment::Own(Arc::clone(&self.slots[index]));
        }
        let (index, slot) = self.free_slot();
        if let Some(id) = conversation {
            self.slot_of_conversation.insert(id.to_owned(), index);
        }
        Assignment::Free(slot)
    }

    /// A slot is added only when every other has a call in flight, so there are never more than `concurrency`.
    fn free_slot(&mut self) -> (usize, OwnedMutexGuard<Option<Worker>>) {
        let mut index = 0;
        loop {
            if index == self.slots.len() {
                self.slots.push(Slot::default());
            }
            if let Ok(slot) = Arc::clone(&self.slots[index]).try_lock_owned() {
                return (index, slot);
            }
            index += 1;
        }
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        let pools = self.pools.get_mut().unwrap_or_else(PoisonError::into_inner);
        let slots = pools.iter().flat_map(|pool| &pool.slots);
        let idle = slots.filter_map(|slot| slot.try_lock().ok()?.take());
        // All are dismissed before any is waited for, so that they leave side by side.
        let leaving: Vec<_> = idle.map(Worker::dismiss).collect();
        let deadline = Instant::now() + TIME_TO_LEAVE;
        for mut worker in leaving {
            worker.wait_until(deadline);
        }
    }
}
