//! The least that could make the same calls: no journal, scoring, statistics or report.

use std::cell::Cell;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::usage::{Usage, measure, this_program};

/// Asks two arms about each item.
#[derive(clap::Args)]
pub struct Http {
    pub base_url: String,
    pub model: String,
    pub items: usize,
    pub in_flight: usize,
    /// Whether a judge is then asked about each reply.
    #[arg(long)]
    pub judged: bool,
}

impl Http {
    /// Makes the calls in a process of their own.
    pub fn measure(&self) -> Usage {
        let mut command = this_program("bare-http");
        command.args([&self.base_url, &self.model]);
        command.args([self.items.to_string(), self.in_flight.to_string()]);
        if self.judged {
            command.arg("--judged");
        }
        measure(&mut command)
    }

    #[tokio::main(flavor = "current_thread")]
    pub async fn make(&self) {
        #[expect(deprecated, reason = "bench uses the same provider")]
        rustls::crypto::ring::default_provider().install_default().unwrap();
        let client = reqwest::Client::builder().tls_certs_only([]).build().unwrap();
        let url: reqwest::Url = format!("{}/chat/completions", self.base_url).parse().unwrap();
        let ask = async |model: &str, messages: Value| {
            let body = json!({"model": model, "messages": messages}).to_string();
            let request = client.post(url.clone()).header("content-type", "application/json");
            let response = request.body(body).send().await.unwrap();
            let reply: Value = serde_json::from_slice(&response.bytes().await.unwrap()).unwrap();
            reply["choices"][0]["message"]["content"].as_str().unwrap().to_owned()
        };
        let next_trial = Cell::new(0);
        let worker = async || {
            while next_trial.get() < 2 * self.items {
                let trial = next_trial.replace(next_trial.get() + 1);
                let system = ["Answer briefly.", "Answer carefully."][trial % 2];
                let question = format!("What is {} + 7?", trial / 2);
                let messages = json!([{"role": "system", "content": system}, {"role": "user", "content": question}]);
                let reply = ask(&self.model, messages).await;
                if self.judged {
                    // About as long as the default prompt of a judge.
                    let task = format!("{question}\n{reply}\n{}", "Grade it. ".repeat(40));
                    ask("judge", json!([{"role": "user", "content": task}])).await;
                }
            }
        };
        futures_util::future::join_all((0..self.in_flight).map(|_| worker())).await;
    }
}

pub fn spawn(calls: usize) {
    for call in 0..calls {
        let mut command = Command::new("cat");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let question = format!("What is {call} + 7?");
        child.stdin.take().unwrap().write_all(question.as_bytes()).unwrap();
        assert!(child.wait_with_output().unwrap().status.success());
    }
}
