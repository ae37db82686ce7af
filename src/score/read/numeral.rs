//! Finds the numbers in a text, and tells those that stand alone from those that are part of an expression.

use std::ops::Range;

use super::decimal::Decimal;

pattern!(
    /// Matches the text before a number that is the later part of an expression.
    OPENS_EXPRESSION = r"(?x) (?:
        (?:
            [/÷^√] | \\div | \\over | \\frac[\ 0-9]* | sqrt
          | (?:[0-9π]|\\pi) [\ \t{})%°\p{Sc}]* (?: [+*×·] | \\times | \\cdot | ,?[\ {]*(?i:or) )
        ) [\ \t{}(\p{Sc}]*
      | [0-9]:                                                      # the minutes of a time
    ) $"
);
pattern!(
    /// Matches the text after a number that is the earlier part of an expression.
    CONTINUES_EXPRESSION = r"(?x) ^ (?:
        [\ \t{})%°\p{Sc}]* (?:
            [\^⁰¹²³⁴-⁹⁻¼-¾⅐-⅞√π] | \\[dtc]?frac | \\?sqrt | (?:\\?pi|\\over)(?:\PL|$)
          | (?: [+*×·/÷] | \\times | \\cdot | \\div | ,?[\ {]*(?i:or) )
            [\ \t{}(\p{Sc}-]* (?: \.?[0-9] | [√π] | \\[dtc]?frac | \\?sqrt | \\?pi(?:\PL|$) )
        )
      | :[0-9]                                                      # the hours of a time
      | \ [0-9]+/[0-9]                                              # the whole part of 2 1/2
    )"
);

/// One number as it is written in a text.
pub struct Numeral<'t> {
    text: &'t str,
    /// Its digits, with any commas, decimal point and exponent.
    digits: Range<usize>,
}

/// What a pair of LaTeX braces encloses.
#[derive(Clone, Copy, PartialEq)]
enum Group {
    Numerator,
    /// A denominator, a root or an exponent.
    OtherOperand,
    Text,
}

/// Every number in `text`, in order.
pub fn numerals(text: &str) -> impl Iterator<Item = Numeral<'_>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let numeral = (from..text.len()).find_map(|start| Numeral::at(text, start))?;
        from = numeral.digits.end;
        Some(numeral)
    })
}

impl<'t> Numeral<'t> {
    /// The number whose first digit, or opening decimal point, is the byte `start`.
    pub fn at(text: &'t str, start: usize) -> Option<Self> {
        let bytes = text.as_bytes();
        let opens_number = match bytes.get(start)? {
            b'0'..=b'9' => true,
            b'.' => digits_at(bytes, start + 1) > 0 && can_open_with_point(&text[..start]),
            _ => false,
        };
        opens_number.then(|| Self {
            text,
            digits: start..end_of_number(bytes, start),
        })
    }

    pub fn start(&self) -> usize {
        self.digits.start
    }

    /// The text before the number and its sign.
    pub fn before(&self) -> &'t str {
        let before = &self.text[..self.digits.start];
        before_sign(before).unwrap_or(before)
    }

    pub fn after(&self) -> &'t str {
        &self.text[self.digits.end..]
    }

    /// Its value, unless it is in a fraction, a root, a power or a time, is a multiple of π, or is joined to another
    /// number by an operator or by `or`.
    pub fn plain_value(&self) -> Option<Decimal> {
        let before = self.before();
        if OPENS_EXPRESSION.is_match(before) || CONTINUES_EXPRESSION.is_match(self.after()) || opens_operand(before) {
            return None;
        }
        let size = Decimal::parse(&self.text[self.digits.clone()]);
        let has_sign = before.len() < self.digits.start;
        Some(if has_sign { size.negated() } else { size })
    }
}

/// Whether the place between `before` and `after` is inside a number, its sign included.
pub fn splits_number(before: &str, after: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let digits_after = |skipped: usize| digits_at(after.as_bytes(), skipped);
    if before.ends_with(is_digit) {
        return match after.chars().next() {
            Some('.') => digits_after(1) > 0,
            Some(',') => digits_after(1) == 3,
            next => next.is_some_and(is_digit),
        };
    }
    if let Some(whole) = before.strip_suffix('.') {
        return after.starts_with(is_digit) && (whole.ends_with(is_digit) || can_open_with_point(whole));
    }
    if let Some(thousands) = before.strip_suffix(',') {
        return thousands.ends_with(is_digit) && digits_after(0) == 3;
    }
    let size = after.strip_prefix(is_currency).unwrap_or(after);
    let size = size.strip_prefix('.').unwrap_or(size);
    size.starts_with(is_digit) && before_sign(before).is_some()
}

pub fn is_currency(c: char) -> bool {
    matches!(c, '$' | '¢'..='¥' | '₠'..='\u{20cf}' | '￠' | '￡' | '￥' | '￦')
}

/// The text before a minus sign, if `before` ends with one. After a word or a number, it is a hyphen or a subtraction.
fn before_sign(before: &str) -> Option<&str> {
    let before = before.trim_end_matches(|c| c == '{' || is_currency(c));
    let before = before.strip_suffix('-')?;
    let is_sign = !before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == ')');
    is_sign.then_some(before)
}

/// Whether a point after `before` can be that of `.5`, and is not a full stop or part of an ellipsis.
fn can_open_with_point(before: &str) -> bool {
    !before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '.')
}

/// Whether the last line of `before` leaves a LaTeX fraction, root or exponent open.
fn opens_operand(before: &str) -> bool {
    let line = before.rsplit('\n').next().unwrap_or(before);
    let mut open = Vec::new();
    let mut last_closed = None;
    for (at, brace) in line.match_indices(['{', '}']) {
        if brace == "}" {
            last_closed = open.pop();
            continue;
        }
        let command = line[..at].trim_end();
        let is_denominator = command.ends_with('}') && last_closed == Some(Group::Numerator);
        open.push(if command.ends_with("frac") {
            Group::Numerator
        } else if is_denominator || command.ends_with("sqrt") || command.ends_with(['^', ']']) {
            Group::OtherOperand
        } else {
            Group::Text
        });
    }
    open.iter().any(|group| *group != Group::Text)
}

/// How many digits follow one another from the byte `from`.
fn digits_at(bytes: &[u8], from: usize) -> usize {
    let rest = bytes.get(from..).unwrap_or_default();
    rest.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

fn end_of_number(bytes: &[u8], start: usize) -> usize {
    let mut end = start + digits_at(bytes, start);
    while bytes.get(end) == Some(&b',') && digits_at(bytes, end + 1) == 3 {
        end += ",000".len();
    }
    if bytes.get(end) == Some(&b'.') && digits_at(bytes, end + 1) > 0 {
        end += 1 + digits_at(bytes, end + 1);
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        let has_sign = matches!(bytes.get(end + 1), Some(b'-' | b'+'));
        let exponent = end + 1 + usize::from(has_sign);
        if digits_at(bytes, exponent) > 0 {
            end = exponent + digits_at(bytes, exponent);
        }
    }
    end
}
