//! A minijinja template, compiled once. What it is rendered over is data, and is never rendered in turn.

mod limits;
mod tags;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::Value;

use super::from_file::FromFile;
use crate::diagnostic::Diagnostic;
use tags::Tag;

const NAME: &str = "template";

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Template {
    env: Arc<Environment<'static>>,
    source: Arc<str>,
    variables: BTreeSet<String>,
    sole_variable: Option<String>,
    /// What it prints, if it has no tags. Most system prompts are such, and are then rendered only once.
    constant: Option<Arc<str>>,
}

impl Template {
    pub fn compile(source: &str) -> Result<Self, Diagnostic> {
        let tags = tags::scan(source);
        limits::check(source, &tags)?;

        let mut env = Environment::new();
        env.set_undefined_behavior(UndefinedBehavior::Strict);
        env.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        let guarded = limits::impose(&mut env, source, &tags);
        env.add_template_owned(NAME, guarded).map_err(|e| invalid(&e))?;

        let variables = variables_of(&env, source, &tags).map_err(|e| invalid(&e))?;
        let inside = source.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}"));
        let mut template = Self {
            env: Arc::new(env),
            source: source.into(),
            sole_variable: inside.and_then(|name| variables.get(name.trim()).cloned()),
            variables,
            constant: None,
        };
        if tags.is_empty() && template.variables.is_empty() {
            template.constant = template.render(|_| None).ok().map(Arc::from);
        }
        Ok(template)
    }

    /// A template that is part of this program's own text.
    pub fn built_in(source: &str) -> Self {
        Self::compile(source).expect("a built-in template compiles")
    }

    /// The source of a template that prints `text` as it is, whatever braces it has.
    pub fn source_that_prints(text: &str) -> String {
        // A template's last line break is not printed, so one is added for it to lose.
        text.replace('{', r#"{{ "{" }}"#) + "\n"
    }

    /// Its text for a person to read, with `[reply]` in place of `{{ reply }}`.
    pub fn outline(&self) -> String {
        let printed = regex::Regex::new(r"\{\{-?\s*([\w.]+)[^}]*\}\}").expect("the pattern is valid");
        printed.replace_all(self.source.trim(), "[$1]").into_owned()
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

    /// Whether it reads this lower-case name, in any case.
    pub fn reads(&self, name: &str) -> bool {
        self.names().any(|read| read == name || read.to_lowercase() == name)
    }

    /// The variable, if the whole template is `{{ variable }}`.
    pub fn sole_variable(&self) -> Option<&str> {
        self.sole_variable.as_deref()
    }

    /// The value, with its type, if the whole template is `{{ name }}` or `{{ name.key }}`.
    pub fn sole_value<'a>(&self, lookup: impl Fn(&str) -> Option<&'a Value>) -> Option<&'a Value> {
        let mut steps = self.sole_variable()?.split('.');
        let outer = find(steps.next()?, &lookup)?;
        steps.try_fold(outer, |value, key| value.get(key))
    }

    /// The first name that it reads and `lookup` lacks.
    pub fn missing_name<'a>(&self, lookup: impl Fn(&str) -> Option<&'a Value>) -> Option<&str> {
        self.names().find(|name| find(name, &lookup).is_none())
    }

    /// Renders it over the values that `lookup` gives for its names.
    pub fn render<'a>(&self, lookup: impl Fn(&str) -> Option<&'a Value>) -> Result<String, String> {
        self.render_with(lookup, &[])
    }

    /// The same, with `extra` values for names that `lookup` lacks.
    pub fn render_with<'a>(
        &self,
        lookup: impl Fn(&str) -> Option<&'a Value>,
        extra: &[(&str, minijinja::Value)],
    ) -> Result<String, String> {
        if let Some(text) = &self.constant {
            return Ok(text.to_string());
        }
        if let Some(Value::String(text)) = self.sole_value(&lookup) {
            return Ok(text.clone());
        }
        let mut context: BTreeMap<&str, minijinja::Value> = extra.iter().cloned().collect();
        for name in self.names() {
            if let Some(value) = find(name, &lookup) {
                context.insert(name, Serde(value).into());
            }
        }
        let template = self.env.get_template(NAME).map_err(|e| describe(&e))?;
        template
            .render(minijinja::Value::from_pairs(context))
            .map_err(|e| describe(&e))
    }
}

/// A file's column names are read in lower case, so `{{ A }}` finds its column `A` as `a`.
fn find<'a>(name: &str, lookup: &impl Fn(&str) -> Option<&'a Value>) -> Option<&'a Value> {
    lookup(name).or_else(|| lookup(&name.to_lowercase()))
}

fn variables_of(env: &Environment<'_>, source: &str, tags: &[Tag<'_>]) -> Result<BTreeSet<String>, minijinja::Error> {
    // minijinja does not list the variable that a slice is taken of, as in `context[:500]`.
    let without_slices = tags::with_slices_as_indexes(source, tags);
    let mut analysed = Environment::empty();
    analysed.add_template(NAME, &without_slices)?;

    let methods: BTreeSet<&str> = tags.iter().flat_map(Tag::called_methods).collect();
    let mut variables = BTreeSet::new();
    for variable in analysed.get_template(NAME)?.undeclared_variables(true) {
        // `switches.items()` reads `switches`, and not a switch named `items`.
        let variable = match variable.rsplit_once('.') {
            Some((owner, last)) if methods.contains(last) => owner,
            _ => &variable,
        };
        if env.globals().all(|(global, _)| global != variable) {
            variables.insert(variable.to_owned());
        }
    }
    Ok(variables)
}

fn invalid(error: &minijinja::Error) -> Diagnostic {
    let place = match error.line() {
        Some(line) if line > 1 => format!(" on its line {line}"),
        _ => String::new(),
    };
    let problem = format!("this template is not valid{place}: {}", describe(error));
    Diagnostic::new(problem, "correct its minijinja syntax")
}

fn describe(error: &minijinja::Error) -> String {
    error.detail().map_or_else(|| error.kind().to_string(), str::to_owned)
}

impl TryFrom<String> for Template {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        Self::compile(&source).map_err(|mistake| format!("{}; {}", mistake.problem(), mistake.fix()))
    }
}

impl JsonSchema for Template {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Template".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [{"type": "string"}, generator.subschema_for::<FromFile>()]})
    }
}
