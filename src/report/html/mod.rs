//! One self-contained page. The summary is plain HTML. The items follow it as compressed data, which the page's script
//! filters and draws: `assets/script/types.d.ts` describes that data.

mod archive;
mod card;
mod listing;
mod outcomes;
mod prose;
mod scores;
mod side;
mod texts;
mod turn;

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::value::Serde;
use minijinja::{Environment, HtmlEscape, Value, context};
use regex::Regex;
use sha2::{Digest, Sha256};

use super::page::{Page, Span, spans};
use super::printable;
use crate::journal::Run;
use crate::summary::Summary;

/// Each module comes after those that it imports.
const MODULES: [&str; 8] = [
    include_str!("assets/script/dom.js"),
    include_str!("assets/script/address.js"),
    include_str!("assets/script/archive.js"),
    include_str!("assets/script/selection.js"),
    include_str!("assets/script/filters.js"),
    include_str!("assets/script/list.js"),
    include_str!("assets/script/card.js"),
    include_str!("assets/script/main.js"),
];

const STYLE: &str = concat!(include_str!("assets/summary.css"), include_str!("assets/items.css"));

pub fn write(page: &Page, run: &Run, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let listings = listing::of_run(run, summary);
    let has_items = !listings.is_empty();
    let script = script();
    let frame = frame(page, &script, has_items).map_err(io::Error::other)?;
    writeln!(out, "{}", printable(&frame))?;
    if has_items {
        archive::write(run, summary, listings, out)?;
        writeln!(out, "<script type=\"module\">{script}</script>")?;
    }
    writeln!(out, "</body>\n</html>")
}

/// The modules as one. An inline script has no files to import from, so they share a scope.
fn script() -> String {
    let imports = Regex::new(r"(?m)^import [^;]+;\n").expect("the pattern is valid");
    let source = MODULES.concat().replace("\r\n", "\n");
    imports.replace_all(&source, "").into_owned()
}

/// The page up to its data. Its security policy lets no script run but this one.
fn frame(page: &Page, script: &str, has_items: bool) -> Result<String, minijinja::Error> {
    let mut templates = Environment::new();
    templates.add_filter("code", code);
    // The names end in .html, which turns escaping on.
    templates.add_template("blocks.html", include_str!("assets/blocks.html"))?;
    templates.add_template("page.html", include_str!("assets/page.html"))?;
    templates.get_template("page.html")?.render(context! {
        page => Serde(page),
        has_items,
        style => Value::from_safe_string(STYLE.to_owned()),
        script_hash => Value::from_safe_string(BASE64_STANDARD.encode(Sha256::digest(script))),
        version => env!("CARGO_PKG_VERSION"),
    })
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
