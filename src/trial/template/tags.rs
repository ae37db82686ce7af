//! Finds the `{{ … }}` and `{% … %}` tags of a template, without recursion, before minijinja parses it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

static TAG_START: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{[{%#][-+]?"));
static COMMENT_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"#\}"));
static RAW_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{%[-+]?\s*endraw\s*[-+]?%\}"));
/// A quoted string, a word, or one symbol.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?s)"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|\w+|\S"#));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a fixed pattern is valid")
}

pub(super) struct Tag<'a> {
    /// Whether it is a `{% … %}` tag.
    is_statement: bool,
    /// The bytes of the template between the tag's opening and closing marks.
    pub inside: Range<usize>,
    pub tokens: Vec<Token<'a>>,
}

pub(super) struct Token<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
    /// Whether the nearest bracket that encloses it is a square one.
    is_in_square_brackets: bool,
}

/// Bytes of a template, and the text to put in their place.
pub(super) type Edit = (Range<usize>, String);

pub(super) fn scan(source: &str) -> Vec<Tag<'_>> {
    let after = |end: &Regex, from: usize| end.find_at(source, from).map_or(source.len(), |found| found.end());
    let mut tags = Vec::new();
    let mut position = 0;
    while let Some(start) = TAG_START.find_at(source, position) {
        if start.as_str().starts_with("{#") {
            position = after(&COMMENT_END, start.end());
            continue;
        }
        let tag = Tag::read(source, start.end(), start.as_str().starts_with("{%"));
        position = match tag.keyword() {
            Some("raw") => after(&RAW_END, tag.inside.end),
            _ => tag.inside.end,
        };
        tags.push(tag);
    }
    tags
}

impl<'a> Tag<'a> {
    /// Reads from `start` to the closing mark, or to the end of the template if there is none.
    fn read(source: &'a str, start: usize, is_statement: bool) -> Self {
        let closing_mark = if is_statement { "%}" } else { "}}" };
        let mut open_brackets = Vec::new();
        let mut tokens = Vec::new();
        let mut end = start;
        while let Some(found) = TOKEN.find_at(source, end) {
            let rest = &source[found.start()..];
            let rest = rest.strip_prefix(['-', '+']).unwrap_or(rest);
            if open_brackets.is_empty() && rest.starts_with(closing_mark) {
                break;
            }
            tokens.push(Token {
                text: found.as_str(),
                span: found.range(),
                is_in_square_brackets: open_brackets.last() == Some(&"["),
            });
            match found.as_str() {
                opening @ ("(" | "[" | "{") => open_brackets.push(opening),
                ")" | "]" | "}" => open_brackets.truncate(open_brackets.len().saturating_sub(1)),
                _ => {}
            }
            end = found.end();
        }
        Self {
            is_statement,
            inside: start..end,
            tokens,
        }
    }

    /// The first word of a statement, such as `if`.
    pub fn keyword(&self) -> Option<&'a str> {
        let first = self.tokens.first()?;
        self.is_statement.then_some(first.text)
    }

    /// The names that stand between a dot and a parenthesis.
    pub fn called_methods(&self) -> impl Iterator<Item = &'a str> {
        self.tokens.windows(3).filter_map(|three| {
            let is_call = three[0].text == "." && three[2].text == "(";
            is_call.then_some(three[1].text)
        })
    }
}

/// A template that reads the same variables and has no slices: `a[:n]` becomes `a[0~n]`. It is never rendered.
pub(super) fn with_slices_as_indexes(source: &str, tags: &[Tag<'_>]) -> String {
    let mut edits = Vec::new();
    for three in tags.iter().flat_map(|tag| tag.tokens.windows(3)) {
        let colon = &three[1];
        if colon.text == ":" && colon.is_in_square_brackets {
            let left = if matches!(three[0].text, "[" | ":") { "0" } else { "" };
            let right = if three[2].text == "]" { "0" } else { "" };
            edits.push((colon.span.clone(), format!("{left}~{right}")));
        }
    }
    edited(source, edits)
}

/// `edits` are in the order of the source, and do not overlap.
pub(super) fn edited(source: &str, edits: Vec<Edit>) -> String {
    let mut result = String::new();
    let mut copied = 0;
    for (span, text) in edits {
        result += &source[copied..span.start];
        result += &text;
        copied = span.end;
    }
    result + &source[copied..]
}
