//! Runs one child process to its end. If the call is dropped first, the child dies with its own children.

use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use super::Failure;
use super::client::LARGEST_REPLY;
use crate::trial::Cause;

/// How much of the end of standard error is kept.
const STDERR_KEPT: usize = 16 * 1024;

/// How long the pipes may stay open after the exit, held by something that the program left running.
const LINGER: Duration = Duration::from_millis(500);

pub struct Ended {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

struct Group(Option<Pid>);

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(group) = self.0 {
            // The group may be gone already.
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

pub async fn run(mut command: Command, input: &[u8]) -> Result<Ended, Failure> {
    // Its own group also keeps a terminal's Ctrl-C from it, so that a call in flight can finish and be stored.
    command
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let spawned = command.spawn();
    let failed = |error| {
        Failure::permanent(
            Cause::Command,
            format!("cannot run `{}`: {error}", command.as_std().get_program().display()),
        )
    };
    let mut child = spawned.map_err(failed)?;
    let mut group = Group(child.id().and_then(|id| Pid::from_raw(id.cast_signed())));
    let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let (Some(mut to_child), Some(from_child), Some(errors)) = pipes else {
        unreachable!("all three are piped")
    };
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());

    let status = {
        let write = async move {
            // A program may answer without reading its input.
            let _ = to_child.write_all(input).await;
            Ok(())
        };
        let read = async {
            match from_child
                .take(LARGEST_REPLY as u64 + 1)
                .read_to_end(&mut stdout)
                .await
                .map_err(failed)?
            {
                size if size > LARGEST_REPLY => Err(Failure::too_large()),
                _ => Ok(()),
            }
        };
        let mut exchange = std::pin::pin!(async { tokio::try_join!(write, read, keep_end(errors, &mut stderr)) });
        tokio::select! {
            exchanged = &mut exchange => {
                exchanged?;
                child.wait().await
            }
            status = child.wait() => {
                tokio::time::timeout(LINGER, exchange).await.ok().transpose()?;
                status
            }
        }
    };
    group.0 = None;
    Ok(Ended {
        status: status.map_err(failed)?,
        stdout,
        stderr,
    })
}

async fn keep_end(mut pipe: impl AsyncRead + Unpin, kept: &mut Vec<u8>) -> Result<(), Failure> {
    while pipe.read_buf(kept).await.is_ok_and(|size| size > 0) {
        if kept.len() > 2 * STDERR_KEPT {
            kept.drain(..kept.len() - STDERR_KEPT);
        }
    }
    Ok(())
}
