//! The `json` scorer, and what it means for two JSON values to be equal.

use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::columns::nested_cell;
use super::scale::Scale;
use super::scoring::{Scoring, ScoringContext, Step};
use super::seat::Seat;
use crate::diagnostic::Diagnostic;
use crate::trial::{Cause, Fields, Item, Void};
use crate::words::shorten;

const FENCE: &str = "```";

/// The address under which a plan's schema is compiled. Nothing is ever fetched from it.
const SCHEMA_ADDRESS: &str = "bench://plan/schema";

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Json {
    /// A JSON Schema that the reply must fit, or `{file: PATH}`.
    #[schemars(with = "Option<Value>")]
    schema: Option<Schema>,
    /// A column that holds an object. The reply must have its fields, with the same values.
    equals: Option<String>,
}

/// A compiled JSON Schema.
#[derive(Clone, Deserialize)]
#[serde(try_from = "Value")]
struct Schema {
    compiled: Arc<boon::Schemas>,
    root: boon::SchemaIndex,
}

impl Scoring for Json {
    fn scale(&self) -> Scale {
        Scale::YesNo
    }

    fn reads(&self, column: &str) -> bool {
        self.equals.as_deref() == Some(column)
    }

    fn check_answers(&self, item: &Item, _: &ScoringContext) -> Result<(), Diagnostic> {
        self.expected_fields(item).map(drop)
    }

    fn score(&self, seat: &Seat<'_>, _: &ScoringContext) -> Result<Step, Void> {
        let expected = self.expected_fields(seat.item);
        let expected = expected.map_err(|mistake| Void::new(Cause::Template, mistake.problem()))?;
        Ok(match self.fault_in(seat.last.answer(), &expected) {
            Some(fault) => Step::noted(false, shorten(&fault, 300)),
            None => Step::scored(true),
        })
    }
}

impl Json {
    fn expected_fields(&self, item: &Item) -> Result<Fields, Diagnostic> {
        let Some(column) = &self.equals else {
            return Ok(Fields::new());
        };
        let cell = nested_cell(item, column)?;
        cell.as_object().cloned().ok_or_else(|| {
            Diagnostic::new(
                format!("`{column}` is not a JSON object: {}", shorten(&cell.to_string(), 80)),
                r#"write the fields that the reply must have, such as {"team": "billing"}"#,
            )
        })
    }

    /// The first reason why a reply does not pass.
    fn fault_in(&self, reply: &str, expected: &Fields) -> Option<String> {
        let Some(value) = parse(reply) else {
            return Some("the reply is not JSON, and is not one fenced block of JSON".to_owned());
        };
        if let Some(schema) = &self.schema
            && let Err(error) = schema.compiled.validate(&value, schema.root)
        {
            let first_cause = error.causes.first().unwrap_or(&error);
            return Some(format!("the reply does not fit the schema {first_cause}"));
        }
        let (name, wanted) = expected
            .iter()
            .find(|(name, wanted)| !has_field(&value, name, wanted))?;
        Some(format!("`{name}` should be {wanted}"))
    }
}

/// The reply as JSON, or else its one fenced block. What lies between two blocks is never JSON, so they give nothing.
pub(super) fn parse(reply: &str) -> Option<Value> {
    if let Ok(value) = serde_json::from_str(reply) {
        return Some(value);
    }
    let (_, after_first_fence) = reply.split_once(FENCE)?;
    let (block, _) = after_first_fence.rsplit_once(FENCE)?;
    let without_language = block.trim_start_matches(|c: char| c == '`' || c.is_ascii_alphanumeric());
    serde_json::from_str(without_language.trim_end_matches('`')).ok()
}

impl TryFrom<Value> for Schema {
    type Error = String;

    fn try_from(schema: Value) -> Result<Self, String> {
        let mut compiler = boon::Compiler::new();
        // A loader with no schemes reads neither the network nor files, whose contents would not be sealed.
        compiler.use_loader(Box::new(boon::SchemeUrlLoader::new()));
        compiler
            .add_resource(SCHEMA_ADDRESS, schema)
            .map_err(|error| describe(&error))?;
        let mut compiled = boon::Schemas::new();
        let root = compiler
            .compile(SCHEMA_ADDRESS, &mut compiled)
            .map_err(|error| describe(&error))?;
        Ok(Self {
            compiled: Arc::new(compiled),
            root,
        })
    }
}

fn describe(error: &boon::CompileError) -> String {
    if let boon::CompileError::LoadUrlError { url, .. } = error {
        let name = url.trim_start_matches("bench://plan/");
        return format!(
            "this schema refers to `{name}`, and bench fetches no other schema; \
             copy that one under `$defs`, and refer to it as `#/$defs/NAME`"
        );
    }
    let reason = format!("{error:#}").replace(SCHEMA_ADDRESS, "schema");
    format!("this is not a valid JSON Schema: {reason}; correct it, or give it as {{file: PATH}}")
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schema").finish_non_exhaustive()
    }
}

/// Whether `object` has the field `name` with the value `wanted`.
pub(super) fn has_field(object: &Value, name: &str, wanted: &Value) -> bool {
    object
        .get(name)
        .is_some_and(|found| canonical(found) == canonical(wanted))
}

/// One spelling for equal values: keys in order, and whole numbers without a fraction. Types and text are kept.
pub fn canonical(value: &Value) -> Value {
    match value {
        Value::Object(fields) => {
            let fields = fields.iter().map(|(key, value)| (key.clone(), canonical(value)));
            let mut fields: Fields = fields.collect();
            fields.sort_keys();
            fields.into()
        }
        Value::Array(values) => values.iter().map(canonical).collect(),
        Value::Number(number) => Value::Number(as_whole(number).unwrap_or_else(|| number.clone())),
        Value::Null | Value::Bool(_) | Value::String(_) => value.clone(),
    }
}

/// A float such as `900.0` as an integer.
fn as_whole(number: &serde_json::Number) -> Option<serde_json::Number> {
    // An integer never passes through a float, which would make two long account numbers equal.
    if !number.is_f64() {
        return None;
    }
    let float = number.as_f64().filter(|float| float.fract() == 0.0)?;
    serde_json::Number::from_i128(float as i128)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_canonical_form_has_one_spelling() {
        assert_eq!(
            canonical(&json!({"b": [-0.0, {"d": 1, "c": 2.0}], "a": 0.5})).to_string(),
            r#"{"a":0.5,"b":[0,{"c":2,"d":1}]}"#
        );
    }

    #[test]
    fn json_is_the_whole_reply_or_its_one_fenced_block() {
        for (reply, expected) in [
            ("[1]", Some(json!([1]))),
            ("Sure:\r\n```JSON\r\n[1]\r\n```\r\nMore?", Some(json!([1]))),
            ("See ```[1]```", Some(json!([1]))),
            ("````json\n[\"```\"]\n````", Some(json!(["```"]))),
            ("It is [1]", None),
            ("[1] [2]", None),
            ("```json\n[1]", None),
            ("```\n[1]\n```\n```\n[1]\n```", None),
        ] {
            assert_eq!(parse(reply), expected, "{reply:?}");
        }
    }

    #[test]
    fn a_schema_that_is_invalid_or_refers_to_another_is_refused() {
        let refusal = |schema: Value| Schema::try_from(schema).unwrap_err();
        assert!(refusal(json!({"type": "text"})).contains("not a valid JSON Schema"));
        assert!(refusal(json!({"$ref": "address.json"})).contains("refers to `address.json`"));

        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), "{}").unwrap();
        let address = format!("file://{}", file.path().display());
        assert!(refusal(json!({"$ref": address})).contains("fetches no other schema"));
    }
}
