//! JSON Lines, a JSON list of objects, or such a list inside a JSON object, one row at a time.

use std::fmt;

use itertools::Itertools;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::Row;
use super::json_cursor::Cursor;
use super::row::Visit;
use super::text::Text;
use crate::diagnostic::Diagnostic;
use crate::words::{list, shorten};

const SHAPE: &str = r#"write each row as an object, such as `{"question": "2 + 2?", "answer": "4"}`"#;

/// How deep in an object the rows are looked for, and how many lists are noted for a message.
const MOST_LEVELS: usize = 16;
const MOST_LISTS: usize = 1000;

pub(super) fn each_line(text: Text, visit: Visit) -> Result<(), Diagnostic> {
    let mut cursor = Cursor::new(text)?;
    if cursor.takes('[')? {
        read_list(&mut cursor, visit)?;
        return check_done(&cursor);
    }
    while !cursor.is_done() {
        visit(read_row(&mut cursor)?)?;
    }
    Ok(())
}

/// `pointer` says which list holds the rows. Without it, an object is read twice: first to find its one list.
pub(super) fn each_entry(
    open: &dyn Fn() -> Result<Text, Diagnostic>,
    pointer: Option<&str>,
    visit: Visit,
) -> Result<(), Diagnostic> {
    let pointer = match pointer {
        Some(pointer) => pointer.to_owned(),
        None => match find_rows(Cursor::new(open()?)?)? {
            Some(pointer) => pointer,
            None => return each_line(open()?, visit),
        },
    };
    let mut walk = Walk::new(Cursor::new(open()?)?);
    walk.wanted = Some((&pointer, visit));
    walk.value("", 0)?;
    check_done(&walk.cursor)?;
    if walk.wanted.is_none() {
        return Ok(());
    }
    let fix = match walk.lists.as_slice() {
        [] => format!("the file has no list of objects; {SHAPE}"),
        lists => format!("set `rows` to one of: {}", list(lists, ", ")),
    };
    Err(Diagnostic::new(
        format!("this file has no list at `{}`", shorten(&pointer, 80)),
        fix,
    ))
}

/// The pointer to the rows, if the file is one object. `None` if it is a list, or JSON Lines under the name `.json`.
fn find_rows(cursor: Cursor) -> Result<Option<String>, Diagnostic> {
    if !cursor.is_at('{') {
        return Ok(None);
    }
    let mut walk = Walk::new(cursor);
    walk.value("", 0)?;
    if !walk.cursor.is_done() {
        return Ok(None);
    }
    // A list further in, such as the authors in a block of metadata, does not compete with one at the top.
    let outermost = walk
        .lists
        .into_iter()
        .min_set_by_key(|pointer| pointer.matches('/').count());
    match outermost.as_slice() {
        [only] => Ok(Some(only.clone())),
        [] => Err(Diagnostic::new(
            "this file holds one object, with no list of rows in it",
            format!("put the rows in a list, and {SHAPE}"),
        )),
        [first, ..] => Err(Diagnostic::new(
            format!("this file has several lists of objects: {}", list(&outermost, ", ")),
            format!("say in the suite which one holds the questions, as in `rows: {first}`"),
        )),
    }
}

/// Goes through a JSON value, noting its lists of objects and reading the rows of the one that is wanted.
struct Walk<'a> {
    cursor: Cursor,
    /// Pointers to the lists passed so far.
    lists: Vec<String>,
    /// The pointer to the rows and what to do with them, until they have been read.
    wanted: Option<(&'a str, Visit<'a>)>,
}

