//! A page as GitHub-flavoured Markdown, for a pull-request comment.

use super::page::{Block, Page, Table, spans};
use super::text::{one_line, printable};

pub fn render(page: &Page) -> String {
    let mut parts = vec![format!("## {}: {}", inline(&page.title), inline(&page.subtitle))];
    for banner in &page.banners {
        parts.push(format!("**{}** {}", banner.word, inline(&banner.headline)));
        parts.extend(banner.blocks.iter().filter_map(block));
    }
    parts.extend(
        page.hypothesis
            .iter()
            .map(|hypothesis| format!("Hypothesis: {}", inline(hypothesis))),
    );
    for section in &page.sections {
        let body: Vec<String> = section.blocks.iter().filter_map(block).collect();
        if !body.is_empty() {
            parts.push(format!("### {}", inline(&section.title)));
            parts.extend(body);
        }
    }
    parts.join("\n\n") + "\n"
}

fn block(block: &Block) -> Option<String> {
    let bullets = |lines: Vec<String>| {
        lines
            .iter()
            .map(|line| format!("- {line}"))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let text = match block {
        Block::Text(text) => inline(text),
        Block::List(lines) => bullets(lines.iter().map(|line| inline(line)).collect()),
        Block::Quote(text) => {
            let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
            let fence = "`".repeat(longest.max(2) + 1);
            format!("{fence}text\n{}\n{fence}", printable(text))
        }
        Block::Facts(facts) => bullets(
            facts
                .iter()
                .map(|(name, value)| format!("**{}**: {}", inline(name), inline(value)))
                .collect(),
        ),
        Block::Check { holds, text, reason } => format!(
            "- **{}** {}: {}",
            if *holds { "holds" } else { "fails" },
            inline(&format!("`{text}`")),
            inline(reason)
        ),
        Block::Table(rows) => table(rows),
        Block::Plot(_) | Block::Tally { .. } => String::new(),
    };
    (!text.is_empty()).then_some(text)
}

fn table(table: &Table) -> String {
    // A bar ends a cell even inside code, so cells have no code.
    let row = |cells: &Vec<String>| {
        format!(
            "| {} |",
            cells
                .iter()
                .map(|cell| escape(&one_line(cell)))
                .collect::<Vec<_>>()
                .join(" | ")
        )
    };
    let rule: String = (0..table.head.len())
        .map(|column| if column < table.names { "|---" } else { "|--:" })
        .collect();
    [row(&table.head), rule + "|"]
        .into_iter()
        .chain(table.rows.iter().map(row))
        .collect::<Vec<_>>()
        .join("\n")
}

fn inline(text: &str) -> String {
    spans(&one_line(text))
        .into_iter()
        .map(|(is_code, piece)| if is_code { format!("`{piece}`") } else { escape(piece) })
        .collect()
}

fn escape(text: &str) -> String {
    let mut out = String::new();
    for c in text.chars() {
        match c {
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '&' => out += "&amp;",
            // A backslash does not stop a mention from notifying someone; a word joiner does.
            '@' => out += "@\u{2060}",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' => out.extend(['\\', c]),
            _ => out.push(c),
        }
    }
    out.replace("://", ":\u{2060}//")
}
