//! An endpoint that is ready to be called: its variables expanded, its key read, its connections pooled.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::api::{Chat, Protocol};
use super::failure::{Attempt, Failure, Retry};
use super::http::Http;
use super::program::{Command, Job, Launcher, Role, Workers};
use super::secrets::Secrets;
use super::settings::{Endpoint, Kind};
use super::web::Web;
use crate::diagnostic::Diagnostic;
use crate::setting::{Pattern, Price, TimeSpan};
use crate::trial::{Attachment, Cause, Reply, Request};

const LONGEST_CONNECT: Duration = Duration::from_secs(30);

/// A `Retry-After` up to this long is always obeyed, as OpenAI's SDK does.
const USUAL_LONGEST_PAUSE: Duration = Duration::from_secs(120);

/// What all the endpoints of a run share.
pub struct ClientContext {
    pub root: PathBuf,
    pub secrets: Secrets,
    /// The names of the plan's switches.
    pub switches: Vec<String>,
    /// The time that a trial may take, if the plan limits it.
    pub per_item: Option<TimeSpan>,
}

/// What the caller expects of one attempt.
#[derive(Clone, Copy)]
pub struct Expected<'a> {
    /// The fields of a JSON reply that the caller reads. A reply must have one of them.
    pub fields: &'a [&'a str],
    /// Wall-clock time, because servers defeat read timeouts by sending padding.
    pub limit: Duration,
    pub price: Option<Price>,
}

/// Dropping it stops its workers.
pub struct Client {
    transport: Transport,
    root: PathBuf,
    void_if: Option<Pattern>,
    secrets: Secrets,
    wait: Duration,
    has_answered: AtomicBool,
}

enum Transport {
    Model(Protocol, Chat, Web),
    Service(Http, Web),
    Command(Command, Launcher),
    Workers(Workers),
}

impl Client {
    /// Starts no process and opens no connection: those wait for the first call.
    pub fn new(endpoint: &Endpoint, context: &ClientContext) -> Result<Self, Diagnostic> {
        let secrets = match &endpoint.kind {
            Kind::Command(command) => context.secrets.for_program(&command.env),
            Kind::Python(python) => context.secrets.for_program(&python.env),
            Kind::Openai(_) | Kind::Anthropic(_) | Kind::Http(_) => context.secrets.clone(),
        };
        let root = std::path::absolute(&context.root).map_err(|error| Diagnostic::unreadable(&context.root, &error))?;
        Ok(Self {
            transport: Transport::new(endpoint, context, &root)?,
            root,
            void_if: endpoint.void_if.clone(),
            secrets,
            wait: endpoint.wait.0,
            has_answered: AtomicBool::new(false),
        })
    }

    /// A hash of the real address, apart from its query and password. A program has none.
    pub fn address_digest(&self) -> Option<&str> {
        self.transport.web().map(|web| web.address_digest.as_str())
    }

    /// Makes one attempt.
    ///
    /// Secrets are struck from a failure at once. A reply is returned as it came, so that it can be scored, and must go
    /// through [`Self::redact`] before it is stored or sent on.
    pub async fn attempt(&self, request: &Request, expected: Expected<'_>) -> Attempt {
        let Attempt { result, seconds } = match self.body(request) {
            Ok(body) => self.send(body, request, expected).await,
            Err(failure) => Attempt::not_made(failure),
        };
        let result = match result.and_then(|reply| self.accept(reply)) {
            Ok(mut reply) => {
                self.has_answered.store(true, Ordering::Relaxed);
                self.set_cost(&mut reply, expected.price);
                Ok(reply)
            }
            Err(failure) => Err(self.make_storable(failure, expected.price)),
        };
        Attempt { result, seconds }
    }

    /// Strikes secrets from a reply, and marks it as `redacted` if it had any.
    pub fn redact(&self, reply: &mut Reply) {
        self.secrets.redact_reply(reply);
    }

    /// The bytes to send. Attachments are read only now, so that no more are in memory than there are calls in flight.
    fn body(&self, request: &Request) -> Result<Vec<u8>, Failure> {
        match &self.transport {
            Transport::Model(protocol, chat, _) => {
                let encode = |attachment: &Attachment| Ok(BASE64_STANDARD.encode(self.read_attachment(attachment)?));
                Ok(to_json(&protocol.body(chat, request, &encode)?))
            }
            Transport::Service(http, _) => {
                self.check_attachments(request)?;
                let body = http
                    .body(request, &self.root)
                    .map_err(|error| Failure::permanent(Cause::Malformed, format!("its `body` template: {error}")))?;
                Ok(to_json(&body))
            }
            Transport::Command(command, _) if command.reads_prompt_only() => Ok(request.prompt.clone().into_bytes()),
            Transport::Workers(workers) if workers.role() == Role::Scoring => Ok(request.prompt.clone().into_bytes()),
            Transport::Command(..) | Transport::Workers(_) => {
                self.check_attachments(request)?;
                Ok(to_json(&request.as_json(&self.root)))
            }
        }
    }

    fn read_attachment(&self, attachment: &Attachment) -> Result<Vec<u8>, Failure> {
        attachment.read(&self.root).map_err(|error| {
            let detail = format!("cannot send the attachment `{}`: {error}", attachment.path);
            Failure::permanent(Cause::Template, detail)
        })
    }

    /// An application opens the files itself, so they are checked against their sealed hashes just before it does.
    fn check_attachments(&self, request: &Request) -> Result<(), Failure> {
        for attachment in request.attachments() {
            self.read_attachment(attachment)?;
        }
        Ok(())
    }

