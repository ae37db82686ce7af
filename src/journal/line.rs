//! What one line of a journal holds after its hash: `{"EVENT":{…}}`, and then its `text` or a `private` reference to it.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::format1;
use super::private::Reference;
use super::record::{Record, Text};

/// A line without its text, as a replay reads it.
pub(super) struct Line {
    pub record: Record,
    pub private: Option<Reference>,
}

/// A line without its record.
#[derive(Deserialize)]
pub(super) struct LineText {
    #[serde(default)]
    pub text: Text,
    pub private: Option<Reference>,
}

/// Where a record's text is written.
pub(super) enum Kept<'a> {
    Nowhere,
    Inline(&'a Text),
    Private(Reference),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Format {
    First,
    Second,
}

impl Format {
    /// `number` has been checked to be one that this release reads.
    pub fn numbered(number: u64) -> Self {
        if number == 1 { Self::First } else { Self::Second }
    }

    pub fn read_record(self, json: &[u8]) -> serde_json::Result<Line> {
        match self {
            Self::First => format1::read(json).map(|(record, _)| Line { record, private: None }),
            Self::Second => serde_json::from_slice(json),
        }
    }

    pub fn read_text(self, json: &[u8]) -> serde_json::Result<LineText> {
        match self {
            Self::First => format1::read(json).map(|(_, text)| LineText { text, private: None }),
            Self::Second => serde_json::from_slice(json),
        }
    }
}

/// Adds one JSON object to `out`, which holds the record and then its text.
pub(super) fn write(record: &Record, text: &Kept<'_>, out: &mut Vec<u8>) {
    write_json(record, out);
    match text {
        Kept::Nowhere => {}
        Kept::Inline(text) => add_field("text", text, out),
        Kept::Private(reference) => add_field("private", reference, out),
    }
}

/// Adds a field to the JSON object that `out` ends with.
fn add_field(name: &str, value: &impl Serialize, out: &mut Vec<u8>) {
    out.pop();
    out.push(b',');
    write_json(&name, out);
    out.push(b':');
    write_json(value, out);
    out.push(b'}');
}

fn write_json(value: &impl Serialize, out: &mut Vec<u8>) {
    serde_json::to_writer(out, value).expect("a record has only text keys");
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Field {
    Private,
    #[serde(other)]
    Other,
}

/// Written by hand because `#[serde(flatten)]` would copy every line into a buffer first.
impl<'de> Deserialize<'de> for Line {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(LineVisitor)
    }
}

struct LineVisitor;

impl<'de> Visitor<'de> for LineVisitor {
    type Value = Line;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a record")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Line, A::Error> {
        let record = Record::deserialize(MapAccessDeserializer::new(&mut fields))?;
        let mut private = None;
        while let Some(field) = fields.next_key()? {
            match field {
                Field::Private => private = Some(fields.next_value()?),
                Field::Other => {
                    fields.next_value::<IgnoredAny>()?;
                }
            }
        }
        Ok(Line { record, private })
    }
}
