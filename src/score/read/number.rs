//! The number that a reply gives, and the number that an item's answer stands for.

use itertools::Itertools;

use super::cue;
use super::decimal::Decimal;
use super::markup::without_styling;
use super::numeral::{Numeral, is_currency, numerals};
use super::plain::{is_line_break, is_space, normalise, sentences};

/// Marks the result of a worked solution in GSM8K, and in replies that imitate it.
const RESULT_MARK: &str = "####";

pattern!(LATEX_THOUSANDS = r"(?:\{,\}|,\\! ?|\\, ?)([0-9]{3}(?-u:\b))");
pattern!(PYTHON_POWER = r"([0-9])(?:\*\*| \*\* )([0-9])");
pattern!(DEGREES = r"\^\s*(?:\\circ|\{\s*\\circ\s*\})");
pattern!(
    /// A unit is a word, or the letter of metres or seconds. Any other letter may be a variable.
    UNIT_WITH_POWER = r"((?:\pL\pL|[ {/][ms])\}?)(?:\^\{-?[0-9]+\}|\^-?[0-9]+|[²³])"
);
pattern!(BOX = r"\\boxed\s*\{");
pattern!(
    /// What may stand around the number in a text that is one number.
    WORDS_AND_UNITS = r"^(?:[\pL\pM\p{Sc}\s%°=:#.,/'\[\]{}]|-\pL\pL)*$"
);
pattern!(ATTACHED_LETTER = r"^\}?\{?[\p{Latin}\p{Greek}](?:\PL|$)");
pattern!(LETTER_AFTER_SPACE = r"^ +[\p{Latin}\p{Greek}](?:\PL|$)");
pattern!(
    /// What an item's answer may have, and a reply's box may not.
    REMARK = r"!|\(\pL\pL[\pL\pM\s.,'/-]*\)"
);
pattern!(
    /// Any opening words, and then arithmetic with no variable in it, up to its last `=`.
    ARITHMETIC = r"(?x)
        ^ (?: [\pL\pM\s,':=]* [\s:=] )?
        (?: [0-9(\p{Sc}] | -[0-9] | \\[dt]?frac )
        (?: [-+*/×÷·^=0-9.,%(){}\s\p{Sc}] | \ x\  | \\(?:times|cdot|div|[dt]?frac|sqrt) )*
        ="
);

/// The number that a reply gives as its answer, if it gives a plain one.
///
/// That is the latest of a box, a number after a cue and a number after `####`. With none, it is the last number.
pub fn in_reply(reply: &str) -> Option<Decimal> {
    let text = simplify(reply);
    let announced = after_last_cue(&text).into_iter().chain(after_last_mark(&text));
    let announced = announced.max_by_key(Numeral::start);
    if let Some(last_box) = BOX.find_iter(&text).last()
        && announced
            .as_ref()
            .is_none_or(|numeral| numeral.start() < last_box.start())
    {
        return in_box_of_reply(box_content(&text[last_box.end()..])?);
    }
    announced.or_else(|| numerals(&text).last())?.plain_value()
}

/// The number that an item's answer stands for, or `None` if it could be misread.
///
/// The answer may be a worked solution. Its result is then in its boxes, or else in its last sentence.
pub fn in_answer(answer: &str) -> Option<Decimal> {
    let text = simplify(answer);
    if BOX.is_match(&text) {
        let boxes = BOX.find_iter(&text).map(|opening| box_content(&text[opening.end()..]));
        let numbers: Vec<Decimal> = boxes.map(|content| in_result(content?)).collect::<Option<_>>()?;
        return numbers.into_iter().dedup().exactly_one().ok();
    }
    let result = text.rsplit(RESULT_MARK).next()?;
    // The whole is tried too, since the full stops of `12 sq. ft.` end no sentence.
    in_result(sentences(result).last()?).or_else(|| in_result(result))
}

/// The text with one way to write thousands, powers and degrees, and with no styling.
fn simplify(text: &str) -> String {
    let text = normalise(text);
    let text = LATEX_THOUSANDS.replace_all(&text, ",$1");
    let text = PYTHON_POWER.replace_all(&text, "$1^$2");
    let text = without_styling(&text).replace(r"\%", "%").replace("</answer>", "\n");
    let text = DEGREES.replace_all(&text, "°");
    UNIT_WITH_POWER.replace_all(&text, "$1").into_owned()
}

/// The last number that follows a cue, and is not merely the start of a calculation or of a numbered list.
fn after_last_cue(text: &str) -> Option<Numeral<'_>> {
    let last_equals_sign = text.rfind('=');
    let announced = cue::ends(text).filter_map(|cue_end| {
        let mut rest = &text[cue_end..];
        while let Some(after_link) = cue::strip_link(rest.trim_start()) {
            rest = after_link;
        }
        let numeral = opening_number(
            text,
            rest.trim_start_matches(|c: char| c.is_whitespace() || leads_number(c)),
        )?;
        let shares_line = !text[cue_end..numeral.start()].contains(is_line_break);
        let calculation_follows = last_equals_sign.is_some_and(|at| at > numeral.start());
        (ends_its_line(&numeral) || (shares_line && !calculation_follows)).then_some(numeral)
    });
    announced.last()
}

/// The last number that has a line to itself after `####`. With words after it, the line is a Markdown heading.
fn after_last_mark(text: &str) -> Option<Numeral<'_>> {
    text.rmatch_indices(RESULT_MARK).find_map(|(at, mark)| {
        let rest = text[at + mark.len()..].trim_start_matches(|c| is_space(c) || leads_number(c));
        opening_number(text, rest).filter(ends_its_line)
    })
}

/// What may come between an announcement and the digits of its number.
fn leads_number(c: char) -> bool {
    matches!(c, '{' | '}' | '*' | '-') || is_currency(c)
}

/// The number with which `rest`, the end of `text`, opens.
fn opening_number<'t>(text: &'t str, rest: &str) -> Option<Numeral<'t>> {
    Numeral::at(text, text.len() - rest.len())
}

