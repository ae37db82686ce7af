//! One self-contained page. The items are streamed, as their text may be large.

use std::io::{self, Write};

use minijinja::value::Serde;
use minijinja::{Environment, HtmlEscape, Value, context};

use super::items::{Selection, TAGS};
use super::page::{Page, Span, spans};
use super::printable;
use crate::journal::Run;
use crate::summary::Summary;

const ITEMS: &str = "<!-- items -->";

pub fn write(page: &Page, run: &Run, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let mut env = Environment::new();
    env.add_filter("code", code);
    // The names end in .html, which turns escaping on.
    env.add_template("page.html", include_str!("assets/page.html"))
        .map_err(io::Error::other)?;
    env.add_template("item.html", include_str!("assets/item.html"))
        .map_err(io::Error::other)?;
    let render = |name, values: Value| {
        env.get_template(name)
            .and_then(|template| template.render(values))
            .map_err(io::Error::other)
    };

    let selection = Selection::of(run, summary);
    let counts = TAGS
        .iter()
        .enumerate()
        .map(|(index, tag)| (tag, selection.shown.iter().filter(|(.., tags)| tags[index]).count()));
    let frame = render(
        "page.html",
        context! {
            page => Serde(page),
            filters => Serde(counts.filter(|(_, count)| *count > 0).collect::<Vec<_>>()),
            shown => selection.shown.len(),
            all => selection.all,
            style => Value::from_safe_string(include_str!("assets/report.css").to_owned()),
            version => env!("CARGO_PKG_VERSION"),
        },
    )?;
    let (before, after) = frame.split_once(ITEMS).expect("the page has a place for the items");
    out.write_all(printable(before).as_bytes())?;
    for card in selection.cards(run) {
        out.write_all(printable(&render("item.html", Serde(card.map_err(io::Error::other)?).into())?).as_bytes())?;
    }
    writeln!(out, "{after}")
}

/// Escapes text, and shows what is in backticks as code.
fn code(text: &str) -> Value {
    let mut html = String::new();
    for span in spans(text) {
        html += &match span {
            Span::Plain(text) => HtmlEscape(text).to_string(),
            Span::Code(code) => format!("<code>{}</code>", HtmlEscape(code)),
        };
    }
    Value::from_safe_string(html)
}
