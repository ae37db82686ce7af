//! A program as an endpoint: the request on its standard input, the reply on its standard output.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::client::ClientContext;
use super::{Failure, Secrets, claude, json_reply, process};
use crate::diagnostic::Diagnostic;
use crate::trial::{Cause, Reply, Request};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Command {
    /// The program and its arguments. No shell reads them. `bench` means the running executable.
    pub run: Vec<String>,
    /// More environment variables.
    #[serde(default)]
    pub env: IndexMap<String, String>,
    /// The folder to run in; the root unless given.
    pub dir: Option<PathBuf>,
    #[serde(default)]
    pub input: Input,
    #[serde(default)]
    pub output: Output,
}

/// What the program reads on its standard input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    /// The prompt alone.
    #[default]
    Text,
    /// The JSON request.
    Json,
}

/// What the program prints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Output {
    /// The answer alone.
    #[default]
    Text,
    /// The JSON reply.
    Json,
    /// The result of `claude -p --output-format json`.
    Claude,
}

/// A command whose program and folder have been found.
pub struct Program {
    command: Command,
    path: PathBuf,
    dir: PathBuf,
    switches: Vec<String>,
}

impl Command {
    pub fn check(&self) -> Result<(), Diagnostic> {
        if self.run.first().is_none_or(String::is_empty) {
            return Err(
                Diagnostic::new("`run` names no program", "write it as a list: [python3, agent.py]").under(["run"]),
            );
        }
        Ok(())
    }

    /// Whether this is `claude` printing plain text, in which a spend-limit notice looks like an answer.
    pub fn is_claude_in_text_mode(&self) -> bool {
        let named = |word: &str, names: &[&str]| {
            Path::new(word)
                .file_name()
                .is_some_and(|name| names.iter().any(|n| name == *n))
        };
        let wrapped = named(&self.run[0], &["sh", "bash", "zsh", "env", "timeout", "nice", "npx"]);
        let mut words = self
            .run
            .iter()
            .take(if wrapped { usize::MAX } else { 1 })
            .flat_map(|word| word.split_whitespace());
        self.output == Output::Text && words.any(|word| named(word, &["claude"]))
    }

    pub(super) fn describe(&self) -> String {
        match self.run.as_slice() {
            [bench, reference, name, ..] if bench == "bench" && reference == "reference" => {
                format!("the built-in rule-based {name}")
            }
            run => crate::words::shorten(&run.join(" "), 120),
        }
    }

    pub(super) fn stdin(&self, request: &Request) -> String {
        match self.input {
            Input::Text => request.prompt.clone(),
            Input::Json => serde_json::to_string(request).expect("a request has only text keys"),
        }
    }

    pub(super) fn connect(&self, context: &ClientContext) -> Result<Program, Diagnostic> {
        let dir = context.root.join(self.dir.as_deref().unwrap_or(Path::new(".")));
        if !dir.is_dir() {
            return Err(
                Diagnostic::new("this folder does not exist", "give a folder relative to the root").under(["dir"]),
            );
        }
        let path = match self.run[0].as_str() {
            "bench" => std::env::current_exe().map_err(|error| Diagnostic::unreadable(Path::new("bench"), &error))?,
            program => program.into(),
        };
        Ok(Program {
            command: self.clone(),
            path,
            dir,
            switches: context.switches.clone(),
        })
    }
}

impl Program {
    pub async fn call(&self, request: &Request, wanted: &[&str], secrets: &Secrets) -> Result<Reply, Failure> {
        let mut child = tokio::process::Command::new(&self.path);
        child.args(&self.command.run[1..]).current_dir(&self.dir);
        // A judge gets no switches, not even those that happen to be set in the caller's shell.
        for name in &self.switches {
            child.env_remove(name);
        }
        child
            .envs(&self.command.env)
            .envs(request.switches.iter().map(|(name, value)| (name, value.env())));
        let ended = process::run(child, self.command.stdin(request).as_bytes()).await?;
        let stdout = String::from_utf8(ended.stdout).map(|text| secrets.redact(text));
        let stdout = stdout.map_err(|_| Failure::permanent(Cause::Malformed, "its output is not UTF-8"))?;
        if stdout.trim().is_empty() || !ended.status.success() && self.command.output != Output::Claude {
            let stderr = secrets.redact(String::from_utf8_lossy(&ended.stderr).into_owned());
            let said = [stderr.trim(), stdout.trim()]
                .into_iter()
                .find(|text| !text.is_empty())
                .unwrap_or("it printed nothing");
            // A traceback's last lines say the most.
            let said = &said[said.floor_char_boundary(said.len().saturating_sub(400))..];
            let ending = if ended.status.success() {
                "no output".to_owned()
            } else {
                ended.status.to_string()
            };
            return Err(Failure::permanent(Cause::Command, format!("{ending}: {said}")));
        }
        match self.command.output {
            Output::Text => Ok(Reply::from_text(&stdout)),
            Output::Claude => claude::read(ended.status.success(), &stdout),
            Output::Json => match serde_json::from_str(&stdout) {
                Ok(body) => json_reply::read(body, wanted),
                Err(_) => Err(Failure::permanent(
                    Cause::Malformed,
                    format!("its output is not JSON: {stdout}"),
                )),
            },
        }
    }
}