    async fn send(&self, body: Vec<u8>, request: &Request, expected: Expected<'_>) -> Attempt {
        let Expected { fields, limit, .. } = expected;
        match &self.transport {
            Transport::Model(protocol, _, web) => {
                let post = web.post(body, |reply| protocol.read(&reply));
                within(limit, Retry::WithBackoff, post).await
            }
            Transport::Service(http, web) => {
                let post = web.post(body, |reply| http.read(reply, fields));
                within(limit, Retry::WithBackoff, post).await
            }
            Transport::Command(command, launcher) => {
                let run = command.call(launcher.command(&request.switches), &body, fields);
                within(limit, Retry::Never, run).await
            }
            Transport::Workers(workers) => {
                let job = Job {
                    json: &body,
                    fields,
                    limit,
                };
                workers.ask(request, job).await
            }
        }
    }

    /// Refuses a reply that could not be stored, or that the plan's `void_if` matches.
    fn accept(&self, reply: Reply) -> Result<Reply, Failure> {
        if let Err(problem) = reply.check_depth() {
            return Err(Failure::permanent(Cause::Malformed, format!("it {problem}")));
        }
        match &self.void_if {
            Some(Pattern(pattern)) if pattern.is_match(&reply.text) => {
                Err(Failure::permanent(Cause::VoidIf, &reply.text).keeping(reply))
            }
            _ => Ok(reply),
        }
    }

    /// A plan's `price` overrides what a model API says that it charged. An application's own figure overrides the
    /// price, since it may have called several models.
    pub fn set_cost(&self, reply: &mut Reply, price: Option<Price>) {
        let priced = price.zip(reply.usage).map(|(price, usage)| price.of(usage));
        reply.usd = match self.transport {
            Transport::Model(..) => priced.or(reply.usd),
            Transport::Service(..) | Transport::Command(..) | Transport::Workers(_) => reply.usd.or(priced),
        };
    }

    /// Completes a failure's message and cost, and takes out what must not reach the journal.
    fn make_storable(&self, mut failure: Failure, price: Option<Price>) -> Failure {
        failure = self.refuse_long_pause(failure);
        if let Some(web) = self.transport.web() {
            failure = web.name_proxy(failure);
        }
        failure.reply.take_if(|reply| reply.check_depth().is_err());
        if let Some(reply) = &mut failure.reply {
            self.set_cost(reply, price);
            self.redact(reply);
        }
        failure.tidy(|text| {
            self.secrets.redact(text);
        });
        failure
    }

    /// An endpoint that has answered may pause the run for as long as `wait`. One that never has should fail soon.
    fn refuse_long_pause(&self, mut failure: Failure) -> Failure {
        let Retry::After(pause) = failure.retry else {
            return failure;
        };
        let longest = if self.has_answered.load(Ordering::Relaxed) {
            self.wait.max(USUAL_LONGEST_PAUSE)
        } else {
            USUAL_LONGEST_PAUSE
        };
        if pause <= longest {
            return failure;
        }
        failure.retry = Retry::Never;
        failure.followed_by(&format!(
            "(its Retry-After of {} s is past the limit of {} s)",
            pause.as_secs(),
            longest.as_secs()
        ))
    }
}

impl Transport {
    fn new(endpoint: &Endpoint, context: &ClientContext, root: &Path) -> Result<Self, Diagnostic> {
        // Shorter than any limit on the call, so that a server which cannot be reached is never taken for a slow one.
        let connect_timeout = match context.per_item {
            Some(limit) => limit.0.mul_f64(0.9).min(LONGEST_CONNECT),
            None => LONGEST_CONNECT,
        };
        let model = |protocol: Protocol, chat: &Chat| {
            let web = Web::new(chat.destination(protocol)?, connect_timeout)?;
            Ok(Self::Model(protocol, chat.clone(), web))
        };
        let workers = |launcher, kind| Self::Workers(Workers::new(launcher, kind, endpoint.timeout));
        match &endpoint.kind {
            Kind::Openai(chat) => model(chat.openai_protocol(), chat),
            Kind::Anthropic(chat) => model(Protocol::Anthropic, chat),
            Kind::Http(http) => {
                let web = Web::new(http.destination()?, connect_timeout)?;
                Ok(Self::Service(http.clone(), web))
            }
            Kind::Command(command) => {
                let launcher = command.launcher(root, &context.switches)?;
                if command.worker {
                    Ok(workers(launcher, command.worker_kind()))
                } else {
                    Ok(Self::Command(command.clone(), launcher))
                }
            }
            Kind::Python(python) => Ok(workers(python.launcher(root, &context.switches)?, python.worker_kind())),
        }
    }

    fn web(&self) -> Option<&Web> {
        match self {
            Self::Model(_, _, web) | Self::Service(_, web) => Some(web),
            Self::Command(..) | Self::Workers(_) => None,
        }
    }
}

/// Times an exchange, and gives up on it at `limit`.
async fn within(limit: Duration, on_timeout: Retry, exchange: impl Future<Output = Result<Reply, Failure>>) -> Attempt {
    let began = Instant::now();
    let result = tokio::time::timeout(limit, exchange).await.unwrap_or_else(|_| {
        let mut failure = Failure::permanent(Cause::Timeout, format!("no reply within {}", TimeSpan(limit)));
        failure.retry = on_timeout;
        Err(failure)
    });
    Attempt::since(began, result)
}

fn to_json(body: &impl serde::Serialize) -> Vec<u8> {
    serde_json::to_vec(body).expect("a request has only text keys")
}
