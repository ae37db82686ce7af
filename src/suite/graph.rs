//! Where a link graph is kept, and how its rows become links.

mod sqlite;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::causal::links::{Link, LinkGraph, Sign, fold};
use crate::diagnostic::Diagnostic;
use crate::table::{Table, cell_text, is_blank};
use crate::trial::Fields;
use crate::words::shorten;

const COLUMNS: &[&str] = &["from", "to", "sign", "source", "source_text", "stated"];

#[derive(Clone, Debug, PartialEq)]
pub enum GraphSource {
    File(PathBuf),
    Database(Database),
}

/// A live SQLite database, opened read-only.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Database {
    /// The database file, relative to the root.
    sqlite: PathBuf,
    /// A query that gives the columns `from` and `to`, and any of `sign`, `source`, `source_text` and `stated`.
    /// Without it, the table `causal_edges` is read.
    query: Option<String>,
}

impl GraphSource {
    /// A query, or the extension of a database, means SQLite.
    pub fn from_flag(file: PathBuf, query: Option<String>) -> Self {
        let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if query.is_some() || ["db", "sqlite", "sqlite3"].contains(&extension.as_str()) {
            Self::Database(Database { sqlite: file, query })
        } else {
            Self::File(file)
        }
    }

    pub fn load(&self, root: &Path) -> Result<LinkGraph, Diagnostic> {
        let links = match self {
            Self::File(file) => {
                let mut links = Vec::new();
                Table::new(&root.join(file), COLUMNS).each_row(|row| {
                    links.push(link(&row.cells)?);
                    Ok(())
                })?;
                links
            }
            Self::Database(Database { sqlite, query }) => {
                let file = root.join(sqlite);
                sqlite::links(&file, query.as_deref()).map_err(|mistake| mistake.in_file(&file))?
            }
        };
        Ok(LinkGraph::new(links))
    }
}

fn link(cells: &Fields) -> Result<Link, Diagnostic> {
    let text = |column: &str| match cells.get(column).filter(|cell| !is_blank(cell)).map(cell_text) {
        Some(None) => Err(Diagnostic::new(
            format!("`{column}` holds a list or a mapping"),
            "give it one value",
        )),
        cell => Ok(cell.flatten().map(|text| text.trim().replace("\r\n", "\n"))),
    };
    let end = |column: &str| {
        text(column)?.ok_or_else(|| {
            let filled: Vec<&str> = cells
                .iter()
                .filter(|(_, cell)| !is_blank(cell))
                .map(|(name, _)| &**name)
                .collect();
            Diagnostic::new(
                format!("this link has no `{column}`, only: {}", filled.join(", ")),
                "name each link's cause in a column `from` and its effect in a column `to`, or remove the row",
            )
        })
    };
    let unreadable = |column: &str, cell: &str, fix: &str| {
        Diagnostic::new(format!("`{}` cannot be read as `{column}`", shorten(cell, 80)), fix)
    };
    let from = end("from")?;
    let to = end("to")?;
    let sign = match text("sign")? {
        None => Sign::Causes,
        Some(cell) => Sign::parse(&cell).ok_or_else(|| {
            unreadable(
                "sign",
                &cell,
                "write `+` if `from` causes `to`, or `-` if it prevents it",
            )
        })?,
    };
    let stated = match text("stated")?.map(|cell| fold(&cell)).as_deref() {
        None | Some("true" | "t" | "yes" | "y" | "1" | "1.0") => true,
        Some("false" | "f" | "no" | "n" | "0" | "0.0") => false,
        Some(cell) => {
            return Err(unreadable(
                "stated",
                cell,
                "write `true` if the source says this itself, or else `false`",
            ));
        }
    };
    Ok(Link {
        from,
        to,
        sign,
        source: text("source")?,
        source_text: text("source_text")?,
        stated,
    })
}

// Written out, because serde's `untagged` would answer a mistake in either form with "matches no variant".
impl<'de> Deserialize<'de> for GraphSource {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EitherForm)
    }
}

struct EitherForm;

/// A key of [`Database`]. Refusing another one while it is read places the mistake at that key.
#[derive(Deserialize)]
#[serde(try_from = "String")]
enum Key {
    Sqlite,
    Query,
}

impl TryFrom<String> for Key {
    type Error = String;

    fn try_from(key: String) -> Result<Self, String> {
        match key.as_str() {
            "sqlite" => Ok(Self::Sqlite),
            "query" => Ok(Self::Query),
            _ => {
                let mistake = Diagnostic::unknown("key", &key, ["sqlite", "query"]);
                Err(format!("{}; {}", mistake.problem(), mistake.fix()))
            }
        }
    }
}

impl<'de> Visitor<'de> for EitherForm {
    type Value = GraphSource;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the path of a CSV or JSONL file, or `{sqlite: FILE, query: SQL}`")
    }

    fn visit_str<E: de::Error>(self, path: &str) -> Result<GraphSource, E> {
        if path.trim().is_empty() {
            return Err(E::invalid_type(de::Unexpected::Unit, &self));
        }
        Ok(GraphSource::from_flag(path.into(), None))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<GraphSource, A::Error> {
        let mut sqlite = None;
        let mut query = None;
        while let Some(key) = map.next_key()? {
            match key {
                Key::Sqlite => sqlite = Some(map.next_value()?),
                Key::Query => query = map.next_value()?,
            }
        }
        Ok(GraphSource::Database(Database {
            sqlite: sqlite.ok_or_else(|| de::Error::missing_field("sqlite"))?,
            query,
        }))
    }
}

impl JsonSchema for GraphSource {
    fn schema_name() -> Cow<'static, str> {
        "GraphSource".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let file = "A CSV or JSONL file with the columns `from`, `to`, `sign`, `source`, `source_text` and `stated`.";
        json_schema!({"anyOf": [{"type": "string", "description": file}, generator.subschema_for::<Database>()]})
    }
}
