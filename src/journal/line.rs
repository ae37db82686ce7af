//! What one line of a journal holds after its hash: `{"EVENT":{…}}`, and then its `text` or a `private` reference to it.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeOwned, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::format1;
use super::private::Reference;
use super::record::{Record, Text};

/// A record with its text. A replay takes `T` to be [`IgnoredAny`], and so skips the text.
pub(super) struct Line<T> {
    pub record: Record,
    pub text: Kept<T>,
}

/// Where a record's text is.
pub(super) enum Kept<T> {
    Nowhere,
    Inline(T),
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

    pub fn read_record(self, json: &[u8]) -> serde_json::Result<Line<IgnoredAny>> {
        self.read(json, |_| IgnoredAny)
    }

    pub fn read_with_text(self, json: &[u8]) -> serde_json::Result<Line<Text>> {
        self.read(json, |text| text)
    }

    fn read<T: DeserializeOwned>(self, json: &[u8], keep: impl Fn(Text) -> T) -> serde_json::Result<Line<T>> {
        match self {
            Self::First => {
                let (record, text) = format1::read(json)?;
                let text = Kept::Inline(keep(text));
                Ok(Line { record, text })
            }
            Self::Second => serde_json::from_slice(json),
        }
    }
}

/// Adds one JSON object to `out`, which holds the record and then its text.
pub(super) fn write(record: &Record, text: &Kept<&Text>, out: &mut Vec<u8>) {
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
    Text,
    Private,
    #[serde(other)]
    Other,
}

/// Written by hand because `#[serde(flatten)]` would copy every line into a buffer first.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Line<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(LineVisitor(PhantomData))
    }
}

struct LineVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for LineVisitor<T> {
    type Value = Line<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a record")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Line<T>, A::Error> {
        let record = Record::deserialize(MapAccessDeserializer::new(&mut fields))?;
        let mut text = Kept::Nowhere;
        while let Some(field) = fields.next_key()? {
            match field {
                Field::Text => text = Kept::Inline(fields.next_value()?),
                Field::Private => text = Kept::Private(fields.next_value()?),
                Field::Other => {
                    fields.next_value::<IgnoredAny>()?;
                }
            }
        }
        Ok(Line { record, text })
    }
}
