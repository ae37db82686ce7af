//! Reads a YAML tree into typed configuration, so that every mistake keeps the keys that lead to it.
//!
//! serde's own `tag` and `flatten` buffer their input and lose that. Here a plain enum is read from a mapping by its
//! `kind` key, or from a bare name, and a struct with a `kind` field hands it every key that is not its own.
//! Unknown keys are always refused. In a message from `custom`, what follows the last "; " is the fix.

use std::fmt::Display;

use serde::de::value::BorrowedStrDeserializer as Key;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Expected, Unexpected, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};
use serde_json::Value;

use super::tree::{Entry, Node, Shape};
use crate::diagnostic::Diagnostic;

const KIND: &str = "kind";

type Names = &'static [&'static str];
type Read<T> = Result<T, Diagnostic>;

impl Node {
    pub fn read<T: DeserializeOwned>(&self) -> Read<T> {
        T::deserialize(Reader::of(self))
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    node: &'a Node,
    /// Keys of this mapping that an enclosing struct or enum has read.
    taken: Names,
    /// This is the content of a variant, which a bare name leaves empty.
    in_variant: bool,
}

impl<'a> Reader<'a> {
    fn of(node: &'a Node) -> Self {
        Self {
            node,
            taken: &[],
            in_variant: false,
        }
    }

    fn is_null(self) -> bool {
        matches!(self.node.shape, Shape::Scalar { value: Value::Null, .. })
    }

    fn entries(self, expected: &dyn Expected) -> Read<&'a [Entry]> {
        match &self.node.shape {
            Shape::Map(entries) => Ok(entries),
            _ if self.in_variant || self.is_null() => Ok(&[]),
            Shape::List(_) => Err(de::Error::invalid_type(Unexpected::Seq, expected)),
            Shape::Scalar { text, .. } => Err(de::Error::invalid_type(Unexpected::Str(text), expected)),
        }
    }
}

impl<'a> Deserializer<'a> for Reader<'a> {
    type Error = Diagnostic;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        match &self.node.shape {
            Shape::Scalar { value, .. } => match value {
                Value::Bool(flag) => visitor.visit_bool(*flag),
                Value::String(text) => visitor.visit_borrowed_str(text),
                Value::Number(number) => match (number.as_u64(), number.as_i64()) {
                    (Some(number), _) => visitor.visit_u64(number),
                    (_, Some(number)) => visitor.visit_i64(number),
                    _ => visitor.visit_f64(number.as_f64().unwrap_or_default()),
                },
                _ => visitor.visit_unit(),
            },
            Shape::List(nodes) => {
                let mut elements = Elements(nodes.iter().enumerate());
                let read = visitor.visit_seq(&mut elements)?;
                match elements.0.next() {
                    Some((count, _)) => Err(Diagnostic::new("this list is too long", format!("give {count} values"))),
                    None => Ok(read),
                }
            }
            Shape::Map(_) => self.deserialize_map(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        match self.node.text().map(str::to_ascii_lowercase).as_deref() {
            Some("on" | "yes") => visitor.visit_bool(true),
            Some("off" | "no") => visitor.visit_bool(false),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        match &self.node.shape {
            Shape::Scalar { text, as_text, .. } if !self.is_null() => {
                as_text.set(true);
                visitor.visit_borrowed_str(text)
            }
            Shape::Map(_) => Err(Diagnostic::new(
                "this should be a text, not a mapping",
                "put quotes around it",
            )),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        if self.is_null() {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &'static str, visitor: V) -> Read<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        let entries = self
            .entries(&visitor)?
            .iter()
            .map(|entry| (entry.key.as_str(), Reader::of(&entry.value)));
        visitor.visit_map(Entries {
            rest: entries,
            next: None,
        })
    }

    fn deserialize_struct<V: Visitor<'a>>(self, _: &'static str, fields: Names, visitor: V) -> Read<V::Value> {
        let mut own = Vec::new();
        let is_bare_kind = fields.contains(&KIND) && self.node.text().is_some() && !self.is_null();
        let entries = if is_bare_kind {
            own.push((KIND, Reader { taken: fields, ..self }));
            &[]
        } else {
            self.entries(&visitor)?
        };
        for Entry { key, value, .. } in entries {
            let key = key.as_str();
            if key == KIND && fields.contains(&KIND) {
                own.push((key, Reader { taken: fields, ..self }));
            } else if fields.contains(&key) {
                own.push((key, Reader::of(value)));
            } else if !(fields.contains(&KIND) || self.taken.contains(&key) || self.in_variant && key == KIND) {
                return Err(Diagnostic::unknown("key", key, fields.iter().chain(self.taken)).under([key]));
            }
        }
        visitor.visit_map(Entries {
            rest: own.into_iter(),
            next: None,
        })
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &'static str, variants: Names, visitor: V) -> Read<V::Value> {
        let tag = self.node.get(KIND);
        let Some(name) = tag.unwrap_or(self.node).text() else {
            return Err(Diagnostic::new(
                "`kind` is missing",
                format!("add `kind:` with one of: {}", variants.join(", ")),
            ));
        };
        if !variants.contains(&name) {
            let what = if tag.is_some() { KIND } else { "choice" };
            return Err(Diagnostic::unknown(what, name, variants).under(tag.map(|_| KIND)));
        }
        visitor.visit_enum(Variant(
            name,
            Reader {
                in_variant: true,
                ..self
            },
        ))
    }

    forward_to_deserialize_any! {
        <V: Visitor<'a>>
        i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char bytes byte_buf unit unit_struct seq tuple tuple_struct identifier ignored_any
    }
}

struct Elements<I>(I);

impl<'a, I: Iterator<Item = (usize, &'a Node)>> de::SeqAccess<'a> for Elements<I> {
    type Error = Diagnostic;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Read<Option<T::Value>> {
        self.0
            .next()
            .map(|(index, node)| seed.deserialize(Reader::of(node)).map_err(|e| e.under([index])))
            .transpose()
    }
}

