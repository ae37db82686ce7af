//! A loopback server that speaks just enough of OpenAI's protocol. The model's name sets its latency.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};

/// Of the `uneven` model's calls, one in so many takes ten times as long.
pub const ONE_SLOWER_IN: usize = 100;

pub struct Server {
    process: Child,
    pub url: String,
}

impl Server {
    pub fn start() -> Self {
        let mut process = crate::usage::again("serve").stdout(Stdio::piped()).spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Self { process, url }
    }

    pub fn endpoint(&self, model: &str, concurrency: usize) -> String {
        format!(
            "{{kind: openai, base_url: '{}', model: {model}, concurrency: {concurrency}}}",
            self.url
        )
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

#[tokio::main(flavor = "current_thread")]
pub async fn serve() {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let listener = socket.listen(1024).unwrap();
    println!("http://{}/v1", listener.local_addr().unwrap());
    loop {
        tokio::spawn(answer_all(listener.accept().await.unwrap().0));
    }
}

async fn answer_all(stream: TcpStream) -> std::io::Result<()> {
    stream.set_nodelay(true)?;
    let (mut stream, mut line, mut length) = (tokio::io::BufReader::new(stream), String::new(), 0);
    while stream.read_line(&mut line).await? > 0 {
        if let Some(value) = line.strip_prefix("content-length:") {
            length = value.trim().parse().unwrap();
        } else if line == "\r\n" {
            let mut body = vec![0; length];
            stream.read_exact(&mut body).await?;
            let reply = answer(&serde_json::from_slice(&body)?).await.to_string();
            let head = format!(
                "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: {}\r\n\r\n",
                reply.len()
            );
            stream.write_all((head + &reply).as_bytes()).await?;
        }
        line.clear();
    }
    Ok(())
}

async fn answer(request: &Value) -> Value {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let said = |turn: usize| request["messages"][turn]["content"].as_str().unwrap_or_default();
    let model = request["model"].as_str().unwrap();
    let text = if model == "judge" {
        let is_wrong = said(0).contains("probably") || said(0).contains("This is not an answer.");
        format!(
            "I compared the reply with the reference.\n\nVERDICT: {}",
            if is_wrong { "INCORRECT" } else { "CORRECT" }
        )
    } else {
        let number: usize = said(1).split(' ').nth(2).unwrap().parse().unwrap();
        let is_wrong = number.is_multiple_of(if said(0).contains("carefully") { 7 } else { 3 });
        format!(
            "The sum of {number} and 7 is {}{}.",
            if is_wrong { "probably " } else { "" },
            number + 7 + usize::from(is_wrong)
        )
    };
    match model {
        "uneven" if CALLS.fetch_add(1, Ordering::Relaxed).is_multiple_of(ONE_SLOWER_IN) => {
            tokio::time::sleep(Duration::from_secs(2)).await
        }
        "slow" | "uneven" => tokio::time::sleep(Duration::from_millis(200)).await,
        _ => {}
    }
    let choice = json!({"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"});
    json!({"id": "1", "object": "chat.completion", "model": model, "choices": [choice], "usage": {"prompt_tokens": 30, "completion_tokens": 12}})
}
