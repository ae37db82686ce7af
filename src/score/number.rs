//! The `number` scorer: the last number of a text, as an exact decimal.

use num_bigint::BigInt;
use num_traits::{Signed, Zero};

/// Powers of ten beyond this are compared for equality only, so that `1e999999999` costs nothing.
const WIDEST: i64 = 2000;

/// `digits` × 10^`exponent`, with no zeros at either end of `digits`; zero has none at all.
#[derive(Debug, PartialEq)]
pub struct Decimal {
    negative: bool,
    digits: String,
    exponent: i64,
}

impl Decimal {
    pub fn last_in(text: &str) -> Option<Self> {
        let bytes = text.as_bytes();
        let (mut at, mut last) = (0, None);
        while at < bytes.len() {
            let bare_point = || {
                bytes[at] == b'.'
                    && digits(bytes, at + 1) > 0
                    && !text[..at]
                        .chars()
                        .next_back()
                        .is_some_and(|c| c.is_alphanumeric() || c == '.')
            };
            if bytes[at].is_ascii_digit() || bare_point() {
                let end = end_of_number(bytes, at);
                last = Some(at..end);
                at = end;
            } else {
                at += 1;
            }
        }
        last.map(|span| Self::parse(is_negative(&text[..span.start]), &text[span]))
    }

    fn parse(negative: bool, number: &str) -> Self {
        let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
        let decimals = mantissa.split_once('.').map_or(0, |(_, decimals)| decimals.len());
        let all: String = mantissa.chars().filter(char::is_ascii_digit).collect();
        let zeros = all.len() - all.trim_end_matches('0').len();
        let exponent =
            i64::from(
                exponent
                    .parse()
                    .unwrap_or(if exponent.starts_with('-') { i32::MIN } else { i32::MAX }),
            );
        match all.trim_matches('0') {
            "" => Self {
                negative: false,
                digits: String::new(),
                exponent: 0,
            },
            digits => Self {
                negative,
                digits: digits.to_owned(),
                exponent: exponent + zeros as i64 - decimals as i64,
            },
        }
    }

    pub fn is_within(&self, tolerance: f64, of: &Self) -> bool {
        if self == of || tolerance == 0.0 {
            return self == of;
        }
        // The shortest decimal that gives the float is the one that the user wrote.
        let tolerance = Self::parse(false, &format!("{tolerance:e}"));
        match (self.scaled(), of.scaled(), tolerance.scaled()) {
            (Some(this), Some(other), Some(tolerance)) => (this - other).abs() <= tolerance,
            _ => false,
        }
    }

    /// The number times 10^`WIDEST`.
    fn scaled(&self) -> Option<BigInt> {
        (self.exponent.abs() + self.digits.len() as i64 <= WIDEST).then(|| {
            let size =
                self.digits.parse().unwrap_or(BigInt::zero()) * BigInt::from(10).pow((self.exponent + WIDEST) as u32);
            if self.negative { -size } else { size }
        })
    }
}

/// Whether an answer is one value whose last number is not that value: `12,5`, `1/2`, `1 234`, `(5)` or `#DIV/0!`.
pub fn is_misread(answer: &str) -> bool {
    let answer = answer.trim();
    let is_one_value = answer
        .chars()
        .all(|c| c.is_ascii_digit() || ".,/:' \u{a0}\u{202f}’+-−$€£%".contains(c));
    let first = answer
        .find(|c: char| c.is_ascii_digit())
        .map(|start| end_of_number(answer.as_bytes(), start));
    let has_more = first.is_some_and(|end| answer[end..].contains(|c: char| c.is_ascii_digit()));
    // Accountants put a loss in brackets.
    let is_bracketed = answer.starts_with('(') && answer.ends_with(')') && !answer.contains(char::is_alphabetic);
    is_one_value && has_more || is_bracketed || answer == "#DIV/0!"
}

fn digits(bytes: &[u8], from: usize) -> usize {
    bytes
        .get(from..)
        .unwrap_or_default()
        .iter()
        .take_while(|byte| byte.is_ascii_digit())
        .count()
}

fn end_of_number(bytes: &[u8], start: usize) -> usize {
    let mut end = start + digits(bytes, start);
    let group = |end: usize, mark: &&[u8]| bytes[end..].starts_with(mark) && digits(bytes, end + mark.len()) == 3;
    while let Some(mark) = [&b","[..], b"{,}"].into_iter().find(|mark| group(end, mark)) {
        end += mark.len() + 3;
    }
    if bytes.get(end) == Some(&b'.') && digits(bytes, end + 1) > 0 {
        end += 1 + digits(bytes, end + 1);
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        let power = end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'-' | b'+')));
        if digits(bytes, power) > 0 {
            end = power + digits(bytes, power);
        }
    }
    end
}

/// A dash after a word or a number is a hyphen or a subtraction, not a sign.
fn is_negative(before: &str) -> bool {
    let before = before.strip_suffix(['$', '€', '£']).unwrap_or(before);
    before
        .strip_suffix(['-', '−'])
        .is_some_and(|rest| !rest.ends_with(|c: char| c.is_alphanumeric() || c == ')'))
}
