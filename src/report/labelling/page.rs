//! One offline page on which a person labels the tasks. `page.js` describes the data that it is given.

use std::io::{self, Write};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::sheet::{Sheet, as_text};
use crate::audit::{Assignment, Task};
use crate::report::printable;
use crate::score::{LabelKind, ShownReply};
use crate::trial::column::{ANSWER, ATTACHMENTS, CLUSTER, HISTORY, ID, QUESTION, STRATUM, TURNS};
use crate::trial::{Attachment, Item};
use crate::words::capitalised;

const SCRIPT: &str = include_str!("page.js");

/// The columns that come first, with their titles.
const LEADING_COLUMNS: [(&str, &str); 3] = [
    (HISTORY, "Earlier conversation"),
    (QUESTION, "Question"),
    (ANSWER, "Reference answer"),
];

/// These say nothing that a label depends on, or are shown in another form.
const HIDDEN_COLUMNS: [&str; 5] = [ID, CLUSTER, STRATUM, TURNS, ATTACHMENTS];

#[derive(Serialize)]
struct Data<'a> {
    audit: &'a str,
    csv_header: String,
    choices: Vec<Choice>,
    tasks: Vec<Card<'a>>,
}

#[derive(Serialize)]
struct Choice {
    label: &'static str,
    title: &'static str,
    key: char,
}

#[derive(Serialize)]
struct Card<'a> {
    key: &'a str,
    item: Vec<Field>,
    attachments: Vec<Embedded>,
    replies: Vec<Vec<Field>>,
    csv: String,
}

#[derive(Serialize)]
struct Field {
    title: String,
    text: String,
}

#[derive(Serialize)]
struct Embedded {
    name: String,
    url: String,
    is_image: bool,
}

/// Attachments are read from `root`, and embedded.
pub fn write(assignment: &Assignment, root: &Path, out: &mut dyn Write) -> io::Result<()> {
    let sheet = Sheet::of(assignment);
    let cards = assignment.tasks.iter();
    let data = Data {
        audit: &assignment.id,
        csv_header: sheet.header()?,
        choices: choices(assignment.kind),
        tasks: cards
            .map(|task| Card::of(task, &sheet, root))
            .collect::<io::Result<_>>()?,
    };
    let task = match assignment.kind {
        LabelKind::YesNo => "Read each question and its reply, and say whether the reply is correct.",
        LabelKind::Preference => "Read each question and its two replies, and say which reply is better.",
    };
    let values = context! {
        task,
        rubric => printable(&assignment.rubric),
        data => Serde(&data),
        style => Value::from_safe_string(include_str!("page.css").to_owned()),
        script => Value::from_safe_string(SCRIPT.to_owned()),
        script_hash => Value::from_safe_string(BASE64_STANDARD.encode(Sha256::digest(SCRIPT))),
    };
    // The name ends in .html, which turns escaping on.
    let page = Environment::new().render_named_str("page.html", include_str!("page.html"), values);
    writeln!(out, "{}", page.map_err(io::Error::other)?)
}

fn choices(kind: LabelKind) -> Vec<Choice> {
    let choice = |score, title, key| Choice {
        label: kind.word(score),
        title,
        key,
    };
    match kind {
        LabelKind::YesNo => vec![choice(1.0, "Correct", 'Y'), choice(0.0, "Incorrect", 'N')],
        LabelKind::Preference => vec![
            choice(1.0, "A is better", 'A'),
            choice(0.0, "Tie", 'T'),
            choice(-1.0, "B is better", 'B'),
        ],
    }
}

impl<'a> Card<'a> {
    fn of(task: &'a Task, sheet: &Sheet<'_>, root: &Path) -> io::Result<Self> {
        let titles: &[&str] = if task.replies.len() == 1 {
            &["Reply"]
        } else {
            &["Reply A", "Reply B"]
        };
        let replies = task.replies.iter().zip(titles);
        let attachments = task.item.attachments();
        Ok(Self {
            key: &task.key,
            item: item_fields(&task.item),
            attachments: attachments
                .iter()
                .map(|file| Embedded::of(file, root))
                .collect::<io::Result<_>>()?,
            replies: replies.map(|(reply, title)| reply_fields(reply, title)).collect(),
            csv: sheet.row(task)?,
        })
    }
}

fn item_fields(item: &Item) -> Vec<Field> {
    let mut columns = item.columns.clone();
    columns.retain(|name, _| !HIDDEN_COLUMNS.contains(&name.as_str()));
    let mut fields = Vec::new();
    for (name, title) in LEADING_COLUMNS {
        fields.extend(
            columns
                .shift_remove(name)
                .map(|cell| Field::new(title, &as_text(&cell))),
        );
    }
    fields.extend(columns.iter().map(|(name, cell)| Field::new(name, &as_text(cell))));
    fields.retain(|field| !field.text.is_empty());
    fields
}

fn reply_fields(reply: &ShownReply, title: &str) -> Vec<Field> {
    let details = reply.details.iter().map(|(name, text)| Field::new(name, text));
    [Field::new(title, &reply.text)].into_iter().chain(details).collect()
}

impl Field {
    fn new(name: &str, text: &str) -> Self {
        Self {
            title: capitalised(&printable(name).replace('_', " ")),
            text: printable(text),
        }
    }
}

impl Embedded {
    fn of(file: &Attachment, root: &Path) -> io::Result<Self> {
        let unreadable = |error| io::Error::other(format!("the attachment {} cannot be read: {error}", file.path));
        let bytes = file.read(root).map_err(unreadable)?;
        Ok(Self {
            name: file.path.clone(),
            url: format!(
                "data:{};base64,{}",
                file.media_type.name(),
                BASE64_STANDARD.encode(bytes)
            ),
            is_image: file.media_type.is_image(),
        })
    }
}
