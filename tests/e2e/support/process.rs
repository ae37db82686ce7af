//! A `bench` process, while it runs and once it has ended.

use std::fmt;
use std::io::Read;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::Value;

use super::wait_until;

pub struct Running {
    child: Child,
    command: String,
    streams: [Arc<Mutex<Vec<u8>>>; 2],
    readers: Vec<JoinHandle<()>>,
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
        let streams: [Arc<Mutex<Vec<u8>>>; 2] = Default::default();
        let readers = [
            child.stdout.take().map(|out| collect(out, &streams[0])),
            child.stderr.take().map(|err| collect(err, &streams[1])),
        ];
        let command = command
            .get_args()
            .map(|arg| arg.to_string_lossy())
            .collect::<Vec<_>>()
            .join(" ");
        Self {
            child,
            command,
            streams,
            readers: readers.into_iter().flatten().collect(),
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
        wait_until(&format!("it says `{words}`"), || self.text(1).contains(words));
    }

    #[track_caller]
    pub fn finish(mut self) -> Finished {
        wait_until(&format!("`bench {}` ends", self.command), || self.has_ended());
        self.readers.drain(..).for_each(|reader| reader.join().unwrap());
        let code = self.child.wait().unwrap().code();
        Finished {
            command: self.command.clone(),
            code,
            stdout: self.text(0),
            stderr: self.text(1),
        }
    }

    fn text(&self, stream: usize) -> String {
        String::from_utf8_lossy(&self.streams[stream].lock().unwrap()).into_owned()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // A failed test leaves no process behind.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn collect(mut pipe: impl Read + Send + 'static, into: &Arc<Mutex<Vec<u8>>>) -> JoinHandle<()> {
    let into = Arc::clone(into);
    std::thread::spawn(move || {
        let mut buffer = [0; 8192];
        while let Ok(size @ 1..) = pipe.read(&mut buffer) {
            into.lock().unwrap().extend(&buffer[..size]);
        }
    })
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
            .any(|text| text.split_whitespace().collect::<Vec<_>>().join(" ").contains(words))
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
