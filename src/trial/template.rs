//! A minijinja template, compiled once. What it is rendered over is data, and is never rendered in turn.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::Value;

const NAME: &str = "template";

/// Instructions that one rendering may take, so that a runaway loop is an error and not a hang.
const FUEL: u64 = 5_000_000;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Template {
    env: Arc<Environment<'static>>,
    variables: BTreeSet<String>,
    sole_variable: Option<String>,
}

impl Template {
    /// A template that is part of this program's own text.
    pub fn built_in(source: &str) -> Self {
        Self::try_from(source.to_owned()).expect("a built-in template compiles")
    }

    /// The names that it reads, with attributes where it uses them: `question`, `switches.NEW`.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(String::as_str)
    }

    /// The same without attributes: `question`, `switches`.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.variables()
            .map(|variable| variable.split_once('.').map_or(variable, |(name, _)| name))
    }

    pub fn reads(&self, name: &str) -> bool {
        self.names().any(|read| read == name)
    }

    /// The variable, if the whole template is `{{ variable }}`.
    pub fn sole_variable(&self) -> Option<&str> {
        self.sole_variable.as_deref()
    }

    /// Renders it over the values that `lookup` gives for its names.
    pub fn render<'a>(&self, lookup: impl Fn(&str) -> Option<&'a Value>) -> Result<String, String> {
        if let Some(Value::String(text)) = self.sole_variable().and_then(&lookup) {
            return Ok(text.clone());
        }
        let context: BTreeMap<&str, &Value> = self.names().filter_map(|name| Some((name, lookup(name)?))).collect();
        self.env
            .get_template(NAME)
            .and_then(|template| template.render(Serde(context)))
            .map_err(|error| describe(&error))
    }
}

impl TryFrom<String> for Template {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        let invalid = |error| {
            format!(
                "this template is not valid: {}; correct its minijinja syntax",
                describe(&error)
            )
        };
        let mut env = Environment::new();
        env.set_undefined_behavior(UndefinedBehavior::Strict);
        env.set_fuel(Some(FUEL));
        let inside = source
            .strip_prefix("{{")
            .and_then(|rest| rest.strip_suffix("}}"))
            .map(|name| name.trim().to_owned());
        env.add_template_owned(NAME, source).map_err(invalid)?;
        let named = env.get_template(NAME).map_err(invalid)?.undeclared_variables(true);
        let variables: BTreeSet<_> = named
            .into_iter()
            .filter(|name| env.globals().all(|(global, _)| global != name))
            .collect();
        Ok(Self {
            env: Arc::new(env),
            sole_variable: inside.filter(|name| variables.contains(name)),
            variables,
        })
    }
}

fn describe(error: &minijinja::Error) -> String {
    error.detail().map_or_else(|| error.kind().to_string(), str::to_owned)
}

impl JsonSchema for Template {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Template".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}
