//! One invocation: opens a journal, runs the event loop, and closes the journal.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::allowance::Allowance;
use super::dispatch::{Dispatcher, Setup};
use super::event_loop::{cannot_start, event_loop};
use super::feed::Feed;
use super::lane::Lanes;
use super::progress::Watcher;
use super::reuse::ReplyIndex;
use super::tally::Tally;
use crate::error::Result;
use crate::journal::{End, Extent, Fingerprint, Mode, Record, Run, SealContext, Shard, Start, Writer};
use crate::ledger::JournalRegister;
use crate::prereg::{Budget, Plan, Root, digest};
use crate::protocol::{Calibrating, Protocol};
use crate::seal::{Items, fingerprint};
use crate::store::now;

/// What one invocation is to do.
pub struct Job<'a> {
    pub root: &'a Root,
    pub mode: Mode,
    pub shard: Option<Shard>,
    pub lanes: Lanes,
    pub budget: Budget,
    pub terms: SealContext,
    /// The sealed keys of a judge that stands in for the plan's.
    pub judge: Option<Value>,
    /// `None` where only the items in the journal are needed.
    pub items: Option<&'a Items>,
    pub keeping: Keeping<'a>,
}

/// What is kept about a run outside its own folder.
pub enum Keeping<'a> {
    /// Its journals are put on the seal's list of runs.
    Sealed(JournalRegister<'a>),
    /// Its replies are noted for later dev runs. With `reuse`, it takes those of earlier ones.
    Dev { reuse: bool },
    /// Nothing, as when a dev run is judged again.
    Nothing,
}

pub fn invoke(run: &mut Run, mut job: Job<'_>, watcher: &mut dyn Watcher) -> Result<()> {
    run.state.require_text_of(job.shard)?;
    // The protocol reads the plan while the journal's writer holds the run.
    let plan = run.plan.clone();
    let edition = run.stored.snapshot.edition;
    let watched = watched_files(job.root, &plan, &job.lanes, job.mode);
    let take_fingerprint = || fingerprint(job.root, &watched, edition);
    if let Keeping::Sealed(register) = &job.keeping {
        for notice in register.missing_tries(job.shard) {
            watcher.warn(&notice.to_string());
            job.terms.notices.push(notice);
        }
    }
    let before = take_fingerprint()?;
    let start = job.start(run, before.clone());
    let replies = match job.keeping {
        Keeping::Dev { reuse } => Some(ReplyIndex::open(
            job.root.path(),
            run,
            job.lanes.iter(),
            &before,
            reuse,
        )?),
        Keeping::Sealed(_) | Keeping::Nothing => None,
    };
    let mut protocol = Protocol::new(job.root.path(), &plan, run, job.mode)?;
    if let Some(items) = job.items {
        for (track, (name, drawn)) in run.stored.snapshot.tracks.iter().enumerate() {
            protocol.set_choices(track, items.choices(name, drawn)?);
        }
    }
    let setup = Setup {
        plan: &plan,
        mode: job.mode,
        tolerate_voids: job.terms.tolerate_voids,
        protocol,
        calibrating: Calibrating::all(job.root.path(), run, job.mode)?,
        feed: Feed::new(job.items, job.shard, job.mode),
        lanes: job.lanes,
        allowance: Allowance::new(&job.budget, &run.state, job.shard),
        tally: Tally::new(run, job.shard, job.mode),
        replies,
    };
    // One thread: the work is waiting, and handing events between threads would cost more than it saves.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(cannot_start)?;

    run.clear_derived()?;
    let list = |extent| job.keeping.list_journal(extent);
    let journal = Writer::open(run, start, Box::new(list))?;
    let finished = runtime.block_on(async {
        let mut dispatcher = Dispatcher::new(setup, journal);
        let looped = event_loop(&mut dispatcher, watcher).await;
        watcher.finish();
        // Dropping the calls in flight ends their commands.
        dispatcher.in_flight.clear();
        if let Err(error) = looped {
            // Whatever was recorded is kept, unless it is the journal that failed.
            let _ = dispatcher.journal.close();
            return Err(error);
        }
        // A file that cannot be read now is found when the run is next read, and must not cost the end of its journal.
        let changed = take_fingerprint().ok().filter(|after| *after != before);
        close(dispatcher, changed)
    });
    // A name lookup that hangs must not hold up the exit.
    runtime.shutdown_background();
    finished
}

/// The globs of the files whose hashes the journal keeps. Judging alone watches only what the judges themselves run.
fn watched_files(root: &Root, plan: &Plan, lanes: &Lanes, mode: Mode) -> Vec<String> {
    if mode != Mode::JudgeOnly {
        return plan.fingerprint.clone();
    }
    let named = lanes.iter().flat_map(|lane| lane.endpoint.named_files());
    let files = root.files_among(named.collect());
    files
        .iter()
        .map(|file| glob::Pattern::escape(&file.to_string_lossy()))
        .collect()
}

/// `changed` is the fingerprint, if it is no longer the one that the invocation began with.
fn close(mut dispatcher: Dispatcher<'_>, changed: Option<Fingerprint>) -> Result<()> {
    let have_files_changed = changed.is_some();
    let end = End {
        seconds: dispatcher.spent().seconds,
        stop: dispatcher.stop(),
        fingerprint: changed,
    };
    dispatcher.journal.append(Record::End(end))?;
    dispatcher.journal.close()?;
    let Some(index) = &dispatcher.setup.replies else {
        return Ok(());
    };
    if have_files_changed {
        index.forget_run()?;
    }
    index.save()
}

/// The first record of an invocation, without what only one that makes calls has.
pub(super) fn new_start(run: &Run, mode: Mode, shard: Option<Shard>, terms: SealContext) -> Start {
    let unique = digest(&json!([jiff::Timestamp::now(), std::process::id(), shard]));
    Start {
        run: run.name().to_owned(),
        kind: run.stored.kind,
        experiment: run.stored.snapshot.plan_hash(),
        invocation: unique[..8].to_owned(),
        at: now(),
        bench: env!("CARGO_PKG_VERSION").to_owned(),
        mode,
        shard,
        judge: None,
        fingerprint: Fingerprint::new(),
        addresses: BTreeMap::new(),
        terms,
    }
}

impl Job<'_> {
    fn start(&self, run: &Run, fingerprint: Fingerprint) -> Start {
        Start {
            judge: self.judge.clone(),
            fingerprint,
            addresses: self.lanes.addresses(),
            ..new_start(run, self.mode, self.shard, self.terms.clone())
        }
    }
}

impl Keeping<'_> {
    fn list_journal(&mut self, extent: Extent) -> Result<()> {
        match self {
            Self::Sealed(register) => register.list(extent),
            Self::Dev { .. } | Self::Nothing => Ok(()),
        }
    }
}
