//! An endpoint as the prereg describes it, and what can be known of it without calling it.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::api::{Chat, Protocol};
use super::http::Http;
use super::program::{Command, Function, Output, Python, Role};
use super::tools::Tools;
use crate::diagnostic::Diagnostic;
use crate::setting::{Pattern, Price, Rate, TimeSpan};
use crate::trial::{Fields, Request};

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
    /// Further attempts after a failure that may be temporary. Not sealed.
    #[serde(default = "Endpoint::default_retries")]
    pub retries: u32,
    /// Wall-clock time for one attempt, and for a worker to start; `600s` unless given. Not sealed.
    #[serde(default = "Endpoint::default_timeout")]
    pub timeout: TimeSpan,
    /// How long to wait for an endpoint that has gone down; `5m` unless given. Not sealed.
    #[serde(default = "Endpoint::default_wait")]
    pub wait: TimeSpan,
    /// USD per million tokens.
    pub price: Option<Price>,
    /// A regular expression. A reply that matches it is void.
    pub void_if: Option<Pattern>,
    /// The tools that the seat is told of, unless an arm has its own.
    pub tools: Option<Tools>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(tag = "kind")]
pub enum Kind {
    /// OpenAI's chat completions or Responses API, or any compatible server.
    Openai(Chat),
    /// Anthropic's Messages API.
    Anthropic(Chat),
    /// Your own service, asked with JSON.
    Http(Http),
    /// A program, started once for each call or kept running as a worker.
    Command(Command),
    /// A Python function.
    Python(Python),
}

impl Endpoint {
    /// The keys that change how fast a run goes and never what it measures.
    pub const UNSEALED: [&str; 6] = ["concurrency", "rate", "retries", "timeout", "wait", "api_key_env"];

    pub fn of(kind: Kind) -> Self {
        Self {
            kind,
            concurrency: Self::default_concurrency(),
            rate: None,
            retries: Self::default_retries(),
            timeout: Self::default_timeout(),
            wait: Self::default_wait(),
            price: None,
            void_if: None,
            tools: None,
        }
    }

    /// The program of a `command` scorer. Its request's prompt is a JSON object on one line, and its reply's text is
    /// the score.
    pub fn scoring_command(run: Vec<String>, worker: bool) -> Self {
        Self::of(Kind::Command(Command {
            run,
            worker,
            role: Role::Scoring,
            ..Command::default()
        }))
    }

    /// The same for a `python` scorer.
    pub fn scoring_function(function: Function, python: Option<String>) -> Self {
        Self::of(Kind::Python(Python {
            function,
            python,
            dir: None,
            env: indexmap::IndexMap::new(),
            role: Role::Scoring,
        }))
    }

    fn default_concurrency() -> NonZeroU32 {
        const { NonZeroU32::new(8).unwrap() }
    }

    fn default_retries() -> u32 {
        4
    }

    fn default_timeout() -> TimeSpan {
        TimeSpan(Duration::from_secs(600))
    }

    fn default_wait() -> TimeSpan {
        TimeSpan(Duration::from_secs(300))
    }

    /// Finds the mistakes that can be found without reading the environment or any file.
    pub fn check(&self) -> Result<(), Diagnostic> {
        match &self.kind {
            Kind::Openai(chat) => chat.check(chat.openai_protocol()),
            Kind::Anthropic(chat) => chat.check(Protocol::Anthropic),
            Kind::Http(http) => http.check(),
            Kind::Command(command) => command.check(),
            Kind::Python(_) => Ok(()),
        }
    }

    /// Refuses an arm's `params` that would replace the question or change the reply's format.
    pub fn check_params(&self, params: &Fields) -> Result<(), Diagnostic> {
        match &self.kind {
            Kind::Openai(chat) => chat.openai_protocol().check_params(params),
            Kind::Anthropic(_) => Protocol::Anthropic.check_params(params),
            Kind::Http(_) | Kind::Command(_) | Kind::Python(_) => Ok(()),
        }
    }

