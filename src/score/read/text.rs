//! Whether a reply is an answer, or has it inside, apart from case and spacing.

use super::numeral::splits_number;
use super::plain::normalise;
use crate::words::fold;

/// Whether the reply is the answer, apart from enclosing marks and one final full stop.
pub fn is_exactly(reply: &str, answer: &str) -> bool {
    let reply = fold(&normalise(reply));
    let answer = fold(&normalise(answer));
    match without_marks(&answer) {
        // An answer of marks alone, such as `*`, would match any other marks.
        "" => reply == answer,
        bare_answer => without_marks(&reply) == bare_answer,
    }
}

/// The full stop may stand inside or outside the marks.
fn without_marks(text: &str) -> &str {
    const MARKS: [char; 4] = ['*', '`', '"', ' '];
    let text = text.trim_matches(MARKS);
    text.strip_suffix('.').unwrap_or(text).trim_matches(MARKS)
}

/// Whether the answer is in the reply, other than as part of an ASCII word or a number.
pub fn contains(reply: &str, answer: &str) -> bool {
    let reply = fold(&normalise(reply));
    let answer = fold(&normalise(answer));
    let Some(first_letter) = answer.chars().next() else {
        return false;
    };
    let mut from = 0;
    while let Some(offset) = reply[from..].find(&answer) {
        let start = from + offset;
        if is_boundary(&reply, start) && is_boundary(&reply, start + answer.len()) {
            return true;
        }
        // The next match may overlap this one.
        from = start + first_letter.len_utf8();
    }
    false
}

fn is_boundary(text: &str, at: usize) -> bool {
    let (before, after) = text.split_at(at);
    let is_in_word = |c: char| c.is_ascii_alphanumeric();
    let splits_word = before.ends_with(is_in_word) && after.starts_with(is_in_word);
    !splits_word && !splits_number(before, after)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exact_ignores_case_spacing_marks_and_one_full_stop_and_nothing_else() {
        for (reply, answer, expected) in [
            ("são tomé", "São Tomé", true),
            ("**São\u{a0} Tomé.**", "São Tomé", true),
            ("“`SÃO TOMÉ`”.", "São Tomé", true),
            ("Sa\u{303}o\nTome\u{301}", "São Tomé", true),
            ("上海。", "上海", true),
            ("*", "*", true),
            ("Sao Tome", "São Tomé", false),
            ("São Tomé..", "São Tomé", false),
            ("São Tomé!", "São Tomé", false),
            ("In São Tomé", "São Tomé", false),
            ("0.50", "-0.50", false),
            ("-0.5", "-0.50", false),
            ("2³", "23", false),
            ("`", "*", false),
            ("", "*", false),
        ] {
            assert_eq!(is_exactly(reply, answer), expected, "{reply:?} for {answer:?}");
        }
    }

    #[test]
    fn contains_finds_plain_text_that_is_not_part_of_a_word_or_a_number() {
        for (reply, answer, expected) in [
            ("An ANT!", "ant", true),
            ("a giant ant", "ant", true),
            ("蟻ant蟻", "ant", true),
            ("try a.*(b)c", "a.*(b)", true),
            ("ergo go go", "go go", true),
            ("It won’t fit", "won't", true),
            ("It is 8.", "8", true),
            ("4,8,16", "8", true),
            ("pages 3-8", "8", true),
            ("It costs $8", "8", true),
            ("giant", "ant", false),
            ("ant2", "ant", false),
            ("axxb", "a.*(b)", false),
            ("8.25", "8", false),
            ("0.8", "8", false),
            ("about .8", "8", false),
            ("8,000", "8", false),
            ("8,250", "250", false),
            ("down −8", "8", false),
            ("-$8", "8", false),
            ("-$8", "$8", false),
            ("anything", "\u{200b}", false),
        ] {
            assert_eq!(contains(reply, answer), expected, "{reply:?} for {answer:?}");
        }
    }
}