struct Entries<'a, I> {
    rest: I,
    next: Option<(&'a str, Reader<'a>)>,
}

impl<'a, I: Iterator<Item = (&'a str, Reader<'a>)>> de::MapAccess<'a> for Entries<'a, I> {
    type Error = Diagnostic;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Read<Option<K::Value>> {
        self.next = self.rest.next();
        self.next
            .map(|(key, _)| seed.deserialize(Key::new(key)).map_err(|e: Diagnostic| e.under([key])))
            .transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Read<V::Value> {
        let (key, reader) = self.next.take().expect("serde asks for a key before its value");
        // A `kind` field reads the enclosing mapping, not a value under its key.
        seed.deserialize(reader)
            .map_err(|e| e.under(reader.taken.is_empty().then_some(key)))
    }
}

struct Variant<'a>(&'a str, Reader<'a>);

impl<'a> de::EnumAccess<'a> for Variant<'a> {
    type Error = Diagnostic;
    type Variant = Reader<'a>;

    fn variant_seed<V: DeserializeSeed<'a>>(self, seed: V) -> Read<(V::Value, Reader<'a>)> {
        Ok((seed.deserialize(Key::<Diagnostic>::new(self.0))?, self.1))
    }
}

impl<'a> de::VariantAccess<'a> for Reader<'a> {
    type Error = Diagnostic;

    fn unit_variant(self) -> Read<()> {
        self.deserialize_struct("", &[], de::IgnoredAny).map(drop)
    }

    fn newtype_variant_seed<T: DeserializeSeed<'a>>(self, seed: T) -> Read<T::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'a>>(self, _: usize, visitor: V) -> Read<V::Value> {
        self.deserialize_any(visitor)
    }

    fn struct_variant<V: Visitor<'a>>(self, fields: Names, visitor: V) -> Read<V::Value> {
        self.deserialize_struct("", fields, visitor)
    }
}

impl de::Error for Diagnostic {
    fn custom<T: Display>(message: T) -> Self {
        let message = message.to_string();
        let (problem, fix) = message.rsplit_once("; ").unwrap_or((&message, "correct this value"));
        Self::new(problem, fix)
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Unit => "empty".to_owned(),
            Unexpected::Seq => "a list".to_owned(),
            Unexpected::Map => "a mapping".to_owned(),
            Unexpected::Str(text) => format!("the text `{}`", crate::words::shorten(text, 80)),
            other => format!("the {other}").replace("floating point", "number"),
        };
        let expected = expected.to_string();
        let expected = match expected.as_str() {
            "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number, 0 or more",
            "f64" => "a number",
            "a boolean" => "`true` or `false`",
            "a string" | "path string" => "a text",
            "a sequence" => "a list, such as [a, b]",
            other if other.contains("nonzero") => "a whole number, 1 or more",
            other if other.starts_with("struct ") || other == "a map" => "a mapping of keys and values",
            other => other,
        };
        Self::new(format!("this value is {found}"), format!("write {expected}"))
    }

    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn missing_field(field: &'static str) -> Self {
        Self::new(format!("`{field}` is missing"), format!("add `{field}:` here"))
    }
}
