//! Finds the keys that a run holds, and strikes them from whatever comes back.

use std::borrow::Cow;
use std::cmp::Reverse;

use indexmap::IndexMap;
use regex::Regex;
use reqwest::Url;
use serde_json::Value;

use super::address;
use super::settings::{Endpoint, Kind};
use crate::trial::{Fields, Reply};

/// A shorter key is taken for a local server's dummy, such as `ollama`, which a reply may well contain.
const SHORTEST: usize = 12;

/// A longer value, such as a whole private key, is struck only as it is written: its pattern would be too large.
const LONGEST_PATTERN: usize = 4096;

const STRUCK: &str = "[secret]";

const PROXY_VARIABLES: [&str; 3] = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"];

/// Longest first, so that a secret which contains another is struck whole.
#[derive(Clone, Debug, Default)]
pub struct Secrets(Vec<Secret>);

#[derive(Clone, Debug)]
struct Secret {
    value: String,
    /// Matches the value however JSON or a URL has escaped it.
    pattern: Option<Regex>,
}

impl Secrets {
    /// The secrets of all `endpoints` together: a program inherits them all, and could print another's key.
    pub fn of<'a>(endpoints: impl IntoIterator<Item = &'a Endpoint>) -> Self {
        let mut values = proxy_credentials();
        for endpoint in endpoints {
            match &endpoint.kind {
                Kind::Openai(chat) | Kind::Anthropic(chat) => {
                    values.extend(chat.api_key_env.iter().filter_map(|name| address::variable(name).ok()));
                    values.extend(header_variables(&chat.headers));
                    values.extend(address::secrets(&chat.base_url));
                }
                Kind::Http(http) => {
                    values.extend(header_variables(&http.headers));
                    values.extend(address::secrets(&http.url));
                }
                Kind::Command(_) | Kind::Python(_) => {}
            }
        }
        Self::default().and(values)
    }

    /// These, and the keys in the environment of a program that is also given `own_env`.
    pub(super) fn for_program(&self, own_env: &IndexMap<String, String>) -> Self {
        let inherited = std::env::vars_os().map(|(name, value)| {
            (
                name.to_string_lossy().into_owned(),
                value.to_string_lossy().into_owned(),
            )
        });
        let keys = inherited
            .chain(own_env.clone())
            .filter(|(name, _)| names_a_secret(name));
        self.clone().and(keys.map(|(_, value)| value.trim().to_owned()))
    }

    fn and(mut self, values: impl IntoIterator<Item = String>) -> Self {
        for value in values {
            // A variable may hold `Bearer KEY`, of which a server echoes only the key.
            let last_word = value.rsplit(' ').next().unwrap_or_default();
            for form in [last_word, value.as_str()] {
                if form.chars().count() >= SHORTEST && self.0.iter().all(|known| known.value != form) {
                    self.0.push(Secret::new(form));
                }
            }
        }
        self.0.sort_by_key(|secret| Reverse(secret.value.len()));
        self
    }

    /// Strikes every secret from `text`, and says whether there was one.
    pub(super) fn redact(&self, text: &mut String) -> bool {
        let mut is_altered = false;
        for secret in &self.0 {
            if let Some(struck) = secret.struck_from(text) {
                *text = struck;
                is_altered = true;
            }
        }
        is_altered
    }

    pub(super) fn redact_reply(&self, reply: &mut Reply) {
        if self.0.is_empty() {
            return;
        }
        let mut is_altered = self.redact(&mut reply.text);
        is_altered |= self.redact(&mut reply.reasoning);
        is_altered |= self.redact_fields(&mut reply.fields);
        if let Some(model) = &mut reply.model {
            is_altered |= self.redact(model);
        }
        for call in reply.tool_calls.iter_mut().flatten() {
            is_altered |= self.redact(&mut call.name);
            is_altered |= self.redact_value(&mut call.arguments);
        }
        reply.redacted |= is_altered;
    }

    fn redact_value(&self, value: &mut Value) -> bool {
        match value {
            Value::String(text) => self.redact(text),
            Value::Object(fields) => self.redact_fields(fields),
            Value::Array(entries) => {
                let mut is_altered = false;
                for entry in entries {
                    is_altered |= self.redact_value(entry);
                }
                is_altered
            }
            Value::Number(number) => {
                let mut digits = number.to_string();
                let is_altered = self.redact(&mut digits);
                if is_altered {
                    *value = Value::String(digits);
                }
                is_altered
            }
            Value::Null | Value::Bool(_) => false,
        }
    }

    fn redact_fields(&self, fields: &mut Fields) -> bool {
        let mut is_altered = false;
        for (mut name, mut value) in std::mem::take(fields) {
            is_altered |= self.redact(&mut name);
            is_altered |= self.redact_value(&mut value);
            fields.insert(name, value);
        }
        is_altered
    }
}

