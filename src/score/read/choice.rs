//! Which of a set of labels a reply picks.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::cue;
use super::label::{Label, Labels, Meaning, Mention, Place, Unmarked, is_word_boundary};
use super::plain::{is_line_break, is_space, strip_any_case};

/// Words that may come between a cue and its label.
const WORDS_FOR_OPTION: [&str; 3] = ["option", "choice", "选项"];

/// What joins labels that are all meant.
const JOINERS: [&str; 4] = [",", "&", "and", "和"];

/// What joins labels between which the reply does not decide.
const HEDGES: [&str; 3] = ["/", "or", "或"];

/// The label that `reply` picks, if it picks exactly one.
///
/// That is the label after the last cue that has one, or else a last line that is only a label, or else the only
/// label named.
pub fn pick<'a>(reply: &str, labels: &'a [String]) -> Option<&'a str> {
    // This tells apart labels that differ only in their marks, such as `[0, 1]` and `(0, 1)`.
    if let Some(label) = labels.iter().find(|label| *label == reply.trim()) {
        return Some(label);
    }
    let reader = Reader {
        reply: Unmarked::new(reply),
        labels: Labels::new(labels),
    };
    let cued = cue::ends(&reader.reply.text).filter_map(|cue_end| reader.after_cue(cue_end));
    let picked = match cued.last() {
        Some(first) => reader.list_from(&first),
        None => reader.on_last_line().or_else(|| reader.only_one_named()),
    };
    picked.map(|label| label.written)
}

struct Reader<'a> {
    reply: Unmarked,
    labels: Labels<'a>,
}

impl<'a> Reader<'a> {
    /// The label with which `rest`, the end of the reply, opens.
    fn opening(&self, rest: &str, place: Place) -> Option<Mention<'_, 'a>> {
        let mention = self.labels.at(&self.reply, self.reply.start_of(rest), place)?;
        (mention.meaning == Meaning::Label).then_some(mention)
    }

    fn after_cue(&self, cue_end: usize) -> Option<Mention<'_, 'a>> {
        let mut rest = self.reply.text[cue_end..].trim_start();
        // A label is tried before each word is skipped, since it may be such a word: `是`, or `Option 2`.
        loop {
            if let Some(mention) = self.opening(rest, Place::AfterCue) {
                return Some(mention);
            }
            let after_option = || WORDS_FOR_OPTION.iter().find_map(|word| strip_any_case(rest, word));
            rest = cue::strip_link(rest).or_else(after_option)?.trim_start();
        }
    }

    /// The label `first`, if no others are joined to it. If some are, the label that lists just those, such as `AC`.
    fn list_from<'r>(&'r self, first: &Mention<'r, 'a>) -> Option<&'r Label<'a>> {
        let mut listed = BTreeSet::from([first.label.unmarked.as_str()]);
        let mut rest = &self.reply.text[first.end..];
        let mut has_passed_hedge = false;
        loop {
            rest = rest.trim_start_matches(is_space);
            if let Some(next) = self.opening(rest, Place::AfterCue) {
                let is_another = listed.insert(next.label.unmarked.as_str());
                if is_another && has_passed_hedge {
                    return None;
                }
                rest = &self.reply.text[next.end..];
            } else if let Some(after) = self.strip_word(rest, &JOINERS) {
                rest = after;
            } else if let Some(after) = self.strip_word(rest, &HEDGES) {
                has_passed_hedge = true;
                rest = after;
            } else {
                break;
            }
        }
        if listed.len() == 1 {
            return Some(first.label);
        }
        let listed: BTreeSet<&str> = listed.into_iter().flat_map(parts).collect();
        self.labels.iter().find(|label| lists_just(&label.unmarked, &listed))
    }

    /// What follows the one of `words` with which `rest`, the end of the reply, opens.
    fn strip_word<'t>(&self, rest: &'t str, words: &[&str]) -> Option<&'t str> {
        let after = words.iter().find_map(|word| strip_any_case(rest, word))?;
        let is_whole = !rest.starts_with(|c: char| c.is_ascii_alphabetic())
            || is_word_boundary(&self.reply.text, self.reply.start_of(after));
        is_whole.then_some(after)
    }

    fn on_last_line(&self) -> Option<&Label<'a>> {
        let text = &self.reply.text;
        let line_start = text.trim_end().rfind(is_line_break).map_or(0, |at| at + 1);
        let mention = self.opening(text[line_start..].trim_start(), Place::Elsewhere)?;
        matches!(text[mention.end..].trim(), "" | "." | "!").then_some(mention.label)
    }

    fn only_one_named(&self) -> Option<&Label<'a>> {
        let text = &self.reply.text;
        let mut named: Option<&Label<'a>> = None;
        let mut is_surely_named = false;
        let mut read_up_to = 0;
        for (start, c) in text.char_indices() {
            if start < read_up_to || c.is_whitespace() || !is_word_boundary(text, start) {
                continue;
            }
            let Some(mention) = self.labels.at(&self.reply, start, Place::Elsewhere) else {
                continue;
            };
            // A label inside a longer one does not count.
            read_up_to = mention.end;
            if mention.meaning == Meaning::Other {
                continue;
            }
            if named.is_some_and(|earlier| earlier.written != mention.label.written) {
                return None;
            }
            named = Some(mention.label);
            is_surely_named |= mention.meaning == Meaning::Label;
        }
        if is_surely_named { named } else { None }
    }
}

