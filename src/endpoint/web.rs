//! One JSON POST, shared by the `openai`, `anthropic` and `http` endpoints.

use std::error::Error;
use std::time::{Duration, SystemTime};

use indexmap::IndexMap;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, LOCATION};
use reqwest::{StatusCode, Url};
use serde::Serialize;
use serde_json::Value;

use super::client::LARGEST_REPLY;
use super::secrets::expand;
use super::{Failure, Retry, Secrets};
use crate::diagnostic::Diagnostic;
use crate::trial::{Cause, Reply};

const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub struct Web {
    client: reqwest::Client,
    url: Url,
    /// The address as the plan has it, for messages.
    written: String,
}

/// Checks an address that has no variable in it.
pub fn check_url(written: &str) -> Result<(), Diagnostic> {
    if written.contains("${") {
        Ok(())
    } else {
        url(written).map(drop)
    }
}

pub fn url(written: &str) -> Result<Url, Diagnostic> {
    Url::parse(&expand(written)?)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| {
            Diagnostic::new(
                format!("`{written}` does not give a web address"),
                "start it with http:// or https://",
            )
        })
}

pub fn header(name: &str, value: &str) -> Result<(HeaderName, HeaderValue), Diagnostic> {
    let invalid = |part| {
        Diagnostic::new(
            format!("the {part} of the header `{name}` is not valid"),
            "use one line of ASCII text",
        )
    };
    let mut value = HeaderValue::from_str(value).map_err(|_| invalid("value"))?;
    value.set_sensitive(true);
    Ok((name.parse().map_err(|_| invalid("name"))?, value))
}

impl Web {
    /// `own` are the protocol's headers, which the plan's `headers` may replace. `connect_timeout` limits connecting.
    pub fn new(
        url: Url,
        written: &str,
        mut own: HeaderMap,
        headers: &IndexMap<String, String>,
        connect_timeout: Duration,
    ) -> Result<Self, Diagnostic> {
        own.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        for (name, value) in headers {
            let (name, value) = expand(value)
                .and_then(|value| header(name, &value))
                .map_err(|e| e.under(["headers", name]))?;
            own.insert(name, value);
        }
        // A second endpoint finds the provider installed already, which is no fault.
        #[expect(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but builds much faster than aws-lc"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = reqwest::Client::builder()
            .user_agent(concat!("bench/", env!("CARGO_PKG_VERSION")))
            .default_headers(own)
            .connect_timeout(connect_timeout)
            // A redirect would carry the key, and the question, to an address that the plan does not name.
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never());
        let via_tls_proxy = ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"]
            .iter()
            .any(|name| std::env::var(name).is_ok_and(|proxy| proxy.starts_with("https:")));
        if url.scheme() == "http" && !via_tls_proxy {
            // Plain HTTP needs no certificates, and a slim container may have none.
            builder = builder.tls_certs_only([]);
        }
        let client = builder.build().map_err(|error| {
            Diagnostic::new(
                format!("cannot set up HTTPS: {}", causes(&error)),
                "install the system's CA certificates, or name a bundle in SSL_CERT_FILE",
            )
        })?;
        Ok(Self {
            client,
            url,
            written: written.to_owned(),
        })
    }

    pub async fn post(
        &self,
        body: &impl Serialize,
        secrets: &Secrets,
        read: impl FnOnce(Value) -> Result<Reply, Failure>,
    ) -> Result<Reply, Failure> {
        let lost = |error: reqwest::Error| {
            Failure::transient(
                Cause::Connection,
                secrets.redact(format!("{}: {}", self.written, causes(&error.without_url()))),
            )
        };
        let body = serde_json::to_vec(body).expect("a request has only text keys");
        let mut response = self
            .client
            .post(self.url.clone())
            .body(body)
            .send()
            .await
            .map_err(lost)?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(lost)? {
            if bytes.len() + chunk.len() > LARGEST_REPLY {
                return Err(Failure::too_large());
            }
            bytes.extend_from_slice(&chunk);
        }
        let status = response.status();
        if status.is_redirection() {
            let target = response
                .headers()
                .get(LOCATION)
                .and_then(|to| to.to_str().ok())
                .unwrap_or_default();
            let detail = format!(
                "HTTP {}: redirects are not followed; put the final address in the plan: {target}",
                status.as_u16()
            );
            return Err(Failure::permanent(Cause::Service, secrets.redact(detail)));
        }
        let result = if status.is_success() {
            parse(bytes, secrets).and_then(read)
        } else {
            Err(Failure::from_status(
                status.as_u16(),
                &secrets.redact(String::from_utf8_lossy(&bytes).into_owned()),
            ))
        };
        result.map_err(|mut failure| {
            if status == StatusCode::NOT_FOUND && !self.written.contains("${") {
                failure.void.detail += &format!(" (posted to {})", self.url.path());
            }
            apply_retry_headers(failure, response.headers())
        })
    }
}

fn parse(bytes: Vec<u8>, secrets: &Secrets) -> Result<Value, Failure> {
    let text = String::from_utf8(bytes).map_err(|_| Failure::transient(Cause::Malformed, "the body is not UTF-8"))?;
    let text = secrets.redact(text);
    serde_json::from_str(&text).map_err(|_| match text.trim() {
        "" => Failure::transient(Cause::Malformed, "the body is blank"),
        text => Failure::transient(Cause::Malformed, format!("the body is not JSON: {text}")),
    })
}

/// Applies what the response's headers say about trying again.
fn apply_retry_headers(mut failure: Failure, headers: &HeaderMap) -> Failure {
    let text = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    match text("x-should-retry") {
        Some("true") if failure.void.cause != Cause::Money => failure.retry = Retry::WithBackoff,
        Some("false") => failure.retry = Retry::Never,
        _ => {}
    }
    let number = |name| text(name)?.parse::<f64>().ok();
    let date = || {
        httpdate::parse_http_date(text("retry-after")?)
            .ok()?
            .duration_since(SystemTime::now())
            .ok()
    };
    let seconds = number("retry-after-ms")
        .map(|ms| ms / 1000.0)
        .or_else(|| number("retry-after"));
    match seconds.or_else(|| Some(date()?.as_secs_f64())) {
        _ if failure.retry == Retry::Never => {}
        Some(seconds) if seconds > LONGEST_WAIT.as_secs_f64() => {
            failure.retry = Retry::Never;
            failure.void.detail += &format!(" (its Retry-After of {seconds:.0} s is past the limit of 120 s)");
        }
        Some(seconds) if seconds > 0.0 => failure.retry = Retry::After(Duration::from_secs_f64(seconds)),
        _ => {}
    }
    failure
}

/// reqwest's own message is only "error sending request"; the cause is at the end of its chain.
fn causes(error: &reqwest::Error) -> String {
    let chain = std::iter::successors(Some(error as &dyn Error), |&error| error.source());
    let cause = chain.last().map(ToString::to_string).unwrap_or_default();
    if cause.contains("UnknownIssuer") {
        cause + " (SSL_CERT_FILE can name your CA's certificate)"
    } else {
        cause
    }
}
