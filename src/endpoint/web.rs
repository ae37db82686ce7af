//! One JSON POST, shared by the `openai`, `anthropic` and `http` endpoints.

use std::error::Error;
use std::time::{Duration, SystemTime};

use hyper_util::client::proxy::matcher::Matcher;
use indexmap::IndexMap;
use reqwest::header::{ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, LOCATION};
use reqwest::{Response, StatusCode, Url};
use serde_json::Value;

use super::failure::{Failure, LARGEST_REPLY, Retry, read_failing_status};
use super::{address, json};
use crate::diagnostic::Diagnostic;
use crate::trial::{Cause, Reply};

/// Where to post, and with which headers.
pub struct Destination<'a> {
    pub url: Url,
    /// The address as the plan has it. Messages use this, because the real one may hold a key.
    pub written: &'a str,
    /// The headers that the API requires.
    pub protocol_headers: HeaderMap,
    /// The plan's `headers`, which may replace those.
    pub plan_headers: &'a IndexMap<String, String>,
}

pub struct Web {
    client: reqwest::Client,
    url: Url,
    written: String,
    /// The proxy that the environment sends this address through, without its password.
    proxy: Option<String>,
    pub address_digest: String,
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
    pub fn new(destination: Destination<'_>, connect_timeout: Duration) -> Result<Self, Diagnostic> {
        let mut headers = destination.protocol_headers;
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        for (name, written) in destination.plan_headers {
            let filled = address::expand(written).and_then(|value| header(name, &value));
            let (name, value) = filled.map_err(|e| e.under(["headers", name]))?;
            headers.insert(name, value);
        }
        // Without this header, HTTP lets a server compress its reply in any way that it likes.
        headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("identity"));

        let url = destination.url;
        let proxy = proxy_for(&url);
        let uses_tls = url.scheme() == "https" || proxy.as_ref().is_some_and(|proxy| proxy.starts_with("https:"));
        Ok(Self {
            client: build_client(headers, uses_tls, connect_timeout)?,
            address_digest: address::digest(&url),
            url,
            written: destination.written.to_owned(),
            proxy,
        })
    }

    /// Posts `body`, and gives the JSON of a successful response to `read`.
    pub async fn post(
        &self,
        body: Vec<u8>,
        read: impl FnOnce(Value) -> Result<Reply, Failure>,
    ) -> Result<Reply, Failure> {
        let sent = self.client.post(self.url.clone()).body(body).send().await;
        let mut response = sent.map_err(|error| self.connection_failure(error))?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.connection_failure(error))? {
            if bytes.len() + chunk.len() > LARGEST_REPLY {
                return Err(Failure::too_large());
            }
            bytes.extend_from_slice(&chunk);
        }
        let status = response.status();
        let result = if status.is_success() {
            parse(&bytes, response.headers()).and_then(read)
        } else if status.is_redirection() {
            return Err(redirected(&response));
        } else {
            read_failing_status(status.as_u16(), &String::from_utf8_lossy(&bytes))
        };
        result.map_err(|mut failure| {
            apply_retry_headers(&mut failure, response.headers());
            if status == StatusCode::NOT_FOUND && !self.written.contains("${") {
                failure = failure.followed_by(&format!("(posted to {})", self.url.path()));
            }
            failure
        })
    }

    /// Names the proxy in a failure, if there is one: the error may be the proxy's own.
    pub fn name_proxy(&self, failure: Failure) -> Failure {
        match &self.proxy {
            Some(proxy) => failure.followed_by(&format!("(through the proxy {proxy})")),
            None => failure,
        }
    }

    fn connection_failure(&self, error: reqwest::Error) -> Failure {
        let error = error.without_url();
        let detail = format!("{}: {}", self.written, root_cause(&error));
        match causes(&error).find_map(|cause| cause.downcast_ref::<rustls::Error>()) {
            Some(rustls::Error::InvalidCertificate(_)) => Failure::permanent(Cause::Connection, detail)
                .followed_by("(if your own CA signed it, name the CA's certificate in SSL_CERT_FILE)"),
            Some(rustls::Error::InvalidMessage(_)) => {
                Failure::transient(Cause::Connection, detail).followed_by("(if the server has no TLS, use http://)")
            }
            _ => Failure::transient(Cause::Connection, detail),
        }
    }
}