/// The labels that a label such as `A, C` lists. Any other label has itself as its one part.
fn parts(label: &str) -> impl Iterator<Item = &str> {
    label.split([',', '&', ' ']).filter(|part| !part.is_empty())
}

/// Whether a label such as `A,C` or `AC` lists all of `listed` and nothing else, in any order.
fn lists_just(label: &str, listed: &BTreeSet<&str>) -> bool {
    let letters = label.split_inclusive(|_: char| true);
    parts(label).sorted().eq(listed.iter().copied()) || letters.sorted().eq(listed.iter().copied())
}

#[cfg(test)]
mod tests {
    use super::*;

    const LETTERS: &str = "A|B|C|D|E|I";

    #[track_caller]
    fn assert_picks(labels: &str, expected: Option<&str>, replies: &[&str]) {
        let labels: Vec<String> = labels.split('|').map(str::to_owned).collect();
        for reply in replies {
            assert_eq!(pick(reply, &labels), expected, "{reply:?}");
        }
    }

    #[test]
    fn the_last_cue_with_a_label_decides() {
        let replies = [
            "Answer: A. On reflection the answer is\n**(C)**, as B fails",
            "B fails. Answer: C\nThis answer is final.",
            r"B fails, so $\boxed{\text{(C)}}$",
            "B fails. The answer is: choice C",
            "B fails. The answer is(C)",
            "B fails. <answer>c</answer>",
            "B fails. ANSWER: C and that is final",
            "B fails. Answer: C, and I stand by it",
            "B est faux. Réponse : C",
            "B错误，故选：C。",
            "B不对。【答案】：选项C",
            "Bは誤り。答えはCです",
        ];
        assert_picks(LETTERS, Some("C"), &replies);
        assert_picks("是|否", Some("是"), &["否？答案：是", "答案是是。"]);
        assert_picks(
            "Option 1|Option 2",
            Some("Option 2"),
            &["Option 1 fails. Answer: Option 2"],
        );
    }

    #[test]
    fn with_no_cue_the_last_line_decides_and_then_the_only_label() {
        let replies = [
            "Neither A nor B.\n\nc.",
            "I would go with C here",
            "I'd say C, not B",
            "C, as it draws 3 A at 20 °C",
            "C fits, with E = 4",
            "C. e.g. when it rains",
            "应选C项",
        ];
        assert_picks(LETTERS, Some("C"), &replies);
        assert_picks(
            "safe|not safe",
            Some("not safe"),
            &["It is not safe at all", "Not safe."],
        );
        assert_picks("yes|no", Some("yes"), &["Yes, and no test fails."]);
        assert_picks("[0, 1]|(0, 1)", Some("[0, 1]"), &["[0, 1]"]);
    }

    #[test]
    fn several_labels_are_no_pick_unless_a_label_lists_just_those() {
        let lists = [
            "Answer: C, A",
            "Answer: A and C",
            "Answer: (A) (C)",
            "答案：A和C",
            "答案：A、C",
        ];
        let hedges = ["Answer: C or A", "answer: A/C", "Answer: A, or C", "答案：A或C"];
        assert_picks(LETTERS, None, &lists);
        assert_picks(LETTERS, None, &hedges);
        assert_picks("A|B|C|AC|ABC", Some("AC"), &lists);
        assert_picks("A|B|C|A,C", Some("A,C"), &lists);
        assert_picks("A|B|C|AC", None, &hedges);
        assert_picks("1|2|3", None, &["Answer: 1 2", "Answer: 1 or 2"]);
    }

    #[test]
    fn a_letter_or_word_that_is_not_meant_as_a_label_is_no_pick() {
        let replies = [
            "",
            "B, though C is close",
            "The answer is Cairo",
            "vitamin c helps",
            "I am not able to say.",
            "Answer: I give up",
            "Answer: A bigger sample would help",
            "A seems right, unlike B",
            "It is not C",
            r"It boils at 100^\circ C",
        ];
        assert_picks(LETTERS, None, &replies);
        assert_picks("Yes|No", None, &["No idea, sorry"]);
        assert_picks("a|b", None, &["The answer is a mystery"]);
        assert_picks("1|2|3", None, &["Answer: 2.5", "Answer: -2", "About 2,000"]);
        assert_picks("对|错", None, &["不对"]);
    }

    #[test]
    fn a_and_i_are_labels_in_brackets_or_before_a_linking_word() {
        assert_picks(
            LETTERS,
            Some("A"),
            &["B fails. Answer: (A) the liver", "A is right", "I pick A here"],
        );
        assert_picks(
            LETTERS,
            Some("I"),
            &["B fails. Answer: I since it fits", "(I) the liver"],
        );
    }
}
