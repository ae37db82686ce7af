//! Finds the line that `bench` is waiting for among all that a worker prints.

use std::time::Duration;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::ChildStdout;

use super::launcher::Tail;
use crate::endpoint::failure::LARGEST_REPLY;
use crate::endpoint::{json, json_reply};

/// How long to wait for the right reply after one with the wrong id. That one may have been only a line of a log, but
/// if it was the reply, waiting for the whole `timeout` would look like a hang.
const AFTER_WRONG_ID: Duration = Duration::from_secs(5);

/// A worker's standard output.
pub struct Lines {
    pipe: BufReader<ChildStdout>,
    /// The bytes read since the last request was sent.
    bytes_read: usize,
    /// The line that is being read.
    line: Vec<u8>,
    /// The lines that were not what `bench` was waiting for, kept to explain a failure.
    ignored: Tail,
    /// The first of those that looked like a reply, but not to this request.
    pub misaddressed: Option<Value>,
}

/// Why the awaited line did not come.
pub enum Missing {
    Ended,
    Flooded,
    TimedOut,
}

impl Lines {
    pub fn new(pipe: ChildStdout) -> Self {
        Self {
            pipe: BufReader::new(pipe),
            bytes_read: 0,
            line: Vec::new(),
            ignored: Tail::default(),
            misaddressed: None,
        }
    }

    /// Forgets what was printed before the next request.
    pub fn start_afresh(&mut self) {
        self.bytes_read = 0;
        self.line.clear();
        self.ignored.clear();
        self.misaddressed = None;
    }

    pub async fn until_ready(&mut self) -> Result<(), Missing> {
        while self.next_object().await?["ready"] != true {}
        Ok(())
    }

    /// The reply that has this `id`, without that field.
    pub async fn until_reply(&mut self, id: u64, fields: &[&str]) -> Result<Value, Missing> {
        let mut deadline = None;
        loop {
            let mut object = match deadline {
                None => self.next_object().await?,
                Some(deadline) => {
                    let next = tokio::time::timeout_at(deadline, self.next_object());
                    next.await.map_err(|_| Missing::TimedOut)??
                }
            };
            if object["id"] == id
                && let Some(reply) = object.as_object_mut()
            {
                reply.shift_remove("id");
                return Ok(object);
            }
            if deadline.is_none() && looks_like_a_reply(&object, fields) {
                deadline = Some(tokio::time::Instant::now() + AFTER_WRONG_ID);
                self.misaddressed = Some(object);
            }
        }
    }

    /// The end of what it has printed since the request, including a line that it has not finished.
    pub fn last_printed(&mut self) -> String {
        self.ignored.push(&std::mem::take(&mut self.line));
        self.ignored.text()
    }

    /// The next line that is a JSON object.
    async fn next_object(&mut self) -> Result<Value, Missing> {
        loop {
            self.ignored.push(&self.line);
            self.line.clear();
            let allowed = LARGEST_REPLY + 1 - self.bytes_read;
            let mut limited = (&mut self.pipe).take(allowed as u64);
            match limited.read_until(b'\n', &mut self.line).await {
                Ok(0) | Err(_) => return Err(Missing::Ended),
                Ok(size) => self.bytes_read += size,
            }
            if self.bytes_read > LARGEST_REPLY {
                return Err(Missing::Flooded);
            }
            if self.line.trim_ascii_start().starts_with(b"{")
                && let Ok(text) = str::from_utf8(&self.line)
                && let Ok(object) = json::parse(text)
            {
                return Ok(object);
            }
        }
    }
}

/// Tells a reply whose `id` is wrong or missing from a line of a JSON log, which has fields such as `level`.
fn looks_like_a_reply(object: &Value, fields: &[&str]) -> bool {
    let has_answer = fields.iter().any(|field| object.get(field).is_some());
    let is_reply_field =
        |name: &String| fields.contains(&name.as_str()) || json_reply::OWN_FIELDS.contains(&name.as_str());
    let has_no_other_field = object.as_object().is_some_and(|all| all.keys().all(is_reply_field));
    has_answer && (object.get("id").is_some() || has_no_other_field)
}
