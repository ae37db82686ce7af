//! Cues: the words with which a reply announces its answer, such as `Answer:` or `答案是`.

use super::plain::strip_any_case;

/// A cue that needs no other word.
pub const TAG: &str = "<answer>";

/// What leads from the word for "answer" to the answer itself.
const LINKS: [&str; 7] = [":", "is", "是", "为", "は", "은", "】"];

static CUE: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
    let links = LINKS.join("|");
    let words = "answer|antwort|réponse|respuesta|答案|答え|정답";
    regex::Regex::new(&format!(r"(?i){TAG}|故选|(?:{words})[\s{{}}*]*(?:{links})")).expect("the pattern is valid")
});

/// Where each cue ends, after its first link. More links may follow, as in `answer is:`.
pub fn ends(text: &str) -> impl Iterator<Item = usize> {
    CUE.find_iter(text).map(|cue| cue.end())
}

/// What follows the link that `text` starts with, if it starts with one.
pub fn strip_link(text: &str) -> Option<&str> {
    LINKS.iter().find_map(|link| strip_any_case(text, link))
}
