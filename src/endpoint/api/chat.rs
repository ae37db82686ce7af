//! The keys of an `openai` or `anthropic` endpoint.

use indexmap::IndexMap;
use reqwest::header::{HeaderMap, HeaderValue};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::diagnostic::Diagnostic;
use crate::endpoint::address;
use crate::endpoint::web::{self, Destination};
use crate::trial::Fields;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Chat {
    /// The address before `/chat/completions` or `/responses` (openai), or before `/v1/messages` (anthropic).
    /// `${VAR}` is expanded.
    pub base_url: String,
    /// Which of OpenAI's APIs to use; `chat` unless given. Not for `anthropic`.
    pub api: Option<Api>,
    /// The model to ask, unless an arm names another.
    pub model: Option<String>,
    /// The name of the environment variable that holds the key. Not sealed.
    pub api_key_env: Option<String>,
    /// More HTTP headers. `${VAR}` is expanded, and its value is kept out of every file and message.
    #[serde(default)]
    pub headers: IndexMap<String, String>,
    /// More fields for the request, such as `temperature`. An arm's `params` are laid over them.
    #[serde(default)]
    pub params: Fields,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Api {
    /// Chat completions.
    Chat,
    /// The Responses API.
    Responses,
}

/// The wire format, which follows from `kind` and `api`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Protocol {
    Completions,
    Responses,
    Anthropic,
}

impl Chat {
    pub fn openai_protocol(&self) -> Protocol {
        match self.api {
            None | Some(Api::Chat) => Protocol::Completions,
            Some(Api::Responses) => Protocol::Responses,
        }
    }

    pub fn check(&self, protocol: Protocol) -> Result<(), Diagnostic> {
        address::check(&self.base_url).map_err(|e| e.under(["base_url"]))?;
        if protocol == Protocol::Anthropic && self.api.is_some() {
            let mistake = Diagnostic::new(
                "`api` chooses between OpenAI's APIs",
                "remove it, or use `kind: openai`",
            );
            return Err(mistake.under(["api"]));
        }
        if self.api_key_env.as_deref().is_some_and(|name| !is_variable_name(name)) {
            let mistake = Diagnostic::new(
                "`api_key_env` is not the name of an environment variable",
                "write the bare name, such as OPENAI_API_KEY, and keep the key itself out of this file",
            );
            return Err(mistake.under(["api_key_env"]).unquoted());
        }
        protocol.check_params(&self.params).map_err(|e| e.under(["params"]))
    }

    pub(in crate::endpoint) fn destination(&self, protocol: Protocol) -> Result<Destination<'_>, Diagnostic> {
        let mut url = address::resolve(&self.base_url).map_err(|e| e.under(["base_url"]))?;
        url.set_path(&format!("{}{}", url.path().trim_end_matches('/'), protocol.path()));
        let mut protocol_headers = HeaderMap::new();
        if protocol == Protocol::Anthropic {
            protocol_headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
        }
        if let Some(variable) = &self.api_key_env {
            let key_header = address::variable(variable).and_then(|key| match protocol {
                Protocol::Completions | Protocol::Responses => web::header("authorization", &format!("Bearer {key}")),
                Protocol::Anthropic => web::header("x-api-key", &key),
            });
            let (name, value) = key_header.map_err(|e| e.under(["api_key_env"]))?;
            protocol_headers.insert(name, value);
        }
        Ok(Destination {
            url,
            written: &self.base_url,
            protocol_headers,
            plan_headers: &self.headers,
        })
    }
}

impl Protocol {
    fn path(self) -> &'static str {
        match self {
            Self::Completions => "/chat/completions",
            Self::Responses => "/responses",
            Self::Anthropic => "/v1/messages",
        }
    }

    /// Refuses the request fields that would replace the question or change the reply's format.
    pub fn check_params(self, params: &Fields) -> Result<(), Diagnostic> {
        for (key, value) in params {
            let is_refused = match key.as_str() {
                "model" | "messages" => true,
                "stream" => *value != false,
                "input" => self == Self::Responses,
                "background" => self == Self::Responses && *value != false,
                _ => false,
            };
            if is_refused {
                return Err(Diagnostic::new(format!("`{key}` cannot be set in `params`"), "remove it").under([key]));
            }
        }
        Ok(())
    }
}

fn is_variable_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
