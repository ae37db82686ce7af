//! YAML as a tree that remembers where each value stands and how it was spelled.

use std::cell::Cell;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_saphyr::{Location, Options, Spanned, UserMessageFormatter};

use crate::diagnostic::Diagnostic;

const MOST_LEVELS: usize = 64;

/// A YAML file and its tree.
pub struct Document {
    pub file: PathBuf,
    pub source: String,
    pub root: Node,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub shape: Shape,
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub enum Shape {
    /// `text` is the spelling: `1.10` for the number 1.1. `as_text` notes that a reader took it for text.
    Scalar {
        value: Value,
        text: String,
        as_text: Cell<bool>,
    },
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    key_span: Range<usize>,
    pub value: Node,
}

impl Document {
    pub fn parse(file: &Path, source: String) -> Result<Self, Diagnostic> {
        match serde_saphyr::from_str_with_options::<Node>(&source, options(source.len())) {
            Ok(mut root) => {
                root.restore_spelling(&source);
                Ok(Self {
                    file: file.to_owned(),
                    source,
                    root,
                })
            }
            Err(error) => {
                let found = reword(&error);
                let found = match error.location() {
                    Some(location) => found.marking(&source, bytes(location)),
                    None => found,
                };
                Err(found.in_file(file))
            }
        }
    }

    /// Reads the whole document as a `T`.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Diagnostic> {
        self.root.read().map_err(|mistake| self.locate(mistake))
    }

    /// Turns a diagnostic's keys into a line and column of this file, following them as far as they lead.
    pub fn locate(&self, mistake: Diagnostic) -> Diagnostic {
        self.locate_from(0, mistake)
    }

    /// The same for a file that stands in for the value under the first `skip` keys.
    pub fn locate_from(&self, skip: usize, mistake: Diagnostic) -> Diagnostic {
        let Some(keys) = mistake.keys() else { return mistake };
        let (mut node, mut span) = (&self.root, self.root.span.clone());
        for key in keys.iter().skip(skip) {
            let next = match &node.shape {
                Shape::Map(entries) => entries
                    .iter()
                    .find(|e| e.key == *key)
                    .map(|e| (&e.value, e.key_span.clone())),
                Shape::List(nodes) => key
                    .parse()
                    .ok()
                    .and_then(|i: usize| nodes.get(i))
                    .map(|n| (n, n.span.clone())),
                Shape::Scalar { .. } => None,
            };
            let Some(next) = next else { break };
            (node, span) = next;
        }
        mistake.marking(&self.source, span).in_file(&self.file)
    }
}

impl Node {
    /// The value under `key`, if this is a mapping that has it.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let Shape::Map(entries) = &self.shape else { return None };
        entries.iter().find(|entry| entry.key == key).map(|entry| &entry.value)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        self.entries_mut()
            .find(|(name, _)| *name == key)
            .map(|(_, value)| value)
    }

    /// A mapping's keys and values. Any other node has none.
    pub fn entries_mut(&mut self) -> impl Iterator<Item = (&str, &mut Node)> {
        let entries = if let Shape::Map(entries) = &mut self.shape {
            entries.as_mut_slice()
        } else {
            &mut []
        };
        entries.iter_mut().map(|entry| (entry.key.as_str(), &mut entry.value))
    }

    /// The nodes that the keys in `pattern` lead to, each with its keys. `*` stands for any key.
    pub fn matching(&self, pattern: &[&str]) -> Vec<(Vec<String>, &Node)> {
        let Some((wanted, rest)) = pattern.split_first() else {
            return vec![(Vec::new(), self)];
        };
        let Shape::Map(entries) = &self.shape else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for entry in entries.iter().filter(|entry| *wanted == "*" || *wanted == entry.key) {
            for (mut keys, node) in entry.value.matching(rest) {
                keys.insert(0, entry.key.clone());
                found.push((keys, node));
            }
        }
        found
    }

    /// Replaces the node that `keys` lead to, if there is one.
    pub fn replace_at(&mut self, keys: &[String], value: Node) {
        if let Some(node) = keys.iter().try_fold(self, |node, key| node.get_mut(key)) {
            *node = value;
        }
    }

    /// Puts `value` under `key`, if this is a mapping.
    pub fn set(&mut self, key: &str, value: Node) {
        if let Shape::Map(entries) = &mut self.shape {
            entries.retain(|entry| entry.key != key);
            entries.push(Entry {
                key: key.to_owned(),
                key_span: 0..0,
                value,
            });
        }
    }

    /// How a scalar is spelled.
    pub fn text(&self) -> Option<&str> {
        let Shape::Scalar { text, .. } = &self.shape else {
            return None;
        };
        Some(text)
    }

    /// The number that this is read as, if that is spelled otherwise: `1.1` for `1.10`.
    pub fn respelled(&self) -> Option<String> {
        let Shape::Scalar {
            value: Value::Number(number),
            text,
            ..
        } = &self.shape
        else {
            return None;
        };
        Some(number.to_string()).filter(|read| read != text)
    }

    /// The values as JSON. A scalar that was read as text stays text, so reading the JSON gives the same result.
    pub fn to_json(&self) -> Value {
        match &self.shape {
            Shape::Scalar { text, as_text, .. } if as_text.get() => text.as_str().into(),
            Shape::Scalar { value, .. } => value.clone(),
            Shape::List(nodes) => nodes.iter().map(Self::to_json).collect(),
            Shape::Map(entries) => entries
                .iter()
                .map(|entry| (entry.key.clone(), entry.value.to_json()))
                .collect(),
        }
    }

    fn restore_spelling(&mut self, source: &str) {
        match &mut self.shape {
            Shape::Scalar {
                value: Value::Number(_) | Value::Bool(_),
                text,
                ..
            } => {
                if let Some(spelling) = source.get(self.span.clone()).filter(|spelling| !spelling.is_empty()) {
                    spelling.clone_into(text);
                }
            }
            Shape::Scalar { .. } => {}
            Shape::List(nodes) => nodes.iter_mut().for_each(|node| node.restore_spelling(source)),
            Shape::Map(entries) => entries
                .iter_mut()
                .for_each(|entry| entry.value.restore_spelling(source)),
        }
    }
}

