//! A minijinja template, compiled once. What it is rendered over is data, and is never rendered in turn.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::Value;

use crate::diagnostic::Diagnostic;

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
    pub fn compile(source: &str) -> Result<Self, Diagnostic> {
        let invalid = |error: minijinja::Error| {
            let problem = format!("this template is not valid: {}", describe(&error));
            Diagnostic::new(problem, "correct its minijinja syntax")
        };
        let mut env = Environment::new();
        env.set_undefined_behavior(UndefinedBehavior::Strict);
        env.set_fuel(Some(FUEL));
        env.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        env.add_template_owned(NAME, source.to_owned()).map_err(invalid)?;

        let mut variables = BTreeSet::from_iter(env.get_template(NAME).map_err(invalid)?.undeclared_variables(true));
        variables.retain(|name| env.globals().all(|(global, _)| global != name));
        let inside = source.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}"));
        Ok(Self {
            env: Arc::new(env),
            sole_variable: inside.and_then(|name| variables.get(name.trim()).cloned()),
            variables,
        })
    }

    /// A template that is part of this program's own text.
    pub fn built_in(source: &str) -> Self {
        Self::compile(source).expect("a built-in template compiles")
    }

    /// The source of a template that prints `text` as it is, whatever braces it has.
    pub fn source_that_prints(text: &str) -> String {
        text.replace('{', r#"{{ "{" }}"#)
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
        Self::compile(&source).map_err(|mistake| format!("{}; {}", mistake.problem(), mistake.fix()))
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