fn build_client(headers: HeaderMap, uses_tls: bool, connect_timeout: Duration) -> Result<reqwest::Client, Diagnostic> {
    // A second endpoint finds the provider installed already, which is no fault.
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds much faster than aws-lc"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("bench/", env!("CARGO_PKG_VERSION")))
        .default_headers(headers)
        .connect_timeout(connect_timeout)
        // A redirect would carry the key, and the question, to an address that the plan does not name.
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never());
    if !uses_tls {
        // Plain HTTP needs no certificates, and a slim container may have none.
        builder = builder.tls_certs_only([]);
    }
    builder.build().map_err(|error| {
        Diagnostic::new(
            format!("cannot set up HTTPS: {}", root_cause(&error)),
            "install the system's CA certificates, or name a bundle in SSL_CERT_FILE",
        )
    })
}

/// Asks the same matcher that reqwest uses. The address that it returns has no user or password.
fn proxy_for(url: &Url) -> Option<String> {
    let origin = url.origin().ascii_serialization().parse().ok()?;
    let proxy = Matcher::from_system().intercept(&origin)?;
    Some(proxy.uri().to_string().trim_end_matches('/').to_owned())
}

fn parse(bytes: &[u8], headers: &HeaderMap) -> Result<Value, Failure> {
    let Ok(text) = str::from_utf8(bytes) else {
        return Err(match header_text(headers, CONTENT_ENCODING.as_str()) {
            None | Some("identity") => Failure::transient(Cause::Malformed, "the body is not UTF-8"),
            Some(encoding) => Failure::permanent(
                Cause::Malformed,
                format!("the server compressed the body with `{encoding}`, though it was asked not to"),
            ),
        });
    };
    json::parse(text).map_err(|_| match text.trim() {
        "" => Failure::transient(Cause::Malformed, "the body is blank"),
        text => Failure::transient(Cause::Malformed, format!("the body is not JSON: {text}")),
    })
}

fn redirected(response: &Response) -> Failure {
    let status = response.status().as_u16();
    let target = header_text(response.headers(), LOCATION.as_str()).unwrap_or_default();
    let detail = format!("HTTP {status}: redirects are not followed; put the final address in the plan: {target}");
    Failure::permanent(Cause::Service, detail)
}

/// Applies what the response's headers say about trying again.
fn apply_retry_headers(failure: &mut Failure, headers: &HeaderMap) {
    let should_retry = header_text(headers, "x-should-retry");
    if should_retry == Some("false") {
        failure.retry = Retry::Never;
        return;
    }
    if should_retry == Some("true") && failure.void.cause != Cause::Money && !failure.is_transient() {
        failure.retry = Retry::WithBackoff;
    }
    if let Some(seconds) = stated_wait(headers) {
        failure.wait_as_told(seconds);
    }
}

/// The seconds that the server asks us to wait, in the order in which OpenAI's SDK looks for them.
fn stated_wait(headers: &HeaderMap) -> Option<f64> {
    if let Some(milliseconds) = header_text(headers, "retry-after-ms").and_then(|text| text.parse::<f64>().ok()) {
        return Some(milliseconds / 1000.0);
    }
    let retry_after = header_text(headers, "retry-after")?;
    if let Ok(seconds) = retry_after.parse() {
        return Some(seconds);
    }
    let date = httpdate::parse_http_date(retry_after).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default().as_secs_f64())
}

fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

/// An error and all that caused it. An `io::Error`'s `source` skips the error that it wraps, so that is unwrapped.
fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(Some(error as &(dyn Error + 'static)), |&error| {
        match error.downcast_ref::<std::io::Error>() {
            Some(wrapper) => wrapper.get_ref().map(|inner| inner as &(dyn Error + 'static)),
            None => error.source(),
        }
    })
}

/// reqwest's own message is only "error sending request".
fn root_cause(error: &reqwest::Error) -> String {
    causes(error).last().map(ToString::to_string).unwrap_or_default()
}
