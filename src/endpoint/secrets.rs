//! Reads keys and `${VAR}`s from the environment, and strikes them from whatever comes back.

use std::borrow::Cow;

use regex::Regex;

use super::{Endpoint, Kind, web};
use crate::diagnostic::Diagnostic;

/// A shorter key is taken for a local server's dummy, such as `ollama`, which a reply may well contain.
const SHORTEST: usize = 12;

#[derive(Clone, Debug, Default)]
pub struct Secrets(Vec<Regex>);

impl Secrets {
    /// The secrets of all `endpoints`: a command inherits them, and could print another's key.
    pub fn of<'a>(endpoints: impl IntoIterator<Item = &'a Endpoint>) -> Self {
        let mut values = Vec::new();
        for endpoint in endpoints {
            let (key, headers, url) = match &endpoint.kind {
                Kind::Openai(chat) | Kind::Anthropic(chat) => {
                    (chat.api_key_env.as_deref(), &chat.headers, &chat.base_url)
                }
                Kind::Http(http) => (None, &http.headers, &http.url),
                Kind::Command(_) => continue,
            };
            let names = key
                .into_iter()
                .chain(headers.values().flat_map(|value| variables(value)));
            values.extend(names.filter_map(|name| variable(name).ok()).chain(in_address(url)));
        }
        Self::new(values.into_iter())
    }

    fn new(values: impl Iterator<Item = String>) -> Self {
        // A variable may hold `Bearer KEY`, of which a server echoes only the key.
        let mut values: Vec<String> = values
            .flat_map(|value| [value.rsplit(' ').next().unwrap_or_default().to_owned(), value])
            .collect();
        values.retain(|value| value.chars().count() >= SHORTEST);
        values.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        values.dedup();
        Self(
            values
                .iter()
                .filter_map(|value| Regex::new(&value.chars().map(spellings).collect::<String>()).ok())
                .collect(),
        )
    }

    pub fn redact(&self, mut text: String) -> String {
        for secret in &self.0 {
            if let Cow::Owned(struck) = secret.replace_all(&text, "[secret]") {
                text = struck;
            }
        }
        text
    }
}

/// What variables put in an address's query or password. The rest of it is no secret, and a reply may well hold it.
fn in_address(written: &str) -> Vec<String> {
    let Ok(url) = web::url(written) else { return Vec::new() };
    let values = url
        .query()
        .into_iter()
        .flat_map(|query| query.split('&'))
        .filter_map(|pair| Some(pair.split_once('=')?.1));
    values
        .chain(url.password())
        .filter(|value| !written.contains(value))
        .map(str::to_owned)
        .collect()
}

/// A character as it is, and as JSON or a URL may escape it.
fn spellings(c: char) -> String {
    let (plain, code) = (regex::escape(&c.to_string()), u32::from(c));
    let escaped = if matches!(c, '/' | '"' | '\\') { r"\\?" } else { "" };
    format!(r"(?:{escaped}{plain}|(?i-u:\\u{code:04x}|%{code:02x}))")
}

fn variables(text: &str) -> impl Iterator<Item = &str> {
    text.split("${")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('}')?.0))
}

pub fn expand(text: &str) -> Result<String, Diagnostic> {
    variables(text).try_fold(text.to_owned(), |text, name| {
        Ok(text.replace(&format!("${{{name}}}"), &variable(name)?))
    })
}

/// Trimmed, since a key read from a file usually ends in a line break.
pub fn variable(name: &str) -> Result<String, Diagnostic> {
    let value = std::env::var(name).map(|value| value.trim().to_owned());
    value.ok().filter(|value| !value.is_empty()).ok_or_else(|| {
        Diagnostic::new(
            format!("the environment variable `{name}` is not set, or empty"),
            format!("set it: export {name}=..."),
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_struck_however_it_is_escaped_and_a_dummy_is_left() {
        let secrets = Secrets::new(["Bearer ab/cd+ef0123456789".to_owned(), "ollama".to_owned()].into_iter());
        let echoed = r"ab/cd+ef0123456789 ab\/cd\u002Bef0123456789 ab%2Fcd%2bef0123456789 ollama";
        assert_eq!(secrets.redact(echoed.to_owned()), "[secret] [secret] [secret] ollama");
    }
}
