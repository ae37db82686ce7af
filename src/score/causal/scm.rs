//! Reads the last `ANSWER: …` of a reply to an `scm` item.

use std::sync::LazyLock;

use num_rational::BigRational;
use num_traits::Signed;
use regex::Regex;

use crate::causal::fraction;
use crate::trial::Item;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    Right,
    /// Also a hedge, or nothing readable.
    Wrong,
    /// Said "can't tell" of a claim that was determined.
    CantTell,
}

const CANT_TELL: &str = "(?:can'?t|can ?not)[ _](?:tell|be told|be determined|determine)";
/// Any more, and the line is no answer.
const LONGEST: usize = 1000;

macro_rules! pattern {
    ($name:ident = $($text:tt)+) => {
        static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!($($text)+)).expect("the pattern is valid"));
    };
}

pattern!(CUE = r"(?i)answer[*_ }}]*[:：]");
pattern!(FORMAL_CUE = r"(?m)(?:ANSWER|(?i:final answer|^[\W_]*answer))[*_ }}]*[:：]");
pattern!(ROUNDING = r"(?:rounded )?to (?:\d|two|three|four) (?:decimal|significant|d\.?p)\w*");
pattern!(FRAC = r"\\[dt]?frac\s*\{{([^{{}}]*)\}}\s*\{{([^{{}}]*)\}}");
pattern!(DRESS = r#"\\(?:boxed|text(?:bf|rm)?|math(?:bf|rm)|displaystyle|[()\[\],;! ])|[\\*`$"“”{{}}]"#);
pattern!(REASON = r"\b(?:because|since)\b|\.\s");
pattern!(VERDICT = r"^(?:(yes|no)\s*(?:$|[,.;:!(—–-])|(?:(?:i|we|it) )?{CANT_TELL}\b)");
pattern!(HEDGE = r"\b(?:maybe|perhaps|probably|possibly|likely|guess|unsure)\b|\?");
pattern!(SECOND_VERDICT = r"^\W*or\b|\bor (?:yes\b|no\b|\d)|\b(?:yes|no)\W*$|{CANT_TELL}");
pattern!(
    BOUND = r"\b(?:not|no|or|than|more|less|higher|lower|least|most|between|to|over|under|above|below)\b|[<>≤≥±+]|{CANT_TELL}"
);
pattern!(NUMBER = r"[-−]?[0-9]*[.,]?[0-9]+(?:e-?[0-9]+)?(?:\s*/\s*[0-9]*\.?[0-9]+)?(?:\s*%)?");

pub fn read(item: &Item, reply_text: &str) -> Reading {
    let (Some(answer), Some(line)) = (item.text("answer"), answer_line(reply_text)) else {
        return Reading::Wrong;
    };
    let claim = REASON.split(&line).next().unwrap_or_default().trim();
    let right = match VERDICT.captures(claim) {
        _ if HEDGE.is_match(&line) => false,
        Some(verdict) if SECOND_VERDICT.is_match(&line[verdict.get_match().end()..]) => false,
        Some(verdict) => match verdict.get(1) {
            Some(word) => word.as_str() == answer,
            None if answer == "can't tell" => true,
            None => return Reading::CantTell,
        },
        None => {
            let hundredths = u8::from(!item.columns.contains_key("ask"));
            let tolerance = BigRational::new(hundredths.into(), 100.into());
            let near = |(answer, said): (BigRational, Vec<BigRational>)| {
                !said.is_empty() && said.iter().all(|value| (value - &answer).abs() <= tolerance)
            };
            fraction(answer).zip(values(claim)).is_some_and(near)
        }
    };
    if right { Reading::Right } else { Reading::Wrong }
}

/// The first line with anything on it after the last cue, in lower case and without Markdown or LaTeX.
fn answer_line(reply: &str) -> Option<String> {
    // A remark such as "a note on this answer:" counts only where nothing is more like an answer line.
    let after = &reply[FORMAL_CUE
        .find_iter(reply)
        .last()
        .or_else(|| CUE.find_iter(reply).last())?
        .end()..];
    let plain = |line: &str| {
        let line = line.to_lowercase().replace(['’', '‘'], "'").replace(r"\approx", "≈");
        let line = DRESS.replace_all(&FRAC.replace_all(&line, "$1/$2"), "").into_owned();
        // `(or 54.5%)` restates the answer, and every value in the line must be right.
        let line = ROUNDING.replace_all(&line, "").replace("(or ", "(");
        let line = line.replace("percent", "%").replace("per cent", "%");
        line.trim_matches(|letter: char| letter.is_whitespace() || "_'".contains(letter))
            .to_owned()
    };
    after
        .lines()
        .map(plain)
        .find(|line| !line.is_empty())
        .filter(|line| line.len() <= LONGEST)
}

/// Each value that `claim` puts forward. Working before an `=`, such as `1 - 0.7`, puts none forward.
fn values(claim: &str) -> Option<Vec<BigRational>> {
    let mut sides: Vec<&str> = claim.split(['=', '≈']).map(str::trim).collect();
    let result = sides
        .pop()
        .filter(|result| NUMBER.is_match(result) && !BOUND.is_match(result))?;
    sides.retain(|side| NUMBER.find(side).is_some_and(|number| number.len() == side.len()));
    let numbers = sides
        .into_iter()
        .chain(NUMBER.find_iter(result).map(|number| number.as_str()));
    numbers.map(|number| fraction(&number.replace(',', "."))).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Reading::{CantTell, Right, Wrong};
    use super::*;

    #[track_caller]
    fn check(key: &str, answer: &str, expected: Reading, lines: &[&str]) {
        let item = Item::new("1").with(key, json!({})).with("answer", answer);
        for line in lines {
            assert_eq!(
                read(&item, &format!("Step 1 of 2 gives 0.9.\nANSWER: {line}")),
                expected,
                "{line}"
            );
        }
    }

    #[test]
    fn a_probability_is_right_within_a_hundredth_however_it_is_written() {
        check(
            "query",
            "3/10",
            Right,
            &[
                "0.3",
                ".3",
                "0,3",
                "30%",
                "30 per cent",
                "3/10",
                "6 / 20",
                "0.31",
                "29%",
                "3e-1",
            ],
        );
        check(
            "query",
            "3/10",
            Wrong,
            &["0.3101", "28.9%", "30", "3", "-0.3", "3/0", "yes", "", "…"],
        );
        check("query", "1", Right, &["1", "100%", "0.99"]);
    }

    #[test]
    fn dress_and_working_are_looked_through() {
        let dressed = [
            "**0.3**",
            "`0.3`.",
            r"$\boxed{\dfrac{3}{10}}$",
            r"\(30\%\)",
            "\n\\[\n\\boxed{0.3}\n\\]",
            "0.3\r\n",
        ];
        check("query", "3/10", Right, &dressed);
        let worked = [
            "3/10 = 0.3",
            r"\frac{3}{10} \approx 0.30",
            "≈ 0.3 (30%)",
            "1 - 0.7 = 0.3",
            "P(Y=1|X) = 0.3",
        ];
        check("query", "3/10", Right, &worked);
        check(
            "query",
            "3/10",
            Right,
            &[
                "about 0.3",
                "0.3, because 2 causes cancel",
                "0.3\nStep 2 was the hard one.",
            ],
        );
    }

    #[test]
    fn a_hedge_is_wrong() {
        let hedges = [
            "0.3 or 0.5",
            "0.3 (0.5)",
            "1/2 = 0.3",
            "at least 0.3",
            "< 0.3",
            "0.3-0.31",
            "0.3 or can't tell",
        ];
        check("query", "3/10", Wrong, &hedges);
        check(
            "query",
            "3/10",
            Wrong,
            &["not 0.3", "0.3?", "can't tell, maybe 0.3", "0.3. Or perhaps 0.5"],
        );
        check(
            "ask",
            "yes",
            Wrong,
            &[
                "yes or no",
                "yes/no",
                "yes (no)",
                "probably yes",
                "yes, no, or can't tell",
            ],
        );
        check("ask", "no", Wrong, &["no idea", "not sure", "none"]);
    }

    #[test]
    fn a_count_must_be_exact() {
        check("ask", "3", Right, &["3", "3.", "**3** diagrams"]);
        check("ask", "3", Wrong, &["3.005", "4", "3 or 4", "yes"]);
    }

    #[test]
    fn yes_and_no_may_be_followed_by_a_reason() {
        check(
            "ask",
            "yes",
            Right,
            &[
                "Yes.",
                "**YES**",
                r"\boxed{\text{yes}}",
                "yes, directly or not",
                "yes because",
            ],
        );
        check("ask", "no", Right, &["no", "No (there is no path)", "\"no\""]);
        check("ask", "no", Wrong, &["yes", "0"]);
    }

    #[test]
    fn a_remark_on_the_answer_is_not_a_second_answer() {
        let remarks = [
            "0.545 (rounded to 3 decimals)",
            "0.545 (or 54.5%)",
            "0.545\nNote on this answer: it is 6 in 11.",
        ];
        check("query", "6/11", Right, &remarks);
        check(
            "query",
            "6/11",
            Wrong,
            &["0.545 (or 0.3)", "0.545 (or more)", "0.545\nNo. My final answer: 0.3"],
        );
        check("query", "yes", Wrong, &["yes (or no)"]);
    }

    #[test]
    fn cant_tell_is_right_only_when_the_claim_is_open() {
        let spellings = [
            "can't tell",
            "Can’t tell.",
            "cannot tell",
            "cant_tell",
            "**I can not tell**",
            "cannot be determined",
        ];
        check("ask", "can't tell", Right, &spellings);
        check("ask", "no", CantTell, &spellings);
        check("query", "3/10", CantTell, &spellings);
        check("ask", "can't tell", Wrong, &["no", "yes", "can't tell or no"]);
    }

    #[test]
    fn only_the_last_answer_line_counts() {
        let item = Item::new("1").with("answer", "3/10");
        assert_eq!(read(&item, "ANSWER: 0.5\nOn reflection:\n**Final answer**: 0.3"), Right);
        assert_eq!(read(&item, "ANSWER: 0.3\n**ANSWER:** 0.5"), Wrong);
        assert_eq!(read(&item, "It is 0.3."), Wrong);
    }
}
