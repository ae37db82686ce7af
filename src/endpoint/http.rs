//! A user's own service, asked with JSON.

use std::time::Duration;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::web::{self, Web};
use super::{Failure, as_json, json_reply};
use crate::diagnostic::Diagnostic;
use crate::trial::{Fields, Message, Reply, Request, Template};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Http {
    /// The address to post to. `${VAR}` is expanded.
    pub url: String,
    /// HTTP headers. `${VAR}` is expanded, and its value is kept out of every file and message.
    #[serde(default)]
    pub headers: IndexMap<String, String>,
    /// What to post in place of the JSON request. Its texts are templates over the request, such as `{{ prompt }}`.
    #[schemars(with = "Option<Fields>")]
    body: Option<IndexMap<String, Part>>,
    /// A JSON pointer to the answer, such as `/output/0/text`, for a service that does not send the JSON reply.
    text: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
enum Part {
    Text(Template),
    List(Vec<Part>),
    Map(IndexMap<String, Part>),
    Fixed(Value),
}

impl Http {
    pub(super) fn check(&self) -> Result<(), Diagnostic> {
        web::check_url(&self.url).map_err(|e| e.under(["url"]))?;
        if let Some(text) = self
            .text
            .as_ref()
            .filter(|text| !text.is_empty() && !text.starts_with('/'))
        {
            let fix = format!("write it as `/{}`", text.replace('.', "/"));
            return Err(Diagnostic::new("this is not a JSON pointer", fix).under(["text"]));
        }
        let request = as_json(Request::new(Vec::<Message>::new(), String::new())).unwrap_or_default();
        let known = || request.as_object().into_iter().flat_map(Fields::keys);
        for (key, part) in self.body.iter().flatten() {
            if let Some(name) = part.names().into_iter().find(|name| request.get(name).is_none()) {
                return Err(Diagnostic::unknown("field of the request", name, known()).under(["body", key]));
            }
        }
        Ok(())
    }

    pub(super) fn check_request(&self, request: &Request) -> Result<(), Diagnostic> {
        let filled = self.body.as_ref().map(|_| self.body(request)).transpose();
        filled
            .map(drop)
            .map_err(|error| Diagnostic::new(format!("this template fails: {error}"), "correct it").under(["body"]))
    }

    pub(super) fn connect(&self, connect_timeout: Duration) -> Result<Web, Diagnostic> {
        let url = web::url(&self.url).map_err(|e| e.under(["url"]))?;
        Web::new(
            url,
            &self.url,
            reqwest::header::HeaderMap::new(),
            &self.headers,
            connect_timeout,
        )
    }

    pub(super) fn body(&self, request: &Request) -> Result<Value, String> {
        let request = as_json(request)?;
        self.body
            .as_ref()
            .map_or_else(|| Ok(request.clone()), |body| fill(body, &request))
    }

    pub(super) fn read(&self, body: Value, wanted: &[&str]) -> Result<Reply, Failure> {
        match &self.text {
            Some(pointer) => json_reply::read_at(&body, pointer),
            None => json_reply::read(body, wanted),
        }
    }
}

fn fill(parts: &IndexMap<String, Part>, request: &Value) -> Result<Value, String> {
    parts
        .iter()
        .map(|(key, part)| Ok((key.clone(), part.fill(request)?)))
        .collect()
}

impl Part {
    fn fill(&self, request: &Value) -> Result<Value, String> {
        match self {
            // A text that is one variable and nothing else keeps its type, so `{{ messages }}` is a list.
            Self::Text(template) => {
                match template
                    .sole_variable()
                    .and_then(|path| path.split('.').try_fold(request, Value::get))
                {
                    Some(value) => Ok(value.clone()),
                    None => template.render(|name| request.get(name)).map(Value::String),
                }
            }
            Self::List(parts) => parts.iter().map(|part| part.fill(request)).collect(),
            Self::Map(parts) => fill(parts, request),
            Self::Fixed(value) => Ok(value.clone()),
        }
    }

    fn names(&self) -> Vec<&str> {
        match self {
            Self::Text(template) => template.names().collect(),
            Self::List(parts) => parts.iter().flat_map(Self::names).collect(),
            Self::Map(parts) => parts.values().flat_map(Self::names).collect(),
            Self::Fixed(_) => Vec::new(),
        }
    }
}

impl TryFrom<Value> for Part {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        Ok(match value {
            Value::String(text) => Self::Text(text.try_into()?),
            Value::Array(values) => Self::List(values.into_iter().map(Self::try_from).collect::<Result<_, _>>()?),
            Value::Object(fields) => Self::Map(
                fields
                    .into_iter()
                    .map(|(key, value)| Ok((key, value.try_into()?)))
                    .collect::<Result<_, String>>()?,
            ),
            fixed => Self::Fixed(fixed),
        })
    }
}
