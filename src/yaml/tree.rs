//! YAML as a tree that remembers where each value stands and how it was spelled.

use std::cell::Cell;
use std::ops::Range;

use serde_json::Value;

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
    pub(super) key_span: Range<usize>,
    pub value: Node,
}

impl Node {
    /// The value under `key`, if this is a mapping that has it.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let Shape::Map(entries) = &self.shape else { return None };
        entries.iter().find(|entry| entry.key == key).map(|entry| &entry.value)
    }

    /// The value under a key or at an index, with the bytes to mark for a mistake in it.
    pub(super) fn child(&self, key: &str) -> Option<(&Node, Range<usize>)> {
        match &self.shape {
            Shape::Map(entries) => {
                let entry = entries.iter().find(|entry| entry.key == key)?;
                Some((&entry.value, entry.key_span.clone()))
            }
            Shape::List(nodes) => {
                let node = nodes.get(key.parse::<usize>().ok()?)?;
                Some((node, node.span.clone()))
            }
            Shape::Scalar { .. } => None,
        }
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

    /// Gives each number and boolean the text that `source` has for it.
    pub(super) fn restore_spelling(&mut self, source: &str) {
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
            Shape::List(nodes) => {
                for node in nodes {
                    node.restore_spelling(source);
                }
            }
            Shape::Map(entries) => {
                for entry in entries {
                    entry.value.restore_spelling(source);
                }
            }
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
    pub(super) fn scalar(value: impl Into<Value>) -> Self {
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
