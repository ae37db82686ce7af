//! A user's own service, asked with JSON.

use std::path::Path;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::failure::Failure;
use super::web::Destination;
use super::{address, json_reply};
use crate::diagnostic::Diagnostic;
use crate::trial::{Fields, Reply, Request, Template};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Http {
    /// The address to post to. `${VAR}` is expanded.
    pub url: String,
    /// HTTP headers. `${VAR}` is expanded, and its value is kept out of every file and message.
    #[serde(default)]
    pub headers: IndexMap<String, String>,
    /// What to post in place of the JSON request. Its texts are templates over the request, such as `{{ prompt }}`.
    #[schemars(with = "Option<Fields>")]
    body: Option<IndexMap<String, BodyValue>>,
    /// A JSON pointer to the answer, such as `/output/0/text`, for a service that does not send the JSON reply.
    text: Option<String>,
}

/// A value inside the `body` template.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
enum BodyValue {
    Text(Template),
    List(Vec<BodyValue>),
    Map(IndexMap<String, BodyValue>),
    Fixed(Value),
}

impl Http {
    pub(super) fn check(&self) -> Result<(), Diagnostic> {
        address::check(&self.url).map_err(|e| e.under(["url"]))?;
        if let Some(pointer) = &self.text
            && !pointer.is_empty()
            && !pointer.starts_with('/')
        {
            let fix = format!("write it as `/{}`", pointer.replace('.', "/"));
            return Err(Diagnostic::new("this is not a JSON pointer", fix).under(["text"]));
        }
        for (key, part) in self.body.iter().flatten() {
            if let Some(name) = part.names().into_iter().find(|name| !Request::FIELDS.contains(name)) {
                return Err(Diagnostic::unknown("field of the request", name, Request::FIELDS).under(["body", key]));
            }
        }
        Ok(())
    }

    pub(super) fn check_request(&self, request: &Request) -> Result<(), Diagnostic> {
        if self.body.is_some()
            && let Err(error) = self.body(request, Path::new(""))
        {
            return Err(Diagnostic::new(format!("this template fails: {error}"), "correct it").under(["body"]));
        }
        Ok(())
    }

    pub(super) fn leaves_out(&self, field: &str) -> bool {
        let Some(body) = &self.body else { return false };
        body.values().flat_map(BodyValue::names).all(|name| name != field)
    }

    pub(super) fn destination(&self) -> Result<Destination<'_>, Diagnostic> {
        Ok(Destination {
            url: address::resolve(&self.url).map_err(|e| e.under(["url"]))?,
            written: &self.url,
            protocol_headers: reqwest::header::HeaderMap::new(),
            plan_headers: &self.headers,
        })
    }

    /// What to post. The paths of attachments are given under `root`.
    pub(super) fn body(&self, request: &Request, root: &Path) -> Result<Value, String> {
        let mut json_request = json!(request.as_json(root));
        let Some(template) = &self.body else {
            return Ok(json_request);
        };
        // A template may pass these on for every item, including the items that have none.
        for list in ["tools", "attachments"] {
            if json_request.get(list).is_none() {
                json_request[list] = json!([]);
            }
        }
        fill(template, &json_request)
    }

    pub(super) fn read(&self, body: Value, wanted: &[&str]) -> Result<Reply, Failure> {
        match &self.text {
            Some(pointer) => json_reply::read_at(&body, pointer),
            None => json_reply::read(body, wanted),
        }
    }
}

fn fill(parts: &IndexMap<String, BodyValue>, request: &Value) -> Result<Value, String> {
    parts
        .iter()
        .map(|(key, part)| Ok((key.clone(), part.fill(request)?)))
        .collect()
}

impl BodyValue {
    fn fill(&self, request: &Value) -> Result<Value, String> {
        match self {
            // A text that is one variable and nothing else keeps its type, so `{{ messages }}` is a list.
            Self::Text(template) => {
                let look_up = |path: &str| path.split('.').try_fold(request, Value::get);
                match template.sole_variable().and_then(look_up) {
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

impl TryFrom<Value> for BodyValue {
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
