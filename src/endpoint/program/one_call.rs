//! Runs one child process to its end. If the call is dropped first, the child dies with its own children.

use std::process::ExitStatus;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use super::launcher::{ProcessGroup, Tail, cannot_run};
use crate::endpoint::failure::{Failure, LARGEST_REPLY};

/// How long the pipes may stay open after the exit, held by something that the program left running.
const LINGER: Duration = Duration::from_millis(500);

pub struct Ended {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Tail,
}

pub async fn run(mut command: Command, input: &[u8]) -> Result<Ended, Failure> {
    let spawned = command.process_group(0).spawn();
    let failed = |error| cannot_run(&command, &error);
    let mut child = spawned.map_err(failed)?;
    let group = ProcessGroup::led_by(&child);
    let mut input_pipe = child.stdin.take().expect("the launcher pipes standard input");
    let output_pipe = child.stdout.take().expect("the launcher pipes standard output");
    let mut error_pipe = child.stderr.take().expect("the launcher pipes standard error");
    let mut stdout = Vec::new();
    let mut stderr = Tail::default();

    let status = {
        let write_input = async move {
            // A program may answer without reading its input.
            let _ = input_pipe.write_all(input).await;
            Ok(())
        };
        let read_output = async {
            let mut limited = output_pipe.take(LARGEST_REPLY as u64 + 1);
            let size = limited.read_to_end(&mut stdout).await.map_err(failed)?;
            if size > LARGEST_REPLY {
                return Err(Failure::too_large());
            }
            Ok(())
        };
        let read_errors = async {
            stderr.follow(&mut error_pipe).await;
            Ok(())
        };
        let mut exchange = std::pin::pin!(async { tokio::try_join!(write_input, read_output, read_errors) });
        tokio::select! {
            exchanged = &mut exchange => {
                exchanged?;
                child.wait().await
            }
            status = child.wait() => {
                if let Ok(exchanged) = tokio::time::timeout(LINGER, exchange).await {
                    exchanged?;
                }
                status
            }
        }
    };
    group.release();
    Ok(Ended {
        status: status.map_err(failed)?,
        stdout,
        stderr,
    })
}