impl Walk<'_> {
    fn new(cursor: Cursor) -> Self {
        Self {
            cursor,
            lists: Vec::new(),
            wanted: None,
        }
    }

    fn value(&mut self, pointer: &str, depth: usize) -> Result<(), Diagnostic> {
        if depth < MOST_LEVELS && self.cursor.takes('{')? {
            self.object(pointer, depth)
        } else if depth < MOST_LEVELS && self.cursor.takes('[')? {
            self.list(pointer, depth)
        } else {
            self.cursor.skip_value(not_json)
        }
    }

    fn object(&mut self, pointer: &str, depth: usize) -> Result<(), Diagnostic> {
        while !self.cursor.takes('}')? {
            let (key, _) = self.cursor.value::<String>(not_json)?;
            if !self.cursor.takes(':')? {
                return Err(not_json("expected `:`").at_line(self.cursor.line()));
            }
            let key = key.replace('~', "~0").replace('/', "~1");
            self.value(&format!("{pointer}/{key}"), depth + 1)?;
            self.take_comma_before('}')?;
        }
        Ok(())
    }

    fn list(&mut self, pointer: &str, depth: usize) -> Result<(), Diagnostic> {
        if let Some((_, visit)) = self.wanted.take_if(|(wanted, _)| *wanted == pointer) {
            return read_list(&mut self.cursor, visit);
        }
        if self.cursor.is_at('{') && self.lists.len() < MOST_LISTS {
            self.lists.push(pointer.to_owned());
        }
        let holds_rows = self
            .wanted
            .as_ref()
            .is_some_and(|(wanted, _)| wanted.starts_with(&format!("{pointer}/")));
        let mut index = 0;
        while !self.cursor.takes(']')? {
            if holds_rows {
                self.value(&format!("{pointer}/{index}"), depth + 1)?;
            } else {
                self.cursor.skip_value(not_json)?;
            }
            self.take_comma_before(']')?;
            index += 1;
        }
        Ok(())
    }

    fn take_comma_before(&mut self, end: char) -> Result<(), Diagnostic> {
        if self.cursor.takes(',')? || self.cursor.is_at(end) {
            return Ok(());
        }
        Err(not_json(&format!("expected `,` or `{end}`")).at_line(self.cursor.line()))
    }
}

fn not_json(cause: &str) -> Diagnostic {
    let problem = format!("the value that starts here is not valid JSON: {cause}");
    Diagnostic::new(
        problem,
        "correct it; if the file is cut short, download or save it again",
    )
}

/// Reads the rows of a list whose `[` has been passed.
fn read_list(cursor: &mut Cursor, visit: Visit) -> Result<(), Diagnostic> {
    while !cursor.takes(']')? {
        if cursor.is_done() {
            return Err(Diagnostic::new("the list of rows is not closed", "end it with `]`").at_line(cursor.line()));
        }
        visit(read_row(cursor)?)?;
        if !cursor.takes(',')? && !cursor.is_at(']') {
            let fix = "put `,` between rows and `]` after the last";
            return Err(Diagnostic::new("the list of rows breaks off here", fix).at_line(cursor.line()));
        }
    }
    Ok(())
}

fn check_done(cursor: &Cursor) -> Result<(), Diagnostic> {
    if cursor.is_done() {
        return Ok(());
    }
    Err(Diagnostic::new("there is text after the list of rows", "keep all rows in one list").at_line(cursor.line()))
}

fn read_row(cursor: &mut Cursor) -> Result<Row, Diagnostic> {
    let line = cursor.line();
    let invalid = |cause: &str| {
        let problem = format!("the row that starts here is not a valid JSON object: {cause}");
        Diagnostic::new(problem, SHAPE)
    };
    let (Entries(entries), bytes) = cursor.value(invalid)?;
    Row::keyed(line, bytes, entries)
}

/// A number keeps its spelling, also as an entry of a list: `1.10` is not `1.1`.
fn cell(raw: &RawValue) -> serde_json::Result<Value> {
    if !raw.get().starts_with('[') {
        return spelled(raw);
    }
    let entries: Vec<&RawValue> = serde_json::from_str(raw.get())?;
    entries.into_iter().map(spelled).collect()
}

fn spelled(raw: &RawValue) -> serde_json::Result<Value> {
    let is_number = raw.get().starts_with(|c: char| c == '-' || c.is_ascii_digit());
    if is_number {
        Ok(raw.get().into())
    } else {
        serde_json::from_str(raw.get())
    }
}

/// An object's keys and cells. A map would hide a repeated key.
struct Entries(Vec<(String, Value)>);

impl<'de> Deserialize<'de> for Entries {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, raw)) = map.next_entry::<String, &RawValue>()? {
            self.0.push((key, cell(raw).map_err(A::Error::custom)?));
        }
        Ok(self)
    }
}