impl Secret {
    fn new(value: &str) -> Self {
        let pattern = if value.len() <= LONGEST_PATTERN {
            Regex::new(&value.chars().map(spellings).collect::<String>()).ok()
        } else {
            None
        };
        let value = value.to_owned();
        Self { value, pattern }
    }

    /// The text without this secret, if it has it.
    fn struck_from(&self, text: &str) -> Option<String> {
        match &self.pattern {
            Some(pattern) => match pattern.replace_all(text, STRUCK) {
                Cow::Owned(struck) => Some(struck),
                Cow::Borrowed(_) => None,
            },
            None => text.contains(&self.value).then(|| text.replace(&self.value, STRUCK)),
        }
    }
}

/// Whether a variable or header of this name is likely to hold a secret.
pub fn names_a_secret(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    ["KEY", "TOKEN", "SECRET", "PASSWORD"]
        .iter()
        .any(|word| name.contains(word))
}

fn header_variables(headers: &IndexMap<String, String>) -> impl Iterator<Item = String> {
    let names = headers.values().flat_map(|value| address::variables(value));
    names.filter_map(|name| address::variable(name).ok())
}

fn proxy_credentials() -> Vec<String> {
    let names = PROXY_VARIABLES
        .iter()
        .flat_map(|name| [name.to_string(), name.to_lowercase()]);
    let proxies = names.filter_map(|name| proxy_address(&std::env::var(name).ok()?));
    proxies.flat_map(|proxy| address::credentials(&proxy)).collect()
}

/// A proxy may be written without its scheme, as in `me:password@proxy:3128`.
fn proxy_address(written: &str) -> Option<Url> {
    let after_scheme = written.split_once("://").map_or(written, |(_, rest)| rest);
    Url::parse(&format!("http://{after_scheme}")).ok()
}

/// A pattern for one character as it is, and as JSON, Python or a URL may escape it.
fn spellings(character: char) -> String {
    let plain = regex::escape(&character.to_string());
    let code = u32::from(character);
    let backslashed = match character {
        '/' | '"' | '\'' | '\\' => format!(r"\\{plain}|"),
        '\n' => r"\\n|".to_owned(),
        _ => String::new(),
    };
    format!(r"(?:{backslashed}{plain}|(?i-u:\\u{code:04x}|%{code:02x}))")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::trial::ToolCall;

    const KEY: &str = "ab/cd+ef0123456789";

    fn struck(secrets: &[&str], text: &str) -> String {
        let secrets = Secrets::default().and(secrets.iter().map(|secret| secret.to_string()));
        let mut text = text.to_owned();
        secrets.redact(&mut text);
        text
    }

    #[test]
    fn a_key_is_struck_however_it_is_escaped_and_a_dummy_is_left() {
        let echoed = r"ab/cd+ef0123456789 ab\/cd\u002Bef0123456789 ab%2Fcd%2bef0123456789 ollama";
        let expected = "[secret] [secret] [secret] ollama";
        assert_eq!(struck(&["Bearer ab/cd+ef0123456789", "ollama"], echoed), expected);
    }

    #[test]
    fn a_key_of_many_lines_is_struck_whatever_its_length() {
        let short = "first-line\nsecond-line";
        assert_eq!(struck(&[short], r"'first-line\nsecond-line'"), "'[secret]'");
        let long = "0123456789abcdef\n".repeat(1000);
        assert_eq!(struck(&[&long], &format!("<{long}>")), "<[secret]>");
    }

    #[test]
    fn every_part_of_a_reply_is_struck_and_the_reply_says_so() {
        let secrets = Secrets::default().and([KEY.to_owned()]);
        let mut reply = Reply {
            reasoning: KEY.to_owned(),
            model: Some(KEY.to_owned()),
            tool_calls: Some(vec![ToolCall {
                name: KEY.to_owned(),
                arguments: json!({"headers": [KEY]}),
            }]),
            fields: Fields::from_iter([(KEY.to_owned(), json!({KEY: KEY}))]),
            ..Reply::from_text(KEY)
        };
        secrets.redact_reply(&mut reply);
        assert!(reply.redacted);
        assert!(!json!(reply).to_string().contains("0123456789"));

        let mut clean = Reply::from_text("no key here");
        secrets.redact_reply(&mut clean);
        assert_eq!(clean, Reply::from_text("no key here"));
    }
}
