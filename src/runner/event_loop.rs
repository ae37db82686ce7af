//! Turns a dispatcher until it has nothing left to do, while showing progress, syncing the journal and heeding signals.

use std::io;
use std::time::Duration;

use futures_util::future::OptionFuture;
use futures_util::{FutureExt, StreamExt};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::task::JoinHandle;
use tokio::time::{Instant, MissedTickBehavior, interval, sleep_until};

use super::dispatch::Dispatcher;
use super::progress::Watcher;
use crate::error::{Error, Result};
use crate::journal::{Record, Stop};

const FRAME: Duration = Duration::from_millis(100);

/// The journal is synced twice a second, so that no record waits a whole one.
const FRAMES_PER_SYNC: u64 = 5;

/// Under a budget of time, the time is put on record this often even if nothing else happens.
const FRAMES_PER_TICK: u64 = 20;

/// The signals that ask a run to stop.
struct StopSignals {
    interrupt: Signal,
    terminate: Signal,
    /// `None` under `nohup`, which asks for a run that outlives its terminal.
    hang_up: Option<Signal>,
}

impl StopSignals {
    fn listen() -> io::Result<Self> {
        let hang_up = if is_ignored(libc::SIGHUP) {
            None
        } else {
            Some(signal(SignalKind::hangup())?)
        };
        Ok(Self {
            interrupt: signal(SignalKind::interrupt())?,
            terminate: signal(SignalKind::terminate())?,
            hang_up,
        })
    }

    async fn next(&mut self) {
        tokio::select! {
            _ = self.interrupt.recv() => {}
            _ = self.terminate.recv() => {}
            Some(_) = OptionFuture::from(self.hang_up.as_mut().map(Signal::recv)) => {}
        }
    }
}

fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with a null new action the call only reads the current one into it.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}

pub fn cannot_start(error: io::Error) -> Error {
    let problem = format!("cannot start the runner: {error}");
    Error::unfinished(problem, "raise the limit on open files, and run again")
}

pub async fn event_loop(dispatcher: &mut Dispatcher<'_>, watcher: &mut dyn Watcher) -> Result<()> {
    let mut signals = StopSignals::listen().map_err(cannot_start)?;
    let mut was_interrupted = false;
    let mut frames = interval(FRAME);
    frames.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut frame = 0;
    let mut syncing = None;
    dispatcher.begin_looks()?;
    dispatcher.queue_checks()?;
    loop {
        let wake = dispatcher.start_calls()?;
        dispatcher.journal.flush()?;
        if dispatcher.in_flight.is_empty() && wake.is_none() {
            watcher.progress(&dispatcher.progress());
            return Ok(());
        }
        tokio::select! {
            biased;
            () = signals.next() => {
                if was_interrupted {
                    let problem = "interrupted twice: the calls in flight were dropped";
                    return Err(Error::unfinished(problem, "give the same command again to go on"));
                }
                was_interrupted = true;
                dispatcher.halt(Stop::Interrupted);
                watcher.note("\nStopping: the calls in flight will be stored. A second Ctrl-C or signal leaves at once.");
            }
            _ = frames.tick() => {
                frame += 1;
                watcher.progress(&dispatcher.progress());
                keep_synced(dispatcher, frame, &mut syncing).await?;
                dispatcher.check_budget();
            }
            Some(ended) = dispatcher.in_flight.next() => {
                dispatcher.record(ended)?;
                // All that have ended share one write.
                while let Some(Some(ended)) = dispatcher.in_flight.next().now_or_never() {
                    dispatcher.record(ended)?;
                }
            }
            () = async { sleep_until(wake.unwrap_or_else(Instant::now)).await }, if wake.is_some() => {}
        }
    }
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
    let is_tick_due = dispatcher.setup.allowance.counts_time() && frame.is_multiple_of(FRAMES_PER_TICK);
    let is_sync_due = dispatcher.journal.is_unsynced() && frame.is_multiple_of(FRAMES_PER_SYNC);
    if syncing.is_some() || !(is_tick_due || is_sync_due) {
        return Ok(());
    }
    let seconds = (dispatcher.spent().seconds * 1e3).round() / 1e3;
    dispatcher.journal.append(Record::Tick { seconds })?;
    *syncing = Some(tokio::task::spawn_blocking(dispatcher.journal.syncer()?));
    if let Some(index) = &dispatcher.setup.replies {
        index.save()?;
    }
    Ok(())
}
