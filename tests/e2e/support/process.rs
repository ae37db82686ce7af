//! A `bench` process, while it runs and once it has ended.

use std::fmt;
use std::io::Read;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use itertools::Itertools;
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::Value;

use super::wait_until;

pub struct Running {
    child: Child,
    command: String,
    stdout: Capture,
    stderr: Capture,
}

pub struct Finished {
    command: String,
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Running {
    pub fn start(command: Command) -> Self {
        Self::writing_to(command, Stdio::piped())
    }

    pub fn writing_to(mut command: Command, stdout: Stdio) -> Self {
        let mut child = command
            .process_group(0)
            .stdin(Stdio::null())
            .stdout(stdout)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            command: command.get_args().map(|arg| arg.to_string_lossy()).join(" "),
            stdout: child.stdout.take().map(Capture::start).unwrap_or_default(),
            stderr: child.stderr.take().map(Capture::start).unwrap_or_default(),
            child,
        }
    }

    /// Signals its whole process group, as a terminal does.
    pub fn signal(&self, signal: Signal) {
        kill_process_group(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    #[track_caller]
    pub fn wait_for_note(&self, words: &str) {
        wait_until(&format!("it says `{words}`"), || self.stderr.so_far().contains(words));
    }

    #[track_caller]
    pub fn finish(mut self) -> Finished {
        wait_until(&format!("`bench {}` ends", self.command), || self.has_ended());
        Finished {
            command: self.command.clone(),
            code: self.child.wait().unwrap().code(),
            stdout: self.stdout.whole(),
            stderr: self.stderr.whole(),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // A failed test leaves no process behind.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// What a process writes to one pipe. A thread reads it as it comes, so that a full pipe never blocks the process.
#[derive(Default)]
struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: Option<JoinHandle<()>>,
}

impl Capture {
    fn start(mut pipe: impl Read + Send + 'static) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let collected = Arc::clone(&bytes);
        let reader = std::thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(size @ 1..) = pipe.read(&mut buffer) {
                collected.lock().unwrap().extend_from_slice(&buffer[..size]);
            }
        });
        Self {
            bytes,
            reader: Some(reader),
        }
    }

    fn so_far(&self) -> String {
        String::from_utf8_lossy(&self.bytes.lock().unwrap()).into_owned()
    }

    /// Waits for the pipe to close.
    fn whole(&mut self) -> String {
        if let Some(reader) = self.reader.take() {
            reader.join().unwrap();
        }
        self.so_far()
    }
}

impl Finished {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert!(self.code == Some(code), "expected exit {code} from {self}");
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.has_said(words), "expected `{words}` from {self}");
        self
    }

    #[track_caller]
    pub fn never_says(self, words: &str) -> Self {
        assert!(!self.has_said(words), "did not expect `{words}` from {self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("expected JSON from {self}"))
    }

    /// On either stream, however the lines are wrapped.
    fn has_said(&self, words: &str) -> bool {
        [&self.stdout, &self.stderr]
            .iter()
            .any(|text| text.split_whitespace().join(" ").contains(words))
    }
}

impl fmt::Display for Finished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            command,
            code,
            stdout,
            stderr,
        } = self;
        write!(
            f,
            "`bench {command}`, which gave {code:?}\n--- stderr\n{stderr:.3000}\n--- stdout\n{stdout:.3000}"
        )
    }
}
