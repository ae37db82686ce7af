//! Whether a label such as `B` or `yes` stands at a given place in a reply, and is meant as a label there.

use super::cue;
use super::markup::without_styling;
use super::numeral::splits_number;
use super::plain::{is_line_break, is_space, normalise, opens_sentence, strip_any_case};

/// Words that may follow a label, but not the article "a", the pronoun "I" or the "no" of "no reason".
const WORDS_AFTER_A_LABEL: [&str; 6] = ["is", "and", "or", "as", "because", "since"];

/// A text without styling or brackets.
pub struct Unmarked {
    pub text: String,
    /// Where a closing bracket was removed, in rising order.
    closing_brackets: Vec<usize>,
}

/// The labels that a reply may pick.
pub struct Labels<'a>(Vec<Label<'a>>);

pub struct Label<'a> {
    /// As the plan or the question file has it.
    pub written: &'a str,
    /// As it is looked for.
    pub unmarked: String,
}

/// A place in a reply that is spelt like a label.
pub struct Mention<'l, 'a> {
    pub label: &'l Label<'a>,
    pub end: usize,
    pub meaning: Meaning,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Label,
    /// Probably the article, as in "A closer look", but possibly the label, as in "A seems right".
    Article,
    /// A unit, a variable, part of a number, an ordinary word, or a label that is denied.
    Other,
}

/// Where a label is looked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// After a cue, or in the list of labels that follows one.
    AfterCue,
    Elsewhere,
}

impl Unmarked {
    pub fn new(text: &str) -> Self {
        let styleless = without_styling(&normalise(text)).replace(r"\boxed", cue::TAG);
        let mut text = String::with_capacity(styleless.len());
        let mut closing_brackets = Vec::new();
        for c in styleless.chars() {
            match c {
                ')' | ']' | '}' if closing_brackets.last() != Some(&text.len()) => closing_brackets.push(text.len()),
                ')' | ']' | '}' | '(' | '[' | '{' | '\\' | '*' => {}
                _ => text.push(c),
            }
        }
        Self { text, closing_brackets }
    }

    /// Where `rest`, which is the end of the text, starts.
    pub fn start_of(&self, rest: &str) -> usize {
        self.text.len() - rest.len()
    }

    fn meaning(&self, start: usize, end: usize, place: Place) -> Meaning {
        let (before, after) = (&self.text[..start], &self.text[end..]);
        let is_in_number = splits_number(before, &self.text[start..]) || splits_number(&self.text[..end], after);
        let is_unit = place == Place::Elsewhere && ends_with_quantity(before);
        let is_variable = after.trim_start_matches(is_space).starts_with('=');
        if is_in_number || is_unit || is_variable || ends_with_not(before) {
            return Meaning::Other;
        }
        let is_bracketed = self.closing_brackets.binary_search(&end).is_ok();
        if is_bracketed || !continues_phrase(after) {
            return Meaning::Label;
        }
        match &self.text[start..end] {
            "I" | "no" | "No" => Meaning::Other,
            "A" if opens_sentence(before) || before.trim_end().ends_with(':') => Meaning::Article,
            "a" => Meaning::Article,
            _ => Meaning::Label,
        }
    }
}

impl<'a> Labels<'a> {
    pub fn new(labels: &'a [String]) -> Self {
        let labels = labels.iter().map(|written| Label {
            written,
            unmarked: Unmarked::new(written).text.trim().to_owned(),
        });
        Self(labels.filter(|label| !label.unmarked.is_empty()).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Label<'a>> {
        self.0.iter()
    }

    /// The longest label that stands at `start` and ends where a word does.
    ///
    /// It must be in its own case, except that any will do after a cue or at the opening of a sentence, if
    /// punctuation or the end of the line follows.
    pub fn at(&self, reply: &Unmarked, start: usize, place: Place) -> Option<Mention<'_, 'a>> {
        let (before, rest) = reply.text.split_at(start);
        let takes_any_case = place == Place::AfterCue || opens_sentence(before);
        let spelt_alike = self.0.iter().filter_map(|label| {
            let in_own_case = rest.strip_prefix(&label.unmarked);
            let after = match in_own_case {
                Some(after) => after,
                None if takes_any_case => strip_any_case(rest, &label.unmarked).filter(|after| ends_clause(after))?,
                None => return None,
            };
            let end = reply.start_of(after);
            is_word_boundary(&reply.text, end).then_some((label, end, in_own_case.is_some()))
        });
        let (label, end, _) = spelt_alike.max_by_key(|(_, end, is_in_own_case)| (*end, *is_in_own_case))?;
        let meaning = reply.meaning(start, end, place);
        Some(Mention { label, end, meaning })
    }
}

/// Whether no word runs across the byte `at`. `I'm` is one word, and `选B项` is three.
pub fn is_word_boundary(text: &str, at: usize) -> bool {
    let mut before = text[..at].chars().rev();
    let mut after = text[at..].chars();
    let (left, right) = match (before.next(), after.next()) {
        (Some('\''), right) => (before.next(), right),
        (left, Some('\'')) => (left, after.next()),
        neighbours => neighbours,
    };
    let (Some(left), Some(right)) = (left, right) else {
        return true;
    };
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    !is_in_word(left) || !is_in_word(right) || is_east_asian(left) != is_east_asian(right)
}

/// Chinese, Japanese, Korean and Thai put no space between their own words and a Latin letter.
fn is_east_asian(c: char) -> bool {
    let is_thai = matches!(c, '\u{e00}'..='\u{e7f}');
    let is_korean = matches!(c, '\u{1100}'..='\u{11ff}' | '\u{ac00}'..='\u{d7ff}');
    let is_chinese_or_japanese = matches!(
        c,
        '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}'
    );
    is_thai || is_korean || is_chinese_or_japanese
}

/// Whether `after` opens with punctuation or with the end of a line.
fn ends_clause(after: &str) -> bool {
    let mut rest = after.trim_start_matches(is_space).chars();
    match rest.next() {
        None | Some(',' | ';' | ':' | '!' | '?' | '—' | '–' | '<') => true,
        // Not the inside of "e.g." or "e-mail".
        Some('.' | '-') => !rest.next().is_some_and(char::is_alphanumeric),
        Some(next) => is_line_break(next),
    }
}

/// Whether `after` opens with a lower-case word that would not follow a label.
fn continues_phrase(after: &str) -> bool {
    let rest = after.trim_start_matches(is_space);
    // The end of the word is not searched for: in a script without spaces it may be a whole reply away.
    let opens_with = |word: &&str| {
        let after_word = rest.strip_prefix(word);
        after_word.is_some_and(|after_word| !after_word.starts_with(char::is_alphabetic))
    };
    rest.starts_with(char::is_lowercase) && !WORDS_AFTER_A_LABEL.iter().any(opens_with)
}

fn ends_with_quantity(before: &str) -> bool {
    let before = before.trim_end_matches(is_space);
    before.ends_with(|c: char| c.is_ascii_digit() || c == '°') || before.ends_with("^circ")
}

fn ends_with_not(before: &str) -> bool {
    let before = before.trim_end_matches(is_space);
    let start = before.len().saturating_sub("not".len());
    let last_letters = before.get(start..).unwrap_or_default();
    last_letters.eq_ignore_ascii_case("not") && is_word_boundary(before, start)
}
