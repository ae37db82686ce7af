//! A page for a terminal of 80 columns. Colour codes are always written, and stripped where they are not wanted.

use anstyle::{AnsiColor, Style};
use comfy_table::{CellAlignment, ContentArrangement, presets};

use super::page::{Block, Cell, Page, Span, Table, spans};
use super::tone::Tone;
use crate::words::shorten;

pub(super) const WIDTH: usize = 80;
pub(super) const BOLD: Style = Style::new().bold();

/// A longer piece of code may be broken over lines.
const LONGEST_UNBROKEN_CODE: usize = 60;

/// Values are lined up after the names of their facts, unless a name is longer than this.
const WIDEST_FACT_NAME: usize = 24;

/// Text with nothing in it that a terminal would act on.
pub fn printable(text: &str) -> String {
    // Every reply passes through here, and most have nothing to replace.
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t')) {
        return text.to_owned();
    }
    let visible = |c: char| match c {
        '\n' | '\t' => c,
        // The Control Pictures block has a sign for each of these.
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(c)).unwrap_or_default(),
        '\x7f'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => {
            char::REPLACEMENT_CHARACTER
        }
        _ => c,
    };
    text.replace("\r\n", "\n").chars().map(visible).collect()
}

/// One line, so that a model's text cannot pose as a line of the report.
pub(super) fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

pub(super) fn painted(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

pub(super) fn colour(tone: Tone) -> Style {
    match tone {
        Tone::Good => AnsiColor::Green.on_default().bold(),
        Tone::Wary => AnsiColor::Yellow.on_default().bold(),
        Tone::Bad => AnsiColor::Red.on_default().bold(),
        Tone::Plain => BOLD,
    }
}

/// A paragraph. `lead` opens its first line, and the other lines are indented as far.
pub(super) fn wrap(lead: &str, text: &str) -> String {
    const NO_BREAK: &str = "\u{a0}";
    // A command stays on one line so that it can be copied, and a number stays with its unit.
    let pieces = spans(text).into_iter().map(|span| match span {
        Span::Code(code) if code.len() < LONGEST_UNBROKEN_CODE => format!("`{}`", code.replace(' ', NO_BREAK)),
        Span::Code(code) => format!("`{code}`"),
        Span::Plain(text) => text.replace(" pp", &format!("{NO_BREAK}pp")),
    });
    let line = one_line(&pieces.collect::<String>());
    let indent = " ".repeat(textwrap::core::display_width(lead));
    fill(line.trim(), lead, &indent).replace(NO_BREAK, " ")
}

/// Breaks printable text into lines that fit. The first starts with `lead`, and the others with `indent`.
pub(super) fn fill(text: &str, lead: &str, indent: &str) -> String {
    let options = textwrap::Options::new(WIDTH)
        .initial_indent(lead)
        .subsequent_indent(indent)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(text, options) + "\n"
}

pub fn render(page: &Page) -> String {
    let heading = wrap("", &format!("{}: {}", page.title, page.subtitle));
    let mut out = heading.replacen(&page.title, &painted(BOLD, &page.title), 1);
    for banner in &page.banners {
        let word = painted(colour(banner.tone), &banner.word);
        out += "\n";
        out += &wrap(&format!("{word}  "), &banner.headline);
        out += &blocks(&banner.blocks, "  ");
    }
    if let Some(hypothesis) = &page.hypothesis {
        out += "\n";
        out += &wrap("Hypothesis: ", hypothesis);
    }
    for section in page.sections.iter().filter(|section| !section.is_detail) {
        let body = blocks(&section.blocks, "  ");
        if !body.is_empty() {
            let title = painted(BOLD, wrap("", &section.title).trim_end());
            out += &format!("\n{title}\n{body}");
        }
    }
    out
}

pub fn blocks(blocks: &[Block], indent: &str) -> String {
    let mut out = String::new();
    for block in blocks {
        match block {
            Block::Text(text) => out += &wrap(indent, text),
            Block::List(lines) => out.extend(lines.iter().map(|line| wrap(&format!("{indent}- "), line))),
            Block::Quote(text) => {
                // A traceback needs its lines. Each is marked, so none can pose as a line of the report.
                let lines = text.lines().filter(|line| !line.trim().is_empty());
                out.extend(lines.map(|line| wrap(&format!("{indent}  > "), line)));
            }
            Block::Facts(named) => out += &facts(named, indent),
            Block::Check { passed, text, reason } => {
                let mark = if *passed {
                    painted(colour(Tone::Good), "✓")
                } else {
                    painted(colour(Tone::Wary), "✗")
                };
                out += &wrap(&format!("{indent}{mark} "), &format!("{text}: {reason}"));
            }
            Block::Table(rows) => {
                if !out.is_empty() {
                    out += "\n";
                }
                out += &table(rows, indent);
            }
            Block::Aside(_) | Block::Plot(_) | Block::Tally(_) | Block::Diff(_) => {}
        }
    }
    out
}

fn facts(facts: &[(String, String)], indent: &str) -> String {
    let longest = facts.iter().map(|(name, _)| name.chars().count()).max();
    let width = longest.unwrap_or_default().min(WIDEST_FACT_NAME);
    let mut out = String::new();
    for (name, value) in facts {
        let name = shorten(&one_line(name), WIDTH / 2);
        out += &wrap(&format!("{indent}{name:width$}  "), value);
    }
    out
}

fn table(table: &Table, indent: &str) -> String {
    let cells = |row: &Vec<Cell>| row.iter().map(|cell| one_line(&cell.text)).collect::<Vec<_>>();
    let mut laid_out = comfy_table::Table::new();
    laid_out
        .load_style(presets::NOTHING)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_width((WIDTH - indent.len()) as u16)
        .set_header(table.head.iter().map(|heading| one_line(heading)))
        .add_rows(table.rows.iter().map(cells));
    for (index, column) in laid_out.column_iter_mut().enumerate() {
        let gap = if index == 0 { 0 } else { 2 };
        column.set_padding((gap, 0));
        if index >= table.names {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    textwrap::indent(&(laid_out.trim_fmt() + "\n"), indent)
}
