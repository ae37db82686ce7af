//! Parses a YAML file into a tree, and turns a mistake's keys into a place in that file.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_saphyr::{Location, Options, Spanned, UserMessageFormatter};

use super::tree::{Entry, Node, Shape};
use crate::diagnostic::Diagnostic;

const MOST_LEVELS: usize = 64;

/// A YAML file and its tree.
pub struct Document {
    pub file: PathBuf,
    pub source: String,
    pub root: Node,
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
        let mut node = &self.root;
        let mut span = node.span.clone();
        for key in keys.iter().skip(skip) {
            let Some(next) = node.child(key) else { break };
            (node, span) = next;
        }
        mistake.marking(&self.source, span).in_file(&self.file)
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
