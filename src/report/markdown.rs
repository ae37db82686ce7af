//! A page as GitHub-flavoured Markdown, for a pull-request comment.

use itertools::Itertools;

use super::diff::Line;
use super::page::{Block, Page, Span, Table, spans};
use super::text::{one_line, printable};

/// An invisible character that stops GitHub from making a mention or a link of the text around it.
const WORD_JOINER: char = '\u{2060}';

pub fn render(page: &Page) -> String {
    let mut parts = vec![format!("## {}: {}", inline(&page.title), inline(&page.subtitle))];
    for banner in &page.banners {
        parts.push(format!("**{}** {}", banner.word, inline(&banner.headline)));
        parts.extend(blocks(&banner.blocks));
    }
    if let Some(hypothesis) = &page.hypothesis {
        parts.push(format!("Hypothesis: {}", inline(hypothesis)));
    }
    for section in &page.sections {
        let body = blocks(&section.blocks);
        if !body.is_empty() {
            parts.push(format!("### {}", inline(&section.title)));
            parts.extend(body);
        }
    }
    parts.join("\n\n") + "\n"
}

fn blocks(blocks: &[Block]) -> Vec<String> {
    blocks.iter().map(block).filter(|text| !text.is_empty()).collect()
}

fn block(block: &Block) -> String {
    match block {
        Block::Text(text) | Block::Aside(text) => inline(text),
        Block::List(lines) => lines.iter().map(|line| format!("- {}", inline(line))).join("\n"),
        Block::Quote(text) => fenced("text", text),
        Block::Facts(facts) => facts
            .iter()
            .map(|(name, value)| format!("- **{}**: {}", inline(name), inline(value)))
            .join("\n"),
        Block::Check { passed, text, reason } => {
            let mark = if *passed { "✓ passed" } else { "✗ failed" };
            format!("- **{mark}** {}: {}", inline(&format!("`{text}`")), inline(reason))
        }
        Block::Table(rows) => table(rows),
        Block::Diff(lines) => fenced("diff", &lines.iter().map(Line::with_sign).join("\n")),
        Block::Plot(_) | Block::Tally(_) => String::new(),
    }
}

/// The fence is longer than any run of backticks in the text, so the text cannot close it.
fn fenced(language: &str, text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", printable(text))
}

fn table(table: &Table) -> String {
    let alignment = |column| if column < table.names { "---" } else { "--:" };
    let mut lines = vec![row(table.head.iter())];
    lines.push(format!("|{}|", (0..table.head.len()).map(alignment).join("|")));
    lines.extend(table.rows.iter().map(|cells| row(cells.iter().map(|cell| &cell.text))));
    lines.join("\n")
}

/// A bar ends a cell even inside code, so cells have no code.
fn row<'a>(cells: impl Iterator<Item = &'a String>) -> String {
    format!("| {} |", cells.map(|cell| escape(&one_line(cell))).join(" | "))
}

fn inline(text: &str) -> String {
    let line = one_line(text);
    let pieces = spans(&line).into_iter().map(|span| match span {
        Span::Code(code) => format!("`{code}`"),
        Span::Plain(text) => escape(text),
    });
    pieces.collect()
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '@' => escaped.extend([c, WORD_JOINER]),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped.replace("://", &format!(":{WORD_JOINER}//"))
}
