//! Web addresses, and the `${VAR}`s that they and headers are filled from.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use reqwest::Url;
use sha2::{Digest, Sha256};

use crate::diagnostic::Diagnostic;

/// The names of the `${VAR}`s in a text.
pub fn variables(text: &str) -> impl Iterator<Item = &str> {
    text.split("${")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('}')?.0))
}

/// A variable's value. It is trimmed, since a key read from a file usually ends in a line break.
pub fn variable(name: &str) -> Result<String, Diagnostic> {
    let value = std::env::var(name).unwrap_or_default();
    if value.trim().is_empty() {
        return Err(Diagnostic::new(
            format!("the environment variable `{name}` is not set, or empty"),
            format!("set it: export {name}=..."),
        ));
    }
    Ok(value.trim().to_owned())
}

pub fn expand(text: &str) -> Result<String, Diagnostic> {
    let mut expanded = text.to_owned();
    for name in variables(text) {
        expanded = expanded.replace(&format!("${{{name}}}"), &variable(name)?);
    }
    Ok(expanded)
}

/// Checks an address, unless it has a variable, whose value may be set only when the plan is run.
pub fn check(written: &str) -> Result<(), Diagnostic> {
    if !written.contains("${") {
        resolve(written)?;
    }
    Ok(())
}

pub fn resolve(written: &str) -> Result<Url, Diagnostic> {
    match Url::parse(&expand(written)?) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => Err(Diagnostic::new(
            format!("`{written}` does not give a web address"),
            "start it with http:// or https://",
        )),
    }
}

/// A hash of where an address leads. Its query and password are left out, so that a key may be rotated.
pub fn digest(url: &Url) -> String {
    let origin = url.origin().ascii_serialization();
    let place = format!("{}@{origin}{}", url.username(), url.path());
    hex::encode(Sha256::digest(place))
}

/// What variables put in an address's path, query or password. Its host is no secret, and a reply may well name it.
pub fn secrets(written: &str) -> Vec<String> {
    let Ok(url) = resolve(written) else {
        return Vec::new();
    };
    let query_values = url.query().into_iter().flat_map(|query| query.split('&'));
    let query_values = query_values.filter_map(|pair| Some(pair.split_once('=')?.1));
    let mut found: Vec<String> = query_values
        .flat_map(|value| [value.to_owned(), decode(value)])
        .chain(credentials(&url))
        .filter(|value| !written.contains(value.as_str()))
        .collect();
    found.extend(variables_after_host(written));
    found
}

/// An address's password as it is written, as it is meant, and as the `Authorization: Basic` header carries it.
pub fn credentials(url: &Url) -> Vec<String> {
    let user = decode(url.username());
    let password = url.password().unwrap_or_default();
    let basic = BASE64_STANDARD.encode(format!("{user}:{}", decode(password)));
    if password.is_empty() {
        // Some services take a token in the place of the user's name.
        vec![user, basic]
    } else {
        vec![password.to_owned(), decode(password), basic]
    }
}

fn variables_after_host(written: &str) -> Vec<String> {
    let mut values = Vec::new();
    for (start, _) in written.match_indices("${") {
        let Some(value) = variables(&written[start..]).next().and_then(|name| variable(name).ok()) else {
            continue;
        };
        let before = expand(&written[..start]).unwrap_or_default();
        let Some((_, after_scheme)) = before.split_once("://") else {
            continue;
        };
        if after_scheme.contains(['/', '?']) || value.starts_with('/') {
            values.push(value.trim_matches('/').to_owned());
        }
    }
    values
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
