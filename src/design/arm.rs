//! One configuration of the seat, and the request that it makes of an item.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::diagnostic::Diagnostic;
use crate::score::render;
use crate::setting::Price;
use crate::trial::{Fields, Item, Request, Switches, Template};

/// One configuration of the system under test.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arm {
    /// The switches that differ from their live values.
    #[serde(default)]
    pub switches: Switches,
    /// The endpoint to ask; `seat` unless given.
    pub endpoint: Option<String>,
    /// The model, in place of the endpoint's. The endpoint's `price` then no longer applies.
    pub model: Option<String>,
    /// USD per million tokens for this arm.
    pub price: Option<Price>,
    /// Request fields, such as `temperature`, laid over the endpoint's.
    #[serde(default)]
    pub params: Fields,
    /// The system prompt: a template over the item's columns and `switches`.
    pub system: Option<Template>,
    /// A template over the item's columns and `switches`; `{{ question }}` unless given.
    #[serde(default = "question")]
    pub prompt: Template,
    /// Values that a design lays over the item's columns.
    #[serde(skip)]
    pub columns: Fields,
}

pub(super) fn question() -> Template {
    Template::built_in("{{ question }}")
}

impl Arm {
    /// An arm that a design makes.
    pub(super) fn asking(prompt: Template, columns: Fields) -> Self {
        let (switches, params) = Default::default();
        Self {
            switches,
            endpoint: None,
            model: None,
            price: None,
            params,
            system: None,
            prompt,
            columns,
        }
    }

    /// Its templates, each with its key.
    pub fn templates(&self) -> impl Iterator<Item = (&'static str, &Template)> {
        self.system
            .iter()
            .map(|system| ("system", system))
            .chain([("prompt", &self.prompt)])
    }

    /// Whether it sends the same for every item that has no history.
    pub fn ignores_items(&self) -> bool {
        self.templates()
            .all(|(_, template)| template.names().all(|name| name == "switches"))
    }

    pub fn request(&self, item: &Item, seed: u32) -> Result<Request, Diagnostic> {
        let switches = self
            .templates()
            .any(|(_, template)| template.reads("switches"))
            .then(|| json!(self.switches));
        let lookup = |name: &str| match name {
            "switches" => switches.as_ref(),
            _ => self.columns.get(name).or_else(|| item.columns.get(name)),
        };
        let fill = |key, template| render(template, item, lookup).map_err(|e| e.under([key]));
        let history = item.history().map_err(|error| {
            Diagnostic::new(
                format!("the history of item `{}` cannot be read: {error}", item.id()),
                "write [{role, content}]",
            )
        })?;
        Ok(Request {
            system: self
                .system
                .as_ref()
                .map(|system| fill("system", system))
                .transpose()?
                .filter(|text| !text.is_empty()),
            model: self.model.clone(),
            params: self.params.clone(),
            switches: self.switches.clone(),
            seed,
            ..Request::new(history, fill("prompt", &self.prompt)?)
        })
    }
}