    /// Refuses a request that its `body` template cannot be filled from.
    pub fn check_request(&self, request: &Request) -> Result<(), Diagnostic> {
        match &self.kind {
            Kind::Http(http) => http.check_request(request),
            Kind::Openai(_) | Kind::Anthropic(_) | Kind::Command(_) | Kind::Python(_) => Ok(()),
        }
    }

    pub fn chat(&self) -> Option<&Chat> {
        match &self.kind {
            Kind::Openai(chat) | Kind::Anthropic(chat) => Some(chat),
            Kind::Http(_) | Kind::Command(_) | Kind::Python(_) => None,
        }
    }

    pub fn command(&self) -> Option<&Command> {
        match &self.kind {
            Kind::Command(command) => Some(command),
            Kind::Openai(_) | Kind::Anthropic(_) | Kind::Http(_) | Kind::Python(_) => None,
        }
    }

    /// Whether it is a bare model, and not an application that could run a tool itself.
    pub fn is_model_api(&self) -> bool {
        self.chat().is_some()
    }

    /// Whether it is a program that is started once, and then serves many calls.
    pub fn keeps_running(&self) -> bool {
        match &self.kind {
            Kind::Command(command) => command.worker,
            Kind::Python(_) => true,
            Kind::Openai(_) | Kind::Anthropic(_) | Kind::Http(_) => false,
        }
    }

    /// Whether its replies are text alone, with no tokens, cost or tool calls.
    pub fn gives_text_only(&self) -> bool {
        self.command().is_some_and(|command| command.output() == Output::Text)
    }

    /// Whether it is sent the prompt alone, with no system prompt, earlier turns, tools or attachments.
    pub fn reads_prompt_only(&self) -> bool {
        self.command().is_some_and(Command::reads_prompt_only)
    }

    /// Whether it is a service with a `body` of its own that does not read this field of the JSON request.
    pub fn body_leaves_out(&self, field: &str) -> bool {
        match &self.kind {
            Kind::Http(http) => http.leaves_out(field),
            Kind::Openai(_) | Kind::Anthropic(_) | Kind::Command(_) | Kind::Python(_) => false,
        }
    }

    /// The paths, from the root, that its `run` or `function` may name. A word of `run` need not be a file at all.
    pub fn named_files(&self) -> Vec<PathBuf> {
        match &self.kind {
            Kind::Command(command) => {
                let dir = command.dir.as_deref().unwrap_or(Path::new(""));
                command.run.iter().map(|word| dir.join(word)).collect()
            }
            Kind::Python(python) => vec![python.function.file.clone()],
            Kind::Openai(_) | Kind::Anthropic(_) | Kind::Http(_) => Vec::new(),
        }
    }

    /// All that the endpoint would learn from `request`. Two arms for which this is equal are the same arm.
    pub fn payload(&self, request: &Request) -> Result<Value, String> {
        match &self.kind {
            Kind::Openai(chat) => chat.openai_protocol().payload(chat, request),
            Kind::Anthropic(chat) => Protocol::Anthropic.payload(chat, request),
            Kind::Http(http) => http.body(request, Path::new("")),
            Kind::Command(_) if self.reads_prompt_only() => Ok(json!([request.prompt, request.switches])),
            Kind::Command(_) | Kind::Python(_) => Ok(json!(request)),
        }
    }

    /// What it is, for people, when an arm asks it for `model`. Variables stay unexpanded, as they may hold secrets.
    pub fn describe(&self, model: Option<&str>) -> String {
        // Only a model API is known to be the model that it is asked for.
        let asked_for = model.map(|model| format!(", asked for `{model}`")).unwrap_or_default();
        match &self.kind {
            Kind::Openai(chat) | Kind::Anthropic(chat) => {
                model.or(chat.model.as_deref()).unwrap_or(&chat.base_url).to_owned()
            }
            Kind::Http(http) => http.url.clone() + &asked_for,
            Kind::Command(command) => command.describe() + &asked_for,
            Kind::Python(python) => python.function.to_string() + &asked_for,
        }
    }
}
