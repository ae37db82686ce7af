//! How a user's program is started and ended, whether it makes one call or many.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use indexmap::IndexMap;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{Child, Command};

use crate::diagnostic::Diagnostic;
use crate::endpoint::failure::Failure;
use crate::trial::{Cause, Switches};

/// How much of the end of a program's output is kept for an error message.
const TAIL_BYTES: usize = 16 * 1024;

pub struct Launcher {
    pub(super) program: PathBuf,
    pub(super) arguments: Vec<OsString>,
    pub(super) dir: PathBuf,
    pub(super) env: IndexMap<String, String>,
    /// The names of all the plan's switches.
    pub(super) switch_names: Vec<String>,
}

impl Launcher {
    /// A command with `switches` in its environment, and pipes for all three of its streams.
    pub fn command(&self, switches: &Switches) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(&self.dir);
        // A judge gets no switches, not even those that happen to be set in the caller's shell.
        for name in &self.switch_names {
            command.env_remove(name);
        }
        command.envs(&self.env);
        command.envs(switches.iter().map(|(name, value)| (name, value.env())));
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }
}

/// The folder that a program runs in, given its `dir` key.
pub fn working_folder(root: &Path, dir: Option<&Path>) -> Result<PathBuf, Diagnostic> {
    let folder = dir.map_or_else(|| root.to_owned(), |dir| root.join(dir));
    if !folder.is_dir() {
        return Err(Diagnostic::new("this folder does not exist", "give a folder relative to the root").under(["dir"]));
    }
    Ok(folder)
}

pub fn cannot_run(command: &Command, error: &io::Error) -> Failure {
    let program = command.as_std().get_program().display();
    Failure::permanent(Cause::Command, format!("cannot run `{program}`: {error}"))
}

/// A process group, which is killed when this is dropped. That ends a program together with its children.
///
/// A group of its own also keeps a terminal's Ctrl-C from a program, so that a call in flight can finish and be stored.
pub struct ProcessGroup(Option<Pid>);

impl ProcessGroup {
    pub fn led_by(leader: &Child) -> Self {
        Self(leader.id().and_then(|id| Pid::from_raw(id.cast_signed())))
    }

    /// Lets whatever is still in the group go on running.
    pub fn release(mut self) {
        self.0 = None;
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        if let Some(group) = self.0 {
            // The group may be gone already.
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

/// The end of what a program has printed.
#[derive(Default)]
pub struct Tail(Vec<u8>);

impl Tail {
    pub fn push(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
        self.drop_the_start();
    }

    /// Reads `pipe` until it closes. Nothing is lost if this is cancelled.
    pub async fn follow(&mut self, pipe: &mut (impl AsyncRead + Unpin)) {
        while pipe.read_buf(&mut self.0).await.is_ok_and(|size| size > 0) {
            self.drop_the_start();
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0).trim().to_owned()
    }

    fn drop_the_start(&mut self) {
        if self.0.len() > 2 * TAIL_BYTES {
            self.0.drain(..self.0.len() - TAIL_BYTES);
        }
    }
}
