//! One worker: a process that says it is ready, and then answers one line of JSON at a time.

use std::io;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::Value;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, ChildStderr, ChildStdin, Command};
use tokio::time::timeout;

use super::launcher::{ProcessGroup, Tail, cannot_run};
use super::lines::{Lines, Missing};
use crate::endpoint::failure::Failure;
use crate::setting::TimeSpan;
use crate::trial::Cause;

/// Waits until its input closes, and then kills its own process group. `bench` holds the other end of that pipe, which
/// the system closes however `bench` ends, even by `kill -9`.
const WATCHDOG: &str = "read line; kill -s KILL 0";

/// How long the pipes of a worker that has died may stay open, held by something that it left running.
const LINGER: Duration = Duration::from_millis(500);

/// One request for a worker.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// A JSON object on one line, which has at least one field and no `id`.
    pub json: &'a [u8],
    /// The fields that the caller reads from the reply.
    pub fields: &'a [&'a str],
    pub limit: Duration,
}

/// Dropping it kills the process and its children.
pub struct Worker {
    process: Child,
    input: ChildStdin,
    output: Lines,
    error_pipe: ChildStderr,
    errors: Tail,
    requests_sent: u64,
    group: ProcessGroup,
    watchdog: Child,
}

/// A worker whose input has been closed, and which is killed when this is dropped.
pub struct Leaving {
    process: Child,
    /// Held open, so that a worker which prints as it leaves gets no error.
    _pipes: (Lines, ChildStderr),
    _guards: (ProcessGroup, Child),
}

impl Worker {
    /// Starts the program, and waits up to `limit` for it to say that it is ready.
    pub async fn start(mut command: Command, limit: TimeSpan) -> Result<Self, Failure> {
        let mut worker = Self::spawn(&mut command)?;
        let ready = watch(
            worker.output.until_ready(),
            &mut worker.process,
            worker.errors.follow(&mut worker.error_pipe),
            limit.0,
        );
        let problem = match ready.await {
            Ok(()) => return Ok(worker),
            Err(Missing::Ended) => format!("the worker ended before it was ready ({})", worker.how_it_ended().await),
            Err(Missing::Flooded) => "the worker printed more than 16 MiB before it was ready".to_owned(),
            Err(Missing::TimedOut) => format!(
                "the worker was not ready within its `timeout` of {limit} \
                 (it must print {{\"ready\": true}} on a line of its own, and flush)"
            ),
        };
        // A slow start is not `Cause::Timeout`, which under `per_item.time` would count against the arm.
        Err(worker.failure(Cause::Command, &problem))
    }

    fn spawn(command: &mut Command) -> Result<Self, Failure> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", WATCHDOG]).process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let watchdog = shell.spawn().map_err(|error| cannot_run(&shell, &error))?;
        let group = ProcessGroup::led_by(&watchdog);

        command.process_group(watchdog.id().unwrap_or_default().cast_signed());
        let mut process = command.spawn().map_err(|error| cannot_run(command, &error))?;
        let output = process.stdout.take().expect("the launcher pipes standard output");
        Ok(Self {
            input: process.stdin.take().expect("the launcher pipes standard input"),
            error_pipe: process.stderr.take().expect("the launcher pipes standard error"),
            output: Lines::new(output),
            process,
            errors: Tail::default(),
            requests_sent: 0,
            group,
            watchdog,
        })
    }

    /// Sends one request, and returns the reply without its `id`. After a failure the worker must not be used again.
    pub async fn ask(&mut self, job: Job<'_>) -> Result<Value, Failure> {
        self.requests_sent += 1;
        let id = self.requests_sent;
        let fields = job.json.strip_prefix(b"{").unwrap_or(job.json);
        let line = [format!("{{\"id\":{id},").as_bytes(), fields, b"\n"].concat();
        self.errors.clear();
        self.output.start_afresh();

        // Both at once: a worker that is printing may not read, and each would then wait for the other.
        let exchange = async {
            let write = async {
                // If the worker has closed its input, its output will say why.
                let _: io::Result<()> = self.input.write_all(&line).await;
                Ok(())
            };
            let ((), reply) = tokio::try_join!(write, self.output.until_reply(id, job.fields))?;
            Ok(reply)
        };
        let errors = self.errors.follow(&mut self.error_pipe);
        match watch(exchange, &mut self.process, errors, job.limit).await {
            Ok(reply) => Ok(reply),
            Err(missing) => Err(self.explain(missing, id, job.limit).await),
        }
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.process.try_wait(), Ok(None))
    }

    /// Closes its input, which asks it to exit.
    pub fn dismiss(self) -> Leaving {
        Leaving {
            process: self.process,
            _pipes: (self.output, self.error_pipe),
            _guards: (self.group, self.watchdog),
        }
    }

    async fn explain(&mut self, missing: Missing, id: u64, limit: Duration) -> Failure {
        match (missing, &self.output.misaddressed) {
            (Missing::TimedOut, Some(reply)) => Failure::permanent(
                Cause::Malformed,
                format!("the worker was sent the id {id}, and its reply must have that same `id`: {reply}"),
            ),
            (Missing::TimedOut, None) => self.failure(Cause::Timeout, &format!("no reply within {}", TimeSpan(limit))),
            (Missing::Flooded, _) => Failure::permanent(
                Cause::TooLarge,
                "the worker's output for one request is past the limit of 16 MiB",
            ),
            (Missing::Ended, _) => {
                let problem = format!("the worker ended before it replied ({})", self.how_it_ended().await);
                self.failure(Cause::Command, &problem)
            }
        }
    }

    /// Collects the last of its error output, and its exit status.
    async fn how_it_ended(&mut self) -> String {
        let _ = timeout(LINGER, self.errors.follow(&mut self.error_pipe)).await;
        match timeout(LINGER, self.process.wait()).await {
            Ok(Ok(status)) => status.to_string(),
            _ => "it closed its standard output".to_owned(),
        }
    }

    /// A failure that ends with what the worker last printed.
    fn failure(&mut self, cause: Cause, problem: &str) -> Failure {
        let mut printed = self.errors.text();
        if printed.is_empty() {
            printed = self.output.last_printed();
        }
        if printed.is_empty() {
            return Failure::permanent(cause, problem);
        }
        Failure::permanent(cause, format!("{problem}. It last printed:")).followed_by(&printed)
    }
}

/// Waits for `awaited` until the process ends or `limit` is reached. It keeps reading the process's standard error,
/// which would otherwise fill up and block it.
async fn watch<T>(
    awaited: impl Future<Output = Result<T, Missing>>,
    process: &mut Child,
    read_errors: impl Future<Output = ()>,
    limit: Duration,
) -> Result<T, Missing> {
    let ended = async {
        let _ = process.wait().await;
        // It may have replied just before it exited.
        tokio::time::sleep(LINGER).await;
    };
    let keep_reading_errors = async {
        read_errors.await;
        std::future::pending().await
    };
    tokio::select! {
        result = awaited => result,
        () = ended => Err(Missing::Ended),
        () = tokio::time::sleep(limit) => Err(Missing::TimedOut),
        never = keep_reading_errors => never,
    }
}

impl Leaving {
    /// Blocks until it has exited, or until `deadline`.
    pub fn wait_until(&mut self, deadline: Instant) {
        while matches!(self.process.try_wait(), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}
