//! A program as an endpoint: the request on its standard input, the reply on its standard output.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::launcher::{Launcher, working_folder};
use super::pool::{Role, WorkerKind};
use super::{claude, one_call};
use crate::diagnostic::Diagnostic;
use crate::endpoint::failure::Failure;
use crate::endpoint::{json, json_reply};
use crate::trial::{Cause, Reply};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Command {
    /// The program and its arguments. No shell reads them. `bench` means the running executable.
    pub run: Vec<String>,
    /// More environment variables.
    #[serde(default)]
    pub env: IndexMap<String, String>,
    /// The folder to run in; the root unless given.
    pub dir: Option<PathBuf>,
    /// `text` unless given. A worker always reads JSON.
    pub input: Option<Input>,
    /// `text` unless given. A worker always prints JSON.
    pub output: Option<Output>,
    /// Keeps the program running. It prints `{"ready": true}`, and then answers one line of JSON with another.
    #[serde(default)]
    pub worker: bool,
    #[serde(skip)]
    pub role: Role,
}

/// What the program reads on its standard input.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    /// The prompt alone.
    Text,
    /// The JSON request.
    Json,
}

/// What the program prints.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Output {
    /// The answer alone.
    Text,
    /// The JSON reply.
    Json,
    /// The result of `claude -p --output-format json`.
    Claude,
}

/// Programs that start the program named after them.
const WRAPPERS: [&str; 7] = ["sh", "bash", "zsh", "env", "timeout", "nice", "npx"];

impl Command {
    pub fn input(&self) -> Input {
        self.input
            .unwrap_or(if self.worker { Input::Json } else { Input::Text })
    }

    pub fn output(&self) -> Output {
        self.output
            .unwrap_or(if self.worker { Output::Json } else { Output::Text })
    }

    pub fn reads_prompt_only(&self) -> bool {
        self.input() == Input::Text
    }

    pub fn check(&self) -> Result<(), Diagnostic> {
        if self.run.first().is_none_or(String::is_empty) {
            let mistake = Diagnostic::new("`run` names no program", "write it as a list: [python3, agent.py]");
            return Err(mistake.under(["run"]));
        }
        if self.worker && self.input() != Input::Json {
            return Err(Diagnostic::new("a worker always reads JSON", "remove `input`").under(["input"]));
        }
        if self.worker && self.output() != Output::Json {
            return Err(Diagnostic::new("a worker always prints JSON", "remove `output`").under(["output"]));
        }
        Ok(())
    }

    /// Whether this is `claude` printing plain text, in which a spend-limit notice looks like an answer.
    pub fn is_claude_in_text_mode(&self) -> bool {
        let is_named = |word: &str, name: &str| Path::new(word).file_name().is_some_and(|file| file == name);
        let is_wrapped = WRAPPERS.iter().any(|wrapper| is_named(&self.run[0], wrapper));
        let candidates = if is_wrapped { &self.run[..] } else { &self.run[..1] };
        let mut words = candidates.iter().flat_map(|argument| argument.split_whitespace());
        self.output() == Output::Text && words.any(|word| is_named(word, "claude"))
    }

    pub(in crate::endpoint) fn describe(&self) -> String {
        match self.run.as_slice() {
            [bench, reference, name, ..] if bench == "bench" && reference == "reference" => {
                format!("the built-in rule-based {name}")
            }
            run => crate::words::shorten(&run.join(" "), 120),
        }
    }

    pub(in crate::endpoint) fn launcher(&self, root: &Path, switch_names: &[String]) -> Result<Launcher, Diagnostic> {
        let program = match self.run[0].as_str() {
            "bench" => std::env::current_exe().map_err(|error| Diagnostic::unreadable(Path::new("bench"), &error))?,
            program => program.into(),
        };
        Ok(Launcher {
            program,
            arguments: self.run[1..].iter().map(Into::into).collect(),
            dir: working_folder(root, self.dir.as_deref())?,
            env: self.env.clone(),
            switch_names: switch_names.to_vec(),
        })
    }

    pub(in crate::endpoint) fn worker_kind(&self) -> WorkerKind {
        WorkerKind::Users(self.role)
    }

    /// Runs `process` to its end on `input`. `wanted` are the fields of a JSON reply that the caller reads.
    pub(in crate::endpoint) async fn call(
        &self,
        process: tokio::process::Command,
        input: &[u8],
        wanted: &[&str],
    ) -> Result<Reply, Failure> {
        let ended = one_call::run(process, input).await?;
        let Ok(stdout) = String::from_utf8(ended.stdout) else {
            return Err(Failure::permanent(Cause::Malformed, "its output is not UTF-8"));
        };
        let exited_well = ended.status.success();
        // `claude` explains a failure in its result object.
        let has_failed = !exited_well && self.output() != Output::Claude;
        if has_failed || stdout.trim().is_empty() {
            let how = if exited_well {
                "no output".to_owned()
            } else {
                ended.status.to_string()
            };
            let stderr = ended.stderr.text();
            let said = [stderr.as_str(), stdout.trim()]
                .into_iter()
                .find(|text| !text.is_empty());
            let failure = Failure::permanent(Cause::Command, format!("{how}:"));
            return Err(failure.followed_by(said.unwrap_or("it printed nothing")));
        }
        match self.output() {
            Output::Text => Ok(Reply::from_text(&stdout)),
            Output::Claude => claude::read(exited_well, &stdout),
            Output::Json => {
                let not_json = |_| Failure::permanent(Cause::Malformed, format!("its output is not JSON: {stdout}"));
                json_reply::read(json::parse(&stdout).map_err(not_json)?, wanted)
            }
        }
    }
}
