//! Endpoints: a request goes in, and a reply or a classified failure comes out. One attempt; the runner retries.

mod anthropic;
mod chat;
mod claude;
mod client;
mod command;
mod failure;
mod http;
mod json_reply;
mod openai;
mod process;
mod secrets;
#[cfg(test)]
mod tests;
mod web;

use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

pub use chat::Chat;
pub use client::{Client, ClientContext};
pub use command::{Command, Input, Output};
pub use failure::{Failure, Retry};
pub use http::Http;
pub use secrets::Secrets;

use crate::diagnostic::Diagnostic;
use crate::setting::{Pattern, Price, Rate, TimeSpan};
use crate::trial::Request;

/// A system that can be asked: the seat under test, or a judge.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Endpoint {
    #[schemars(flatten)]
    pub kind: Kind,
    /// Calls in flight at once. Not sealed.
    #[serde(default = "Endpoint::default_concurrency")]
    pub concurrency: NonZeroU32,
    /// The most calls to start in a span of time, spaced evenly, such as `600/min`. Not sealed.
    pub rate: Option<Rate>,
    /// Further attempts after a failure that may pass. Not sealed.
    #[serde(default = "Endpoint::default_retries")]
    pub retries: u32,
    /// Wall-clock time for one attempt; `600s` unless given. Not sealed.
    #[serde(default = "Endpoint::default_timeout")]
    pub timeout: TimeSpan,
    /// USD per million tokens.
    pub price: Option<Price>,
    /// A regular expression. A reply that matches it is void.
    pub void_if: Option<Pattern>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(tag = "kind")]
pub enum Kind {
    /// OpenAI's chat completions, or any compatible server.
    Openai(Chat),
    /// Anthropic's Messages API.
    Anthropic(Chat),
    /// Your own service, asked with JSON.
    Http(Http),
    /// A program, started once for each call.
    Command(Command),
}

impl Endpoint {
    /// The keys that change how fast a run goes and never what it measures.
    pub const UNSEALED: [&str; 5] = ["concurrency", "rate", "retries", "timeout", "api_key_env"];

    pub fn of(kind: Kind) -> Self {
        Self {
            kind,
            concurrency: Self::default_concurrency(),
            rate: None,
            retries: Self::default_retries(),
            timeout: Self::default_timeout(),
            price: None,
            void_if: None,
        }
    }

    fn default_concurrency() -> NonZeroU32 {
        const { NonZeroU32::new(8).unwrap() }
    }

    fn default_retries() -> u32 {
        4
    }

    fn default_timeout() -> TimeSpan {
        TimeSpan(std::time::Duration::from_secs(600))
    }

    /// Finds what can be found without the environment.
    pub fn check(&self) -> Result<(), Diagnostic> {
        match &self.kind {
            Kind::Openai(chat) | Kind::Anthropic(chat) => chat.check(),
            Kind::Http(http) => http.check(),
            Kind::Command(command) => command.check(),
        }
    }

    pub fn chat(&self) -> Option<&Chat> {
        match &self.kind {
            Kind::Openai(chat) | Kind::Anthropic(chat) => Some(chat),
            Kind::Http(_) | Kind::Command(_) => None,
        }
    }

    pub fn command(&self) -> Option<&Command> {
        match &self.kind {
            Kind::Command(command) => Some(command),
            _ => None,
        }
    }

    /// Whether its replies are text alone, with no tokens, cost or tool calls.
    pub fn gives_text_only(&self) -> bool {
        self.command().is_some_and(|command| command.output == Output::Text)
    }

    /// All that the endpoint would learn from `request`. Two arms for which this is equal are the same arm.
    pub fn payload(&self, request: &Request) -> Result<Value, String> {
        match &self.kind {
            Kind::Openai(chat) => as_json(openai::body(chat, request)),
            Kind::Anthropic(chat) => as_json(anthropic::body(chat, request)),
            Kind::Http(http) => http.body(request),
            Kind::Command(command) => as_json((command.stdin(request), &request.switches)),
        }
    }

    /// Refuses a request that its `body` template cannot be filled from.
    pub fn check_request(&self, request: &Request) -> Result<(), Diagnostic> {
        let Kind::Http(http) = &self.kind else { return Ok(()) };
        http.check_request(request)
    }

    /// What it is, for people, when an arm asks it for `model`. Variables stay unexpanded, as they may hold secrets.
    pub fn describe(&self, model: Option<&str>) -> String {
        // Only a chat API is known to be the model that it is asked for.
        let asked_for = model.map(|model| format!(", asked for `{model}`")).unwrap_or_default();
        match &self.kind {
            Kind::Openai(chat) | Kind::Anthropic(chat) => {
                model.or(chat.model.as_deref()).unwrap_or(&chat.base_url).to_owned()
            }
            Kind::Http(http) => http.url.clone() + &asked_for,
            Kind::Command(command) => command.describe() + &asked_for,
        }
    }
}

fn as_json(value: impl serde::Serialize) -> Result<Value, String> {
    serde_json::to_value(value).map_err(|error| error.to_string())
}