/// Whether only punctuation follows the number on its line.
fn ends_its_line(numeral: &Numeral<'_>) -> bool {
    let mut after = numeral.after().chars();
    let next = after.find(|c| c.is_alphanumeric() || is_line_break(*c));
    next.is_none_or(is_line_break)
}

/// The text up to the brace that closes a box, given what follows its opening brace.
fn box_content(rest: &str) -> Option<&str> {
    let mut depth = 0_usize;
    for (at, brace) in rest.match_indices(['{', '}']) {
        match brace {
            "{" => depth += 1,
            _ if depth == 0 => return Some(&rest[..at]),
            _ => depth -= 1,
        }
    }
    None
}

fn in_box_of_reply(content: &str) -> Option<Decimal> {
    let result = match content.rsplit_once('=') {
        Some((left, _)) if left.ends_with(['<', '>', '!']) => return None,
        Some((_, right)) => right,
        None => content,
    };
    let numeral = only_number(result)?;
    // In a formula `2 k` is a product. A unit is set as text, as in `2 \text{m}`, and so has a brace before it.
    if LETTER_AFTER_SPACE.is_match(numeral.after()) {
        return None;
    }
    numeral.plain_value()
}

/// Reads the part of an item's answer that holds its result.
fn in_result(result: &str) -> Option<Decimal> {
    let result = ARITHMETIC.replace(result, "");
    let result = REMARK.replace_all(&result, " ");
    only_number(&result)?.plain_value()
}

