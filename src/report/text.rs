//! A page for a terminal of 80 columns. Colour codes are always written, and stripped where they are not wanted.

use anstyle::{AnsiColor, Style};
use comfy_table::{CellAlignment, ContentArrangement, presets};

use super::page::{Block, Page, Table, Tone};

const WIDTH: usize = 80;
const BOLD: Style = Style::new().bold();

/// Text with nothing in it that a terminal would act on.
pub fn printable(text: &str) -> String {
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

/// `lead` opens the first line, and the others are indented as far.
fn wrap(lead: &str, text: &str) -> String {
    const GLUE: &str = "\u{a0}";
    let indent = " ".repeat(textwrap::core::display_width(lead));
    // A command stays on one line so that it can be copied, and a number stays with its unit.
    let pieces = super::page::spans(text)
        .into_iter()
        .map(|(is_code, piece)| match is_code {
            true if piece.len() < WIDTH - 20 => format!("`{}`", piece.replace(' ', GLUE)),
            true => format!("`{piece}`"),
            false => piece.replace(" pp", &format!("{GLUE}pp")),
        });
    let options = textwrap::Options::new(WIDTH)
        .initial_indent(lead)
        .subsequent_indent(&indent)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(one_line(&pieces.collect::<String>()).trim(), options).replace(GLUE, " ") + "\n"
}

fn colour(tone: Tone) -> Style {
    match tone {
        Tone::Good => AnsiColor::Green.on_default().bold(),
        Tone::Wary => AnsiColor::Yellow.on_default().bold(),
        Tone::Bad => AnsiColor::Red.on_default().bold(),
        Tone::Plain => BOLD,
    }
}

pub fn render(page: &Page) -> String {
    let mut out = wrap("", &format!("{}: {}", page.title, page.subtitle)).replacen(
        &page.title,
        &format!("{BOLD}{}{BOLD:#}", page.title),
        1,
    );
    out.extend(
        page.hypothesis
            .iter()
            .map(|hypothesis| wrap("Hypothesis: ", hypothesis)),
    );
    for banner in &page.banners {
        let style = colour(banner.tone);
        out += &format!(
            "\n{}{}",
            wrap(&format!("{style}{}{style:#}  ", banner.word), &banner.headline),
            blocks(&banner.blocks, "  ")
        );
    }
    for section in &page.sections {
        let body = blocks(&section.blocks, "  ");
        if !body.is_empty() {
            out += &format!("\n{BOLD}{}{BOLD:#}\n{body}", wrap("", &section.title).trim_end());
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
            Block::Quote(text) => out += &wrap(&format!("{indent}  > "), text),
            Block::Facts(facts) => {
                let width = facts
                    .iter()
                    .map(|(name, _)| name.chars().count())
                    .max()
                    .unwrap_or_default()
                    .min(24);
                out.extend(facts.iter().map(|(name, value)| {
                    wrap(
                        &format!("{indent}{:width$}  ", crate::words::shorten(&one_line(name), 40)),
                        value,
                    )
                }));
            }
            Block::Check { holds, text, reason } => {
                let (word, style) = if *holds {
                    ("holds", colour(Tone::Good))
                } else {
                    ("fails", colour(Tone::Wary))
                };
                out += &wrap(
                    &format!("{indent}{style}{word}{style:#}  "),
                    &format!("{text}: {reason}"),
                );
            }
            Block::Table(rows) => {
                out.extend((!out.is_empty()).then_some('\n'));
                out.extend(
                    table(rows, WIDTH - indent.len())
                        .lines()
                        .map(|line| format!("{indent}{line}\n")),
                );
            }
            Block::Plot(_) | Block::Tally { .. } => {}
        }
    }
    out
}

fn table(table: &Table, width: usize) -> String {
    let cells = |row: &Vec<String>| row.iter().map(|cell| one_line(cell)).collect::<Vec<_>>();
    let mut laid_out = comfy_table::Table::new();
    laid_out
        .load_style(presets::NOTHING)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_width(width as u16);
    laid_out
        .set_header(cells(&table.head))
        .add_rows(table.rows.iter().map(cells));
    for (index, column) in laid_out.column_iter_mut().enumerate() {
        column.set_padding((if index == 0 { 0 } else { 2 }, 0));
        if index >= table.names {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    laid_out.trim_fmt()
}
