//! An endpoint that is ready to be called: its variables expanded, its key read, its connections pooled.

use std::path::PathBuf;
use std::time::Duration;

use super::command::Program;
use super::web::Web;
use super::{Chat, Endpoint, Failure, Http, Kind, Secrets, anthropic, openai};
use crate::diagnostic::Diagnostic;
use crate::setting::{Pattern, TimeSpan};
use crate::trial::{Cause, Reply, Request};

pub const LARGEST_REPLY: usize = 16 << 20;
const LONGEST_CONNECT: Duration = Duration::from_secs(30);

/// What all the endpoints of a run share.
pub struct ClientContext {
    pub root: PathBuf,
    pub secrets: Secrets,
    /// The names of the plan's switches.
    pub switches: Vec<String>,
    /// The time that a trial may take, if the plan limits it.
    pub per_item: Option<TimeSpan>,
}

pub struct Client {
    line: Transport,
    void_if: Option<Pattern>,
    secrets: Secrets,
}

enum Transport {
    Openai(Chat, Web),
    Anthropic(Chat, Web),
    Http(Http, Web),
    Command(Program),
}

impl Client {
    pub fn new(endpoint: &Endpoint, context: &ClientContext) -> Result<Self, Diagnostic> {
        // Shorter than any limit on the call, so that a server which cannot be reached is never taken for a slow one.
        let connect_timeout = context
            .per_item
            .map_or(LONGEST_CONNECT, |limit| limit.0.mul_f64(0.9))
            .min(LONGEST_CONNECT);
        let line = match &endpoint.kind {
            Kind::Openai(chat) => Transport::Openai(chat.clone(), openai::connect(chat, connect_timeout)?),
            Kind::Anthropic(chat) => Transport::Anthropic(chat.clone(), anthropic::connect(chat, connect_timeout)?),
            Kind::Http(http) => Transport::Http(http.clone(), http.connect(connect_timeout)?),
            Kind::Command(command) => Transport::Command(command.connect(context)?),
        };
        Ok(Self {
            line,
            void_if: endpoint.void_if.clone(),
            secrets: context.secrets.clone(),
        })
    }

    /// Makes one attempt. `wanted` are the fields of a JSON reply that the caller reads.
    ///
    /// `limit` is wall-clock time, because servers defeat read timeouts by sending padding.
    pub async fn call(&self, request: &Request, wanted: &[&str], limit: Duration) -> Result<Reply, Failure> {
        let Ok(reply) = tokio::time::timeout(limit, self.exchange(request, wanted)).await else {
            let failure = if matches!(self.line, Transport::Command(_)) {
                Failure::permanent
            } else {
                Failure::transient
            };
            return Err(failure(Cause::Timeout, format!("no reply within {}", TimeSpan(limit))));
        };
        let stored = reply.as_ref().map_or_else(|failure| failure.reply.as_deref(), Some);
        stored
            .map_or(Ok(()), Reply::check_depth)
            .map_err(|problem| Failure::permanent(Cause::Malformed, format!("it {problem}")))?;
        match (reply?, &self.void_if) {
            (reply, Some(Pattern(pattern))) if pattern.is_match(&reply.text) => {
                Err(Failure::permanent(Cause::VoidIf, &reply.text).keeping(reply))
            }
            (reply, _) => Ok(reply),
        }
    }

    async fn exchange(&self, request: &Request, wanted: &[&str]) -> Result<Reply, Failure> {
        let secrets = &self.secrets;
        match &self.line {
            Transport::Openai(chat, web) => {
                web.post(&openai::body(chat, request), secrets, |body| openai::read(&body))
                    .await
            }
            Transport::Anthropic(chat, web) => {
                web.post(&anthropic::body(chat, request), secrets, |body| anthropic::read(&body))
                    .await
            }
            Transport::Http(http, web) => {
                let body = http
                    .body(request)
                    .map_err(|error| Failure::permanent(Cause::Malformed, format!("its `body` template: {error}")))?;
                web.post(&body, secrets, |body| http.read(body, wanted)).await
            }
            Transport::Command(program) => program.call(request, wanted, secrets).await,
        }
    }
}
