//! A loopback server that speaks just enough of OpenAI's protocol. The model's name sets how it behaves.
//!
//! | model | behaviour |
//! |---|---|
//! | `fast` | answers a sum at once: wrongly one time in 3, or one in 7 if asked to answer carefully |
//! | `slow`, `uneven` | the same after 200 ms. One `uneven` call in 100 takes ten times as long |
//! | `limit-N`, `limit-N-retry-after` | the same after 50 ms, with a 429 past N calls a second |
//! | `no-effect` | answers at once, and wrongly one time in 5 whatever the system prompt, on other sums for each |
//! | `judge` | grades those answers, in `bench`'s form or in promptfoo's |

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};

use crate::usage::this_program;

pub const SLOW: Duration = Duration::from_millis(200);
pub const ONE_SLOWER_IN: usize = 100;
pub const TIMES_SLOWER: u32 = 10;

/// The calls that the server has had.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Counts {
    pub brief: usize,
    pub careful: usize,
    pub judge: usize,
    pub refused: usize,
    /// From the first call under a rate limit to the latest.
    pub limited_seconds: f64,
}

pub struct Server {
    process: Child,
    pub url: String,
}

impl Server {
    pub fn start() -> Self {
        let mut process = this_program("serve").stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let url = lines.next().unwrap().unwrap();
        Self { process, url }
    }

    pub fn endpoint(&self, model: &str, concurrency: usize) -> Value {
        json!({"kind": "openai", "base_url": self.url, "model": model, "concurrency": concurrency})
    }

    /// The calls since this was last asked.
    pub fn take_counts(&self) -> Counts {
        let mut stream = std::net::TcpStream::connect(self.url.trim_start_matches("http://")).unwrap();
        stream.write_all(COUNTS_REQUEST.as_bytes()).unwrap();
        serde_json::from_reader(stream).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

const COUNTS_REQUEST: &str = "COUNTS\r\n";

static COUNTS: Mutex<Counts> = Mutex::new(Counts {
    brief: 0,
    careful: 0,
    judge: 0,
    refused: 0,
    limited_seconds: 0.0,
});

static BUCKETS: Mutex<BTreeMap<String, Bucket>> = Mutex::new(BTreeMap::new());

/// A token bucket that starts full, and has room for one second of calls.
struct Bucket {
    tokens: f64,
    first_call: Instant,
    filled_at: Instant,
}

#[tokio::main(flavor = "current_thread")]
pub async fn serve() {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let listener = socket.listen(1024).unwrap();
    println!("http://{}", listener.local_addr().unwrap());
    loop {
        let (stream, _) = listener.accept().await.unwrap();
        tokio::spawn(serve_connection(stream));
    }
}

async fn serve_connection(stream: TcpStream) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut stream = tokio::io::BufReader::new(stream);
    let mut line = String::new();
    let mut body_length = 0;
    while stream.read_line(&mut line).await? > 0 {
        if line == COUNTS_REQUEST {
            let counts = std::mem::take(&mut *COUNTS.lock().unwrap());
            return stream.write_all(&serde_json::to_vec(&counts)?).await;
        } else if let Some(value) = line.to_ascii_lowercase().strip_prefix("content-length:") {
            body_length = value.trim().parse().unwrap();
        } else if line == "\r\n" {
            let mut body = vec![0; body_length];
            stream.read_exact(&mut body).await?;
            let response = respond(&serde_json::from_slice(&body)?).await;
            stream.write_all(response.as_bytes()).await?;
        }
        line.clear();
    }
    Ok(())
}

async fn respond(request: &Value) -> String {
    let model = request["model"].as_str().unwrap();
    if is_over_the_limit(model) {
        COUNTS.lock().unwrap().refused += 1;
        let header = if model.ends_with("retry-after") {
            "retry-after: 1\r\n"
        } else {
            ""
        };
        let error = json!({"error": {"type": "rate_limit_exceeded", "message": "Too many requests."}});
        return http_response("429 Too Many Requests", header, &error);
    }
    let last_message = request["messages"].as_array().unwrap().len() - 1;
    let text = match model {
        "judge" => verdict(message_text(request, last_message)),
        _ => answer(model, message_text(request, 0), message_text(request, last_message)),
    };
    if let Some(latency) = latency(model) {
        tokio::time::sleep(latency).await;
    }
    let completion = json!({
        "model": model,
        "choices": [{"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 30, "completion_tokens": 12},
    });
    http_response("200 OK", "", &completion)
}

fn http_response(status: &str, headers: &str, body: &Value) -> String {
    let body = body.to_string();
    let length = body.len();
    format!("HTTP/1.1 {status}\r\n{headers}content-type: application/json\r\ncontent-length: {length}\r\n\r\n{body}")
}

/// A message with an attachment is a list of parts.
fn message_text(request: &Value, index: usize) -> &str {
    match &request["messages"][index]["content"] {
        Value::Array(parts) => parts.iter().find_map(|part| part["text"].as_str()).unwrap(),
        content => content.as_str().unwrap(),
    }
}

fn answer(model: &str, system: &str, question: &str) -> String {
    let mut counts = COUNTS.lock().unwrap();
    let wrong_one_in = if system.contains("carefully") {
        counts.careful += 1;
        7
    } else {
        counts.brief += 1;
        3
    };
    let number: usize = question.split(' ').nth(2).unwrap().parse().unwrap();
    let is_wrong = match model {
        "no-effect" => Sha256::digest(format!("{system}{question}"))[0] < u8::MAX / 5,
        _ => number.is_multiple_of(wrong_one_in),
    };
    if is_wrong {
        format!("The sum of {number} and 7 is probably {}.", number + 8)
    } else {
        format!("The sum of {number} and 7 is {}.", number + 7)
    }
}

fn verdict(prompt: &str) -> String {
    COUNTS.lock().unwrap().judge += 1;
    let is_wrong = prompt.contains("probably") || prompt.contains("This is not an answer.");
    if prompt.contains("<Rubric>") {
        return json!({"reason": "I compared them.", "pass": !is_wrong, "score": u8::from(!is_wrong)}).to_string();
    }
    let verdict = if is_wrong { "INCORRECT" } else { "CORRECT" };
    format!("I compared the reply with the reference.\n\nVERDICT: {verdict}")
}

fn latency(model: &str) -> Option<Duration> {
    let counts = *COUNTS.lock().unwrap();
    let is_slower = (counts.brief + counts.careful).is_multiple_of(ONE_SLOWER_IN);
    match model {
        "uneven" if is_slower => Some(SLOW * TIMES_SLOWER),
        "slow" | "uneven" => Some(SLOW),
        _ if model.starts_with("limit-") => Some(Duration::from_millis(50)),
        _ => None,
    }
}

fn is_over_the_limit(model: &str) -> bool {
    let Some(limit) = model.strip_prefix("limit-") else {
        return false;
    };
    let per_second: f64 = limit.trim_end_matches("-retry-after").parse().unwrap();
    let now = Instant::now();
    let mut buckets = BUCKETS.lock().unwrap();
    let bucket = buckets.entry(model.to_owned()).or_insert(Bucket {
        tokens: per_second,
        first_call: now,
        filled_at: now,
    });
    COUNTS.lock().unwrap().limited_seconds = (now - bucket.first_call).as_secs_f64();
    let refill = (now - bucket.filled_at).as_secs_f64() * per_second;
    bucket.tokens = (bucket.tokens + refill).min(per_second);
    bucket.filled_at = now;
    if bucket.tokens < 1.0 {
        return true;
    }
    bucket.tokens -= 1.0;
    false
}