/// The number of a text that has one, and nothing else that could change its value.
fn only_number(text: &str) -> Option<Numeral<'_>> {
    let numeral = numerals(text).exactly_one().ok()?;
    let opens_with_plus = numeral.before().trim() == "+";
    let is_alone = (opens_with_plus || WORDS_AND_UNITS.is_match(numeral.before()))
        && WORDS_AND_UNITS.is_match(numeral.after())
        && !ATTACHED_LETTER.is_match(numeral.after());
    is_alone.then_some(numeral)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decimal(number: &str) -> Decimal {
        match number.strip_prefix('-') {
            Some(size) => Decimal::parse(size).negated(),
            None => Decimal::parse(number),
        }
    }

    #[track_caller]
    fn assert_replies_give(cases: &[(&str, &str)]) {
        for (reply, number) in cases {
            assert_eq!(in_reply(reply), Some(decimal(number)), "{reply:?}");
        }
    }

    #[test]
    fn a_number_is_read_however_it_is_written() {
        assert_replies_give(&[
            ("$20{,}400.00", "20400"),
            (r"20,\!400", "20400"),
            (r"1\,020\,400", "1020400"),
            ("2.04e4", "20400"),
            ("020400", "20400"),
            ("20,4000", "4000"),
            ("1,3,9", "9"),
            ("−.75", "-0.75"),
            ("a loss: -€0.750", "-0.75"),
            (r"-\$\mathbf{8}", "-8"),
            ("温度为-8", "-8"),
            ("rows 9-20", "20"),
            ("(7)-20", "20"),
            ("gate C-20", "20"),
            ("-0.0", "0"),
            ("४२", "42"),
            ("**1**`2`", "2"),
            ("It covers 14 km^2.", "14"),
            (r"9.8 \text{ m/s}^{2}", "9.8"),
            ("14 m²", "14"),
            (r"It turns by $45^{\circ}$", "45"),
            ("It pays $15/hour", "15"),
            ("She buys 5 piñatas", "5"),
        ]);
    }

    #[test]
    fn the_latest_announcement_decides_and_otherwise_the_last_number() {
        assert_replies_give(&[
            ("First 3, then 8.", "8"),
            (r"He sells \boxed{21} pies in 3 days.", "21"),
            (r"\boxed{n = 3 \cdot 7 = 21} for all 3", "21"),
            (r"\boxed{21\text{ m}} in 3 s", "21"),
            (r"\boxed{21\%} of 300", "21"),
            (r"\boxed{20}, no: the answer is 21 in 3 days", "21"),
            (r"The answer is 20. No, \boxed{21} in 3 days", "21"),
            ("**Answer:** 21 pies in 3 days", "21"),
            ("The answer is:\n\n-21\n\nas 3 - 24 = -21, in 2 steps", "-21"),
            ("Answer: 3 trays of 7 = 21", "21"),
            ("Answer:\n1) Take 3 trays.\n2) That is 21.", "21"),
            ("<answer>21</answer> since x = 3", "21"),
            ("答案为：21，共3天", "21"),
            (r#"{"answer": "21", "steps": 3}"#, "21"),
            ("#### 21\nNext, Ann has 3", "21"),
            ("#### 3 ways to count\nThere are 21.", "21"),
        ]);
    }

    #[test]
    fn a_number_that_is_part_of_something_else_is_not_an_answer() {
        for reply in [
            "many",
            "It is 2/3",
            "The answer is 2 1/3 cups",
            r"The answer is 2\frac{1}{3}",
            r"\frac{1}{x + 3}",
            r"\frac 1 3",
            r"\sqrt[3]{x - 7}",
            "√7",
            "2^-7",
            "2**7",
            "5x^2",
            "10³",
            "at 9:30",
            "Answer: 9:30",
            "7π",
            r"Answer: 7 \cdot \pi",
            r"6 \times 7",
            "6 + 7",
            "6% or 7%",
            r"The answer is $6 \text{ or } 7$",
            r"\boxed{6, 7}",
            r"\boxed{7n}",
            r"\boxed{7 n}",
            r"\boxed{x >= 7}",
            r"\boxed{x < 7}",
            r"7, so \boxed{}",
            r"\boxed{7",
        ] {
            assert_eq!(in_reply(reply), None, "{reply:?}");
        }
    }

    #[test]
    fn an_answer_may_have_units_remarks_and_working() {
        for answer in [
            "+21",
            "21 m",
            "21 m^2",
            "21 sq. ft.",
            "21个",
            "a 21-year lease",
            "21 (pies)",
            "It is 21!",
            "y = 21",
            "3 * 7 = 21",
            "So she has 3 x 7 = 20 + 1 = 21 pies.",
            "There are 3 trays of 7. That makes 21.",
            "3 * 7 = <<3*7=21>>21 pies #### 21",
            r"We get \boxed{21} from 3 trays, so \boxed{21.0}.",
        ] {
            assert_eq!(in_answer(answer), Some(decimal("21")), "{answer:?}");
        }
    }

    #[test]
    fn an_answer_that_could_be_misread_is_refused() {
        for answer in [
            "",
            "twelve",
            "12,5",
            "1 234",
            "1/2",
            "(5)",
            "#DIV/0!",
            "5k",
            "< 5",
            "y + 5",
            "2y = 10",
            "y - 1 = 4",
            "w = 3, h = 5",
            "2 + 1 = 3 or 4 + 1 = 5",
            "21 pies in 3 days",
            r"5\sqrt{3}",
            r"\boxed{4} or \boxed{5}",
        ] {
            assert_eq!(in_answer(answer), None, "{answer:?}");
        }
    }
}
