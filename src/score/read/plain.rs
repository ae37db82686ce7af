//! One spelling for text that can be typed in several ways, and its division into sentences.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;

const ZERO_WIDTH_SPACES: [char; 3] = ['\u{200b}', '\u{2060}', '\u{feff}'];

/// How far the full-width forms lie above the ASCII characters that they stand for.
const FULL_WIDTH_OFFSET: u32 = 0xfee0;

pattern!(DECIMAL_DIGIT = r"\p{Nd}");

/// The ASCII digit for each decimal digit of any script. Unicode encodes them in runs of ten, from zero to nine.
static ASCII_DIGITS: LazyLock<HashMap<char, char>> = LazyLock::new(|| {
    let numeric = ('0'..='\u{1ffff}').filter(|c| c.is_numeric());
    let decimal = numeric.filter(|c| DECIMAL_DIGIT.is_match(c.encode_utf8(&mut [0; 4])));
    decimal.zip(('0'..='9').cycle()).collect()
});

/// The text in Unicode NFC, without zero-width spaces, and with ASCII quotes, digits and punctuation.
pub fn normalise(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    let mut plain = String::with_capacity(text.len());
    for c in text.chars().filter(|c| !ZERO_WIDTH_SPACES.contains(c)).nfc() {
        match c {
            // These marks include the space that follows them.
            '。' => plain.push_str(". "),
            '，' | '、' => plain.push_str(", "),
            _ => plain.push(ascii_form(c).unwrap_or(c)),
        }
    }
    Cow::Owned(plain)
}

fn ascii_form(c: char) -> Option<char> {
    match c {
        '‘' | '’' => Some('\''),
        '“' | '”' => Some('"'),
        '−' => Some('-'),
        '\u{a0}' | '\u{202f}' | '\u{3000}' => Some(' '),
        '！'..='～' => char::from_u32(u32::from(c) - FULL_WIDTH_OFFSET),
        _ if !c.is_ascii() && c.is_numeric() => ASCII_DIGITS.get(&c).copied(),
        _ => None,
    }
}

pub fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r')
}

/// White space within a line.
pub fn is_space(c: char) -> bool {
    c.is_whitespace() && !is_line_break(c)
}

/// The sentences that are not empty, trimmed and without their full stops.
///
/// A sentence ends with its line, or at a full stop before white space.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    pattern!(SENTENCE_END = r"\.(?:\s|$)|[\r\n]");
    let sentences = SENTENCE_END.split(text).map(str::trim);
    sentences.filter(|sentence| !sentence.is_empty())
}

/// Whether a sentence opens right after the text `before`.
pub fn opens_sentence(before: &str) -> bool {
    let trimmed = before.trim_end_matches(is_space);
    let follows_space = trimmed.len() < before.len();
    trimmed.is_empty() || trimmed.ends_with(is_line_break) || (follows_space && trimmed.ends_with('.'))
}

/// What follows `prefix`, if `text` starts with it in any case.
pub fn strip_any_case<'t>(text: &'t str, prefix: &str) -> Option<&'t str> {
    let mut rest = text.chars();
    for wanted in prefix.chars() {
        if !rest.next()?.to_lowercase().eq(wanted.to_lowercase()) {
            return None;
        }
    }
    Some(rest.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_spellings_become_the_plain_one() {
        for (written, plain) in [
            ("Zoe\u{200b}\u{308}", "Zoë"),
            ("“it’s” −3", "\"it's\" -3"),
            ("（Ｂ）：１７", "(B):17"),
            ("٤٠ ४९ ๒ 𝟗𝟘", "40 49 2 90"),
            ("甲、乙，丙。", "甲, 乙, 丙. "),
            ("x² ½ ③", "x² ½ ③"),
        ] {
            assert_eq!(normalise(written), plain);
        }
    }

    #[test]
    fn a_sentence_ends_at_a_line_or_at_a_full_stop_before_white_space() {
        let found: Vec<&str> = sentences("It is 2.5. See a.txt\r\n\r\n Done.").collect();
        assert_eq!(found, ["It is 2.5", "See a.txt", "Done"]);
    }
}
