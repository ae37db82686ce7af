//! One invocation: opens a journal, turns the dispatcher until nothing is left to do, and closes the journal.

use std::time::Duration;

use futures_util::{FutureExt, StreamExt};
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinHandle;
use tokio::time::{Instant, MissedTickBehavior, interval, sleep_until};

use super::Watcher;
use super::allowance::Allowance;
use super::dispatch::{Dispatcher, Setup};
use super::feed::Feed;
use super::lane::Lanes;
use super::tally::Tally;
use crate::error::{Error, Result};
use crate::journal::{End, Kind, Mode, Record, Run, SealContext, Shard, Start, Stop, Writer};
use crate::ledger::{Entry, RunList};
use crate::prereg::{Budget, Root, digest};
use crate::score::{JudgePrompt, ScoringContext};
use crate::seal::{Items, fingerprint};
use crate::store::now;

const FRAME: Duration = Duration::from_millis(100);

/// The journal is synced every so many frames: twice a second, so that no record waits a whole one.
const FRAMES_PER_SYNC: u64 = 5;

pub struct Job<'a> {
    pub root: &'a Root,
    pub mode: Mode,
    pub shard: Option<Shard>,
    pub lanes: Lanes,
    pub budget: Budget,
    pub terms: SealContext,
    /// The sealed keys of a judge that stands in for the plan's.
    pub judge: Option<serde_json::Value>,
    pub items: Option<&'a Items>,
    /// `None` for a dev run.
    pub run_list: Option<&'a mut RunList>,
}

pub fn invoke(run: &mut Run, job: Job<'_>, watcher: &mut dyn Watcher) -> Result<()> {
    let Job {
        root,
        mode,
        shard,
        lanes,
        budget,
        terms,
        judge,
        items,
        mut run_list,
    } = job;
    let backgrounds = backgrounds(root, run, mode)?;
    let watched = if mode == Mode::JudgeOnly {
        &[][..]
    } else {
        &run.plan.fingerprint
    };
    let (name, kind, at) = (run.name().to_owned(), run.stored.kind, now());
    let start = Start {
        run: name.clone(),
        kind,
        experiment: run.stored.snapshot.plan_hash(),
        invocation: digest(&serde_json::json!([jiff::Timestamp::now(), std::process::id(), shard]))[..8].to_owned(),
        at,
        bench: env!("CARGO_PKG_VERSION").to_owned(),
        mode,
        shard,
        judge,
        fingerprint: fingerprint(root, watched)?,
        terms,
    };
    run.clear_derived()?;
    let (plan, before) = (&run.plan, start.fingerprint.clone());
    let feed = Feed::new(plan, items, kind == Kind::Exploratory, shard, mode);
    let tally = Tally::new(plan, &run.state, &feed, shard, mode);
    let (allowance, tolerate_voids) = (Allowance::new(&budget, &run.state, shard), start.terms.tolerate_voids);
    let list = |extent| {
        run_list.as_mut().map_or(Ok(()), |run_list| {
            run_list.add(Entry::Journal {
                run: name.clone(),
                extent,
            })
        })
    };
    let journal = Writer::open(run.folder.clone(), plan, &mut run.state, start, Box::new(list))?;

    let cannot_start = |error| {
        Error::unfinished(
            format!("cannot start the runner: {error}"),
            "raise the limit on open files, and run again",
        )
    };
    // One thread: the work is waiting, and handing events between threads would cost more than it saves.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(cannot_start)?;
    let finished = runtime.block_on(async {
        let mut dispatcher = Dispatcher::new(
            Setup {
                plan,
                mode,
                lanes,
                feed,
                backgrounds,
                allowance,
                tolerate_voids,
            },
            journal,
        )?;
        let signals = signal(SignalKind::interrupt())
            .and_then(|int| Ok([int, signal(SignalKind::terminate())?]))
            .map_err(cannot_start)?;
        let turned = turn(&mut dispatcher, signals, &tally, watcher).await;
        watcher.finish();
        // Dropping the calls in flight ends their commands.
        dispatcher.flying.clear();
        if let Err(error) = turned {
            // Whatever was recorded is kept, unless it is the journal that failed.
            let _ = dispatcher.journal.close();
            return Err(error);
        }
        // A file that cannot be read now is found when the run is next read, and must not cost the end of its journal.
        let after = fingerprint(root, watched).unwrap_or_else(|_| before.clone());
        let end = End {
            seconds: dispatcher.spent().seconds,
            stop: dispatcher.stop.take(),
            fingerprint: (after != before).then_some(after),
        };
        dispatcher.journal.append(Record::End(end))?;
        dispatcher.journal.close()
    });
    // A name lookup that hangs must not hold up the exit.
    runtime.shutdown_background();
    finished
}

