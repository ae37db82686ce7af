//! What the `openai` and `anthropic` endpoints have in common.

use std::time::Duration;

use indexmap::IndexMap;
use reqwest::header::HeaderMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::secrets::variable;
use super::web::{self, Web};
use crate::diagnostic::Diagnostic;
use crate::trial::{Fields, Reply, Request};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Chat {
    /// The address before `/chat/completions` (openai) or `/v1/messages` (anthropic). `${VAR}` is expanded.
    pub base_url: String,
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

impl Chat {
    pub(super) fn check(&self) -> Result<(), Diagnostic> {
        web::check_url(&self.base_url).map_err(|e| e.under(["base_url"]))?;
        let is_name = |name: &String| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !self.api_key_env.as_ref().is_none_or(is_name) {
            return Err(Diagnostic::new(
                "`api_key_env` is not the name of an environment variable",
                "write the bare name, such as OPENAI_API_KEY, and keep the key itself out of this file",
            )
            .under(["api_key_env"])
            .unquoted());
        }
        Self::check_params(&self.params).map_err(|e| e.under(["params"]))
    }

    /// Refuses the request fields that would replace the question or change the reply's format.
    pub fn check_params(params: &Fields) -> Result<(), Diagnostic> {
        let clash = |(key, value): &(&String, &Value)| match key.as_str() {
            "model" | "messages" => true,
            "stream" => **value != false,
            _ => false,
        };
        match params.iter().find(clash) {
            Some((key, _)) => {
                Err(Diagnostic::new(format!("`{key}` cannot be set in `params`"), "remove it").under([key]))
            }
            None => Ok(()),
        }
    }

    /// `key_header` is the header that carries the key, and what comes before the key in it.
    pub(super) fn connect(
        &self,
        path: &str,
        key_header: (&str, &str),
        mut own: HeaderMap,
        connect_timeout: Duration,
    ) -> Result<Web, Diagnostic> {
        let mut url = web::url(&self.base_url).map_err(|e| e.under(["base_url"]))?;
        url.set_path(&format!("{}{path}", url.path().trim_end_matches('/')));
        if let Some(name) = &self.api_key_env {
            let header = variable(name).and_then(|key| web::header(key_header.0, &format!("{}{key}", key_header.1)));
            let (name, value) = header.map_err(|e| e.under(["api_key_env"]))?;
            own.insert(name, value);
        }
        Web::new(url, &self.base_url, own, &self.headers, connect_timeout)
    }

    pub(super) fn model<'a>(&'a self, request: &'a Request) -> Option<&'a str> {
        request.model.as_deref().or(self.model.as_deref())
    }

    pub(super) fn params(&self, request: &Request) -> Fields {
        self.params.clone().into_iter().chain(request.params.clone()).collect()
    }
}

/// Reads content that is a text or a list of parts, and sets reasoning aside.
pub(super) fn read_content(content: &Value) -> Reply {
    let Some(parts) = content.as_array() else {
        return Reply::from_text(content.as_str().unwrap_or_default());
    };
    let text: String = parts
        .iter()
        .filter(|part| part["type"] == "text")
        .filter_map(|part| part["text"].as_str())
        .collect();
    let mut reply = Reply::from_text(&text);
    for thinking in parts.iter().filter_map(|part| part.get("thinking")) {
        reply.reasoning += &read_content(thinking).text;
    }
    reply
}
