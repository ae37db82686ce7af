//! The least that could make the same calls: no journal, scoring, statistics or report.

use std::cell::Cell;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

/// Asks two arms about each item, and then a judge if `is_judged`.
#[tokio::main(flavor = "current_thread")]
pub async fn http(base_url: &str, model: &str, items: usize, in_flight: usize, is_judged: bool) {
    let client = reqwest::Client::builder().tls_certs_only([]).build().unwrap();
    let url: reqwest::Url = format!("{base_url}/chat/completions").parse().unwrap();
    let ask = async |body: Value| {
        let response = client
            .post(url.clone())
            .header("content-type", "application/json")
            .body(body.to_string())
            .send()
            .await
            .unwrap();
        let reply: Value = serde_json::from_slice(&response.bytes().await.unwrap()).unwrap();
        reply["choices"][0]["message"]["content"].as_str().unwrap().to_owned()
    };
    let next = Cell::new(0);
    let worker = async || {
        while next.get() < 2 * items {
            let trial = next.replace(next.get() + 1);
            let (system, question) = (
                ["Answer briefly.", "Answer carefully."][trial % 2],
                format!("What is {} + 7?", trial / 2),
            );
            let reply = ask(json!({"model": model, "messages": [{"role": "system", "content": system}, {"role": "user", "content": question}]})).await;
            if !is_judged {
                continue;
            }
            // About as long as the default prompt of a judge.
            let task = format!("{question}\n{reply}\n{}", "Grade it. ".repeat(40));
            ask(json!({"model": "judge", "messages": [{"role": "user", "content": task}]})).await;
        }
    };
    futures_util::future::join_all((0..in_flight).map(|_| worker())).await;
}

pub fn spawn(calls: usize) {
    for call in 0..calls {
        let mut child = Command::new("cat")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(format!("What is {call} + 7?").as_bytes())
            .unwrap();
        assert!(child.wait_with_output().unwrap().status.success());
    }
}