impl From<&Value> for Node {
    fn from(value: &Value) -> Self {
        let shape = match value {
            Value::Array(values) => Shape::List(values.iter().map(Self::from).collect()),
            Value::Object(fields) => Shape::Map(
                fields
                    .iter()
                    .map(|(key, value)| Entry {
                        key: key.clone(),
                        key_span: 0..0,
                        value: value.into(),
                    })
                    .collect(),
            ),
            scalar => Shape::scalar(scalar.clone()),
        };
        Self { shape, span: 0..0 }
    }
}

impl Shape {
    fn scalar(value: impl Into<Value>) -> Self {
        let value = value.into();
        let text = match &value {
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            other => other.to_string(),
        };
        Self::Scalar {
            value,
            text,
            as_text: Cell::new(false),
        }
    }
}

/// The parser's budgets grow with the file, so that they stop a bomb of aliases and never a long list of questions.
fn options(size: usize) -> Options {
    let mut options = Options::default();
    options.strict_booleans = true;
    options.leading_zero_numbers_as_strings = true;
    options.with_snippet = false;
    options.reject_unsupported_tags = true;
    if let Some(budget) = &mut options.budget {
        budget.max_depth = MOST_LEVELS;
        budget.max_nodes = budget.max_nodes.max(size);
        budget.max_events = budget.max_events.max(2 * size);
        budget.max_total_scalar_bytes = budget.max_total_scalar_bytes.max(2 * size);
        budget.enforce_alias_anchor_ratio = false;
    }
    options
}

fn reword(error: &serde_saphyr::Error) -> Diagnostic {
    use serde_saphyr::Error;
    use serde_saphyr::budget::BudgetBreach;
    let too_deep = || {
        Diagnostic::new(
            format!("this is nested past the limit of {MOST_LEVELS} levels"),
            "flatten it",
        )
    };
    match error {
        Error::DuplicateMappingKey { key: Some(key), .. } => Diagnostic::new(
            format!("the key `{key}` is given twice"),
            "keep one of the two, or rename one",
        ),
        Error::UnsupportedTag { tag, .. } => Diagnostic::new(
            format!("the YAML tag `{tag}` means nothing to bench"),
            "to take a prompt from a file, write `{file: PATH}`; put quotes around text that starts with `!`",
        ),
        Error::Budget {
            breach: BudgetBreach::Depth { .. },
            ..
        } => too_deep(),
        Error::Budget { .. } | Error::AliasError { .. } => Diagnostic::new(
            "this file's aliases expand past the parser's limit",
            "write the values out, or use fewer aliases",
        ),
        other => match other.render_with_formatter(&UserMessageFormatter) {
            message if message.contains("recursion limit") => too_deep(),
            message => Diagnostic::new(
                format!("this is not valid YAML: {message}"),
                "indent with spaces, and put quotes around text that has `: ` or ` #` or starts with `{`, `[`, `*` or `>`",
            ),
        },
    }
}

fn bytes(location: Location) -> Range<usize> {
    let span = location.span();
    let start = span.byte_offset().unwrap_or_default() as usize;
    start..start + span.byte_len().unwrap_or_default() as usize
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Spanned { value, defined, .. } = Spanned::<Shape>::deserialize(deserializer)?;
        Ok(Self {
            shape: value,
            span: bytes(defined),
        })
    }
}

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ShapeVisitor)
    }
}

struct ShapeVisitor;

impl<'de> Visitor<'de> for ShapeVisitor {
    type Value = Shape;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    fn visit_unit<E>(self) -> Result<Shape, E> {
        Ok(Shape::scalar(()))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Shape, E> {
        Ok(Shape::scalar(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Shape, E> {
        Ok(Shape::scalar(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Shape, E> {
        Ok(Shape::scalar(value))
    }

    // JSON has no integer this long; as text, it keeps its spelling all the same.
    fn visit_i128<E>(self, value: i128) -> Result<Shape, E> {
        Ok(Shape::scalar(value as f64))
    }

    fn visit_u128<E>(self, value: u128) -> Result<Shape, E> {
        Ok(Shape::scalar(value as f64))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Shape, E> {
        Ok(Shape::scalar(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<Shape, E> {
        Ok(Shape::scalar(value))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Shape, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Shape::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Shape, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, value)) = map.next_entry::<Spanned<String>, Node>()? {
            entries.push(Entry {
                key: key.value,
                key_span: bytes(key.defined),
                value,
            });
        }
        Ok(Shape::Map(entries))
    }
}