async fn turn(
    dispatcher: &mut Dispatcher<'_>,
    [mut int, mut term]: [tokio::signal::unix::Signal; 2],
    tally: &Tally<'_>,
    watcher: &mut dyn Watcher,
) -> Result<()> {
    let mut frames = interval(FRAME);
    frames.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let (mut frame, mut interrupted, mut syncing) = (0, false, None);
    loop {
        let wake = dispatcher.start_calls()?;
        dispatcher.journal.flush()?;
        if dispatcher.flying.is_empty() && wake.is_none() {
            watcher.progress(&tally.progress(dispatcher));
            return Ok(());
        }
        tokio::select! {
            biased;
            _ = async { tokio::select! { _ = int.recv() => {}, _ = term.recv() => {} } } => {
                interrupt(dispatcher, std::mem::replace(&mut interrupted, true), watcher)?;
            }
            _ = frames.tick() => {
                frame += 1;
                watcher.progress(&tally.progress(dispatcher));
                keep_synced(dispatcher, frame, &mut syncing).await?;
                dispatcher.check_time();
            }
            Some(ended) = dispatcher.flying.next() => {
                dispatcher.record(ended)?;
                // All that have ended share one write.
                while let Some(Some(ended)) = dispatcher.flying.next().now_or_never() {
                    dispatcher.record(ended)?;
                }
            }
            () = async { sleep_until(wake.unwrap_or_else(Instant::now)).await }, if wake.is_some() => {}
        }
    }
}

fn interrupt(dispatcher: &mut Dispatcher<'_>, is_second: bool, watcher: &mut dyn Watcher) -> Result<()> {
    if is_second {
        let problem = "interrupted twice: the calls in flight were dropped";
        return Err(Error::unfinished(problem, "give the same command again to go on"));
    }
    dispatcher.halt(Stop::Interrupted);
    watcher.note("\nStopping: the calls in flight will be stored. A second Ctrl-C or signal leaves at once.");
    Ok(())
}

/// Collects the last sync if it has ended, and starts another if one is due. Syncs run on a thread of their own.
async fn keep_synced(
    dispatcher: &mut Dispatcher<'_>,
    frame: u64,
    syncing: &mut Option<JoinHandle<Result<()>>>,
) -> Result<()> {
    if let Some(synced) = syncing.take_if(|sync| sync.is_finished()) {
        synced.await.unwrap_or(Ok(()))?;
    }
    // Under a budget of time, even waiting must be on record now and then.
    let is_due = dispatcher.journal.is_unsynced()
        || dispatcher.allowance.counts_time() && frame.is_multiple_of(4 * FRAMES_PER_SYNC);
    if frame.is_multiple_of(FRAMES_PER_SYNC) && syncing.is_none() && is_due {
        dispatcher.journal.append(Record::Tick {
            seconds: (dispatcher.spent().seconds * 1e3).round() / 1e3,
        })?;
        *syncing = Some(tokio::task::spawn_blocking(dispatcher.journal.syncer()?));
    }
    Ok(())
}

fn backgrounds(root: &Root, run: &Run, mode: Mode) -> Result<Vec<ScoringContext>> {
    let background = |track: &crate::prereg::Track| {
        let source = track
            .suite
            .as_ref()
            .and_then(|suite| suite.graph())
            .filter(|_| track.is_lookup() && mode != Mode::JudgeOnly);
        let graph = source.map(|source| source.load(root.path())).transpose()?;
        Ok(ScoringContext {
            choices: run.stored.snapshot.tracks[&track.name].choices.clone(),
            graph,
            judge_prompt: if run.stored.snapshot.is_first_release() {
                JudgePrompt::Released
            } else {
                JudgePrompt::Current
            },
        })
    };
    run.plan.tracks.iter().map(background).collect()
}
